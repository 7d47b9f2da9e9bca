// Draws the selected unit's bands and lines over a figure as plain elements. To move even one of
// its own shapes, Plotly redraws every point.
window.ahb = window.ahb || {};

(() => {
  const latest = {};
  const followed = new WeakSet();
  const find = (id) => document.querySelector(`#${id} .js-plotly-plot`);

  function draw(id) {
    const plot = find(id);
    const { xaxis, _size: area } = plot._fullLayout;
    const pixel = (x) => Math.min(Math.max(xaxis.l2p(x), 0), xaxis._length);
    const visible = ({ start, end }) => end >= xaxis.range[0] && start <= xaxis.range[1];
    plot.querySelectorAll(".mark").forEach((mark) => mark.remove());
    for (const { kind, start, end, label } of latest[id].filter(visible)) {
      const mark = Object.assign(document.createElement("div"), { className: `mark ${kind}` });
      const [left, width] = [xaxis._offset + pixel(start), pixel(end) - pixel(start)];
      mark.style.cssText = `left:${left}px;width:${width}px;top:${area.t}px;height:${area.h}px`;
      if (label) {
        const text = Object.assign(document.createElement("span"), { textContent: label });
        text.style.translate = `${(-100 * pixel(start)) / xaxis._length}%`; // stays in the plot
        mark.append(text);
      }
      plot.querySelector(".svg-container > .main-svg:last-of-type").before(mark);
    }
  }

  // `marks` is a list of ahb.plots.marks.Mark, for the figure whose `uirevision` is `revision`.
  // The axis widens if they lie beyond it.
  ahb.setMarks = (id, { marks, revision }) => {
    latest[id] = marks;
    const plot = find(id);
    if (!plot?._fullData?.length || plot._fullLayout.uirevision !== revision) {
      const retry = () => latest[id] === marks && ahb.setMarks(id, { marks, revision });
      return document.getElementById(id) && setTimeout(retry, 50);
    }
    if (!followed.has(plot)) plot.on("plotly_afterplot", () => draw(id));
    followed.add(plot);
    draw(id);
    const [low, high] = plot._fullLayout.xaxis.range;
    const from = Math.min(low, ...marks.map((mark) => mark.start));
    const to = Math.max(high, ...marks.map((mark) => mark.end));
    const margin = (to - from) / 40;
    if (from < low || to > high) {
      const range = [from < low ? from - margin : low, to > high ? to + margin : high];
      Plotly.relayout(plot, { "xaxis.range": range });
    }
  };
})();
