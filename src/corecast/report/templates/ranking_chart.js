// Price against performance, drawn by BokehJS. Up is always faster.
const showsMonths = goal.byMonth || isMixed(rows);
const placeOf = (row) => (showsMonths ? row.month * (countsMachines ? row.count : 1) : row.price);
let plotted = [];

/** From the cheapest on, each that is faster than all before it. */
function paretoFront(candidates) {
  const front = [];
  for (const row of [...candidates].sort((a, b) => placeOf(a) - placeOf(b) || b.middle - a.middle)) {
    if (!front.length || row.middle > front.at(-1).middle) front.push(row);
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

/** A few close points keep a range of at least `least` to 1, in which their neighbours show. */
function padded(values, least) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max((high / low) ** 0.04, Math.sqrt((least * low) / high), 1.05);
  return [low / margin, high * margin];
}

function pointsOf(candidates, withBars) {
  const end = (at) => candidates.map((row) => (withBars ? row.interval()[at] : row.estimate));
  return {price: candidates.map(placeOf), estimate: candidates.map((row) => row.estimate), low: end(0), high: end(1)};
}

function tooltipOf(row) {
  const tooltip = element("div", "");
  tooltip.style.cssText = "max-width: 13rem; overflow-wrap: anywhere";
  tooltip.append(
    element("b", row.name),
    element("div", `Rank ${whole(row.rank)}, ${showsMonths ? `${dollars(placeOf(row))} a month` : priced(row)}`),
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

/** Draws the axes, and returns the function that shows an answer on them. */
function drawChart() {
  const narrow = byId("chart").clientWidth < 600;
  const month = countsMachines ? "A month of as many as the work takes" : "A month of one machine";
  const plot = Bokeh.Plotting.figure({
    x_axis_type: "log",
    y_axis_type: "log",
    x_range: [1, 10],
    y_range: [1, 10],
    x_axis_label: showsMonths ? month : rows[0].rented ? "Price per hour" : "Price of the CPUs",
    // Bokeh would take dollar signs in a string for TeX.
    y_axis_label: new (Bokeh.Models.get("PlainText"))({text: `${unit} (faster is up)`}),
    height: narrow ? 340 : 440,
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
  const layer = (name, marker, size, alpha) => {
    const source = new Bokeh.ColumnDataSource({name, data: pointsOf([])});
    const color = colour(name);
    const bars = plot.segment({x0: x, x1: x, y0: low, y1: high, source, line_color: color, line_alpha: alpha ** 2, line_width: 1.25});
    const dots = plot.scatter({x, y, source, marker, size, fill_color: color, fill_alpha: Math.sqrt(alpha), line_color: null});
    return {source, bars: bars.glyph, dots: dots.glyph};
  };
  const layers = {out: layer("out", "circle", 4, 0.5), other: layer("other", "circle", 7, 0.5)};
  const steps = new Bokeh.ColumnDataSource({name: "steps", data: pointsOf([])});
  plot.step({x, y, source: steps, mode: "after", line_color: colour("front"), line_width: 2});
  layers.front = layer("front", "circle", 9, 0.7);
  layers.measured = layer("measured", "diamond", 15, 0.8);
  layers.today = layer("today", "square", 12, 0.8);
  layers.pick = layer("pick", "star", 24, 1);
  const [budgetLine, deadlineLine] = ["height", "width"].map((dimension) => {
    const line = new Bokeh.Span({dimension, line_dash: "dashed", line_color: "#555f69", visible: false});
    plot.add_layout(line);
    return line;
  });

  // One unseen layer answers the pointer, so that the nearest point wins whatever its look.
  const source = new Bokeh.ColumnDataSource({data: pointsOf([])});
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

  return ({order, pick, today}, {budget, deadline}) => {
    plotted = order.filter((row) => placeOf(row) > 0);
    const unpriced = order.filter((row) => !(placeOf(row) > 0));
    const names = unpriced.slice(0, 3).map((row) => row.name).join(", ") + (unpriced.length > 3 ? ` and ${whole(unpriced.length - 3)} more` : "");
    byId("unpriced").textContent = unpriced.length ? `Not drawn, for want of a current price: ${names}.` : "";
    byId("picture").hidden = !plotted.length;

    const front = paretoFront(plotted), onFront = new Set(front), kept = new Set(order);
    const layerOf = (row) => {
      if (!kept.has(row)) return !countsMachines && placeOf(row) > 0 && plotted.length && "out";
      if (!(placeOf(row) > 0)) return null;
      if (row === pick || row === today) return row === pick ? "pick" : "today";
      return row.measured != null ? "measured" : onFront.has(row) ? "front" : "other";
    };
    // In a crowd, the bars would only hide the points.
    const crowded = plotted.length > 300;
    const hasBars = (name) => name !== "out" && !(crowded && name === "other");
    for (const [name, layer] of Object.entries(layers)) {
      layer.source.data = pointsOf(rows.filter((row) => layerOf(row) === name), hasBars(name));
      byId(`key-${name}`).hidden = !layer.source.data.price.length;
    }
    layers.other.dots.size = crowded ? 4 : 7;
    [steps.data, source.data] = [pointsOf(front), pointsOf(plotted)];
    budgetLine.setv({location: budget, visible: budget > 0 && !showsMonths});
    deadlineLine.setv({location: deadline, visible: deadline > 0});
    byId("key-limit").hidden = !budgetLine.visible && !deadlineLine.visible;
    if (!plotted.length) return;

    const results = padded(plotted.flatMap((row) => (hasBars(layerOf(row)) ? row.interval() : row.estimate)), 2);
    for (const [range, [start, end]] of [
      [plot.x_range, padded(plotted.map(placeOf), 4)],
      [plot.y_range, lowerIsBetter ? results.reverse() : results],
    ]) range.setv({start, end, reset_start: start, reset_end: end});
  };
}
