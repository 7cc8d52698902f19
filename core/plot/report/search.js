/* exported search */
/* global namesOf */

// The rows with that number, or with `query` in their id or labels; and the units of those rows,
// or with `query` in their own labels. Letter case plays no part. Whole matches hide the others,
// so that "male" does not find "female", nor "7" every id with a 7 in it.
function search(data, query) {
  const wanted = query.toLowerCase();
  const find = (matches) => {
    const {list, searched} = data.rows || {list: []};
    const rows = list.filter((row) =>
      String(row[0]) === wanted || row.slice(3, 3 + searched).some(matches));
    const units = new Set(rows.map((row) => row[1]).filter((unit) => unit >= 0));
    for (const lists of [data.labels, data.classes]) {
      for (let unit = 0; unit < lists.ends.length; ++unit) {
        if (namesOf(lists, unit).some(matches)) units.add(unit);
      }
    }
    return {rows, units};
  };
  const whole = find((text) => text.toLowerCase() === wanted);
  if (whole.rows.length || whole.units.size) return whole;
  return find((text) => text.toLowerCase().includes(wanted));
}
