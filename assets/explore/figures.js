// Draws the explorer's figures, and saves them as files.
window.ahb = window.ahb || {};

(() => {
  function configOf(id) {
    const select = {
      name: "brush",
      title: "Drag to select",
      icon: Plotly.Icons.selectbox,
      attr: "dragmode",
      val: false,
      click: (plot) => Plotly.relayout(plot, { dragmode: false }),
    };
    const reset = { name: "reset", title: "Undo the zoom", icon: Plotly.Icons.home, click: unzoom };
    // Plotly takes any two quick clicks for a double one, however far apart. See assets/plots.js.
    const clicks = { doubleClick: false, doubleClickDelay: 1, showTips: false };
    const displayModeBar = id === "map" || id === "bins" ? "hover" : false;
    const toolbar = { displayModeBar, modeBarButtons: [[select, "zoom2d", "pan2d", reset]] };
    const plotGlPixelRatio = Math.min(Math.max(devicePixelRatio, 1), 2); // Plotly's is 2 on any screen
    return { ...ahb.plotConfig, ...clicks, ...toolbar, responsive: false, plotGlPixelRatio };
  }

  const openingViews = new WeakMap();
  const unzoom = (plot) => Plotly.relayout(plot, structuredClone(openingViews.get(plot)));

  function openingView(layout) {
    const axes = Object.entries(layout).filter(([name]) => /^[xy]axis/.test(name));
    const view = ([name, { range }]) => (range ? [`${name}.range`, [...range]] : [`${name}.autorange`, true]);
    return Object.fromEntries(axes.map(view));
  }

  // A figure fills what its panel leaves, which changes without the window.
  const resizing = new ResizeObserver((entries) => {
    for (const { target: plot, contentRect: size } of entries) {
      if (!plot.isConnected) resizing.unobserve(plot);
      else if (size.width && ahb.adapter.hasOtherSize(plot, size)) Plotly.Plots.resize(plot);
    }
  });

  function newPlot() {
    const plot = document.createElement("div");
    plot.addEventListener("secondclick", () => unzoom(plot));
    return plot;
  }

  // The map's element outlives the page. Starting WebGL takes several times as long as drawing.
  let map, drawnBy; // a dcc.Graph that came while Plotly was loading runs it a second time
  function keptMap() {
    if (map && drawnBy === Plotly) return map;
    drawnBy = Plotly;
    const plot = (map = newPlot());
    plot.addEventListener("webglcontextlost", () => map === plot && (map = null), true);
    return plot;
  }

  ahb.releasePlot = (plot) => plot === map || Plotly.purge(plot);

  // Loads Plotly and starts WebGL, while the user has nothing else to wait for.
  ahb.prepareFigures = async () => {
    await ahb.adapter.loadPlotly();
    if (map || document.getElementById("case")) return;
    const marks = ["circle", "diamond"].map((symbol) => ({ mode: "lines+markers", marker: { symbol } }));
    const data = marks.map((each) => ({ type: "scattergl", x: [0, 1], y: [0, 1], ...each }));
    Plotly.newPlot(keptMap(), data, {}, configOf("map"));
  };

  // A figure is whole, or has only the `last` traces and the part of the layout that changed.
  ahb.drawFigure = (explorer, id, { data, layout, last }) => {
    let plot = explorer.plots[id];
    if (id === "map" && !last) layout.uirevision += `\n${explorer.visit}`; // or an earlier zoom would stay
    if (!plot) {
      plot = explorer.plots[id] = id === "map" ? keptMap() : newPlot();
      if (layout.height) plot.style.height = `${layout.height}px`;
      document.getElementById(id).replaceChildren(plot);
      resizing.observe(plot);
      openingViews.set(plot, openingView(layout));
      // Given a config again, Plotly would start afresh.
      const config = plot.data ? undefined : configOf(id);
      return Plotly.react(plot, data, { ...layout, autosize: true, dragmode: false }, config);
    }
    Plotly.Fx.unhover(plot); // or it would search all points for the pointer again
    const { dragmode } = plot.layout;
    if (!last) {
      openingViews.set(plot, openingView(layout));
      return Plotly.react(plot, data, { ...layout, dragmode });
    }
    const traces = [...plot.data.slice(0, -last.length), ...last];
    return Plotly.react(plot, traces, { ...plot.layout, ...layout });
  };

  // On the page the unit's marks lie over the figure. In a file they must be part of it.
  ahb.downloadFigure = ({ plots, views, unit }, id, format) => {
    const plot = plots[id];
    if (!plot) return;
    const layout = structuredClone(plot.layout);
    for (const [part, added] of Object.entries(views.forDownload[id] ?? {})) {
      layout[part] = [...(layout[part] ?? []), ...added];
    }
    const words = [id === "dimensions" && views.title, views.selection && `Selection: ${views.selection}`];
    const lines = words.filter(Boolean);
    const room = 20 * lines.length;
    const { width, height, top } = ahb.adapter.frame(plot);
    if (room) {
      layout.margin = { ...layout.margin, t: top + room };
      if (layout.legend?.yref === "container") layout.legend.y = 1 - room / (height + room); // below the title
      layout.title = { text: lines.join("<br>"), font: { size: 12 }, x: 0.01, y: 1, yanchor: "top", pad: { t: 16 } };
    }
    // WebGL points would be a bitmap inside the SVG.
    const data = plot.data.map((trace) => (trace.type === "scattergl" ? { ...trace, type: "scatter" } : trace));
    const filename = `ahb-${id}${unit === null ? "" : `-unit-${unit}`}`.replace(/[^\w-]/g, "_");
    const size = { width: Math.max(width, 640), height: height + room, scale: format === "png" ? 2 : 1 };
    return Plotly.downloadImage({ data, layout }, { format, filename, ...size });
  };
})();
