// From the form to the candidates, by the rules of `Filters.apply` and `Moves.open_to`.

/** Null if it is empty, and NaN unless it is a plain number. Only a CPU's price has thousands. */
function numberIn(text) {
  const bare = text.trim().replace(/^\$ ?/, "");
  if (!hasInstances && /^\$? ?[1-9]\d{0,2}(,\d{3})+$/.test(text.trim())) return Number(bare.replaceAll(",", ""));
  return text.trim() === "" ? null : /^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(bare) ? Number(bare) : NaN;
}

/** Each of its `tests` has a `label` that completes "No candidate ...", and tells who `passes`. */
function questionOf(state) {
  const {named, words, cores, isHit} = searched(state.search), tests = [], has = {};
  const add = (label, passes) => tests.push({label, passes});
  if (words) add(`has "${words}" in its name`, isHit);
  if (cores) add(`has ${cores} cores`, (row) => row.cores === cores);
  for (const facet of FACETS) {
    // In a mixed list, what only one kind has says nothing against the other.
    const isFree = (row) => choices[facet].size && facet === (row.rented ? "segment" : "provider");
    for (const names of [named[facet], state[facet] && state[facet].split(",")].filter(Boolean)) {
      has[facet] = true;
      const hint = choices[facet].size ? "" : {segment: " (only CPUs have one: rank them with --no-cloud)", provider: " (only instances have one: rank them with --cloud)"}[facet] ?? "";
      const label = `has the ${facet} ${names.map((name) => choices[facet].get(name) ?? name).join(" or ")}${hint}${rows.some(isFree) ? `, unless it is ${facet === "segment" ? "rented" : "bought"},` : ""}`;
      add(label, (row) => isFree(row) || valuesOf(row, facet).some((value) => names.includes(value.toLowerCase())));
    }
  }
  const [from, to, budget, deadline] = ["from", "to", "budget", "deadline"].map((name) => numberIn(state[name]));
  const size = hasInstances ? "vCPUs" : "threads";
  if (from != null) add(`has ${from} ${size} or more`, (row) => row.size != null && row.size >= from);
  if (to != null) add(`has ${to} ${size} or fewer`, (row) => row.size != null && row.size <= to);
  if (budget != null) add(`has a price of at most ${priced(rows[0], budget)}`, (row) => row.price != null && row.price <= budget);
  const by = deadline == null ? goal.by : goal.byWithDeadline, hasSize = from != null || to != null;
  const hasSegment = Boolean(has.segment && choices.segment.size);
  const pool = pools.find((one) => one.by === by && one.hasSize === hasSize && one.hasSegment === hasSegment);
  return {tests, words, pool, by, budget, deadline, keepsProvider: goal.keepsProvider && !has.provider, keepsSize: goal.keepsSize && !hasSize};
}

const pooled = ({pool}) => rows.filter((row) => pool?.members[row.at] === "1" && !row.is_current);
const passing = (candidates, tests) => candidates.filter((row) => tests.every((test) => test.passes(row)));

/** Today's machine, and the candidates that may take its place. */
function besideToday(candidates, today, {keepsProvider, keepsSize}) {
  const open = candidates.filter((row) => row.may_replace);
  const isFixed = keepsSize && !today.unlisted, fits = open.filter((row) => !isFixed || row.threads >= today.threads);
  const staysWith = keepsProvider && today.rented && !today.unlisted && today.provider;
  const rented = fits.filter((row) => row.rented && !row.unlisted && (!staysWith || row.provider === staysWith));
  const least = Math.min(...rented.map((row) => row.threads));
  const smallest = rented.filter((row) => !isFixed || row.threads === least);
  const kept = new Set([today, ...smallest, ...fits.filter((row) => !row.rented), ...open.filter((row) => row.unlisted)]);
  return rows.filter((row) => kept.has(row));
}

/** The first filter that leaves nothing, and those before it. */
function whyNone(question) {
  const {tests} = question, all = pooled(question), labels = (some) => some.map((test) => test.label).join(" and ");
  if (passing(rows.filter((row) => !row.is_current), tests).length) {
    return 'Some machines match, but the defaults under "What this rests on" leave them out. Setting a size, or --include, admits them.';
  }
  const alone = tests.find((test) => !passing(rows, [test]).length);
  const last = alone ?? tests.find((_, at) => !passing(all, tests.slice(0, at + 1)).length);
  const before = alone ? [] : tests.slice(0, tests.indexOf(last));
  const cheapest = question.budget != null && highest(passing(all, tests.slice(0, -1)), (row) => row.price && -row.price);
  const unlisted = question.words && alone === tests[0] ? " One that the command leaves out can be ranked with --candidates." : "";
  const hint = cheapest ? ` The cheapest that passes the other filters is ${cheapest.name}, at ${priced(cheapest)}.` : unlisted;
  return `No candidate ${before.length ? `that ${labels(before)} also ` : ""}${last.label}.${hint}`;
}
