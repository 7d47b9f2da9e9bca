// The box map. A row's slot on a covariate is the rank of its value, its level, or "missing".
const study = JSON.parse(document.getElementById("units").textContent);
const boxOf = new Map(study.focal.map((row, box) => [row, box]));

const admits = (covariate, box, slot) => covariate.runs[box].some(([first, last]) => first <= slot && slot <= last);
const holds = (box, row) => study.covariates.every((c) => admits(c, box, c.slot[row]));
const membersOf = (box) => study.order.filter((row) => holds(box, row));

const boxMap = (() => {
  const plot = document.getElementById("plot-map");
  const { style } = study;
  const { outlineBox, tickAgain } = ahb.adapter;
  const IRRATIONAL_STEPS = [(Math.sqrt(5) - 1) / 2, Math.SQRT2 - 1]; // as in ahb/plots/axis.py
  const plain = (text) => text.replace(/[&<>%]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  let axes;

  function place(axis, direction, row) {
    const slot = axis.slot[row];
    const offset = ((0.5 + row * IRRATIONAL_STEPS[direction]) % 1) - 0.5;
    return axis.left[slot] + axis.widths[slot] * (0.5 + 0.8 * offset);
  }

  // The stretches of an axis that a box covers. No box limits the outcome.
  function spans(axis, box) {
    if (box === undefined) return [];
    if (axis === study.outcome) return [axis.extent];
    return axis.runs[box].map(([first, last]) => [axis.left[first], axis.left[last] + axis.widths[last]]);
  }

  function tooltip(row) {
    const [name, arm] = study.cells[row];
    const lines = axes.map((axis) => `${axis.label}: ${axis.texts[axis.slot[row]]}`);
    if (study.facts) lines.push(...study.facts[row]);
    if (boxOf.has(row)) lines.push(study.cards[boxOf.get(row)].effect);
    return [`<b>Unit ${plain(name)}</b> · ${plain(arm)}`, ...lines.map(plain)].join("<br>");
  }

  function points(among, arm, name, marker) {
    const rows = among.filter((row) => study.treated[row] === arm);
    return {
      type: style.type,
      mode: "markers",
      name,
      x: rows.map((row) => place(axes[0], 0, row)),
      y: rows.map((row) => place(axes[1], 1, row)),
      customdata: rows,
      hovertext: rows.map(tooltip),
      hoverinfo: "text",
      marker: { color: style.colours[arm], symbol: style.symbols[arm], ...marker },
    };
  }

  const outline = (box) => outlineBox(plot, spans(axes[0], box), spans(axes[1], box));

  function note(box, members) {
    if (box === undefined) return "";
    const seen = (row) => axes.every((a) => a === study.outcome || admits(a, box, a.slot[row]));
    const count = study.order.filter(seen).length - members.length;
    const text = "Units in the rectangle but outside the box on another covariate";
    return count ? `${text}: ${count.toLocaleString("en")}.` : "";
  }

  function draw(chosenAxes, row, members) {
    axes = chosenAxes;
    const [box, own] = [boxOf.get(row), study.treated[row]];
    const matches = (study.cards[box]?.matches ?? []).filter(([kind]) => kind === "match").map(([, at]) => at);
    const inBox = { size: members.length < 100 ? 9 : 6, line: { color: style.ink, width: 0.8 } };
    const traces = [
      ...[0, 1].map((arm) => points(study.order, arm, style.names[arm], { size: 6, opacity: 0.35 })),
      ...[own, 1 - own].map((arm) => points(members, arm, `${style.names[arm]} in box`, inBox)),
      points(matches, 1 - own, "Its matches", { size: 11, color: "white", line: { color: style.ink, width: 2.5 } }),
      points([row], own, "Selected", { size: 16, line: { color: style.ink, width: 2.5 } }),
    ];
    if (study.censored) {
      const cross = { symbol: "cross-thin", size: 15, line: { color: style.ink, width: 2 } };
      const censored = points(matches.filter((at) => study.censored[at]), 1 - own, "Censored", cross);
      traces.splice(-1, 0, { ...censored, hoverinfo: "skip" });
    }
    const line = { color: style.accent, width: 2 };
    const frames = spans(axes[0], box).flatMap(([x0, x1]) =>
      spans(axes[1], box).map(([y0, y1]) => ({ type: "rect", x0, x1, y0, y1, line })),
    );
    document.getElementById("map-note").textContent = note(box, members);
    outline(undefined);
    const layout = {
      template: style.template,
      height: 500,
      uirevision: axes.map(({ label }) => label).join(), // a zoom outlasts the unit
      meta: { ticks: { xaxis: axes[0].ticks, yaxis: axes[1].ticks } },
      xaxis: structuredClone(axes[0].layout),
      yaxis: structuredClone(axes[1].layout),
      shapes: [...axes[0].lanes.x, ...axes[1].lanes.y, ...frames],
    };
    plot.style.height = `${layout.height}px`;
    return Plotly.react(plot, traces, layout, { ...config, doubleClick: "autosize" });
  }

  function listen(pick) {
    plot.on("plotly_hover", ({ points }) => outline(boxOf.get(points[0].customdata)));
    plot.on("plotly_unhover", () => outline(undefined));
    plot.on("plotly_click", ({ points }) => setTimeout(pick, 0, points[0].customdata));
    plot.on("plotly_afterplot", () => setTimeout(tickAgain, 0, plot));
  }

  return { draw, listen };
})();
