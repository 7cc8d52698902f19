/* global Board, element, counted, namesOf, describeUnit, tableOfRows, legendOf, search */

const MOST_ROWS_LISTED = 500;
const MOST_HOVERED_VALUES = 10;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const board = new Board(data.board, byId("cells"), byId("marks"));

function showLayer(layer, button) {
  for (const other of document.querySelectorAll("nav button")) {
    other.setAttribute("aria-pressed", other === button);
  }
  byId("layer-name").textContent = layer.name;
  byId("legend").replaceChildren(...legendOf(layer, data.board.ramp));
  board.layer = layer;
  board.redraw();
}

function addLayers(section, layers) {
  section.hidden = layers.length === 0;
  for (const layer of layers) {
    const button = element("button", "", layer.name);
    button.title = layer.name;
    button.addEventListener("click", () => showLayer(layer, button));
    section.append(button);
  }
}

function addOverlay(name, key, value, shown) {
  const box = Object.assign(element("input", ""), {type: "checkbox", checked: shown});
  const apply = () => {
    board.overlays[key] = box.checked && value;
    board.redraw();
  };
  box.addEventListener("change", apply);
  byId("overlays").append(element("label", "", box, name));
  apply();
}

function listRows(title, rows) {
  const {list, total} = data.rows || {list: []};
  const notes = [
    list.length < total && `the page holds ${list.length.toLocaleString("en")} of all ` +
      counted(total, "row"),
    rows.length > MOST_ROWS_LISTED && `the first ${MOST_ROWS_LISTED} are listed`,
    !data.rows && "the page holds no rows",
  ].filter(Boolean);
  byId("rows-title").textContent = title + (notes.length ? ` (${notes.join("; ")})` : "");
  byId("rows-table").replaceChildren(
    rows.length ? tableOfRows(data.rows, rows.slice(0, MOST_ROWS_LISTED), showUnit) : "");
}

function showUnit(unit) {
  board.selected = unit;
  board.drawMarks();
  byId("unit").replaceChildren(...(unit < 0 ?
    [element("p", "", "Point at a unit for its values, and click it for its rows.")] :
    describeUnit(data, unit, data.planes, 100)));
}

// Without a unit, all rows are listed.
function choose(unit) {
  showUnit(unit);
  if (!data.rows) return listRows("Rows", []);
  if (unit < 0) return listRows(counted(data.rows.list.length, "row"), data.rows.list);
  const rows = data.rows.list.filter((row) => row[1] === unit).sort((a, b) => a[2] - b[2]);
  listRows(`Unit ${unit}: ${counted(rows.length, "row")}, nearest first`, rows);
}

function hover(unit, event) {
  const tooltip = byId("tooltip");
  board.hovered = unit;
  board.drawMarks();
  tooltip.hidden = unit < 0;
  if (unit < 0) return;
  const planes = data.planes.filter((plane, i) => i < MOST_HOVERED_VALUES || plane === board.layer);
  tooltip.replaceChildren(...describeUnit(data, unit, planes, 4));
  const {offsetWidth: width, offsetHeight: height} = tooltip;
  const right = event.clientX + 24;
  tooltip.style.left = `${right + width < innerWidth ? right : Math.max(0, right - width - 48)}px`;
  tooltip.style.top = `${Math.max(0, Math.min(event.clientY + 12, innerHeight - height - 8))}px`;
}

function showFound(query) {
  const found = query ? search(data, query) : null;
  board.found = found && found.units;
  board.redraw();
  if (!found) return choose(-1);
  showUnit(found.units.size === 1 ? [...found.units][0] : -1);
  const amount = `${counted(found.rows.length, "row")} and ${counted(found.units.size, "unit")}`;
  listRows(`“${query}”: ${amount}`, found.rows);
}

function followPointer(canvas) {
  let dragged = 0;
  const unitOf = (event) => board.unitAt(event.offsetX, event.offsetY);
  canvas.addEventListener("mousedown", () => (dragged = 0));
  canvas.addEventListener("mousemove", (event) => {
    if (event.buttons !== 1) return hover(unitOf(event), event);
    dragged += Math.hypot(event.movementX, event.movementY);
    board.move(event.movementX, event.movementY);
  });
  canvas.addEventListener("mouseleave", () => hover(-1));
  canvas.addEventListener("click", (event) => dragged < 5 && choose(unitOf(event)));
  canvas.addEventListener("dblclick", () => board.fit());
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    board.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  }, {passive: false});
}

function followKeys(canvas) {
  const steps = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return choose(-1);
    if (!(event.key in steps)) return;
    event.preventDefault();
    if (board.selected < 0) return choose(0);
    const [x, y] = board.placeOf(board.selected);
    const [right, down] = steps[event.key];
    // Hexagons have two neighbours above and two below. Leaning by turns keeps to the column.
    const lean = data.grid && (board.selected % data.grid.rows) % 2 ? -0.1 : 0.1;
    const next = board.unitAt(x + board.pitch * (right || lean), y + board.pitch * down * 0.9);
    if (next >= 0) choose(next);
  });
}

function start() {
  document.title = byId("title").textContent = data.title;
  byId("subtitle").textContent = data.subtitle;
  if (data.planes.length < data.columnCount) {
    const all = counted(data.columnCount, "column");
    byId("planes").append(element("p", "", `${data.planes.length} of the ${all}`));
  }
  addLayers(byId("layers"), data.layers);
  addLayers(byId("planes"), data.planes);
  if (data.hits.length) addOverlay("Hits", "hits", data.hits, false);
  if (data.labels.codes.length) {
    const firsts = data.labels.ends.map((_, unit) => namesOf(data.labels, unit).find(Boolean));
    addOverlay("Labels", "labels", firsts, false);
  }
  if (data.clusters.length) addOverlay("Cluster borders", "borders", true, true);
  byId("overlays").hidden = !byId("overlays").querySelector("input");

  document.querySelector("nav button").click();
  board.fit();
  choose(-1);
  new ResizeObserver(() => board.fit()).observe(byId("board"));
  followPointer(byId("marks"));
  followKeys(byId("marks"));
  byId("search").addEventListener("input", (event) => showFound(event.target.value.trim()));
}

start();
