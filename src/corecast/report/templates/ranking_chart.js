// Price against performance, drawn by BokehJS. Up is always faster.
const plotted = rows.filter((row) => row.price > 0 && row.estimate > 0);

/** From the cheapest on, each that is faster than all before it. */
function paretoFront(candidates) {
  const front = [];
  for (const row of [...candidates].sort((a, b) => a.price - b.price || b.speed - a.speed)) {
    if (!front.length || row.speed > front.at(-1).speed) front.push(row);
  }
  return front;
}

/** Round values on a logarithmic axis, no more than `most` of them. */
function roundTicks(start, end, most) {
  const [low, high] = start < end ? [start, end] : [end, start];
  const ladders = [[1, 1.1, 1.2, 1.3, 1.4, 1.6, 1.8, 2, 2.25, 2.5, 2.75, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9], [1, 1.5, 2, 3, 4, 5, 7], [1, 2, 5], [1, 3], [1]];
  let ticks = [];
  for (const ladder of low > 0 && Number.isFinite(high) ? ladders : []) {
    ticks = [];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
      ticks.push(...ladder.map((step) => Number(`${step}e${power}`)).filter((tick) => tick >= low && tick <= high));
    }
    if (ticks.length <= most) break;
  }
  return ticks.length > 1 ? ticks : [0.2, 0.5, 0.8].map((share) => Number((low * (high / low) ** share).toPrecision(3)));
}

function padded(values) {
  const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = Math.max((high / low) ** 0.04, 1.05);
  return [low / margin, high * margin];
}

function pointsOf(candidates) {
  return {
    price: candidates.map((row) => row.price),
    estimate: candidates.map((row) => row.estimate),
    low: candidates.map((row) => row.low ?? row.estimate),
    high: candidates.map((row) => row.high ?? row.estimate),
  };
}

function tooltipOf(row) {
  const tooltip = element("div", "");
  tooltip.style.cssText = "max-width: 13rem; overflow-wrap: anywhere";
  tooltip.append(
    element("b", row.name),
    element("div", `Rank ${whole(row.rank)}, ${priced(row.price)}`),
    element("div", `Expect ${withUnit(row.estimate)} (${interval(row)})`),
    element("div", row.measured == null ? row.evidence ?? "" : `You measured ${withUnit(row.measured)}`),
  );
  return tooltip;
}

/** Whether no other point is nearer to the pointer. Of equals, the best ranked counts. */
function isNearest({index, sx, sy, glyph_view: points}) {
  const distance = (at) => Math.hypot(points.sx[at] - sx, points.sy[at] - sy);
  const own = distance(index);
  return !plotted.some((_, at) => (at < index ? distance(at) <= own : distance(at) < own));
}

