// What figures do in the browser: select on click, draw a box on hover, and tick again on zoom.
(() => {
  const MOST_TICKS = 9; // as in ahb/plots/ticks.py
  const wired = new WeakSet();
  const unitOf = ({ points }) => (Array.isArray(points[0]?.customdata) ? points[0].customdata : []);

  function clearBox(plot) {
    plot.querySelectorAll(".hover-box").forEach((box) => box.remove());
  }

  // Plain elements over the plot: redrawing thousands of points on each hover would lag.
  function drawBox(plot, [xSpans, ySpans]) {
    const pixels = (axis, span) => {
      const ends = span.map((end) => Math.min(Math.max(axis.l2p(end), 0), axis._length));
      return [axis._offset + Math.min(...ends), Math.abs(ends[1] - ends[0])];
    };
    for (const xSpan of xSpans) {
      for (const ySpan of ySpans) {
        const [left, width] = pixels(plot._fullLayout.xaxis, xSpan);
        const [top, height] = pixels(plot._fullLayout.yaxis, ySpan);
        const box = Object.assign(document.createElement("div"), { className: "hover-box" });
        box.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
        plot.querySelector(".svg-container > .main-svg:last-of-type").before(box);
      }
    }
  }

  function tickAgain(plot) {
    const changes = {};
    for (const [name, sets] of Object.entries(plot.layout.meta?.ticks || {})) {
      const { range, tickvals } = plot._fullLayout[name];
      const inside = ([positions]) => positions.filter((p) => p >= range[0] && p <= range[1]);
      const [positions, texts] = sets.findLast((s) => inside(s).length <= MOST_TICKS) || sets[0];
      if (positions.length === tickvals.length) continue;
      Object.assign(changes, { [`${name}.tickvals`]: positions, [`${name}.ticktext`]: texts });
    }
    if (Object.keys(changes).length) Plotly.relayout(plot, changes);
  }

  function wire(plot) {
    wired.add(plot);
    plot.on("plotly_hover", (event) => {
      const [unit, box] = unitOf(event);
      clearBox(plot);
      plot.classList.toggle("on-unit", unit !== undefined);
      if (box) drawBox(plot, JSON.parse(box));
    });
    plot.on("plotly_unhover", () => {
      clearBox(plot);
      plot.classList.remove("on-unit");
    });
    plot.on("plotly_click", (event) => {
      const [unit] = unitOf(event);
      if (unit !== undefined && !("brushing" in plot.dataset)) ahb.setView({ unit });
    });
    plot.on("plotly_afterplot", () => {
      clearBox(plot);
      setTimeout(() => plot._fullLayout && tickAgain(plot));
    });
  }

  // Plots come and go with the pages, so each is wired when the pointer first reaches it.
  document.addEventListener("pointerover", ({ target }) => {
    const plot = target.closest?.(".js-plotly-plot");
    if (plot?.on && !wired.has(plot)) wire(plot);
  });
})();
