// `Field.decided` and `decision.decide` of the command, for the candidates that pass the filters.
const ROUNDING = 1e-6, TAIL = Math.floor(0.05 * DRAWS);

/** An interval takes a sort, and so waits until it is shown. */
function once(make) {
  let made;
  return () => (made ??= make());
}

function drawn(valueAt) {
  const values = new Float64Array(DRAWS);
  for (let draw = 0; draw < DRAWS; draw++) values[draw] = valueAt(draw);
  return values;
}

function ends(estimate, valueAt) {
  const sorted = drawn(valueAt).sort();
  return [Math.min(sorted[TAIL], estimate), Math.max(sorted[DRAWS - 1 - TAIL], estimate)];
}

function chanceOf(holds) {
  let count = 0;
  for (let draw = 0; draw < DRAWS; draw++) count += holds(draw);
  return count / DRAWS;
}

/** Without measurements, speeds are relative to `reference`. */
function setEstimates(reference) {
  for (const row of rows) {
    row.logSpeed = row.middle - (reference?.middle ?? 0);
    row.logEnds = once(() => (reference ? ends(row.logSpeed, (draw) => row.draws[draw] - reference.draws[draw]) : [row.slow, row.fast]));
    row.estimate = inUnit(row.logSpeed);
    row.interval = () => row.logEnds().map(inUnit).sort((a, b) => a - b);
    row.counted = (countsMachines ? row.own_log_speed : null) ?? row.logSpeed;
  }
}

/** Gives the `field` its figures, and returns it best first. */
function decide(field, today, {by, deadline}) {
  const byMonth = goal.byMonth || isMixed(field);
  const paysByMachine = deadline != null && !field.some((row) => row.rented);
  for (const row of field) row.cost = (byMonth ? row.month && row.month / goal.hours : row.rented ? row.price : row.system_usd) ?? NaN;
  const divisor = (row) => (by === "dollar" ? row.cost : by === "watt" ? row.system_w ?? NaN : 1);
  const standing = (row) => (divisor(row) >= 0 ? row.middle - Math.log(divisor(row)) : -1e6) - 1e3 * !row.known;
  const reference = isRelative ? today ?? highest(field, standing) : undefined;
  setEstimates(reference);

  // These take the row's log speed and that of today's machine: the middle, an end or a draw.
  const count = (row, speed, present) => {
    if (row === today && goal.countToday != null) return goal.countToday;
    const total = goal.totalLogSpeed ?? present + Math.log(goal.countToday);
    return Math.max(1, Math.ceil(Math.exp(total - speed) * (1 - ROUNDING)));
  };
  const spending = (row, speed, present) =>
    countsMachines ? Math.log(Math.fround(row.cost * count(row, speed, present))) : row.logCost - speed * !paysByMachine;
  const merit = (row, speed, present) => (by === "dollar" ? -spending(row, speed, present) : speed - row.logDivisor);
  const saving = (row, speed, present) => 0 - Math.expm1(spending(row, speed, present) - spending(today, present, present));
  const atMiddle = (what, row) => what(row, row.counted, today?.counted);
  const atDraws = (what, row) => (draw) => what(row, row.draws[draw], today?.draws[draw]);
  const least = deadline == null ? -Infinity : -Math.log(deadline);

  for (const row of field) [row.logCost, row.logDivisor] = [Math.log(row.cost), Math.log(divisor(row))];
  for (const row of field) {
    const value = atMiddle(merit, row), saved = today ? atMiddle(saving, row) : NaN;
    row.isRanked = Number.isFinite(value);
    row.merit = row.key = row.isRanked ? value : -Infinity;
    row.count = countsMachines ? atMiddle(count, row) : null;
    row.counts = once(() => ends(row.count, atDraws(count, row)));
    row.saving = Number.isNaN(saved) ? null : saved;
    row.savings = once(() => ends(saved, atDraws(saving, row)));
    row.chanceWithin = deadline == null ? null : chanceOf((draw) => row.draws[draw] >= least);
    row.isLate = deadline != null && row.chanceWithin < goal.sureOfDeadline;
    [row.tier, row.isLucky] = [0, false];
    if (today && by === "dollar") {
      const savingAt = atDraws(saving, row);
      row.tier = row === today ? 1 : saved >= goal.leastSaving && chanceOf((draw) => savingAt(draw) > 0) >= goal.sureOfSaving ? 0 : 2;
    }
    if (row.isLate) row.tier = 4 - row.chanceWithin - ROUNDING * row.counted;
    if (!row.isRanked) row.tier += 5;
  }

  // One that is little known leads the best known only if it does at the slow end too.
  const firstTier = Math.min(...field.map((row) => row.tier));
  const leading = field.filter((row) => row.tier === firstTier);
  const byKey = (a, b) => b.key - a.key || a.isLucky - b.isLucky || b.counted - a.counted;
  const [known] = leading.filter((row) => row.known && row.isRanked).sort(byKey);
  const atSlowEnd = (row) => merit(row, row.logEnds()[0], today?.logEnds()[0]);
  for (const row of known ? field : []) {
    row.isLucky = !(row.known && row.tier === firstTier) && row.key > known.key && atSlowEnd(row) < atSlowEnd(known);
    if (row.isLucky) row.key = known.key;
  }
  const order = [...field].sort((a, b) => a.tier - b.tier || byKey(a, b));

  setChances(field, (row) => {
    const meritAt = atDraws(merit, row);
    return (draw) => (row.draws[draw] >= least ? meritAt(draw) : -Infinity);
  });
  const perDollar = (row) => row.logSpeed - row.logCost, bestValue = highest(field, perDollar);
  order.forEach((row, at) => Object.assign(row, {rank: at + 1, value: row.cost > 0 ? 100 * Math.exp(perDollar(row) - perDollar(bestValue)) : null}));
  return {order, today, reference, byMonth, paysByMachine, heldBack: leading.find((row) => row.merit > order[0].merit)};
}

/** Equals share a draw. One in which all miss the deadline has no winner. */
function setChances(field, meritsOf) {
  const best = drawn(() => -Number.MAX_VALUE), winners = Array.from(best, () => []);
  for (const row of field) {
    row.chanceBest = row.isRanked ? 0 : null;
    const meritAt = meritsOf(row);
    for (let draw = 0; row.isRanked && draw < DRAWS; draw++) {
      const merit = meritAt(draw);
      if (merit > best[draw]) [best[draw], winners[draw]] = [merit, []];
      if (merit === best[draw]) winners[draw].push(row);
    }
  }
  for (const equals of winners) for (const row of equals) row.chanceBest += 1 / equals.length / DRAWS;
}
