// The explorer's callbacks that need no server.
window.dash_clientside = window.dash_clientside || {};

dash_clientside.explore = {
  unitChanged(unit) {
    const changed = [ahb.selectedUnit, unit];
    ahb.selectedUnit = unit;
    ahb.refillGrid("group");
    // Giving a row its own data again makes it look at its class rules again.
    ahb.withGrid("units", (api) =>
      api.forEachNode((row) => changed.includes(row.data?.unit) && row.updateData(row.data)),
    );
  },

  mark(marks, [pinnedTopRowData, pinnedBottomRowData]) {
    // Through the grid's own API: as a Dash property it would redraw the whole table.
    ahb.pinnedRows = { pinnedTopRowData, pinnedBottomRowData };
    dash_ag_grid.getApiAsync("group").then(
      (api) => api.updateGridOptions(ahb.pinnedRows), // the latest, if answers overtake each other
      () => {}, // the page was left before its table was ready
    );
    for (const [id, forPlot] of Object.entries(marks)) ahb.setMarks(id, forPlot);
  },

  searchChanged() {
    ahb.refillGrid("units");
  },

  findUnit(_submits, typed) {
    if (typed?.trim()) ahb.setView({ unit: typed.trim() });
    return "";
  },
};
