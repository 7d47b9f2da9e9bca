// What the tables of layouts/parts.py call.
window.ahb = window.ahb || {};

window.dashAgGridFunctions = {
  ...window.dashAgGridFunctions,
  pickRow({ data, event }) {
    const chosen = event.type === "click" || event.key === "Enter";
    if (chosen && data?.unit !== undefined) ahb.setView({ unit: data.unit });
  },
  isSelectedUnit: ({ data }) => data?.unit !== undefined && data.unit === ahb.selectedUnit,
  isUnit: ({ data }) => data?.unit !== undefined,
  isOutside: ({ data }) => Boolean(data?.outside),
  isArm: ({ data }, treated) => data?.treated === treated,
  leaveGrid: () => false, // Tab moves on to the next control; the arrow keys move inside
};

window.dashAgGridComponentFunctions = {
  ...window.dashAgGridComponentFunctions,
  Distribution({ value: counts = [] }) {
    const most = Math.max(...counts);
    const bars = counts.map((count, key) => {
      const height = count ? `${Math.max(8, (100 * count) / most)}%` : 0;
      return React.createElement("i", { key, style: { height } });
    });
    return React.createElement("span", { className: "distribution" }, bars);
  },
};

// Calls back with a grid's API, if the grid is on the page and ready.
ahb.withGrid = (id, action) => {
  let api;
  try {
    api = dash_ag_grid.getApi(id);
  } catch {
    return;
  }
  if (api && !api.isDestroyed()) action(api);
};

// Makes a grid that pages on the server ask for its rows again.
ahb.refillGrid = (id) =>
  ahb.withGrid(id, (api) => {
    if (api.getDisplayedRowCount()) api.ensureIndexVisible(0);
    api.purgeInfiniteCache();
  });
