// The New people tab. Who is picked, and what is typed, stay out of the address.
(() => {
  const LIMITS = { places: ["places"], budget: ["budget", "cost_column", "cost"] };
  const DRAWING_MS = 100;
  const pickedRule = new CSSStyleSheet(); // a class would go when the rows are drawn again
  document.adoptedStyleSheets.push(pickedRule);

  let pick = {}; // it outlives a visit to the explorer, but not another scoring

  function highlight(position) {
    const row = `#people-table tr:has([data-person="${position}"])`;
    pickedRule.replaceSync(position === null ? "" : `${row} { background: var(--accent-wash); }`);
  }

  window.dash_clientside = {
    ...window.dash_clientside,
    people: {
      showMode: (mode) => [mode !== "list", mode !== "one"],
      cutoffFields(limit, column, columns) {
        const hasColumn = columns.some(({ value }) => value === column);
        const shown = ["limit", ...(LIMITS[limit] ?? [])];
        const isUnused = (name) => (name === "cost" && hasColumn) || (name === "cost_column" && !columns.length);
        return dash_clientside.callback_context.outputs_list.map(({ id }) => !shown.includes(id.name) || isUnused(id.name));
      },
      pickOf(scored) {
        if (scored !== pick.scored) pick = { scored, position: null };
        highlight(pick.position);
        return pick.position;
      },
      // For a screen reader: the name and the answer, without the tables.
      async say() {
        const holder = dash_clientside.callback_context.triggered_id;
        await new Promise((drawn) => setTimeout(drawn, DRAWING_MS));
        const parts = document.querySelectorAll(`#${holder} .card :is(h2, .notice, .effect)`);
        return [...parts].map((part) => part.textContent).join(". ");
      },
      // An answer beside other values would be taken for theirs.
      hideStale(asked, values) {
        const isStale = Boolean(asked?.some((value, place) => (value ?? "") !== (values[place] ?? "")));
        return [!isStale, isStale];
      },
      ask(_submits, _clears, values, choices) {
        const { no_update, callback_context } = dash_clientside;
        if (callback_context.triggered_id === "person-clear") return [null, choices.map((each) => (each ? null : ""))];
        // Back from the explorer, the form is as it was left, and so is its answer.
        const isAsked = callback_context.triggered_id === "person-submit" || values.some(Boolean);
        return [isAsked ? values.map((value) => value ?? null) : no_update, values.map(() => no_update)];
      },
    },
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("#people-table tbody tr")?.querySelector("[data-person]");
    if (!button) return;
    const position = Number(button.dataset.person);
    pick.position = position;
    highlight(position);
    dash_clientside.set_props("people-picked", { data: position });
    const person = document.getElementById("people-person");
    const isBelow = person.getBoundingClientRect().top > button.closest("table").getBoundingClientRect().bottom;
    if (isBelow) person.scrollIntoView();
  });

  document.addEventListener("keydown", ({ key, target }) => {
    const isTyped = target.matches?.("#person-fields input:not([aria-haspopup])");
    if (key === "Enter" && isTyped) document.getElementById("person-submit").click();
  });
})();
