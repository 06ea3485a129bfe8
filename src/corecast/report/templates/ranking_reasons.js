// Other candidates beside the recommended one, in arithmetic that a reader can check.

/** What one machine costs or draws: the sum, and how it comes about. */
function bill(row, by, {byMonth}) {
  if (by === "watt") return [row.system_w, `${figure(row.load_w)} W under load + ${figure(row.system_w - row.load_w)} W for the platform = ${figure(row.system_w)} W`];
  const bought = `${dollars(row.price)} + ${dollars(row.system_usd - row.price)} for the platform`;
  if (!byMonth) return row.rented ? [row.price, priced(row)] : [row.system_usd, `${bought} = ${dollars(row.system_usd)}`];
  const base = row.rented ? row.price * goal.hours : row.system_usd / goal.months, rest = row.month - base;
  const first = row.rented ? `${dollars(row.price)} × ${goal.hours} hours` : `(${bought}) ÷ ${figure(goal.months)} months`;
  return [row.month, `${first}${rest > 1e-6 ? ` + ${dollars(rest)} to run` : ""} = ${dollars(row.month)} a month`];
}

function against(other, lead, by, answer) {
  const {pick} = answer, pace = Math.exp(other.middle - pick.middle);
  const [own, picks] = [other, pick].map((row) => figure(row.estimate));
  const speed = `${lead}, ${other.name}, is ${figure(pace) === "1" ? "" : `${figure(pace)} times `}as fast (${own} against ${picks}${isRelative ? "" : ` ${unit}`}).`;
  if (![other, pick].every((row) => (by === "watt" ? row.system_w : row.cost) > 0)) {
    return [speed, other.price == null ? "It has no current price." : `It costs ${priced(other)}.`];
  }
  const [[cost, sum], [pickCost, pickSum]] = [other, pick].map((row) => bill(row, by, answer));
  const total = (row) => `${whole(row.count)} × ${dollars(row.month)} = ${dollars(row.count * row.month)}`;
  const value = `At ${figure(cost / pickCost)} times the ${by === "watt" ? "power" : "cost"}, that is ${figure(pace)} ÷ ${figure(cost / pickCost)} = ${figure((pace * pickCost) / cost)} times the performance per ${by}.`;
  return [
    speed,
    `It ${by === "watt" ? "draws" : "costs"} ${sum}, against ${pickSum}.`,
    countsMachines && by === "dollar" ? `The work takes ${total(other)} a month, against ${total(pick)}.` : value,
    other.isLate && `Its chance of meeting the deadline is only ${percent(other.chanceWithin)}.`,
    answer.today && other !== answer.today && other.saving != null && `Moving to it means ${savingOf(other)}.`,
  ];
}

/** Paragraphs, each a list of sentences. */
function reasonsOf(answer, {by}) {
  const {pick, order, today} = answer;
  if (!pick) return [];
  const measure = by === "watt" ? by : "dollar", runnerUp = order[1]?.isRanked && order[1];
  // What the buyer gives up: the best value beside the fastest, else the fastest.
  const merit = by === "performance" ? "dollar" : "performance";
  const other = order.length > 1 && highest(order.filter((row) => !row.isLate), (row) => (merit === "dollar" ? row.value : row.middle));
  const otherKind = answer.byMonth && order.find((row) => row.isRanked && row.rented !== pick.rented);
  const own = highest(rows, (row) => row.own_log_speed);
  const rule = `A move is proposed only if it saves at least ${percent(goal.leastSaving)}, and has an ${percent(goal.sureOfSaving)} chance of saving anything.`;
  return [
    runnerUp && [...against(runnerUp, "The runner-up", measure, answer), pick === today && by === "dollar" && rule],
    other && (other.rank <= 2 ? [`${other.name} is ${other === pick ? "also " : ""}${BEST[merit]}.`] : against(other, `T${BEST[merit].slice(1)}`, measure, answer)),
    otherKind && otherKind !== runnerUp && against(otherKind, `The best to ${pick.rented ? "buy" : "rent"}`, measure, answer),
    own && own.name !== pick.name && [`${pick.name} should be ${figure(Math.exp(pick.middle - own.own_log_speed))} times as fast as the fastest candidate that you measured, ${own.name} (${withUnit(own.measured)}).`],
    pick.rented && pick.memory_gb != null && [`Check that the workload fits in the ${figure(pick.memory_gb)} GB of ${pick.name}.`],
  ].filter(Boolean);
}
