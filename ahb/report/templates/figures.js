// Draws the figures that every report has.
const { figures, config } = JSON.parse(document.getElementById("figures").textContent);
config.modeBarButtonsToAdd = [
  {
    name: "svg",
    title: "Download as SVG",
    icon: Plotly.Icons.disk,
    click: (plot) => Plotly.downloadImage(plot, { format: "svg", filename: plot.id }),
  },
];
for (const [name, { data, layout }] of Object.entries(figures)) {
  const plot = document.getElementById(`plot-${name}`);
  plot.style.height = `${layout.height}px`;
  const draw = () => Plotly.newPlot(plot, data, { ...layout, dragmode: false }, config);
  // A folded figure has no width until it is opened.
  const fold = plot.closest("details");
  if (fold) fold.addEventListener("toggle", draw, { once: true });
  else draw();
}
