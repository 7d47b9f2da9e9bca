// The Learn page in the browser: arrow keys, sliders, the player, and the box drawn by hand.
window.dash_clientside = window.dash_clientside || {};

(() => {
  const USES_ARROWS = "input, textarea, select, [role=slider], [role=listbox]";

  // From the address rather than the page on show, so that quick presses all count.
  document.addEventListener("keydown", (event) => {
    const turn = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!turn || modified || event.target.closest?.(USES_ARROWS)) return;
    if (!location.pathname.startsWith("/learn")) return;
    const paths = [...document.querySelectorAll(".lesson-steps a")].map((link) => link.pathname);
    const next = paths[Math.max(paths.indexOf(location.pathname.replace(/\/$/, "")), 0) + turn];
    if (next) ahb.goTo(next);
  });

  document.addEventListener("click", ({ target }) => {
    const plot = ahb.adapter.plotWithin(target.closest?.("#another-unit")?.closest(".stage"));
    if (!plot?.layout?.meta) return;
    const { unit, units } = plot.layout.meta;
    const asked = new URLSearchParams(location.search).get("unit"); // the figure may lag behind
    ahb.setView({ unit: units[(units.indexOf(units.includes(asked) ? asked : unit) + 1) % units.length] });
  });

  dash_clientside.learn = {
    slider(position, current, { key, choices }) {
      const { triggered_id: source } = dash_clientside.callback_context;
      const moved = source?.type === "lesson-slider";
      // The address may be ahead of `current` while the slider is on the move.
      const asked = new URLSearchParams(location.search).get(key);
      const name = moved ? choices[position] : choices.includes(asked) ? asked : current;
      const id = JSON.stringify({ key, type: "lesson-slider" });
      document.getElementById(id)?.querySelector("[role=slider]").setAttribute("aria-valuetext", name);
      if (moved) ahb.setView({ [key]: name });
      return name === choices[position] ? dash_clientside.no_update : choices.indexOf(name);
    },

    // Returns the frame, whether the clock stands still, and the play button's text.
    player(_back, _play, _step, _ticks, _unit, _gamma, frame, count, paused) {
      const { triggered_id: source } = dash_clientside.callback_context;
      const last = count - 1;
      const state = (to, playing) => [
        to === frame ? dash_clientside.no_update : to,
        !playing,
        playing ? "Pause" : "Play",
      ];
      const advance = () => state(Math.min(frame + 1, last), frame + 1 < last);
      if (source === "frame-back") return state(Math.max(frame - 1, 0), false);
      if (source === "frame-step") return state(Math.min(frame + 1, last), false);
      if (source === "frame-play") {
        if (!paused) return state(frame, false);
        return frame >= last ? state(1, true) : advance();
      }
      if (source === "frame-clock") {
        const behind = ahb.adapter.isLoading(document.getElementById("growth-readout"));
        return paused || behind ? state(frame, !paused) : advance();
      }
      return source?.key === "unit" ? state(1, true) : state(Math.min(frame, 1), !paused);
    },

    dragged(changes) {
      for (const [axis, id] of [["x", "hand-x1"], ["y", "hand-x2"]]) {
        const ends = [0, 1].map((end) => changes?.[`shapes[0].${axis}${end}`]);
        if (ends.includes(undefined)) continue;
        const value = ends.map((end) => Math.round(100 * Math.min(Math.max(end, 0), 1)) / 100);
        dash_clientside.set_props(id, { value: value.sort((a, b) => a - b) });
      }
    },
  };
})();
