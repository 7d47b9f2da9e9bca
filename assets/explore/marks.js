// Draws the selected unit's bands and lines over a figure as plain elements. To move even one of
// its own shapes, Plotly redraws every point.
window.ahb = window.ahb || {};

(() => {
  const latest = {};
  const followed = new WeakSet();
  const { axis, frame, overlay, clear, isDrawn, plotWithin } = ahb.adapter;
  const find = (id) => plotWithin(document.getElementById(id));

  function draw(id) {
    const plot = find(id);
    const [x, { top, bottom }] = [axis(plot, "xaxis"), frame(plot)];
    const visible = ({ start, end }) => end >= x.range[0] && start <= x.range[1];
    clear(plot, "mark");
    for (const { kind, start, end, label } of latest[id].filter(visible)) {
      const mark = overlay(plot, `mark ${kind}`, [start, end].map(x.toPixel), [top, bottom]);
      if (!label) continue;
      const text = Object.assign(document.createElement("span"), { textContent: label });
      text.style.translate = `${(-100 * (x.toPixel(start) - x.start)) / (x.end - x.start)}%`; // stays in the plot
      mark.append(text);
    }
  }

  // `marks` is a list of ahb.plots.marks.Mark, for the figure whose `uirevision` is `revision`.
  ahb.setMarks = (id, { marks, revision }) => {
    latest[id] = marks;
    const plot = find(id);
    if (!isDrawn(plot, revision)) {
      const retry = () => latest[id] === marks && ahb.setMarks(id, { marks, revision });
      return document.getElementById(id) && setTimeout(retry, 50);
    }
    if (!followed.has(plot)) plot.on("plotly_afterplot", () => draw(id));
    followed.add(plot);
    draw(id);
  };
})();
