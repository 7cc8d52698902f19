/* exported element, counted, namesOf, describeUnit, tableOfRows, legendOf */

// Strings among `children` become text nodes, so they are never read as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// Where a unit's entries are in `lists.codes`.
function spanOf(lists, unit) {
  return lists.ends.length ? [unit ? lists.ends[unit - 1] : 0, lists.ends[unit]] : [0, 0];
}

function namesOf(lists, unit) {
  return lists.codes.slice(...spanOf(lists, unit)).map((code) => lists.names[code]);
}

function placeOfUnit(grid, unit) {
  if (!grid) return "";
  const col = Math.floor(unit / grid.rows);
  const layer = grid.layers > 1 ? `, layer ${Math.floor(col / grid.cols)}` : "";
  return `Row ${unit % grid.rows}, column ${col % grid.cols}${layer}`;
}

// Each fact is a name, a value, and perhaps a share to show as a bar.
function tableOfFacts(facts) {
  return element("table", "facts", ...facts.map(([name, value, share]) => {
    const meter = element("td", "");
    if (share !== undefined) {
      const bar = element("div", "");
      bar.style.width = `${100 * share}%`;
      meter.append(element("div", "meter", bar));
    }
    return element("tr", "", element("td", "", name), element("td", "", String(value)), meter);
  }));
}

// The elements that tell of a unit, with its values in `planes` and at most `most` labels.
function describeUnit(data, unit, planes, most) {
  const valueIn = (layer) => [layer.name, layer.values[unit], layer.levels[unit] / 255];
  const general = data.layers.filter((layer) => layer.values).map(valueIn);
  if (data.clusters.length) general.push(["Cluster", data.clusters[unit] + 1]);

  const classes = namesOf(data.classes, unit);
  const votes = data.votes.slice(...spanOf(data.classes, unit));
  const all = votes.reduce((a, b) => a + b, 0);
  const labels = all > 0 ?
    classes.map((name, i) => [name, counted(votes[i], "row"), votes[i] / all]) :
    namesOf(data.labels, unit).map((name) => [name, ""]);

  const tables = [general, labels.slice(0, most), planes.map(valueIn)];
  return [
    element("h2", "", `Unit ${unit}`),
    element("p", "", placeOfUnit(data.grid, unit)),
    ...tables.filter((facts) => facts.length).map(tableOfFacts),
  ];
}

// A row is its number, its unit, its distance, and then a text for each of the columns.
function tableOfRows({columns, searched}, rows, choose) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell, i) =>
    element(tag, i >= 3 && i < 3 + searched ? "text" : "", String(cell))));
  return element("table", "", line("th", ["row", "unit", "distance", ...columns]),
    ...rows.map((row) => {
      const shown = line("td", row[1] < 0 ? [row[0], "", "", ...row.slice(3)] : row);
      shown.addEventListener("click", () => choose(row[1]));
      return shown;
    }));
}

function legendOf(layer, ramp) {
  if (layer.key) {
    return layer.key.map(({text, color}) => {
      const swatch = element("span", "swatch");
      swatch.style.background = color;
      return element("span", "", swatch, text);
    });
  }
  const bar = element("div", "ramp", ...layer.ticks.map(({share, text}) => {
    const tick = element("span", "", text);
    tick.style.left = `${100 * share}%`;
    return tick;
  }));
  bar.style.background = `linear-gradient(to right, ${ramp.join()})`;
  if (layer.clipped) {
    const beyond = bar.appendChild(element("div", "beyond"));
    beyond.style.borderLeftColor = ramp[ramp.length - 1];
  }
  return [bar];
}
