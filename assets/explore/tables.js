// Feeds the explorer's tables, which fetch their rows as they scroll.
window.ahb = window.ahb || {};

(() => {
  const NO_ROWS = { rowData: [], rowCount: 0 };
  const FRAMES_TO_DRAW = 3;
  const fed = new WeakMap(); // from a grid to the explorer that feeds it
  const sortKey = ({ colId, sort }) => (sort === "desc" ? "-" : "") + colId;

  const where = (query) => new URLSearchParams(query).get("where");

  ahb.sortOf = (id) => {
    let columns = [];
    ahb.withGrid(id, (api) => (columns = api.getColumnState().filter(({ sort }) => sort)));
    return columns.sort((a, b) => a.sortIndex - b.sortIndex).map(sortKey);
  };

  // Once for each answer, and only when the table knows how long it is.
  function revealUnit({ views }) {
    ahb.withGrid("units", (api) => {
      if (typeof views.position !== "number" || !api.isLastRowIndexKnown()) return;
      if (views.position < api.getDisplayedRowCount()) api.ensureIndexVisible(views.position);
      delete views.position;
    });
  }

  // A row has no cells until its page has come and is drawn, so the table is busy until then.
  const pending = new WeakMap(); // from a table's element to the number of things it waits for
  const nextFrame = () => new Promise(requestAnimationFrame);

  async function whileBusy(id, work) {
    const table = document.getElementById(`${id}-holder`);
    if (!table) return;
    const count = (step) => {
      pending.set(table, (pending.get(table) ?? 0) + step);
      table.ariaBusy = String(pending.get(table) > 0);
    };
    count(1);
    try {
      await work();
      for (let frame = 0; frame < FRAMES_TO_DRAW; frame++) await nextFrame();
    } finally {
      count(-1);
    }
  }

  async function getRows(explorer, id, { startRow: start, sortModel, successCallback, failCallback }) {
    const { query, views, groupSort, search } = explorer;
    const sort = sortModel.map(sortKey);
    let page;
    try {
      if (id === "group" && views.unit === null) page = NO_ROWS;
      else if (id === "group" && views.group && !start && `${sort}` === `${groupSort}`) page = views.group;
      else if (id === "served" && !views.canServe) page = NO_ROWS;
      else page = await explorer.ask(id, { start, sort, search }, query);
    } catch (error) {
      explorer.report(error);
      return failCallback();
    }
    if (!explorer.isOpen) return;
    const isCurrent =
      id === "units"
        ? search === explorer.search && where(query) === where(explorer.query)
        : views === explorer.views;
    if (page.note && isCurrent) explorer.fill(`${id}-note`, page.note);
    successCallback(page.rowData, page.rowCount);
    if (id === "units" && isCurrent) revealUnit(explorer);
  }

  const refill = (explorer, id, options = () => ({})) => whileBusy(id, () => feed(explorer, id, options));

  async function feed(explorer, id, options) {
    if (explorer.grids[id]) dash_clientside.set_props(`${id}-holder`, { children: explorer.grids[id] });
    delete explorer.grids[id];
    // A grid's code loads late, and the page may be left before it does. Dash then gives the grid
    // a datasource of its own, which would replace one set any earlier.
    let api;
    while (explorer.isOpen) {
      ahb.withGrid(id, (grid) => grid.getGridOption("datasource") && (api = grid));
      if (api) break;
      await new Promise((later) => setTimeout(later, 20));
    }
    if (!api) return;
    api.updateGridOptions(options());
    if (fed.get(api) === explorer) return ahb.refillGrid(id);
    fed.set(api, explorer);
    api.setGridOption("datasource", { getRows: (asked) => whileBusy(id, () => getRows(explorer, id, asked)) });
  }

  // Only while it is unfolded, so that it costs a click nothing.
  function showServed(explorer) {
    const fold = document.getElementById("served-fold");
    fold.hidden = !explorer.views.canServe;
    explorer.fill("served-note", null);
    if (fold.open && !fold.hidden) refill(explorer, "served");
  }

  document.addEventListener(
    "toggle",
    ({ target }) => target.id === "served-fold" && ahb.explorer?.views && showServed(ahb.explorer),
    true,
  );

  // `groupSort` is the order in which the group's first rows came with the views.
  ahb.showGroup = (explorer, groupSort) => {
    const [pinnedTopRowData, pinnedBottomRowData] = explorer.views.ownAndMeans;
    explorer.groupSort = groupSort;
    refill(explorer, "group", () => ({ pinnedTopRowData, pinnedBottomRowData }));
    showServed(explorer);
  };

  ahb.showUnits = (explorer) => {
    const changed = [ahb.selectedUnit, explorer.unit];
    ahb.selectedUnit = explorer.unit;
    if (explorer.listed !== where(explorer.query)) {
      explorer.listed = where(explorer.query);
      return void refill(explorer, "units");
    }
    revealUnit(explorer);
    // Giving a row its own data again makes it look at its class rules again.
    ahb.withGrid("units", (api) =>
      api.forEachNode((row) => changed.includes(row.data?.unit) && row.updateData(row.data)),
    );
  };
})();
