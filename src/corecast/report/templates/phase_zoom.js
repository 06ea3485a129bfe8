// Draws `charts`, which phase_zoom.py makes, into #timeline.
const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
// Bokeh would take dollar signs and backslashes in a name for TeX.
const plain = (text) => text.replace(/[$\\]/g, "$&\u200b");

for (const chart of charts) {
  const plot = Bokeh.Plotting.figure({
    title: plain(chart.title),
    x_axis_label: chart.x_label,
    y_axis_label: plain(chart.y_label),
    y_axis_type: "log",
    y_range: chart.limits,
    height: 340,
    sizing_mode: "stretch_width",
    tools: "box_zoom,xwheel_zoom,xpan,reset",
  });
  plot.toolbar.logo = null;
  plot.toolbar.active_drag = plot.toolbar.tools[0];
  plot.yaxes[0].formatter = new Bokeh.NumeralTickFormatter({format: "0,0.[000]"});
  if (chart.limits[1] < 20 * chart.limits[0]) plot.yaxes[0].ticker = new Bokeh.BasicTicker();
  const items = chart.groups.map(({label, colour, ...columns}) => {
    const value = unpack(columns.value, Float32Array);
    const data = {
      x: unpack(columns.x, Float64Array),
      y: value.map((y) => Math.min(Math.max(y, chart.inside[0]), chart.inside[1])),
      value,
      interval: unpack(columns.interval, Int32Array),
    };
    const look = colour
      ? {size: chart.size, fill_color: colour, line_color: null}
      : {size: 7, marker: "x", line_color: "black"};
    const source = new Bokeh.ColumnDataSource({data});
    const dots = plot.scatter({x: {field: "x"}, y: {field: "y"}, source, ...look});
    dots.name = label;
    return new Bokeh.LegendItem({label: {value: label}, renderers: [dots]});
  });
  plot.add_layout(new Bokeh.Legend({items, click_policy: "hide"}), "right");
  const tooltips = [["Interval", "@interval"], ["Value", "@value{0,0.000}"], ["In", "$name"]];
  plot.add_tools(new Bokeh.HoverTool({tooltips}));
  Bokeh.Plotting.show(plot, "#timeline");
}
