// What figures do in the browser: select on click, draw a box on hover, tick again on zoom, save as SVG.
(() => {
  const { outlineBox, tickAgain, plotAround, addToolbarButton, isPanel } = ahb.adapter;
  const wired = new WeakSet();
  const unitOf = ({ points }) => (Array.isArray(points[0]?.customdata) ? points[0].customdata : []);

  function wire(plot) {
    wired.add(plot);
    let hovered;
    plot.on("plotly_hover", (event) => {
      const [unit, box] = unitOf(event);
      hovered = unit;
      plot.classList.toggle("on-unit", unit !== undefined);
      outlineBox(plot, ...JSON.parse(box || "[]"));
    });
    plot.on("plotly_unhover", () => {
      hovered = undefined;
      outlineBox(plot);
      plot.classList.remove("on-unit");
    });
    // A click acts at once, so the first half of a double click has to be taken back.
    let [chosenAt, isSecond] = [null, false];
    function choose(unit) {
      if (unit === undefined || isSecond || "brushing" in plot.dataset) return;
      const before = location.href;
      ahb.setView({ unit });
      if (location.href !== before) chosenAt = location.href;
    }
    function press({ detail, target }) {
      isSecond = detail === 2 && isPanel(target);
      if (isSecond && chosenAt === location.href) history.back();
      if (isSecond) plot.dispatchEvent(new Event("secondclick"));
      chosenAt = null;
    }
    plot.addEventListener("mousedown", press, true);
    plot.on("plotly_click", (event) => choose(unitOf(event)[0]));
    // Where dragging is off, Plotly takes a tap for a hover alone.
    plot.addEventListener("click", ({ pointerType, target }) => {
      if (pointerType === "touch" && isPanel(target)) choose(hovered);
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
