// The form decides all that is shown. The address keeps it, for Back, a reload and a bookmark.
const form = byId("filters"), fields = [...form.querySelectorAll("[name]")];
const listInTable = drawTable();
const showInChart = drawChart();
let answer;

const paragraph = (sentences) => element("p", sentences.filter(Boolean).join(" "));
const items = (texts) => texts.filter(Boolean).map((text) => element("li", text));

function update() {
  const state = Object.fromEntries(fields.map((field) => [field.name, field.value]));
  const question = questionOf(state), bad = fields.find((field) => field.matches(".number") && Number.isNaN(numberIn(field.value)));
  answer = bad ? {order: [], whyNot: `${bad.parentNode.textContent.trim()}: write a plain number, such as 90 or 0.05.`} : answerTo(question);
  const {order, today, whyNot} = answer, heading = headingOf(answer);
  byId("recommendation").replaceChildren(element("h2", heading), paragraph(findingOf(answer, question)));
  byId("caveats").replaceChildren(...items(caveatsOf(answer, question)));
  byId("reasons").replaceChildren(...reasonsOf(answer, question).map(paragraph));
  const moves = today && goal.movesKeep[+Boolean(question.keepsProvider && today.provider)][+question.keepsSize];
  byId("remarks").replaceChildren(...items([...(question.pool ?? pools[0]).notes, moves]));
  // On a phone, the finding is out of sight while the reader types.
  const each = question.tests.length ? `, each of which ${question.tests.map((test) => test.label).join(" and ").replaceAll(" and has ", " and ").replace(/,$/, "")}` : "";
  byId("count").textContent = order.length ? `Candidates: ${whole(order.length - Boolean(today))}${each}. ${heading}.` : whyNot;
  listInTable(answer);
  showInChart(answer, question);
  const changed = fields.filter((field) => field.value !== (start[field.name] ?? ""));
  byId("restart").hidden = !changed.length;
  return changed;
}

function show(address) {
  const given = new URLSearchParams(address);
  for (const field of fields) {
    const value = (field.parentNode.hidden ? null : given.get(field.name)) ?? start[field.name] ?? "";
    // The command may have named several at once.
    if (field.options && ![...field.options].some((option) => option.value === value)) {
      field.add(new Option(value.split(",").map((name) => choices[field.name].get(name) ?? name).join(" or "), value));
    }
    field.value = value;
  }
  return update();
}

function remember(changed) {
  history.replaceState(null, "", `#${new URLSearchParams(changed.map((field) => [field.name, field.value]))}`);
}

for (const facet of FACETS) {
  const select = form.elements[facet];
  for (const [value, label] of choices[facet]) select.add(new Option(label, value));
  select.parentNode.hidden = !choices[facet].size;
}
const mine = rows.find((row) => row.is_current);
if (goal.keepsProvider && mine?.provider && !mine.unlisted) form.elements.provider.options[0].text = `Today's (${mine.provider})`;
form.addEventListener("input", () => remember(update()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("restart").addEventListener("click", () => remember(show("")));
addEventListener("hashchange", () => show(location.hash.slice(1)));
// A browser may empty the form of a page that it brings back from its cache.
addEventListener("pageshow", (event) => event.persisted && show(location.hash.slice(1)));
show(location.hash.slice(1));
