
// Zooms a case's pictures together, and reads out the values under the pointer. Those are in the
// PNG itself, in a compressed text chunk that docs/ci.md describes.

const VALUES = "zTXtclcheck.values\0\0";
const MOST_ZOOM = 16;
const valuesByPicture = new WeakMap();

async function readValues(picture) {
  const file = atob(picture.src.split(",")[1]);
  const at = file.indexOf(VALUES);
  if (at < 0) return null;
  const bytes = Uint8Array.from(file, (letter) => letter.charCodeAt(0));
  const end = at + "zTXt".length + new DataView(bytes.buffer).getUint32(at - 4);
  const packed = new Blob([bytes.subarray(at + VALUES.length, end)]).stream();
  const { cells, texts } = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).json();
  return { cells, texts, rows: cells.length, columns: cells[0].length };
}

function valuesOf(picture) {
  // A picture whose values cannot be read is still a picture.
  if (!valuesByPicture.has(picture)) valuesByPicture.set(picture, readValues(picture).catch(() => null));
  return valuesByPicture.get(picture);
}

function mark(picture, { columns, rows }, column, row) {
  const square = `<rect x="${column}" y="${row}" width="1" height="1"/>`;
  const svg = `<svg viewBox="0 0 ${Number(columns)} ${Number(rows)}" preserveAspectRatio="none">`;
  picture.insertAdjacentHTML("afterend", `${svg}${square}${square}</svg>`);
}

async function readOut({ type, target, clientX, clientY }) {
  if (!target.matches(".frame img")) return;
  const box = target.getBoundingClientRect();
  const viewer = target.closest(".viewer");
  const pictures = [...viewer.querySelectorAll("img")];
  const all = await Promise.all(pictures.map(valuesOf));
  const own = all[pictures.indexOf(target)];
  if (!own) return;
  const column = Math.floor(((clientX - box.left) / box.width) * own.columns);
  const row = Math.floor(((clientY - box.top) / box.height) * own.rows);
  if (!(own.cells[row]?.[column] >= 0)) return; // a gap
  // A click holds a cell, so that the pointer can leave for the zoom. A second one lets it go.
  const cell = `${column} ${row}`;
  if (type === "pointerdown") viewer.dataset.held = viewer.dataset.held === cell ? "" : cell;
  else if (viewer.dataset.held) return;
  for (const old of viewer.querySelectorAll("svg")) old.remove();
  const lines = [];
  for (const [number, values] of all.entries()) {
    if (values?.rows !== own.rows || values.columns !== own.columns) continue;
    mark(pictures[number], values, column, row);
    const text = values.texts?.[values.cells[row]?.[column]] ?? "";
    lines.push(`${pictures[number].alt.replace(/\.png$/, ":").padEnd(11)} ${text}`);
  }
  find("output", viewer).textContent = lines.join("\n");
}

function zoom(viewer, factor) {
  const level = Number(viewer.dataset.zoom ?? 1) * factor;
  if (level < 1 || level > MOST_ZOOM) return;
  viewer.dataset.zoom = level;
  viewer.classList.toggle("zoomed", level > 1);
  for (const picture of viewer.querySelectorAll("img")) {
    for (const side of ["width", "height"]) picture.setAttribute(side, picture.getAttribute(side) * factor);
  }
  // The cell that was last pointed at stays in sight.
  const square = find("rect", viewer);
  if (!square) return;
  const frame = square.closest(".frame");
  const [inner, outer] = [square, frame].map((each) => each.getBoundingClientRect());
  frame.scrollBy(inner.left - outer.left - outer.width / 2, inner.top - outer.top - outer.height / 2);
}

function scrollTogether({ target }) {
  if (!target.matches?.(".frame")) return;
  const sizeOf = (frame) => `${frame.scrollWidth} ${frame.scrollHeight}`;
  for (const frame of target.closest(".viewer").querySelectorAll(".frame")) {
    if (frame !== target && sizeOf(frame) === sizeOf(target)) frame.scrollTo(target.scrollLeft, target.scrollTop);
  }
}

document.addEventListener("pointermove", readOut);
document.addEventListener("pointerdown", readOut);
document.addEventListener("scroll", scrollTogether, true);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".viewer button")) zoom(target.closest(".viewer"), Number(target.value));
});
