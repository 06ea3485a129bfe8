// The candidates, and how their figures are written. Names reach the page only as text nodes.
const byId = (id) => document.getElementById(id);
const {cloud, unit, lowerIsBetter, by, budget: givenBudget, columns} = JSON.parse(byId("ranking").textContent);

const rows = columns.rank.map((_, at) => {
  const row = Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]]));
  row.name = cloud ? row.instance : (row.sockets > 1 ? `${row.sockets}× ` : "") + row.cpu;
  if (row.whole === false && row.threads) row.name += ` on ${row.threads} thread${row.threads > 1 ? "s" : ""}`;
  row.price = cloud ? row.price_usd_per_hour : row.price_usd;
  row.speed = speedOf(row.estimate);
  const words = [row.name, row.cpu, row.vendor, row.segment, row.provider, row.architecture, row.evidence];
  row.words = words.join(" ").toLowerCase().replace("×", "x");
  return row;
});

function speedOf(result) {
  return result == null ? null : lowerIsBetter ? 1 / result : result;
}

/** The first of the rows with the highest `key`, if any has one. */
function highest(candidates, key) {
  return candidates.reduce((best, row) => (key(row) > (best ? key(best) : 0) ? row : best), undefined);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

const english = (options) => new Intl.NumberFormat("en-US", options).format;
const threeDigits = english({maximumSignificantDigits: 3});
const fourDigits = english({minimumSignificantDigits: 3, maximumSignificantDigits: 4});
const whole = english({maximumFractionDigits: 0});
const cents = english({minimumFractionDigits: 2, maximumFractionDigits: 2});

const figure = (value) => (value < 1e-4 ? value.toExponential(2) : value >= 1000 ? whole(value) : threeDigits(value));
const withUnit = (value) => (unit === "score" ? `a score of ${figure(value)}` : `${figure(value)} ${unit}`);
const interval = (row) => (row.low == null || row.high == null ? "unknown" : `${figure(row.low)} to ${figure(row.high)}`);
const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? ">99%" : `${whole(100 * share)}%`);

function dollars(amount) {
  if (Number.isInteger(amount)) return `$${whole(amount)}`;
  return `$${amount >= 10 ? cents(amount) : amount < 1e-4 ? figure(amount) : fourDigits(amount)}`;
}
const priced = (amount) => dollars(amount) + (cloud ? " an hour" : "");
