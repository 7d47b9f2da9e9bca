// What figures do in the browser: select on click, draw a box on hover, tick again on zoom, save as SVG.
(() => {
  const { outlineBox, tickAgain, plotAround, addToolbarButton } = ahb.adapter;
  const DOUBLE_CLICK_MS = 300; // Plotly's
  const wired = new WeakSet();
  const unitOf = ({ points }) => (Array.isArray(points[0]?.customdata) ? points[0].customdata : []);

  function wire(plot) {
    wired.add(plot);
    plot.on("plotly_hover", (event) => {
      const [unit, box] = unitOf(event);
      plot.classList.toggle("on-unit", unit !== undefined);
      outlineBox(plot, ...JSON.parse(box || "[]"));
    });
    plot.on("plotly_unhover", () => {
      outlineBox(plot);
      plot.classList.remove("on-unit");
    });
    // A click acts at once, so the first half of a double click has to be taken back.
    let undo = null;
    plot.addEventListener("pointerdown", ({ timeStamp }) => (undo = timeStamp < undo?.until ? undo : null), true);
    plot.on("plotly_click", (event) => {
      const [[unit], before] = [unitOf(event), location.href];
      if (unit === undefined || "brushing" in plot.dataset) return;
      ahb.setView({ unit });
      if (location.href !== before) undo = { address: location.href, until: performance.now() + DOUBLE_CLICK_MS };
    });
    plot.on("plotly_doubleclick", () => {
      if (undo?.address === location.href) history.back();
      undo = null;
    });
    plot.on("plotly_afterplot", () => {
      outlineBox(plot);
      setTimeout(tickAgain, 0, plot);
    });
  }

  // Plots come and go with the pages, so each is wired when the pointer or the focus reaches it.
  function reach({ target }) {
    const plot = plotAround(target);
    if (!plot?.on) return;
    if (!wired.has(plot)) wire(plot);
    // Plotly's own button saves one format, and Dash cannot pass it a second button's function.
    addToolbarButton(plot, "save-svg", {
      textContent: "SVG",
      ariaLabel: "Download plot as an SVG",
      onclick: () => Plotly.downloadImage(plot, { format: "svg", filename: "ahb", width: null, height: null }),
    });
  }
  for (const kind of ["pointerover", "focusin"]) document.addEventListener(kind, reach);
})();
