// The table of candidates. Only its first rows are in the document, which keeps thousands quick.
const PAGE_ROWS = 50;
const UP = 1, DOWN = -1;

function share(field) {
  const best = highest(rows, (row) => row[field])?.[field];
  return (value) => threeDigits(Math.round((1000 * value) / best) / 10);
}

// Heading, field, format (none for text), and the order that a first click gives.
const fastestFirst = lowerIsBetter ? UP : DOWN;
const tableColumns = [
  ["#", "rank", whole, UP],
  [cloud ? "Instance" : "CPU", "name", null, UP],
  [`Estimate (${unit})`, "estimate", figure, fastestFirst],
  [cloud ? "Price per hour" : "Price", "price", dollars, UP],
  ["90% interval", lowerIsBetter ? "high" : "low", (_, row) => interval(row), fastestFirst],
  ["Cost of a job", "cost_usd", (cost) => dollars(Number(cost.toPrecision(3))), UP],
  ["Value", "performance_per_dollar", share("performance_per_dollar"), DOWN],
  ["Chance best", "chance_best", percent, DOWN],
  ["Measured", "measured", figure, fastestFirst],
  ["Cores", "cores", whole, DOWN],
  ["TDP (W)", "tdp_w", whole, UP],
  by === "watt" && ["Per watt (best: 100)", "performance_per_watt", share("performance_per_watt"), DOWN],
  ["vCPUs", "vcpus", figure, DOWN],
  ["Memory (GB)", "memory_gb", figure, DOWN],
  ["Year", "launch_year", Math.floor, DOWN],
  ["Segment", "segment", null, UP],
  ["Provider", "provider", null, UP],
  cloud && ["CPU", "cpu", null, UP],
  ["Evidence", "evidence", null, UP],
]
  .filter((column) => column && rows.some((row) => row[column[1]] != null))
  .map(([heading, field, format, order]) => ({heading, field, format, order}));

const classOf = ({field, format}) => (field === "name" ? "text name" : format ? "" : "text");

/** Returns the function that lists some rows and marks a pick. */
function drawTable() {
  const table = byId("candidates");
  const alphabet = new Intl.Collator("en", {numeric: true});
  let [sortedBy, order, length] = [tableColumns[0], UP, PAGE_ROWS];
  let listed = [], marked;

  function compare(one, other) {
    const [a, b] = [one[sortedBy.field], other[sortedBy.field]];
    if (a == null || b == null) return (a == null) - (b == null);
    return order * (sortedBy.format ? a - b : alphabet.compare(a, b));
  }

  function lineOf(row) {
    const line = element("tr", "", row === marked ? "pick" : "");
    for (const column of tableColumns) {
      const value = row[column.field];
      line.append(element("td", value == null ? "" : column.format?.(value, row) ?? value, classOf(column)));
    }
    return line;
  }

  function fill() {
    table.tBodies[0].replaceChildren(...[...listed].sort(compare).slice(0, length).map(lineOf));
    for (const column of tableColumns) {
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
  return (pick, found) => {
    [marked, listed, length] = [pick, found, PAGE_ROWS];
    fill();
  };
}
