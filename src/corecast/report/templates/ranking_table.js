// The table of candidates. Only its first rows are in the document, which keeps thousands quick.
const PAGE_ROWS = 50;
const UP = 1, DOWN = -1;

// Heading, value, format (none for text), and the order that a first click gives. Empty columns hide.
const fastestFirst = lowerIsBetter ? UP : DOWN;
const of = (field) => (row) => row[field];
const tableColumns = [
  ["#", of("rank"), whole, UP],
  ["Name", of("name"), null, UP],
  [`Estimate (${unit})`, of("estimate"), figure, fastestFirst],
  ["90% interval", (row) => row.interval()[lowerIsBetter ? 1 : 0], (_, row) => interval(row), fastestFirst],
  ["Price", of("price"), (_, row) => (hasCpus && hasInstances ? priced(row) : dollars(row.price)), UP],
  ["Count", of("count"), whole, UP],
  showsMonths && ["A month", (row) => placeOf(row) || null, dollars, UP],
  ["Saving", of("saving"), signedPercent, DOWN],
  ["Cost of a run", costOfRun, dollars, UP],
  ["Value", of("value"), figure, DOWN],
  ["Chance best", of("chanceBest"), percent, DOWN],
  ["Chance in time", of("chanceWithin"), percent, DOWN],
  ["Measured", of("measured"), figure, fastestFirst],
  [hasInstances ? "vCPUs" : "Threads", of("size"), figure, DOWN],
  hasCpus && ["Watts under load", of("load_w"), whole, UP],
  hasInstances && ["Memory (GB)", of("memory_gb"), figure, DOWN],
  hasCpus && ["Year", of("launch_year"), Math.floor, DOWN],
  hasCpus && ["Segment", of("segment"), null, UP],
  ["Provider", of("provider"), null, UP],
  hasInstances && ["CPU", of("cpu"), null, UP],
  ["Note", (row) => row.note || null, null, UP],
  ["Evidence", of("evidence"), null, UP],
]
  .filter(Boolean)
  .map(([heading, cellOf, format, order]) => ({heading, cellOf, format, order}));

const classOf = ({heading, format}) => (heading === "Name" ? "text name" : format ? "" : "text");

/** Returns the function that lists some rows and marks a pick. */
function drawTable() {
  const table = byId("candidates");
  const alphabet = new Intl.Collator("en", {numeric: true});
  let [sortedBy, order, length] = [tableColumns[0], UP, PAGE_ROWS];
  let listed = [], marked, shown;

  function compare(one, other) {
    const [a, b] = [sortedBy.cellOf(one), sortedBy.cellOf(other)];
    if (a == null || b == null) return (a == null) - (b == null);
    return order * (sortedBy.format ? a - b : alphabet.compare(a, b));
  }

  function lineOf(row) {
    const line = element("tr", "", row === marked ? "pick" : "");
    for (const column of shown) {
      const value = column.cellOf(row);
      line.append(element("td", value == null ? "" : column.format?.(value, row) ?? value, classOf(column)));
    }
    return line;
  }

  function fill() {
    shown = tableColumns.filter((column) => listed.some((row) => column.cellOf(row) != null));
    table.tBodies[0].replaceChildren(...[...listed].sort(compare).slice(0, length).map(lineOf));
    for (const column of tableColumns) {
      column.cell.hidden = !shown.includes(column);
      column.cell.setAttribute("aria-sort", column !== sortedBy ? "none" : order === UP ? "ascending" : "descending");
    }
    byId("more").hidden = listed.length <= length;
  }

  for (const column of tableColumns) {
    column.cell = table.tHead.rows[0].appendChild(element("th", "", classOf(column)));
    column.cell.append(element("button", column.heading));
    column.cell.addEventListener("click", () => {
      [order, sortedBy] = [column === sortedBy ? -order : column.order, column];
      fill();
    });
  }
  byId("more").addEventListener("click", () => {
    length *= 4;
    fill();
  });
  return (answer) => {
    [marked, listed, length] = [answer.pick, answer.order, PAGE_ROWS];
    fill();
  };
}
