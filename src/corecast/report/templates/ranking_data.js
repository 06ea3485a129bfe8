// The candidates, and how their figures are written. Names reach the page only as text nodes.
const byId = (id) => document.getElementById(id);
const {unit, lowerIsBetter, unitSeconds, isRelative, supported, goal, start, spellings, pools, columns} = JSON.parse(byId("ranking").textContent);

const packed = atob(byId("draws").textContent);
const DRAWS = packed.length / 2 / columns.name.length;
const inUnit = (logSpeed) => Math.exp(lowerIsBetter ? -logSpeed : logSpeed);

const rows = columns.name.map((_, at) => {
  const row = Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[at]]));
  const {floor, step} = row, draws = new Float32Array(DRAWS);
  for (let draw = 0, byte = 2 * DRAWS * at; draw < DRAWS; draw++, byte += 2) {
    draws[draw] = floor + step * (packed.charCodeAt(byte) + 256 * packed.charCodeAt(byte + 1));
  }
  if (row.own_log_speed != null) row.evidence = "your measurement";
  return Object.assign(row, {at, draws, measured: row.own_log_speed == null ? null : inUnit(row.own_log_speed)});
});

const isMixed = (some) => some.some((row) => row.rented !== some[0].rented);
const [hasInstances, hasCpus] = [true, false].map((kind) => rows.some((row) => row.rented === kind));
const countsMachines = goal.totalLogSpeed != null || goal.countToday != null;

/** The first of the rows with the highest `key`, if any has one. */
function highest(candidates, key) {
  return candidates.reduce((best, row) => ((key(row) ?? NaN) > (best ? key(best) : -Infinity) ? row : best), undefined);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

const english = (options) => new Intl.NumberFormat("en-US", options).format;
const threeDigits = english({maximumSignificantDigits: 3});
const fourDigits = english({minimumSignificantDigits: 3, maximumSignificantDigits: 4});
const whole = english({maximumFractionDigits: 0, roundingMode: "halfEven"});
const cents = english({minimumFractionDigits: 2, maximumFractionDigits: 2});

const figure = (value) => (value > 0 && value < 1e-4 ? value.toExponential(2) : value >= 1000 ? whole(value) : threeDigits(value));
const withUnit = (value) => (isRelative || unit === "score" ? `a ${unit} of ${figure(value)}` : `${figure(value)} ${unit}`);
const interval = (row) => row.interval().map(figure).join(" to ");
const signedPercent = (share) => `${whole(100 * share)}%`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : signedPercent(share));

function dollars(amount) {
  if (Number.isInteger(amount) || amount >= 1000) return `$${whole(amount)}`;
  return `$${amount >= 10 ? cents(amount) : amount < 1e-4 ? figure(amount) : fourDigits(amount)}`;
}
const priced = (row, amount = row.price) => dollars(amount) + (row.rented ? " an hour" : "");
const costOfRun = (row) => (row.rented && (row.estimate * unitSeconds * row.cost) / 3600) || null;
