// The URL's query is the one source of a page's view. layouts/view.py declares its keys.
window.ahb = window.ahb || {};
window.dash_clientside = window.dash_clientside || {};

ahb.goTo = (address) => {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate")); // which dcc.Location listens for
};

// For example ahb.setView({unit: "17"}). A null removes its key.
ahb.setView = (changes) => {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(key);
    else url.searchParams.set(key, value);
  }
  if (url.href !== location.href) ahb.goTo(url);
};

// A result is near while a match runs, and once the user stays on the first page.
function prepareForResult() {
  const READING_MS = 500;
  setTimeout(() => document.querySelector(".job, .start") && ahb.prepareFigures(), location.pathname === "/" ? READING_MS : 0);
}

dash_clientside.view = {
  fromAddress(search, values, rules, shown) {
    const query = new URLSearchParams(search);
    const leaving = shown?.path !== location.pathname;
    return rules.map((rule, position) => {
      const asked = query.get(rule.key);
      const value = asked && (rule.choices?.includes(asked) ?? true) ? asked : rule.default;
      return leaving || value === values[position] ? dash_clientside.no_update : value;
    });
  },

  control(chosen, current) {
    const { triggered_id: source } = dash_clientside.callback_context;
    if (chosen === current) return dash_clientside.no_update;
    if (source?.type !== "view-control") return current;
    ahb.setView({ [source.key]: chosen });
    return dash_clientside.no_update;
  },

  // A run's tab opens as it was left, but on the present unit.
  keepTabs() {
    const tabs = dash_clientside.callback_context.outputs_list.map(({ id }) => id.address);
    const path = location.pathname.replace(/\/$/, "");
    const here = tabs.find((address) => address === path || address === `${path}/explore`);
    if (here) sessionStorage.setItem(here, location.search);
    const unit = new URLSearchParams(location.search).get("unit");
    return tabs.map((address) => {
      const query = new URLSearchParams(sessionStorage.getItem(address) ?? "");
      if (unit !== null) query.set("unit", unit);
      return query.size ? `${address}?${query}` : address;
    });
  },

  pageShown({ path, title }) {
    document.title = `${title} · AHB`;
    if (ahb.shownPath && ahb.shownPath !== path) {
      scrollTo(0, 0);
      document.getElementById("page").focus({ preventScroll: true });
    }
    ahb.shownPath = path;
    prepareForResult();
    const links = dash_clientside.callback_context.outputs_list;
    const under = (menu) => path === menu || path.startsWith(`${menu}/`);
    return links.map(({ id }) => (under(id.path) ? "current" : ""));
  },
};
