// The finding in words, and what a reader must know beside it.
const BEST = {performance: "the fastest", dollar: "the best value", watt: "the most efficient"};
const PRICE_KINDS = {own: "your price", street: "street price", list: "list price", "on-demand": "on demand"};
const EVIDENCE = {
  "few results": "It has few public results, so the estimate stays near its siblings'.",
  "same family": "It has no public results of its own; the estimate rests on others of its family.",
  "same generation": "It has no public results of its own; the estimate rests on others of its generation.",
  "unseen generation": "Its whole generation has no public results, so the estimate is an extrapolation.",
};
const needs = (by) => (by === "watt" ? "power rating" : "current price");

const aChance = (share) => `${/^(8|11%|18%)/.test(percent(share)) ? "an" : "a"} ${percent(share)} chance`;

/** The decision, with a `pick` if one is recommended, and else with `whyNot`. */
function answerTo(question) {
  const candidates = passing(pooled(question), question.tests), today = rows.find((row) => row.is_current);
  if (question.deadline != null && !(question.deadline > 0)) return {order: [], whyNot: "A deadline must be above 0."};
  if (!candidates.length) return {order: [], whyNot: whyNone(question)};
  const answer = decide(today ? besideToday(candidates, today, question) : candidates, today, question);
  const [first] = answer.order, figureOf = (row) => (question.by === "watt" ? row.system_w : answer.byMonth ? row.month : row.price);
  if (!supported) return {...answer, whyNot: ""};
  if (question.by !== "performance" && candidates.every((row) => figureOf(row) == null)) {
    return {...answer, whyNot: `No candidate that passes the filters has a ${needs(question.by)}.`};
  }
  if (today && !answer.order.some((row) => row !== today && row.month != null)) {
    return {...answer, whyNot: `No priced candidate that passes the filters keeps to the rules of a move from ${today.name}, which are under "What this rests on". Loosen a filter, or choose a provider or a size.`};
  }
  if (!first.isLate) return {...answer, pick: first};
  const nearest = `The nearest is ${first.name}, with ${aChance(first.chanceWithin)}: expect ${expected(first)}.`;
  return {...answer, whyNot: `No candidate finishes ${inTime(question)}. ${nearest}`};
}

const inTime = ({deadline}) => `within ${deadline} ${unit} with ${percent(goal.sureOfDeadline)} chance`;
const expected = (row) => `${withUnit(row.estimate)} (90% interval: ${interval(row)})`;
const counted = (row) => (row.count == null ? row.name : `${whole(row.count)} ${row.name.includes(" x ") ? "machines of" : "×"} ${row.name}`);

function headingOf({pick, today}) {
  return !pick ? "No recommendation" : pick === today ? `Stay on ${counted(pick)}` : `Recommended: ${counted(pick)}`;
}

function savingOf(row) {
  const [low, high] = row.savings(), [name, ...shares] = row.saving < 0 ? ["rise in cost", -row.saving, 0 - high, -low] : ["saving", row.saving, low, high];
  const [middle, ...both] = shares.map(signedPercent);
  return `a ${name} of ${middle} (${both.join(" to ")})`;
}

