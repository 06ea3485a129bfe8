// The recommendation within a budget, and its reasons.
const MERITS = {
  performance: {best: "the fastest", key: (row) => row.speed},
  dollar: {best: "the best value", key: (row) => row.performance_per_dollar, measure: "per dollar"},
  watt: {best: "the most efficient", key: (row) => row.performance_per_watt, measure: "per watt"},
};
const PRICE_KINDS = {own: "your price", street: "street price", list: "list price", "last seen": "last seen", "on-demand": "on demand"};
const EVIDENCE = {
  "few results": "It has few public results, so the estimate stays near its siblings'.",
  "same family": "It has no public results of its own; the estimate rests on others of its family.",
  "same generation": "It has no public results of its own; the estimate rests on others of its generation.",
  "unseen generation": "Its whole generation has no public results, so the estimate is an extrapolation.",
};

/** `pick` is the recommended row, if there is one. */
function advise(affordable, budget) {
  const within = budget == null ? "" : ` within ${priced(budget)}`;
  const merit = MERITS[by];
  const ranked = affordable.filter((row) => merit.key(row) != null);
  const [pick, runnerUp] = ranked;
  if ((pick ?? rows[0]).supported === false) return {heading: "No recommendation", paragraphs: []};
  if (!pick) return {heading: `No recommendation${within}`, paragraphs: [[whyNone(affordable)]]};

  const lead = `It is ${merit.best} of ${whole(ranked.length)} candidates${within}.`;
  const isWholeList = affordable.length === rows.length && pick.chance_best != null;
  const paragraphs = [
    [
      ranked.length > 1 ? lead : `It is the only candidate${within}.`,
      `Expect ${withUnit(pick.estimate)} (90% interval: ${interval(pick)}).`,
      pick.measured != null && `You measured ${withUnit(pick.measured)} on it.`,
      costOf(pick),
      EVIDENCE[pick.evidence],
      pick.beyond_measured && `Its ${whole(pick.threads)} threads lie outside the sizes that you measured, so this is an extrapolation.`,
      cloud && pick.memory_gb != null && `Check that the workload fits in its ${figure(pick.memory_gb)} GB.`,
    ],
    [
      runnerUp && `The runner-up, ${against(runnerUp, pick, by)}`,
      runnerUp && overlap(pick, runnerUp) && by === "performance" && "Their intervals overlap.",
      isWholeList && rows.length > 1 && `The chance that ${pick.name} is ${merit.best} of all is ${percent(pick.chance_best)}.`,
    ],
    [alternative(affordable, pick, runnerUp, within)],
    [againstMeasured(pick)],
  ];
  return {pick, heading: `Recommended: ${pick.name}`, paragraphs};
}

function whyNone(affordable) {
  if (affordable.length) return `No candidate has the figures to be ranked by ${by}.`;
  const cheapest = highest(rows, (row) => row.price && 1 / row.price);
  if (!cheapest) return "No candidate has a price, so none can be held to a budget.";
  return `Nothing fits this budget. The cheapest is ${cheapest.name}, at ${priced(cheapest.price)}.`;
}

function costOf(row) {
  if (row.price == null) return "Its price is not known.";
  const source = [PRICE_KINDS[row.price_kind] ?? row.price_kind, row.price_region, row.price_date].filter(Boolean).join(", ");
  const job = row.cost_usd == null ? "" : `, or ${dollars(Number(row.cost_usd.toPrecision(3)))} for one job`;
  const system = row.system_usd > row.price ? `, or ${dollars(row.system_usd)} with the rest of the machine` : "";
  return `It costs ${priced(row.price)}${source && ` (${source})`}${job}${system}.`;
}

function pace(ratio) {
  if (Math.abs(ratio - 1) < 0.005) return "about as fast";
  if (ratio >= 2) return `${threeDigits(Number(ratio.toPrecision(2)))} times as fast`;
  return ratio > 1 ? `${whole(100 * (ratio - 1))}% faster` : `${percent(ratio)} as fast`;
}

function gain(ratio) {
  if (Math.abs(ratio - 1) < 0.005) return "about the same";
  if (ratio >= 2) return `${threeDigits(Number(ratio.toPrecision(2)))} times the`;
  return ratio > 1 ? `${whole(100 * (ratio - 1))}% more` : `${whole(100 * (1 - ratio))}% less`;
}

/** The rest of a sentence on `other`, beside the recommended row. */
function against(other, pick, merit) {
  const {key, measure} = MERITS[merit];
  const price = other.price == null ? "has no known price" : `costs ${priced(other.price)}`;
  const ratio = measure && key(other) / key(pick);
  const value = ratio > 0 && Number.isFinite(ratio) ? `, which is ${gain(ratio)} performance ${measure}` : "";
  const cost = measure === "per watt" && other.tdp_w != null ? `draws ${whole(other.tdp_w)} W` : price;
  return `${other.name}, is ${pace(other.speed / pick.speed)} and ${cost}${value}.`;
}

function overlap(one, other) {
  return one.low <= other.high && other.low <= one.high;
}

/** What the buyer gives up: the best value beside the fastest, else the fastest. */
function alternative(affordable, pick, runnerUp, within) {
  const merit = by === "performance" ? "dollar" : "performance";
  const {best, key} = MERITS[merit];
  const other = highest(affordable, key);
  if (!other || affordable.length < 2) return null;
  if (other === pick) return `${pick.name} is also ${best}${within}.`;
  if (other === runnerUp) {
    const value = merit === "dollar" ? `, with ${gain(key(other) / key(pick))} performance per dollar` : "";
    return `The runner-up is ${best}${within}${value}.`;
  }
  return `T${best.slice(1)}${within}, ${against(other, pick, by === "watt" ? by : "dollar")}`;
}

function againstMeasured(pick) {
  const own = highest(rows, (row) => speedOf(row.measured));
  if (!own) return null;
  if (own === pick) return "It is the fastest of the candidates that you measured.";
  const ratio = pace(pick.speed / speedOf(own.measured));
  const than = ratio.endsWith("faster") ? "than" : "as";
  const verb = pick.measured == null ? "should be" : "is estimated to be";
  return `${pick.name} ${verb} ${ratio} ${than} the fastest candidate that you measured, ${own.name} (${withUnit(own.measured)}).`;
}

function showAdvice({heading, paragraphs}) {
  const texts = paragraphs.map((sentences) => sentences.filter(Boolean).join(" ")).filter(Boolean);
  byId("recommendation").replaceChildren(element("h2", heading), ...texts.map((text) => element("p", text)));
}
