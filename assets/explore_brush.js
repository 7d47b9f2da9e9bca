// Dragging over one of the explorer's figures selects. Only the stretch of each axis is sent: the
// server finds the rows, also those that are not drawn. Plotly's own selection knows only the
// drawn points, and slows every redraw.
(() => {
  const LEAST_PIXELS = 12; // a thinner brush is a stroke along one axis, and leaves the other free

  // Where a drag that began at `start` and is now at `end` lies on an axis, in its pixels.
  function stretch(axis, start, end) {
    const clamp = (pixel) => Math.min(Math.max(pixel - axis._offset, 0), axis._length);
    const ends = [clamp(start), clamp(end)].sort((a, b) => a - b);
    const length = ends[1] - ends[0];
    return length >= LEAST_PIXELS && length < axis._length ? ends : null;
  }

  function brushed(id, plot, start, end) {
    const { xaxis, yaxis, _size: area } = plot._fullLayout;
    const onMainPanel = start.y <= yaxis._offset + yaxis._length;
    const hasUp = (id === "map" || id === "bins") && onMainPanel;
    const across = stretch(xaxis, start.x, end.x);
    const up = hasUp ? stretch(yaxis, start.y, end.y) : null;
    if (!across && !up) return null;
    const values = (axis, pixels) => pixels?.map((pixel) => axis.p2l(pixel)) ?? [];
    const asked = { plot: id, across: values(xaxis, across), up: values(yaxis, up) };
    let [top, bottom] = up?.map((pixel) => pixel + yaxis._offset) ?? [area.t, area.t + area.h];
    if (id === "dimensions") {
      asked.line = Math.round(yaxis.p2l(start.y - yaxis._offset) + 0.2);
      [top, bottom] = [-0.4, 0.1].map((edge) => yaxis._offset + yaxis.l2p(asked.line + edge));
    }
    const [left, right] = (across ?? [0, xaxis._length]).map((pixel) => pixel + xaxis._offset);
    const place = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
    return { asked, place };
  }

  function drag(explorer, id, plot, down) {
    const at = ({ clientX, clientY }) => {
      const { x, y } = plot.getBoundingClientRect();
      return { x: clientX - x, y: clientY - y };
    };
    const [start, query, listening] = [at(down), explorer.query, new AbortController()];
    const outline = Object.assign(document.createElement("div"), { className: "brush" });
    const on = (type, listener) =>
      addEventListener(type, listener, { capture: true, signal: listening.signal });
    const stop = () => {
      listening.abort();
      outline.remove();
    };
    let brush = null;
    on("pointermove", (event) => {
      brush = brushed(id, plot, start, at(event));
      if (!brush) return outline.remove();
      plot.dataset.brushing = "";
      outline.style.cssText = brush.place;
      plot.querySelector(".svg-container").append(outline);
    });
    on("keydown", ({ key }) => key === "Escape" && stop());
    on("pointercancel", stop);
    on("pointerup", () => {
      stop();
      if (!brush) return;
      explorer.queue(async () => {
        // The axes are those that were drawn; the selection to refine is the latest.
        const latest = new URLSearchParams(location.search).get("where") ?? "";
        const { where } = await explorer.ask("brush", { ...brush.asked, where: latest }, query);
        explorer.go({ where: where || null });
      });
    });
  }

  document.addEventListener("pointerdown", (event) => {
    const plot = event.target.closest?.(".explore .js-plotly-plot");
    if (!plot) return;
    delete plot.dataset.brushing;
    const onPanel = event.target.matches(".nsewdrag") && event.button === 0;
    if (!onPanel || plot._fullLayout.dragmode !== false) return;
    drag(ahb.explorer, plot.parentElement.id, plot, event);
  });
})();
