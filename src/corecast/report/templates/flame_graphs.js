// Draws each of `flames`, which flame_graphs.py makes, into its .flame element.
const ROW = 18, LETTER = 6.7;
const ORIGINS = {program: "#D4D8DC", base: "#C9D8E8", library: "#F3DFA2", native: "#F5B98B", managed: "#B9DDB0"};
ORIGINS.standard = ORIGINS.bundled = ORIGINS.library;

function changeColour(before, after) {
  const growth = (after - before) / (after + before);
  const lightness = 96 - 30 * Math.min(Math.abs(growth) * 3, 1);
  return `hsl(${growth > 0 ? 14 : 205}, ${Math.abs(growth) < 0.03 ? 0 : 80}%, ${lightness}%)`;
}

function flameGraph(frames, element) {
  const rows = frames.depth.map((_, at) => Object.fromEntries(Object.keys(frames).map((key) => [key, frames[key][at]])));
  const levels = frames.depth.at(-1) + 1;
  const range = new Bokeh.Range1d({start: 0, end: 1});
  const plot = Bokeh.Plotting.figure({
    x_range: range, y_range: [0, levels], height: ROW * levels, sizing_mode: "stretch_width",
    min_border: 0, outline_line_color: null, toolbar_location: null, tools: [],
  });
  for (const part of [...plot.xaxes, ...plot.yaxes, ...plot.xgrids, ...plot.ygrids]) part.visible = false;
  const boxes = source({
    left: frames.left,
    right: rows.map((row) => row.left + row.share),
    bottom: frames.depth,
    top: frames.depth.map((depth) => depth + 1),
    colour: rows.map((row) => isComparison ? changeColour(row.before, row.after) : ORIGINS[row.origin]),
  });
  const edges = Object.fromEntries(["left", "right", "bottom", "top"].map((name) => [name, field(name)]));
  plot.quad({...edges, fill_color: field("colour"), line_color: "white", source: boxes});
  const labels = source({x: [], y: [], text: []});
  const look = {text_font: "monospace", text_font_size: "11px", text_baseline: "middle", text_color: "#1d2329"};
  plot.text({x: field("x"), y: field("y"), text: field("text"), x_offset: 3, source: labels, ...look});

  function show(start, end) {
    range.setv({start, end});
    const shown = rows.flatMap((row) => {
      const x = Math.max(row.left, start);
      const pixels = (Math.min(row.left + row.share, end) - x) / (end - start) * element.clientWidth;
      const room = Math.floor((pixels - 6) / LETTER);
      const text = row.function.length > room ? `${row.function.slice(0, room - 1)}…` : row.function;
      return room < 3 ? [] : [{x, y: row.depth + 0.5, text}];
    });
    labels.data = Object.fromEntries(["x", "y", "text"].map((key) => [key, shown.map((label) => label[key])]));
  }
  function under({clientX, clientY}) {
    const box = element.getBoundingClientRect();
    const x = range.start + (clientX - box.left) / box.width * (range.end - range.start);
    const depth = Math.floor((box.bottom - clientY) / ROW);
    return rows.find((row) => row.depth === depth && row.left <= x && x < row.left + row.share);
  }
  element.addEventListener("click", (event) => {
    const row = under(event);
    row?.depth ? show(row.left, row.left + row.share) : show(0, 1);
  });
  element.addEventListener("pointermove", (event) => {
    const row = under(event);
    if (!row) return void (tip.hidden = true);
    const time = isComparison ? `${digits(row.before, 3)} s before, ${digits(row.after, 3)} s after` : `${digits(row.after, 3)} s`;
    tell(event, [row.function, row.module, `${(100 * row.share).toFixed(1)}% of this graph: ${time}`].filter(Boolean).join("\n"));
  });
  element.addEventListener("pointerleave", () => { tip.hidden = true; });
  new ResizeObserver(() => show(range.start, range.end)).observe(element);
  Bokeh.Plotting.show(plot, element);
}

document.querySelectorAll(".flame").forEach((element, at) => flameGraph(flames[at], element));
