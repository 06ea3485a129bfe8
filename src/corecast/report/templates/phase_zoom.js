// Draws `chart`, which phase_zoom.py makes, into #timeline: tracks that share one time axis.
const unpack = (table) => Object.fromEntries(Object.entries(table).map(([name, [size, text]]) => {
  const {buffer} = Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
  return [name, size === 8 ? new Float64Array(buffer) : new Float32Array(buffer)];
}));
// Bokeh would take dollar signs and backslashes in a name for TeX.
const plain = (text) => text.replace(/[$\\]/g, "$&\u200b");
const parts = new Map(chart.parts.map((part) => [part.phase, part]));
const xRange = new Bokeh.Range1d({start: 0, end: chart.end, bounds: [0, chart.end]});
const timeline = document.getElementById("timeline");
const tip = document.getElementById("tip");
const HEIGHTS = {phase: 58, value: 170, busy: 80, shares: 100};
const AXIS_HEIGHT = 44;
const source = (data) => new Bokeh.ColumnDataSource({data});
const field = (name) => ({field: name});
const digits = (value, count) => value.toLocaleString("en-US", {maximumSignificantDigits: count});

function tell({clientX, clientY}, text) {
  tip.hidden = false;
  tip.textContent = text;
  const fits = clientX + 16 + tip.offsetWidth < innerWidth;
  tip.style.left = `${fits ? clientX + 16 : Math.max(clientX - 16 - tip.offsetWidth, 0)}px`;
  tip.style.top = `${clientY + 12}px`;
}

function figure({name, label, limits}, isLast) {
  const isLog = name === "value" && chart.is_logarithmic;
  const plot = Bokeh.Plotting.figure({
    x_range: xRange,
    y_range: limits,
    y_axis_type: isLog ? "log" : "linear",
    x_axis_label: chart.x_label,
    y_axis_label: plain(label),
    height: HEIGHTS[name] + AXIS_HEIGHT * isLast,
    sizing_mode: "stretch_width",
    min_border_left: 96,
    min_border_right: 16,
    toolbar_location: null,
    tools: [],
  });
  const zoom = new Bokeh.BoxZoomTool({dimensions: "width"});
  plot.add_tools(zoom);
  plot.toolbar.active_drag = zoom;
  const [xAxis, yAxis] = [plot.xaxes[0], plot.yaxes[0]];
  xAxis.visible = isLast;
  yAxis.visible = plot.ygrids[0].visible = name !== "phase";
  for (const axis of [xAxis, yAxis]) {
    const format = axis === yAxis && name === "shares" ? "0%" : "0,0.[000]";
    axis.formatter = new Bokeh.NumeralTickFormatter({format});
    axis.axis_label_text_font_style = "normal";
    axis.minor_tick_line_color = null;
  }
  if (!isLog || limits[1] < 20 * limits[0]) {
    yAxis.ticker = new Bokeh.BasicTicker({desired_num_ticks: name === "value" ? 5 : 2});
    plot.ygrids[0].ticker = yAxis.ticker;
  }
  return plot;
}

const draw = {
  phase(plot, rows, stays) {
    const colour = Array.from(stays.phase, (phase) => parts.get(phase).colour);
    const look = {top: 1, bottom: 0, fill_color: field("colour"), line_color: null};
    plot.quad({left: field("start"), right: field("end"), source: source({...stays, colour}), ...look});
  },
  value(plot, rows) {
    const dots = (isChosen, look) => {
      const chosen = (_, at) => isChosen(at);
      const data = {x: rows.x.filter(chosen), y: rows.drawn_value.filter(chosen)};
      plot.scatter({x: field("x"), y: field("y"), source: source(data), ...look});
    };
    const size = rows.x.length > 2000 ? 3 : 5;
    for (const {phase, colour} of chart.parts) {
      dots((at) => rows.phase[at] === phase && !rows.outlier[at], {size, fill_color: colour, line_color: null});
    }
    dots((at) => rows.outlier[at], {size: 7, marker: "x", line_color: "black"});
  },
  busy(plot, rows) {
    const data = source({x: rows.x, y: rows.drawn_busy});
    plot.line({x: field("x"), y: field("y"), source: data, line_color: "#44596b"});
  },
  shares(plot, rows) {
    let low = new Float32Array(rows.x.length);
    for (const {name, colour} of chart.shares.filter((share) => share.name in rows)) {
      const high = low.map((below, at) => below + (rows[name][at] || 0));
      const data = source({x: rows.x, low, high});
      plot.varea({x: field("x"), y1: field("low"), y2: field("high"), source: data, fill_color: colour});
      low = high;
    }
  },
};

function nearest(xs, x) {
  let [low, high] = [0, xs.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = xs[middle] < x ? [middle, high] : [low, middle];
  }
  return x - xs[low] < xs[high] - x ? low : high;
}

function describe(rows, at) {
  const place = chart.x_label === "Interval" ? "" : `${digits(rows.x[at], 5)} s, `;
  const known = ({name}) => name in rows && !Number.isNaN(rows[name][at]);
  return [
    `${place}interval ${rows.interval[at]}: ${parts.get(rows.phase[at]).label}`,
    ...chart.tracks.filter(known).map(({name, label}) => `${label} ${digits(rows[name][at], 3)}`),
    ...chart.shares.filter(known).map(({name, label}) => `${label} ${Math.round(100 * rows[name][at])}%`),
  ].join("\n");
}

const lanes = chart.sides.flatMap((side, number) => {
  const [rows, stays] = [unpack(side.rows), unpack(side.stays)];
  const tracks = [{name: "phase", label: "", limits: [0, 1]}, ...chart.tracks];
  return tracks.map((track, at) => {
    const plot = figure(track, number === chart.sides.length - 1 && at === tracks.length - 1);
    if (at === 0) plot.title = new Bokeh.Title({text: plain(side.title)});
    if (track.name in rows || ["phase", "shares"].includes(track.name)) draw[track.name](plot, rows, stays);
    return {plot, rows, end: stays.end.at(-1)};
  });
});
const column = new Bokeh.Column({children: lanes.map((lane) => lane.plot), sizing_mode: "stretch_width"});
Bokeh.Plotting.show(column, timeline).then(({child_views: views}) => {
  timeline.addEventListener("pointermove", ({clientX, clientY}) => {
    const at = Math.max(views.findLastIndex((view) => view.el.getBoundingClientRect().top <= clientY), 0);
    const x = views[at].frame.x_scale.invert(clientX - views[at].el.getBoundingClientRect().left);
    const {rows, end} = lanes[at];
    tell({clientX, clientY}, describe(rows, nearest(rows.x, x)));
    tip.hidden = x < xRange.start || x > Math.min(xRange.end, end);
  });
});
timeline.addEventListener("pointerleave", () => { tip.hidden = true; });
document.getElementById("reset").addEventListener("click", () => xRange.setv({start: 0, end: chart.end}));
