// The budget decides the recommendation. The search only narrows the table and the chart.
const listInTable = drawTable();
const markInChart = drawChart();

function update() {
  const budget = byId("budget").value === "" ? null : Number(byId("budget").value);
  const affordable = rows.filter((row) => budget == null || (row.price != null && row.price <= budget));
  const words = byId("search").value.toLowerCase().replace("×", "x").split(/\s+/);
  const found = affordable.filter((row) => words.every((word) => row.words.includes(word)));
  const advice = advise(affordable, budget);
  showAdvice(advice);
  const within = budget == null ? "" : `, within ${priced(budget)}`;
  byId("count").textContent = `${whole(found.length)} of ${whole(rows.length)}${within}`;
  listInTable(advice.pick, found);
  markInChart(advice.pick, budget, found);
}

byId("budget").value = givenBudget ?? "";
for (const id of ["budget", "search"]) byId(id).addEventListener("input", update);
update();
