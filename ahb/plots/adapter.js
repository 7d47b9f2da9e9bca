// The only script that knows Plotly's and Dash's private fields and markup, for the dashboard and
// the report alike. After an upgrade of either, look here first.
window.ahb = window.ahb || {};

ahb.adapter = (() => {
  const MOST_TICKS = 8; // as in ahb/plots/ticks.py
  let loading;

  // Pixels count from the plot's top left corner, and are kept within the axis.
  function axis(plot, name) {
    const drawn = plot._fullLayout[name];
    const [start, end] = [drawn._offset, drawn._offset + drawn._length];
    const clamp = (pixel) => Math.min(Math.max(pixel, start), end);
    const toPixel = (value) => clamp(start + drawn.l2p(value));
    return { start, end, range: drawn.range, clamp, toPixel, toValue: (pixel) => drawn.p2l(pixel - start) };
  }

  // The whole figure's size, and the top and bottom of all its panels.
  function frame(plot) {
    const { width, height, _size: area } = plot._fullLayout;
    return { width, height, top: area.t, bottom: area.t + area.h };
  }

  // A plain element over the points and under the tooltips. Redrawing the points would lag.
  function overlay(plot, className, [x0, x1], [y0, y1]) {
    const element = Object.assign(document.createElement("div"), { className });
    element.style.cssText =
      `left:${Math.min(x0, x1)}px;top:${Math.min(y0, y1)}px;` +
      `width:${Math.abs(x1 - x0)}px;height:${Math.abs(y1 - y0)}px`;
    plot.querySelector(".svg-container > .main-svg:last-of-type").before(element);
    return element;
  }

  const clear = (plot, className) => plot.querySelectorAll(`.${className}`).forEach((old) => old.remove());

  // Outlines a box, given as spans on each axis. Without any, it removes the outline.
  function outlineBox(plot, xSpans = [], ySpans = []) {
    clear(plot, "hover-box");
    for (const across of xSpans) {
      for (const up of ySpans) {
        overlay(plot, "hover-box", across.map(axis(plot, "xaxis").toPixel), up.map(axis(plot, "yaxis").toPixel));
      }
    }
  }

  // The finest of some sets of ticks that is not crowded within a range.
  function ticksWithin(sets, [low, high]) {
    const roomy = ([at]) => at.filter((p) => low <= p && p <= high).length <= MOST_TICKS;
    const [tickvals, ticktext] = sets.findLast(roomy) || sets[0];
    return { tickvals, ticktext };
  }

  // After a zoom. `layout.meta.ticks` holds each axis's sets.
  function tickAgain(plot) {
    const changes = {};
    for (const [name, sets] of Object.entries((plot._fullLayout && plot.layout.meta?.ticks) || {})) {
      const { tickvals, ticktext } = ticksWithin(sets, axis(plot, name).range);
      if (tickvals.length === plot.layout[name].tickvals.length) continue;
      Object.assign(changes, { [`${name}.tickvals`]: tickvals, [`${name}.ticktext`]: ticktext });
    }
    if (Object.keys(changes).length) Plotly.relayout(plot, changes);
  }

  // Dash loads its copy of Plotly only for a dcc.Graph.
  const loadPlotly = () =>
    window.Plotly ||
    (loading ??= new Promise((onload, onerror) => {
      const script = document.createElement("script");
      script.dataset.patient = ""; // unlike Dash's loader, this one never gives up
      document.head.append(Object.assign(script, { src: window._dashPlotlyJSURL, onload, onerror }));
    }));

  function addToolbarButton(plot, name, properties) {
    const tools = plot.querySelector(".modebar-group");
    if (!tools || plot.querySelector(`.${name}`)) return;
    const fixed = { type: "button", className: `modebar-btn ${name}` };
    tools.append(Object.assign(document.createElement("button"), fixed, properties));
  }

  return {
    ...{ axis, frame, overlay, clear, outlineBox, tickAgain, loadPlotly, addToolbarButton },
    plotAround: (element) => element.closest?.(".js-plotly-plot"),
    plotWithin: (element) => element?.querySelector(".js-plotly-plot"),
    hasOtherSize: ({ _fullLayout: drawn }, { width, height }) =>
      drawn && Math.abs(drawn.width - width) + Math.abs(drawn.height - height) > 2,
    isPanel: (element) => element.matches(".nsewdrag"),
    isDrawn: (plot, revision) => plot?._fullData?.length && plot._fullLayout.uirevision === revision,
    isLoading: (element) => element?.dataset.dashIsLoading === "true",
  };
})();
