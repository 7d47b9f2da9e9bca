// The user's choices in the set-up form, as layouts/setup/choices.py describes them. Only what the
// user does changes them. The server saves and checks them, and fields.js shows them.
window.ahb = window.ahb || {};
window.dash_clientside = window.dash_clientside || {};
ahb.setup = ahb.setup || {};

(() => {
  const setup = ahb.setup;
  const without = (names, others) => names.filter((name) => !others.includes(name));
  // These belong to one column or preset. They leave with it, and come back with it.
  const DEPENDENTS = { treatment: ["treated", "control", "against_rest"], outcome: ["event", "outcome_unit"] };
  // These belong to an outcome that can mark an event. Until there is one, they wait for it.
  const OF_THE_EVENT = ["time_source", "duration", "start_date", "end_date", "last_contact", "horizon", "time_unit"];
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

  function setTiming(changes) {
    const [{ answers }, { treatment }] = [setup.choices, setup.shownRoles()];
    if (treatment) answers.timing = { ...answers.timing, [treatment]: { ...setup.timing(treatment), ...changes } };
  }

  // A list that began as a suggestion goes on taking suggestions, but for those that were removed.
  function chooseCovariates(names) {
    const { roles, answers } = setup.choices;
    const { treatment, listed, covariates, knownBefore } = setup.shownRoles();
    answers.also_covariates = knownBefore.filter((name) => names.includes(name));
    const removed = without(covariates, names);
    if (!roles.covariates || answers.removed) {
      answers.removed = without([...(answers.removed ?? []), ...removed], names);
    }
    roles.covariates = [...without(listed, removed), ...without(names, listed)];
    setTiming({ after: without(setup.timing(treatment).after, names) });
  }

  function chooseRole(name, value) {
    if (name === "covariates") return chooseCovariates(value ?? []);
    const { roles } = setup.choices;
    const shown = setup.shownRoles();
    if (name in DEPENDENTS && shown[name]) {
      const times = name === "outcome" && shown.events.length ? OF_THE_EVENT : [];
      swap(roles, name, shown[name], value, [...DEPENDENTS[name], ...times]);
    }
    if (["treated", "control"].includes(name)) roles.against_rest = shown.against_rest;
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
    }
    settings[name] = value;
    if (name === "preset") setup.showOptions(Object.keys(setup.presets[value]));
  }

  function choose(id, value) {
    const { reading, roles, settings } = setup.choices;
    if (["role", "pool", "role-flag"].includes(id.type)) chooseRole(id.name, value);
    else if (id.type === "read-option") reading[id.name] = value;
    else if (id.type === "width") setEntry(settings, "max_width", setup.keyOf(id), value);
    else if (id.type === "label") roles.labels = { ...roles.labels, [setup.keyOf(id)]: value ?? "" };
    else if (id.type !== "column-option") chooseSetting(id.name, value);
    else if (id.name === "column") setup.column = value;
    else if (setup.column) setEntry(reading, id.name, setup.column, value);
  }

  function change(how) {
    const reading = JSON.stringify(setup.choices.reading);
    how(setup.choices);
    send(reading);
  }

  function send(readingBefore) {
    const { choices } = setup;
    choices.revision += 1;
    setup.show();
    const data = structuredClone(choices);
    dash_clientside.set_props("choices", { data });
    if (JSON.stringify(data.reading) !== readingBefore) dash_clientside.set_props("choices-to-read", { data });
    keepInTab();
  }

  // The server's draft is that of the tab that wrote last. An entry in a tab's history keeps its
  // own, so a reload finds it and a new visit does not.
  const tabKey = () => `choices ${setup.choices.upload} ${history.state.visit}`;
  const keepInTab = () => history.state?.visit && sessionStorage.setItem(tabKey(), JSON.stringify(setup.choices));

  function resume() {
    const { page, revision, reading } = setup.choices;
    if (!history.state?.visit) history.replaceState({ visit: page }, "");
    const kept = JSON.parse(sessionStorage.getItem(tabKey()));
    if (kept) Object.assign(setup.choices, kept, { page, revision });
    setup.showOptions([...Object.keys(setup.choices.reading), ...Object.keys(setup.choices.settings)]);
    if (kept) return send(JSON.stringify(reading));
    setup.show();
    keepInTab();
  }

  // What runs is what the form shows, so nothing in it can change until the answer.
  function freeze(inert) {
    const form = document.querySelector(".setup");
    if (form) form.inert = inert;
  }

  const ACTIONS = {
    "take-all"({ answers }) {
      chooseCovariates(setup.withheld());
      Object.assign(answers, { took_all: true, removed: [] });
    },
    "undo-columns": ({ reading }) => Object.assign(reading, { types: {}, column_missing: {} }),
    "tick-all"() {
      const unasked = setup.unasked();
      setTiming({ ticked: setup.ticked().length < unasked.length ? unasked : [] });
    },
    // The answer is about the columns on show, so no later suggestion may replace them.
    "confirm-timing"({ roles }) {
      const { treatment, outcome, id_column, covariates } = setup.shownRoles();
      const [unasked, ticked, { before, after }] = [setup.unasked(), setup.ticked(), setup.timing(treatment)];
      chooseCovariates(covariates);
      Object.assign(roles, { treatment, outcome, id_column });
      setTiming({ before: [...before, ...ticked], after: [...after, ...without(unasked, ticked)], ticked: [] });
    },
  };

  document.addEventListener("click", ({ target }) => {
    if (target.closest?.("#run:enabled")) freeze(true); // Dash hears of the click a moment later
    const { setup: action, field, column } = target.closest?.("[data-setup]")?.dataset ?? {};
    if (action === "show-field") setup.goToField(field, column);
    else if (action) change(ACTIONS[action]);
  });

  document.addEventListener("change", ({ target }) => {
    const boxes = target.closest("#ticks")?.querySelectorAll(":checked");
    if (boxes) change(() => setTiming({ ticked: [...boxes].map((box) => box.value) }));
  });

  dash_clientside.setup = {
    start(presets, drafted) {
      setup.start(structuredClone(drafted), presets, dash_clientside.callback_context.states_list.flat());
      resume();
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

    // Replies come in any order. The check for a run is the fuller one.
    checked(checked) {
      if (!checked) return;
      if (checked.toRun) freeze(false);
      const { revision = -1, toRun } = setup.checked;
      const isNewer = checked.revision > revision || (checked.revision === revision && (checked.toRun || !toRun));
      if (isNewer) setup.receive({ checked });
    },

    running(loading) {
      freeze(Boolean(loading));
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
