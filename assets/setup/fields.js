// What the set-up form's fields show: the user's choices, laid over the server's latest offers.
window.ahb = window.ahb || {};
ahb.setup = ahb.setup || {};

(() => {
  const setup = ahb.setup;
  const AUTO = { value: "auto", label: "Look for one" };
  const NO_OFFERS = { columns: [], categories: [], sheets: [], withheld: [], labels: {}, roles: {} };
  // The elements that stand for options without one field of their own.
  const PLACES = { max_width: "widths", timing: "timing", reading: "reading-fold", labels: "labels" };
  const FIELD_TYPES = ["role", "pool", "role-flag", "setting", "flag", "read-option", "column-option"];
  // As in layouts/setup/follow_up.py.
  const TIME_SOURCES = { none: [], duration: ["duration"], dates: ["start_date", "end_date", "last_contact"] };
  const SHOWN_WITH_OFFERS = ["exact_on", "quantities", "sheet"];
  let optionFields; // the fields of the settings and the reading options, as the page was drawn
  let shown, opened; // each component's properties as last seen or set; the refusal last opened

  const domId = (id) => (typeof id === "string" ? id : JSON.stringify(id, Object.keys(id).sort()));
  const element = (id) => document.getElementById(domId(id));
  const entry = (map, key) => (map && Object.hasOwn(map, key) ? map[key] : undefined);
  const asText = (value) => (setup.isBlank(value) ? "" : JSON.stringify(value));
  // An arm has two fields, of which one is on show.
  const fieldsNamed = (name) => FIELD_TYPES.map((type) => ({ type, name })).filter(element);
  const fieldNamed = (name) => fieldsNamed(name).find((id) => !element(id).closest("[hidden]")) ?? fieldsNamed(name)[0];
  const asList = (value) => [value ?? []].flat();

  setup.isBlank = (value) => value === null || value === undefined || value.length === 0;
  setup.keyOf = ({ key }) => decodeURIComponent(key.replace(/../g, "%$&"));

  // Whether a field differs from what this script last saw or put there, so the user changed it.
  setup.takeChange = ({ id, property, value }) => {
    const known = (shown[domId(id)] ??= {});
    const differs = (known[property] ?? "") !== asText(value);
    known[property] = asText(value);
    return differs;
  };

  function put(id, properties) {
    const changed = Object.entries(properties).filter(([property, value]) =>
      setup.takeChange({ id, property, value }),
    );
    if (changed.length) dash_clientside.set_props(id, Object.fromEntries(changed));
  }

  // A select drops a value that is not among its options, so the value always is.
  function putSelect(id, options, value) {
    const offered = new Set(options.map((each) => each.value));
    const others = asList(value).filter((each) => !offered.has(each));
    put(id, { data: [...options, ...others.map((each) => ({ value: each, label: each }))], value });
  }

  const labelOf = (key) =>
    entry(setup.choices.roles.labels, key) ?? entry(setup.offers.labels, key) ?? "";
  const columnOptions = (names) =>
    names.map((name) => ({ value: name, label: name, note: labelOf(name) }));

  setup.timing = (treatment) => ({
    ...{ before: [], after: [], ticked: [] },
    ...entry(setup.choices.answers.timing, treatment),
  });

  // A column that came after another treatment does not return as a covariate of itself.
  function leftOut(treatment) {
    const isLate = Object.values(setup.choices.answers.timing ?? {}).some(({ after }) => after?.includes(treatment));
    return [...setup.timing(treatment).after, ...(isLate ? [treatment] : [])];
  }

  // The user's list, and in the table's order any column that has been suggested since.
  function listedCovariates(free) {
    const { roles, answers } = setup.choices;
    const suggested = (setup.offers.roles.covariates ?? []).filter(free);
    if (!roles.covariates) return suggested;
    const known = new Set([...roles.covariates, ...(answers.removed ?? suggested)]);
    const added = suggested.filter((name) => !known.has(name));
    if (!added.length) return roles.covariates;
    const places = new Map(setup.offers.columns.map((name, place) => [name, place]));
    return [...roles.covariates, ...added].sort((a, b) => (places.get(a) ?? -1) - (places.get(b) ?? -1));
  }

  // The columns of the times on show, and of the weight. Those known before treatment may be covariates too.
  function timesAndWeight() {
    const { roles, answers } = setup.choices;
    const names = [...(TIME_SOURCES[roles.time_source] ?? []), "sample_weight"].filter((name) => roles[name]);
    const knownBefore = names.filter((name) => ["start_date", "sample_weight"].includes(name)).map((name) => roles[name]);
    const used = names.map((name) => roles[name]);
    const isCovariate = (name) => knownBefore.includes(name) && answers.also_covariates?.includes(name);
    return { used, knownBefore, setAside: used.filter((name) => !isCovariate(name)) };
  }

  // An offer may be older than the latest choice. What it says of another column is not shown.
  setup.shownRoles = () => {
    const [chosen, offered] = [setup.choices.roles, setup.offers.roles];
    const { used, knownBefore, setAside } = timesAndWeight();
    const taken = [chosen.treatment, chosen.outcome, chosen.id_column, ...used];
    const guess = (role) => (taken.includes(offered[role]) ? null : (offered[role] ?? null));
    const [treatment, outcome] = ["treatment", "outcome"].map((role) => chosen[role] ?? guess(role));
    const id_column = "id_column" in chosen ? chosen.id_column : guess("id_column");
    const free = (name) => ![treatment, outcome, id_column].includes(name);
    const arms = treatment && treatment === offered.treatment ? setup.offers.arms : [];
    const events = outcome && outcome === offered.outcome ? setup.offers.events : [];
    const [listed, out] = [listedCovariates(free), [...leftOut(treatment), ...setAside]];
    const treated = chosen.treated ?? (arms.length === 2 ? offered.treated : null);
    // A run keeps only its levels. If they are all the rest, the form says so.
    const armed = asList(treated).length + asList(chosen.control).length;
    const coversAll = arms.length > 2 && Boolean(chosen.control) && armed === setup.offers.armCount;
    return {
      ...{ treatment, outcome, id_column, free, arms, events, listed, knownBefore, setAside, treated },
      covariates: listed.filter((name) => !out.includes(name)),
      control: chosen.control ?? null,
      against_rest: chosen.against_rest ?? coversAll,
      event: chosen.event ?? (events.length ? offered.event : null),
      cluster: "cluster" in chosen ? chosen.cluster : (offered.cluster ?? AUTO.value),
    };
  };

  setup.withheld = () => {
    const { free, setAside } = setup.shownRoles();
    return setup.offers.withheld.filter((name) => free(name) && !setAside.includes(name));
  };
  setup.unasked = () => {
    const { treatment, covariates, free } = setup.shownRoles();
    const { before } = setup.timing(treatment);
    return covariates.filter((name) => free(name) && !before.includes(name));
  };
  setup.ticked = () => {
    const { ticked } = setup.timing(setup.shownRoles().treatment);
    return setup.unasked().filter((name) => ticked.includes(name));
  };

  function showRoles(roles) {
    const select = (name, options) => putSelect({ type: "role", name }, options, roles[name]);
    const columns = columnOptions(setup.offers.columns);
    for (const name of ["treatment", "outcome", "id_column"]) select(name, columns);
    select("event", roles.events);
    const isTime = (name) => roles.setAside.includes(name) && !roles.knownBefore.includes(name);
    select("covariates", columns.filter(({ value }) => roles.free(value) && !isTime(value)));
    select("cluster", [AUTO, ...columns.filter(({ value }) => value !== AUTO.value)]);
    const chosen = setup.choices.roles;
    for (const name of [...Object.values(TIME_SOURCES).flat(), "sample_weight"]) {
      putSelect({ type: "role", name }, columns, chosen[name] ?? null);
    }
    for (const name of ["outcome_unit", "horizon", "time_unit"]) put({ type: "role", name }, { value: chosen[name] ?? "" });
    put("event-holder", { hidden: !roles.events.length });
    put("unit-holder", { hidden: Boolean(roles.events.length) });
    const withheld = setup.withheld().length;
    put("wide-table", { hidden: !withheld || roles.covariates.length > 0 });
    put("take-all", { children: `Select all ${withheld.toLocaleString("en")} anyway` });
    put("question", { disabled: setup.offers.revision === undefined });
  }

  function showArms({ arms, treated, control, against_rest }) {
    // A pool stays in sight, to be taken apart, if its column is now read as two levels.
    const many = arms.length > 2 || (arms.length > 0 && asList(treated).length > 1);
    const but = (levels) => arms.filter(({ value }) => !levels.includes(value));
    const [ones, zeros] = [asList(treated), against_rest ? [] : asList(control)];
    putSelect({ type: "role", name: "treated" }, many ? [] : arms, many ? null : (ones[0] ?? null));
    putSelect({ type: "pool", name: "treated" }, many ? but(zeros) : [], many ? ones : []);
    putSelect({ type: "pool", name: "control" }, many ? but(ones) : [], many ? zeros : []);
    put({ type: "pool", name: "control" }, { disabled: against_rest, placeholder: against_rest ? "All the rest" : "" });
    put({ type: "role-flag", name: "against_rest" }, { checked: against_rest });
    put("treated-holder", { hidden: many });
    put("pools", { hidden: !many });
  }

  function showFollowUp() {
    const source = setup.choices.roles.time_source ?? "none";
    put({ type: "role", name: "time_source" }, { value: source });
    for (const name of ["duration", "dates"]) put(`${name}-holder`, { hidden: source !== name });
    put("horizon-holder", { hidden: source === "none" });
    put({ type: "role", name: "event" }, { label: source === "none" ? "Level that counts as 1" : "Level of the event" });
  }

  // Plain checkboxes, since there may be hundreds.
  function showTicks(names, ticked) {
    const [holder, options] = [element("ticks"), columnOptions(names)];
    const make = (tag, properties, ...children) => {
      const made = Object.assign(document.createElement(tag), properties);
      made.append(...children);
      return made;
    };
    const tick = ({ value, note }) => {
      const beside = note && make("span", { className: "option-note" }, " (", make("bdi", {}, note), ")");
      const text = make("span", {}, make("bdi", {}, value), beside);
      return make("label", {}, make("input", { type: "checkbox", value }), text);
    };
    if (setup.takeChange({ id: "ticks", property: "options", value: options })) {
      holder.replaceChildren(...options.map(tick));
    }
    for (const box of holder.querySelectorAll("input")) box.checked = ticked.includes(box.value);
  }

  function showTiming(roles) {
    const [unasked, ticked] = [setup.unasked(), setup.ticked()];
    showTicks(unasked, ticked);
    put("timing", { hidden: !unasked.length || !roles.treatment || !roles.outcome });
    const rest = unasked.length - ticked.length;
    put("tick-all", { children: rest ? "Tick all" : "Untick all" });
    put("confirm-timing", {
      children: `Confirm: keep ${ticked.length}${rest ? `, leave out ${rest}` : ""}`,
      disabled: rest === roles.covariates.length,
    });
  }

  function showLimits({ covariates }) {
    const { settings } = setup.choices;
    const ordered = covariates.filter((name) => !setup.offers.categories.includes(name));
    for (const [name, names] of Object.entries({ exact_on: covariates, quantities: ordered })) {
      putSelect({ type: "setting", name }, columnOptions(names), settings[name] ?? []);
    }
    for (const [name, disabled] of Object.entries(setup.offers.disabled ?? {})) {
      put({ type: "setting", name }, { disabled });
    }
  }

  function showCorrections() {
    const [{ reading }, { column }] = [setup.choices, setup];
    const field = (name) => ({ type: "column-option", name });
    const sheets = setup.offers.sheets.map((name) => ({ value: name, label: name }));
    putSelect({ type: "read-option", name: "sheet" }, sheets, reading.sheet ?? null);
    const corrected = Object.keys({ ...reading.types, ...reading.column_missing });
    const names = [...new Set([...setup.offers.columns, ...corrected])];
    putSelect(field("column"), columnOptions(names), column);
    put(field("types"), { value: entry(reading.types, column) ?? null, disabled: !column });
    put(field("column_missing"), { value: entry(reading.column_missing, column) ?? [], disabled: !column });
    put("undo-columns", { hidden: !corrected.length });
  }

  // A list of fields is drawn only while its fold is open, and anew only when it has other fields.
  function showList(holder, list, valueOf) {
    if (!list || !element(holder).closest("details").open) return;
    const fields = list.props.children.map(({ props }) => props);
    const valueIn = ({ id }) => String(valueOf(setup.keyOf(id)) ?? "");
    if (!setup.takeChange({ id: holder, property: "fields", value: fields })) return;
    const filled = structuredClone(list);
    for (const { props } of filled.props.children) {
      props.value = valueIn(props);
      setup.takeChange({ id: props.id, property: "value", value: props.value });
    }
    dash_clientside.set_props(holder, { children: filled });
  }

  // Only when they are set from elsewhere, since the user may be typing in one.
  setup.showOptions = (names) => {
    const { reading, settings } = setup.choices;
    for (const { id, property } of optionFields) {
      if (!names.includes(id.name) || SHOWN_WITH_OFFERS.includes(id.name)) continue;
      const value = (id.type === "read-option" ? reading : settings)[id.name];
      const isText = element(id)?.matches(".mantine-TextInput-input");
      put(id, { [property]: isText ? String(value ?? "") : value });
    }
  };

  setup.show = () => {
    const { choices, offers, checked } = setup;
    const roles = setup.shownRoles();
    showRoles(roles);
    showArms(roles);
    showFollowUp();
    showTiming(roles);
    showLimits(roles);
    showCorrections();
    showList("widths", offers.widthFields, (name) => entry(choices.settings.max_width, name));
    showList("labels", offers.labelFields, labelOf);
    const waiting = [offers, checked].some(({ revision }) => revision !== choices.revision);
    put("run-panel", { "aria-busy": String(waiting) });
  };

  setup.start = (choices, presets, fields) => {
    Object.assign(setup, { choices, presets, offers: NO_OFFERS, checked: {}, column: null });
    [shown, opened] = [{}, []];
    fields.forEach(setup.takeChange);
    optionFields = fields.filter(({ id }) => ["setting", "flag", "read-option"].includes(id.type));
  };

  setup.receive = (reply) => {
    Object.assign(setup, reply);
    if (reply.checked) {
      dash_clientside.set_props("checks", { children: structuredClone(reply.checked.bar) });
      openRefused(reply.checked);
    }
    setup.show();
  };

  function unfold(name) {
    const place = element(PLACES[name] ?? fieldNamed(name) ?? "question");
    const fold = place.closest("details");
    if (fold) fold.open = true;
    return place;
  }

  // The page does not move or take the focus unless the user asked to run: they may be typing.
  function openRefused({ refused, column, toRun }) {
    if (column && (toRun || !setup.column)) setup.column = column;
    for (const name of new Set([...opened, ...refused])) {
      for (const id of fieldsNamed(name)) put(id, { error: refused.includes(name) });
      if (!opened.includes(name)) unfold(name);
    }
    opened = refused;
    if (toRun && refused.length) setup.goToField(refused[0]);
  }

  setup.goToField = (name, column) => {
    if (column) setup.column = column;
    const place = unfold(name);
    setup.show();
    // After the field has been drawn and enabled.
    requestAnimationFrame(() => {
      place.scrollIntoView({ block: "center" });
      (place.matches("input") ? place : place.querySelector("input"))?.focus({ preventScroll: true });
    });
  };

  // A fold that opens may have a list to draw.
  const toggled = ({ target }) => target.closest(".setup") && setup.choices && setup.show();
  document.addEventListener("toggle", toggled, true);
})();
