"use strict";
// Search, filters, and the details of any case. The address after # is the whole state, so each
// view can be linked to: "#?q=sqrt&is=fail&device=0" is a search, "#0:some.case.id" a case.

const PAGE = 100;
const PAGE_IN_OVERVIEW = 10;
const IN_A_CARD = -1;

const find = (selector, within = document) => within.querySelector(selector);
const { texts, kinds } = JSON.parse(find("#data").textContent);
const cases = kinds.flatMap((kind) =>
  kind.rows.map(([id, device, seconds, headline, details]) => ({
    kind, id, device, seconds, headline, details,
  })),
);
const nav = find("nav");
const search = find("input", nav);
const chips = [...nav.querySelectorAll(".chip")];
const devices = find("select", nav);
const list = find("#cases .panel");
const more = find("#cases > button");
const dialog = find("dialog");
let matches = [];
let view = ""; // the address of the search that is shown
let overviewScroll = 0;

const anchor = (one) => `${one.device}:${one.id}`;

// The details are markup from the page's own template, which escaped the driver's text.
function detailsOf(one) {
  if (one.details !== IN_A_CARD) return texts[one.details];
  return find(".body", document.getElementById(anchor(one))).innerHTML;
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };
const searchable = new Map();

function textOf(one) {
  const key = one.details === IN_A_CARD ? one : one.details;
  if (!searchable.has(key)) {
    const text = detailsOf(one).replace(/<dt>.*?<\/dt>|<[^>]*>/g, " ");
    searchable.set(key, text.replace(/&[#\w]+;/g, (name) => ENTITIES[name] ?? name).toLowerCase());
  }
  return searchable.get(key);
}

function card(one, open) {
  const element = find("template").content.firstElementChild.cloneNode(true);
  element.classList.add(one.kind.category);
  const fields = {
    ".badge": one.kind.label,
    ".id": one.id,
    ".device": devices.hidden ? "" : devices.options[one.device + 1].text,
    ".headline": texts[one.headline],
    ".seconds": `${one.seconds.toFixed(2)} s`,
  };
  for (const [selector, text] of Object.entries(fields)) find(selector, element).textContent = text;
  const fill = () => (find(".body", element).innerHTML = detailsOf(one));
  element.open = open;
  if (open) fill();
  else find("summary", element).addEventListener("click", fill, { once: true });
  return element;
}

function showMore(count) {
  const from = list.childElementCount;
  list.append(...matches.slice(from, from + count).map((one) => card(one, matches.length === 1)));
  more.hidden = list.childElementCount === matches.length;
}

function showSearch(state) {
  const query = state.get("q") ?? "";
  const labels = state.getAll("is");
  const device = state.get("device") ?? "";
  if (search.value !== query) search.value = query;
  devices.value = device;
  for (const chip of chips) chip.setAttribute("aria-pressed", labels.includes(chip.value));

  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (one, word) =>
    one.id.toLowerCase().includes(word) ||
    texts[one.headline].toLowerCase().includes(word) ||
    textOf(one).includes(word);
  matches = cases.filter(
    (one) =>
      (!labels.length || labels.includes(one.kind.label)) &&
      (!device || one.device === Number(device)) &&
      words.every((word) => has(one, word)),
  );

  const searching = Boolean(words.length || labels.length || device);
  const was = document.body.classList.contains("searching");
  if (!was) overviewScroll = scrollY;
  document.body.classList.toggle("searching", searching);
  const [some, all] = [matches, cases].map((each) => each.length.toLocaleString("en"));
  find("#cases small").textContent = searching ? `${some} of ${all}` : all;
  list.replaceChildren();
  showMore(searching ? PAGE : PAGE_IN_OVERVIEW);
  if (searching !== was) scrollTo(0, searching ? 0 : overviewScroll);
}

function showCase(address) {
  const one = cases.find((each) => anchor(each) === address);
  if (!one) return;
  dialog.replaceChildren(card(one, true));
  if (!dialog.open) dialog.showModal();
}

function follow() {
  const address = location.hash.slice(1);
  const isCase = /^\d+:/.test(address);
  if (!isCase) view = address.startsWith("?") ? address : "";
  if (!isCase || !list.childElementCount) showSearch(new URLSearchParams(view));
  if (isCase) showCase(address);
  else dialog.close();
}

function change(edit) {
  const state = new URLSearchParams(view);
  edit(state);
  view = `?${new URLSearchParams([...state].filter(([, value]) => value))}`;
  history.replaceState(null, "", `#${view}`);
  showSearch(state);
}

search.addEventListener("input", () => change((state) => state.set("q", search.value)));
devices.addEventListener("change", () => change((state) => state.set("device", devices.value)));
for (const chip of chips) {
  chip.addEventListener("click", () =>
    change((state) => {
      const pressed = state.getAll("is");
      const others = pressed.filter((label) => label !== chip.value);
      state.delete("is");
      for (const label of pressed.includes(chip.value) ? others : [...others, chip.value]) {
        state.append("is", label);
      }
    }),
  );
}
more.addEventListener("click", () => showMore(PAGE));
dialog.addEventListener("close", () => {
  if (/^#\d+:/.test(location.hash)) history.replaceState(null, "", `#${view || "?"}`);
});
document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
});
// A link to a case opens it in place; the browser alone would scroll away to its card.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!/^#\d+:/.test(address) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState(null, "", address);
  follow();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", follow);

nav.hidden = find("#cases").hidden = false;
follow();