/** Draws the chart, and returns the function that marks a pick, a budget and the rows in question. */
function drawChart() {
  const unpriced = rows.length - plotted.length;
  byId("unpriced").textContent = unpriced ? `Not drawn, and never within a budget: ${whole(unpriced)} without a price.` : "";
  byId("legend").hidden = !plotted.length;
  if (!plotted.length) return () => {};

  const narrow = byId("chart").clientWidth < 600;
  const results = padded(plotted.flatMap((row) => [row.low ?? row.estimate, row.high ?? row.estimate]));
  const plot = Bokeh.Plotting.figure({
    x_axis_type: "log",
    y_axis_type: "log",
    x_range: padded(plotted.map((row) => row.price)),
    y_range: lowerIsBetter ? results.reverse() : results,
    x_axis_label: cloud ? "Price per hour" : "Price of the CPUs",
    // Bokeh would take dollar signs in a string for TeX.
    y_axis_label: new (Bokeh.Models.get("PlainText"))({text: `${unit} (faster is up)`}),
    height: narrow ? 380 : 480,
    sizing_mode: "stretch_width",
    tools: "box_zoom,pan,reset",
    toolbar_location: "above",
    outline_line_color: null,
  });
  plot.toolbar.logo = null;
  // On a phone, a finger on the chart must still scroll the page.
  plot.toolbar.active_drag = matchMedia("(pointer: coarse)").matches ? null : plot.toolbar.tools[0];
  for (const [axis, grid, format, most] of [
    [plot.xaxes[0], plot.xgrids[0], "'$' + figure(tick)", narrow ? 6 : 12],
    [plot.yaxes[0], plot.ygrids[0], "figure(tick)", 10],
  ]) {
    axis.ticker = grid.ticker = new Bokeh.CustomJSTicker({major_code: `return roundTicks(cb_data.start, cb_data.end, ${most})`});
    axis.formatter = new Bokeh.CustomJSTickFormatter({code: `return ${format}`});
    axis.axis_label_text_font_style = "normal";
    grid.grid_line_color = "#eef1f3";
  }

  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const [x, y, low, high] = ["price", "estimate", "low", "high"].map((field) => ({field}));
  const crowded = plotted.length > 300;
  const layer = (name, marker, size, alpha, barAlpha) => {
    const source = new Bokeh.ColumnDataSource({name, data: pointsOf([])});
    const color = colour(name);
    if (barAlpha) plot.segment({x0: x, x1: x, y0: low, y1: high, source, line_color: color, line_alpha: barAlpha, line_width: alpha < 1 ? 1 : 1.5});
    return plot.scatter({x, y, source, marker, size, fill_color: color, fill_alpha: alpha, line_color: alpha < 1 ? null : "white"});
  };
  const front = paretoFront(plotted);
  const layers = {
    out: layer("out", "circle", crowded ? 4 : 7, 0.8, 0),
    other: layer("other", "circle", crowded ? 4 : 7, crowded ? 0.5 : 0.8, Math.min(0.5, 2.5 / Math.sqrt(plotted.length))),
  };
  plot.step({x, y, source: new Bokeh.ColumnDataSource({name: "steps", data: pointsOf(front)}), mode: "after", line_color: colour("front"), line_width: 2});
  layers.front = layer("front", "circle", 9, 1, 0.5);
  layers.measured = layer("measured", "diamond", 15, 1, 0.6);
  layers.pick = layer("pick", "star", 24, 1, 1);
  const limit = new Bokeh.Span({dimension: "height", line_dash: "dashed", line_color: "#555f69", visible: false});
  plot.add_layout(limit);

  // One unseen layer answers the pointer, so that the nearest point wins whatever its look.
  const source = new Bokeh.ColumnDataSource({data: pointsOf(plotted)});
  const targets = plot.scatter({x, y, source, size: 16, fill_color: null, line_color: null});
  const tooltips = (_, {index}) => tooltipOf(plotted[index]);
  const filters = {"@price": new Bokeh.CustomJS({code: "return isNearest(cb_data.vars)"})};
  plot.add_tools(new Bokeh.HoverTool({renderers: [targets], tooltips, filters, attachment: "vertical", visible: false}));
  Bokeh.Plotting.show(plot, "#chart");
  // A finger cannot hover, so a tap stands for it.
  byId("chart").addEventListener("click", (event) => {
    const place = {view: window, clientX: event.clientX, clientY: event.clientY, isPrimary: true};
    event.composedPath()[0].dispatchEvent(new PointerEvent("pointermove", place));
  });

  const onFront = new Set(front);
  return (pick, budget, found) => {
    const included = new Set(found);
    const layerOf = (row) => {
      if (row === pick) return "pick";
      if (!included.has(row)) return "out";
      return row.measured != null ? "measured" : onFront.has(row) ? "front" : "other";
    };
    for (const [name, renderer] of Object.entries(layers)) {
      renderer.data_source.data = pointsOf(plotted.filter((row) => layerOf(row) === name));
    }
    limit.setv({location: budget, visible: budget > 0});
  };
}
