// Dragging over one of the explorer's figures selects. Only the stretch of each axis is sent: the
// server finds the rows, also those that are not drawn. Plotly's own selection knows only the
// drawn points, and slows every redraw.
(() => {
  const LEAST_PIXELS = 12; // a thinner brush is a stroke along one axis, and leaves the other free
  const { axis, frame, overlay, clear, plotAround, isPanel } = ahb.adapter;

  // The pixels of an axis that a drag from `start` to `end` covers.
  function stretch(along, start, end) {
    const ends = [start, end].map(along.clamp).sort((a, b) => a - b);
    return ends[1] - ends[0] >= LEAST_PIXELS ? ends : null;
  }

  function brushed(id, plot, start, end) {
    const [x, y, { top, bottom }] = [axis(plot, "xaxis"), axis(plot, "yaxis"), frame(plot)];
    const hasUp = (id === "map" || id === "bins") && start.y <= y.end;
    const across = stretch(x, start.x, end.x);
    const up = hasUp ? stretch(y, start.y, end.y) : null;
    if (!across && !up) return null;
    const asked = { plot: id, across: across?.map(x.toValue) ?? [], up: up?.map(y.toValue) ?? [] };
    let heights = up ?? [top, bottom];
    if (id === "dimensions") {
      asked.line = Math.round(y.toValue(start.y) + 0.2);
      heights = [-0.4, 0.1].map((edge) => y.toPixel(asked.line + edge));
    }
    return { asked, place: [across ?? [x.start, x.end], heights] };
  }

  function drag(explorer, id, plot, down) {
    const at = ({ clientX, clientY }) => {
      const { x, y } = plot.getBoundingClientRect();
      return { x: clientX - x, y: clientY - y };
    };
    const [start, query, listening] = [at(down), explorer.query, new AbortController()];
    const on = (type, listener) =>
      addEventListener(type, listener, { capture: true, signal: listening.signal });
    const stop = () => {
      listening.abort();
      clear(plot, "brush");
    };
    let brush = null;
    on("pointermove", (event) => {
      brush = brushed(id, plot, start, at(event));
      clear(plot, "brush");
      if (!brush) return;
      plot.dataset.brushing = "";
      overlay(plot, "brush", ...brush.place);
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
    const plot = plotAround(event.target);
    if (!plot?.closest(".explore")) return;
    delete plot.dataset.brushing;
    const onPanel = isPanel(event.target) && event.button === 0;
    if (!onPanel || plot.layout.dragmode !== false) return;
    drag(ahb.explorer, plot.parentElement.id, plot, event);
  });
})();
