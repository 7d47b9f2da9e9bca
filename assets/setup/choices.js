// The user's choices in the set-up form, as layouts/setup/choices.py describes them. Only what the
// user does changes them. The server saves and checks them, and fields.js shows them.
window.ahb = window.ahb || {};
window.dash_clientside = window.dash_clientside || {};
ahb.setup = ahb.setup || {};

(() => {
  const setup = ahb.setup;
  // These belong to one column or preset. They leave with it, and come back with it.
  const DEPENDENTS = { treatment: ["treated", "control"], outcome: ["event", "outcome_unit"] };
  const LAST_KEY_MS = 60; // a field reports a key a moment after it shows it

  function setEntry(part, option, key, value) {
    const entries = { ...part[option], [key]: value };
    if (setup.isBlank(value)) delete entries[key];
    part[option] = entries;
  }

  function swap(part, name, from, to, dependents, otherwise = {}) {
    const kept = (setup.choices.answers.kept ??= {});
    const held = dependents.filter((each) => each in part).map((each) => [each, part[each]]);
    kept[`${name}: ${from}`] = Object.fromEntries(held);
    for (const each of dependents) delete part[each];
    Object.assign(part, otherwise, kept[`${name}: ${to}`]);
  }

  function chooseRole(name, value) {
    const { roles } = setup.choices;
    const shown = setup.shownRoles();
    if (name in DEPENDENTS && shown[name]) swap(roles, name, shown[name], value, DEPENDENTS[name]);
    for (const [owner, dependents] of Object.entries(DEPENDENTS)) {
      if (dependents.includes(name)) roles[owner] = shown[owner];
    }
    roles[name] = value;
  }

  function chooseSetting(name, value) {
    const { settings } = setup.choices;
    if (name === "preset") {
      const values = setup.presets[value];
      swap(settings, name, settings.preset ?? "default", value, Object.keys(values), values);
      for (const each of Object.keys(values)) setup.showSetting(each);
    }
    settings[name] = value;
  }

  function choose(id, value) {
    const { reading, roles, settings } = setup.choices;
    if (id.type === "role") chooseRole(id.name, value);
    else if (id.type === "read-option") reading[id.name] = value;
    else if (id.type === "width") setEntry(settings, "max_width", setup.keyOf(id), value);
    else if (id.type === "label") roles.labels = { ...roles.labels, [setup.keyOf(id)]: value ?? "" };
    else if (id.type !== "column-option") chooseSetting(id.name, value);
    else if (id.name === "column") setup.column = value;
    else if (setup.column) setEntry(reading, id.name, setup.column, value);
  }

  function change(how) {
    const { choices } = setup;
    const reading = JSON.stringify(choices.reading);
    how(choices);
    choices.revision += 1;
    setup.show();
    const data = structuredClone(choices);
    dash_clientside.set_props("choices", { data });
    if (JSON.stringify(data.reading) !== reading) dash_clientside.set_props("choices-to-read", { data });
  }

  const ACTIONS = {
    "take-all": ({ roles }) => (roles.covariates = setup.withheld()),
    "undo-columns": ({ reading }) => Object.assign(reading, { types: {}, column_missing: {} }),
    "tick-all"({ answers }) {
      const unasked = setup.unasked();
      answers.ticked = setup.ticked().length < unasked.length ? unasked : [];
    },
    // The answer is about the columns on show, so no later suggestion may replace them.
    "confirm-timing"({ roles, answers }) {
      const { treatment, outcome, id_column, covariates } = setup.shownRoles();
      const [unasked, ticked] = [setup.unasked(), setup.ticked()];
      const kept = covariates.filter((name) => ticked.includes(name) || !unasked.includes(name));
      Object.assign(roles, { treatment, outcome, id_column, covariates: kept });
      Object.assign(answers, { before: [...(answers.before ?? []), ...ticked], ticked: [] });
    },
  };

  document.addEventListener("click", ({ target }) => {
    const { setup: action, field, column } = target.closest?.("[data-setup]")?.dataset ?? {};
    if (action === "show-field") setup.goToField(field, column);
    else if (action) change(ACTIONS[action]);
  });

  document.addEventListener("change", ({ target }) => {
    const boxes = target.closest("#ticks")?.querySelectorAll(":checked");
    if (boxes) change(({ answers }) => (answers.ticked = [...boxes].map((box) => box.value)));
  });

  dash_clientside.setup = {
    start(presets, drafted) {
      setup.start(structuredClone(drafted), presets, dash_clientside.callback_context.states_list.flat());
      return false;
    },

    fieldsChanged(...values) {
      if (!setup.choices || values.at(-1)?.page !== setup.choices.page) return;
      const fields = dash_clientside.callback_context.inputs_list.flat();
      const changed = fields.filter(setup.takeChange);
      if (changed.length) change(() => changed.forEach(({ id, value }) => choose(id, value ?? null)));
    },

    offered(offers) {
      if (offers) setup.receive({ offers: { ...setup.offers, ...offers } });
    },

    checked(checked) {
      if (checked) setup.receive({ checked });
    },

    // The button is busy from a click until the answer, so a double click starts one run.
    run(clicks) {
      if (!clicks) return;
      dash_clientside.set_props("run", { loading: true });
      clearTimeout(setup.asking);
      setup.asking = setTimeout(() => {
        const data = { ...structuredClone(setup.choices), clicks };
        dash_clientside.set_props("choices-to-run", { data });
      }, LAST_KEY_MS);
    },
  };
})();
