"use strict";
// Search, filters, and the details of any case. The address after # is the whole state, so each
// view can be linked to: "#?q=sqrt&is=fail&device=0" is a search, "#0:some.case.id" a case, and
// "#0:some.case.id?q=sqrt" that case within a search.

const PAGE = 100;
const PAGE_IN_OVERVIEW = 10;
const IN_A_CARD = -1;

const find = (selector, within = document) => within.querySelector(selector);
const { texts, kinds } = JSON.parse(find("#data").textContent);
const cases = kinds.flatMap(([kind, rows]) =>
  rows.map(([id, device, seconds, headline, details]) => ({
    kind, id, device, seconds, headline, details,
  })),
);
const nav = find("nav");
const search = find("input", nav);
const chips = [...nav.querySelectorAll(".chip")];
const devices = find("[name=device]", nav);
const harms = find("[name=harm]", nav);
const HARMS = new Set([...harms.options].map(({ value }) => value).filter(Boolean));
const list = find("#cases .panel");
const more = find("#cases > button");
const dialog = find("dialog");
let matches = [];
let view = ""; // the address of the search that is shown
let overviewScroll = 0;

const anchor = (one) => `${one.device}:${one.id}`;

// Each parameter of a search but its words: whether a case passes it. Those that have no control
// of their own in the bar come from links, and have `words` for a chip that takes them off.
const FILTERS = {
  is: { passes: (one, label) => one.kind.label === label },
  device: { passes: (one, number) => one.device === Number(number) },
  harm: { passes: (one, topic) => one.kind.topic === topic },
  in: { words: "in", passes: (one, family) => `${one.id}.`.startsWith(`${family}.`) },
  category: { words: "among", passes: (one, name) => one.kind.category === name },
  reason: { words: "because", passes: (one, reason) => texts[one.headline] === reason },
  alike: { words: "alike in", passes: (one, likeness) => one.kind.alike === likeness },
};

// The details are markup from the page's own template, which escaped the driver's text.
function detailsOf(one) {
  if (one.details !== IN_A_CARD) return texts[one.details];
  return find(".body", document.getElementById(anchor(one))).innerHTML;
}

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#34;": '"', "&#39;": "'" };
// The page's own words are not searched, nor are the names of other cases and of files.
const UNSEARCHED = /<dd class="unsearched">.*?<\/dd>|<(dt|summary|aside|figcaption)\b.*?<\/\1>|<[^>]*>/gs;
const searchable = new Map();

function textOf(one) {
  const key = one.details === IN_A_CARD ? one : one.details;
  if (!searchable.has(key)) {
    const text = detailsOf(one).replace(UNSEARCHED, " ");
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
    ".harm": HARMS.has(one.kind.topic) ? `harm: ${one.kind.topic}` : "",
    ".seconds": `${one.seconds.toFixed(2)} s`,
  };
  for (const [selector, text] of Object.entries(fields)) find(selector, element).textContent = text;
  find(".own", element).href = `#${anchor(one)}`;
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

function found(words, filters) {
  const inId = (one, word) => one.id.toLowerCase().includes(word);
  const has = (one, word) =>
    inId(one, word) || texts[one.headline].toLowerCase().includes(word) || textOf(one).includes(word);
  // The very id comes first, then ids that hold the words, then cases that only mention them.
  const [exact, named, others] = [[], [], []];
  for (const one of cases) {
    if (!filters.every(({ passes, values }) => values.some((value) => passes(one, value)))) continue;
    if (!words.every((word) => has(one, word))) continue;
    const isNamed = words.every((word) => inId(one, word));
    (words.includes(one.id.toLowerCase()) ? exact : isNamed ? named : others).push(one);
  }
  return exact.concat(named, others);
}

function chipFor({ name, words, values }) {
  const chip = document.createElement("button");
  chip.className = "chip";
  chip.textContent = `${words} ${values.join(", ")} ×`;
  chip.title = "Take this filter off";
  chip.addEventListener("click", () => change((state) => state.delete(name)));
  return chip;
}

function showSearch(state) {
  const query = state.get("q") ?? "";
  if (search.value !== query) search.value = query;
  for (const select of [devices, harms]) select.value = state.get(select.name) ?? "";
  for (const chip of chips) chip.setAttribute("aria-pressed", state.getAll("is").includes(chip.value));

  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const filters = Object.entries(FILTERS)
    .map(([name, filter]) => ({ ...filter, name, values: state.getAll(name).filter(Boolean) }))
    .filter(({ values }) => values.length);
  matches = found(words, filters);
  find(".narrowed").replaceChildren(...filters.filter((each) => each.words).map(chipFor));

  const searching = Boolean(words.length || filters.length);
  const was = document.body.classList.contains("searching");
  if (!was) overviewScroll = scrollY;
  document.body.classList.toggle("searching", searching);
  const [some, all] = [matches, cases].map((each) => each.length.toLocaleString("en"));
  find("#cases small").textContent = searching ? `${some} of ${all}` : all;
  list.replaceChildren();
  showMore(searching ? PAGE : PAGE_IN_OVERVIEW);
  if (searching !== was) scrollTo(0, searching ? 0 : overviewScroll);
}

// Without a device's number, an address means the case wherever it is worst.
function showCase(address) {
  const id = address.replace(/^\d+:/, "");
  const one = cases.find((each) => anchor(each) === address || each.id === address);
  find("div", dialog).replaceChildren(...(one ? [card(one, true)] : []));
  const absent = find(".absent");
  absent.hidden = Boolean(one);
  find("code", absent).textContent = id;
  find("span", absent).textContent = !one && cases.some((each) => each.id === id) ? " on that device" : "";
  find("a", absent).href = `#?${new URLSearchParams({ q: id })}`;
  if (!dialog.open) dialog.showModal();
}

// The part of the address that names a case, if any, and the part that is a search.
function partsOfAddress() {
  const [, name, query] = location.hash.match(/^#?([^?]*)(.*)$/s);
  return [document.getElementById(name)?.matches("section") ? "" : name, query];
}

function follow() {
  const [name, query] = partsOfAddress();
  if (query !== view || !list.childElementCount) showSearch(new URLSearchParams((view = query)));
  if (name) showCase(name);
  else dialog.close();
}

const showInAddress = (name) => history.replaceState(null, "", `#${name + view || "?"}`);

function change(edit) {
  const state = new URLSearchParams(view);
  edit(state);
  view = `?${new URLSearchParams([...state].filter(([, value]) => value))}`;
  history.replaceState(null, "", `#${view}`);
  showSearch(state);
}

search.addEventListener("input", () => change((state) => state.set("q", search.value)));
for (const select of [devices, harms]) {
  select.addEventListener("change", () => change((state) => state.set(select.name, select.value)));
}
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
  if (!dialog.open && partsOfAddress()[0]) showInAddress("");
});
document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  const row = target.closest("main .case > summary")?.parentElement;
  if (!row || target.closest("a")) return;
  const name = find(".own", row).getAttribute("href").slice(1);
  if (!row.open) showInAddress(name);
  else if (partsOfAddress()[0] === name) showInAddress("");
});
// A link to a case opens it in place; the browser alone would scroll away to its card.
document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  if (!/^#\d+:/.test(address) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState(null, "", address + view);
  follow();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
});
addEventListener("hashchange", follow);

for (const link of document.querySelectorAll("a[data-href]")) link.href = link.dataset.href;
document.body.classList.add("scripted");
nav.hidden = find("#cases").hidden = false;
follow();