function findingOf(answer, question) {
  const {pick, today, order, reference, byMonth} = answer, {by, deadline, tests} = question;
  if (!pick) return [answer.whyNot];
  const rivals = order.filter((row) => row.isRanked && !row.isLate).length;
  const best = by === "dollar" && (deadline != null || goal.demand != null) ? "the cheapest" : BEST[by];
  const among = (rivals > 1 ? `${best} of ${whole(rivals)} candidates` : "the only candidate") + (tests.length ? " within the filters" : "") + (deadline == null ? "" : ` to finish ${inTime(question)}`);
  const demand = goal.demand == null ? "" : `, for ${goal.demand.toLocaleString("en-US", {maximumSignificantDigits: 10})} ${unitSeconds ? "jobs an hour" : unit}`;
  const chance = deadline != null ? `Its chance of meeting the deadline is ${percent(pick.chanceWithin)}.` : !today && rivals > 1 && `It has ${aChance(pick.chanceBest)} of being the best.`;
  const now = today && counted(today) + (countsMachines ? ` (${dollars(today.count * today.month)} a month)` : "");
  const [fewest, most] = countsMachines ? pick.counts() : [];
  return [
    !(today && by === "dollar") && `It is ${among}${demand}.`,
    pick === today && "No candidate is clearly better for the same work.",
    today && pick !== today && (pick.saving == null ? `The saving over ${now} is unknown.` : `Moving from ${now} does the same work at ${savingOf(pick)}.`),
    chance,
    fewest !== most && `The count's 90% interval is ${whole(fewest)} to ${whole(most)}.`,
    byMonth && pick.month != null && `A month costs ${dollars(pick.month * (pick.count ?? 1))}.`,
    pick !== reference && `Expect ${expected(pick)}.`,
    pick.measured != null && `You measured ${withUnit(pick.measured)} on it.`,
    priceOf(pick),
    reference && `Speeds are relative to ${reference === pick ? "it" : reference.name}.`,
  ];
}

function priceOf(row) {
  if (row.price == null) return "It has no current price.";
  const source = [row.provider, PRICE_KINDS[row.price_kind] ?? row.price_kind, row.price_region, row.price_date].filter(Boolean).join(", ");
  const run = !countsMachines && costOfRun(row) ? `, or ${dollars(costOfRun(row))} a run` : "";
  const system = !row.rented && row.system_usd > row.price ? `, or ${dollars(row.system_usd)} with the rest of the machine` : "";
  return `${row.count > 1 ? "Each" : "It"} costs ${priced(row)}${source && ` (${source})`}${run}${system}.`;
}

/** A sentence, if the rows differ in this column. */
function mixture(some, column, what, label) {
  const groups = [...Map.groupBy(some.filter((row) => row.price != null && row[column]), (row) => row[column])];
  const each = groups.sort(([, a], [, b]) => b.length - a.length).map(([name, own]) => `${whole(own.length)} ${label(name)}`);
  return each.length > 1 && `Prices of different ${what} are compared: ${each.join(", ")}.`;
}

function priceCaveats(order) {
  const shares = order.map((row) => row.own_over_listed).filter(Boolean).sort((a, b) => a - b);
  const median = (shares[(shares.length - 1) >> 1] + shares[shares.length >> 1]) / 2;
  const kinds = [true, false].map((rented) => mixture(order.filter((row) => row.rented === rented), "price_kind", "kinds", (kind) => (kind === "own" ? "of your own" : kind)));
  const discount = kinds.some(Boolean) && median > 0 && `Yours are typically ${percent(median)} of the list prices, and the other candidates still have their list prices.`;
  return [...kinds, discount, mixture(order, "price_region", "regions", (region) => `in ${region}`)];
}

function caveatsOf({pick, today, order, heldBack, byMonth}, question) {
  const {by, budget, tests, pool} = question;
  const atAnyPrice = passing(pooled(question), tests.slice(0, -1));
  const all = (budget == null ? order : today ? besideToday(atAnyPrice, today, question) : atAnyPrice).filter((row) => row !== today);
  const lacking = all.filter((row) => (budget == null ? !row.isRanked : row.price == null)).length;
  const onThePick = pick ? [
    lacking > 0 && `${budget == null ? "Ranked last" : "Left out"} for want of a ${needs(budget == null && by)}: ${whole(lacking)} of ${whole(all.length)} candidates.`,
    EVIDENCE[pick.evidence],
    pick.note && `It is a ${pick.note} type.`,
    pick.beyond_measured && `Its ${whole(pick.used_threads)} threads lie outside the sizes that you measured, so this is an extrapolation.`,
    heldBack && `${heldBack.name} may be better still, but has few results or none and a wide interval, so it does not lead.`,
    today?.architecture && pick.architecture && pick.architecture !== today.architecture && `The move is to ${pick.architecture}, for which the program must be built anew.`,
  ] : [];
  return [...onThePick, ...(by === "dollar" || budget != null || byMonth ? priceCaveats(order) : []), ...(pool?.caveats ?? [])];
}
