// The explorer follows its address: one request per change, and one answer for all views.
// It draws without Dash, which would revisit the whole page several times for each click.
window.ahb = window.ahb || {};
window.dash_clientside = window.dash_clientside || {};

(() => {
  const byId = (id) => document.getElementById(id);
  // The keys of the address on which each figure's background depends.
  const BACKGROUNDS = {
    map: ["x", "y", "where"],
    dimensions: ["where"],
    bins: ["along", "where"],
    effects: ["where"],
  };

  // Builds the html components that layouts/ makes. Text stays text.
  function build(part) {
    if (part === null || part === undefined) return [];
    if (Array.isArray(part)) return part.flatMap(build);
    if (typeof part !== "object") return [String(part)];
    const { children, className, style, ...attributes } = part.props;
    const element = document.createElement(part.type);
    if (className) element.className = className;
    Object.assign(element.style, style);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...build(children));
    return [element];
  }

  let visits = 0;

  // One visit to the page. `ahb.explorer` is the present one.
  class Explorer {
    constructor({ run, grids }) {
      Object.assign(this, { run, grids: { ...grids }, visit: (visits += 1) });
      Object.assign(this, { path: location.pathname, root: byId("case").parentElement });
      Object.assign(this, { backgrounds: {}, plots: {}, drawnFor: {}, search: "", unit: null });
    }

    get isOpen() {
      return ahb.explorer === this && this.root.isConnected && this.path === location.pathname;
    }

    fill(id, content) {
      byId(id).replaceChildren(...build(content));
    }

    // `extras` are added to the query; a list repeats its key.
    async ask(name, extras = {}, query = location.search) {
      const asked = new URLSearchParams(query);
      for (const [key, values] of Object.entries(extras)) {
        asked.delete(key);
        for (const value of [values].flat()) asked.append(key, value);
      }
      const response = await fetch(`/runs/${this.run}/explore/${name}.json?${asked}`);
      if (response.ok) return response.json();
      const { error } = await response.json().catch(() => ({}));
      throw Object.assign(new Error(error), { isRefusal: Boolean(error) });
    }

    report(error) {
      if (!this.isOpen) return;
      if (!error.isRefusal) console.error(error);
      const stale = "The page could not be updated, so it may be out of date. Reload it.";
      const props = { className: "notice error", role: "alert" };
      props.children = error.isRefusal ? error.message : stale;
      this.fill("explore-fault", { type: "div", props });
    }

    follow() {
      const query = location.search;
      if (!this.isOpen || query === this.asked) return;
      this.asked = query;
      this.fill("explore-fault", null);
      this.openPanel(query);
      this.showing = this.showViews(query).catch((error) => this.report(error));
      this.showSelection(query).catch((error) => this.report(error));
    }

    // At once, but blank until it is known to show the present unit.
    openPanel(query) {
      const tabs = [...this.root.querySelectorAll("[role=tab]")];
      const asked = new URLSearchParams(query).get("panel");
      this.panel = (tabs.find((tab) => tab.dataset.panel === asked) ?? tabs[0]).dataset.panel;
      for (const tab of tabs) {
        const [name, isOpen] = [tab.dataset.panel, tab.dataset.panel === this.panel];
        const panel = byId(`${name}-panel`);
        if (isOpen && panel.hidden && name !== "pins") panel.classList.toggle("stale", this.drawnFor[name] !== query);
        Object.assign(tab, { ariaSelected: String(isOpen), tabIndex: isOpen ? 0 : -1 });
        panel.hidden = !isOpen;
      }
    }

    async showViews(query) {
      const values = new URLSearchParams(query);
      const background = (id) => JSON.stringify(BACKGROUNDS[id].map((key) => values.get(key)));
      const lacking = Object.keys(BACKGROUNDS).filter((id) => this.backgrounds[id] !== background(id));
      const { panel, search } = this;
      const sort = ahb.sortOf(panel);
      const ticket = (this.ticket = {});
      this.root.ariaBusy = "true";
      const [views] = await Promise.all([
        this.ask("views", { lacking, sort, search }, query),
        ahb.adapter.loadPlotly(),
      ]);
      if (!this.isOpen || ticket !== this.ticket) return;
      Object.assign(this, { views, query, unit: views.unit });
      // Figures first: they measure text, which is cheap only while the layout is unchanged.
      for (const [id, figure] of Object.entries(views.figures)) {
        ahb.drawFigure(this, id, figure);
        this.backgrounds[id] = background(id);
      }
      for (const [id, marks] of Object.entries(views.marks)) {
        ahb.setMarks(id, { marks, revision: this.plots[id].layout.uirevision });
      }
      for (const [id, content] of Object.entries(views.texts)) this.fill(id, content);
      this.root.ariaBusy = "false";
      this.drawnFor[panel] = query;
      byId(`${panel}-panel`).classList.remove("stale");
      if (panel === "group") ahb.showGroup(this, sort);
      if (panel === "units") ahb.showUnits(this);
      ahb.showPinButton(this);
    }

    async showVerdict() {
      const level = await this.ask("verdict", {}, "");
      if (!this.isOpen) return;
      this.fill("verdict-level", level);
      // A job is still checking.
      if (level === null) setTimeout(() => this.isOpen && this.showVerdict(), 700);
    }

    // Apart from the views, as a large selection's effect takes a while.
    async showSelection(query) {
      const where = new URLSearchParams(query).get("where") || "";
      if (where === this.where) return;
      this.where = where;
      const props = { className: "waiting", children: "Estimating the selection's effect…" };
      this.fill("selection", where ? { type: "div", props } : null);
      this.showJob(null);
      if (!where) return;
      const { bar, job } = await this.ask("selection", {}, query);
      if (!this.isOpen || where !== this.where) return;
      this.fill("selection", bar);
      this.showJob(job ? { kind: job, at: Date.now() } : null);
    }

    // Only when there is a job or was one, since Dash then revisits the whole page.
    showJob(job) {
      if (job || this.job) dash_clientside.set_props("selection-asked", { data: (this.job = job) });
    }

    // Runs actions one after the other, so that each starts from where the last one led.
    queue(action) {
      const run = () => this.isOpen && action();
      this.queued = Promise.resolve(this.queued).then(run).catch((error) => this.report(error));
    }

    go(changes) {
      if (this.isOpen) ahb.setView(changes);
    }

    close() {
      Object.values(this.plots).forEach(ahb.releasePlot);
      this.plots = {};
    }
  }

  function follow() {
    if (ahb.explorer && !ahb.explorer.root.isConnected) {
      ahb.explorer.close();
      ahb.explorer = ahb.selectedUnit = undefined;
    }
    ahb.explorer?.follow();
  }
  addEventListener("popstate", follow); // sooner than Dash, which also sees its own links

  function start(settings, path) {
    if (path !== location.pathname) return;
    const isDrawn = document.querySelector(".explore")?.dataset.run === settings.run && byId("pins");
    if (!isDrawn) return void setTimeout(start, 20, settings, path);
    ahb.explorer?.close();
    const explorer = (ahb.explorer = new Explorer(settings));
    explorer.follow();
    explorer.showVerdict().catch((error) => explorer.report(error));
    explorer.queue(() => ahb.showPins(explorer));
  }

  dash_clientside.explore = {
    follow,

    start(settings) {
      start(settings, location.pathname);
      return dash_clientside.no_update;
    },

    estimated(ready) {
      const { explorer } = ahb;
      if (!ready || !explorer?.isOpen || !explorer.job) return;
      explorer.where = undefined;
      explorer.showSelection(location.search).catch((error) => explorer.report(error));
    },

    filtered({ where }) {
      ahb.setView({ where: where || null });
    },

    searched(text) {
      if (!ahb.explorer) return;
      ahb.explorer.search = text ?? "";
      ahb.refillGrid("units");
    },

    findUnit(_submits, typed) {
      if (typed?.trim()) ahb.setView({ unit: typed.trim() });
      return "";
    },
  };
})();
