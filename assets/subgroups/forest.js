// The forest card's fields follow the address, as `forest=[["age","35, 50"],["sex",""]]`.
// One column without cut points is `by=age`, with `bands=3` if need be.
window.dash_clientside = window.dash_clientside || {};

(() => {
  // From the address itself, since its stores lag behind a change that was just made.
  const inAddress = (offered, first) => {
    const query = new URLSearchParams(location.search);
    try {
      return JSON.parse(query.get("forest")).map(([name, split]) => [String(name), String(split ?? "")]);
    } catch {
      const [by, bands] = [query.get("by"), query.get("bands")];
      const split = /^([2-9]|10)$/.test(bands) ? `${bands} bands` : "";
      return offered.has(by) || split ? [[offered.has(by) ? by : first[0][0], split]] : first;
    }
  };

  const toAddress = (pairs) => {
    const usual = pairs.length === 1 && /^(?:([2-9]|10) bands)?$/.exec(pairs[0][1]);
    return usual
      ? { forest: null, by: pairs[0][0], bands: usual[1] ?? null }
      : { forest: JSON.stringify(pairs), by: null, bands: null };
  };

  dash_clientside.forest = {
    fields(names, splits, _forest, _by, _bands, { columns, first }) {
      const { no_update: same, callback_context: context } = dash_clientside;
      const offered = new Map(columns.map((each) => [each.value, each]));
      const changed = (id) => context.triggered.some(({ prop_id }) => prop_id.includes(id));
      let pairs = [...new Map(inAddress(offered, first.map(({ value, split }) => [value, split])))];
      pairs = pairs.filter(([name]) => offered.has(name)).slice(0, splits.length);
      if (changed("forest-columns") || changed("forest-split")) {
        // The fields are still in the order of the columns before this change.
        const typed = new Map(pairs.map(([name], place) => [name, splits[place] ?? ""]));
        pairs = names.map((name) => [name, typed.get(name) ?? ""]);
        ahb.setView(toAddress(pairs));
      }
      const wanted = pairs.map(([name]) => name);
      const fields = splits.map((_, place) => {
        const [name, split] = pairs[place] ?? [];
        const { label = "", hint } = offered.get(name) ?? {};
        return { label, hint: hint ?? "", value: split ?? "" };
      });
      return [
        JSON.stringify(wanted) === JSON.stringify(names) ? same : wanted,
        fields.map(({ value }, place) => (value === splits[place] ? same : value)),
        fields.map(({ label }) => `Cut points for ${label}`),
        fields.map(({ hint }) => hint),
        fields.map(({ hint, value }) => (hint || value ? "block" : "none")),
      ];
    },
  };
})();
