// The explorer's pinned units and their notes.
window.ahb = window.ahb || {};

(() => {
  const PAUSE_MS = 500;
  const RETRY_MS = 3000;
  const unsaved = new Map(); // by run and unit: each note that the server does not have yet
  const keyOf = (explorer, unit) => `${explorer.run}/${unit}`;

  // `keepalive` lets a note typed just before a reload still arrive.
  const send = (explorer, change) =>
    explorer.ask("pins", {}, "", { method: "POST", body: new URLSearchParams(change), keepalive: true });

  ahb.showPinButton = ({ pins, unit }) => {
    const button = document.getElementById("pin");
    button.hidden = !pins?.editable;
    button.disabled = unit === null;
    button.firstChild.data = pins?.units.includes(unit) ? "Unpin" : "Pin";
  };

  ahb.showPins = async (explorer) => {
    const pins = await explorer.ask("pins", {}, "");
    if (!explorer.isOpen) return;
    explorer.pins = pins;
    explorer.fill("pins", pins.table);
    for (const area of document.querySelectorAll("#pins textarea")) {
      const draft = unsaved.get(keyOf(explorer, area.dataset.note));
      if (!draft) continue;
      area.value = draft.change.note;
      draft.explorer = explorer;
      saveAfter(keyOf(explorer, area.dataset.note), PAUSE_MS);
    }
    ahb.showPinButton(explorer);
  };

  ahb.setPinned = async (explorer, unit, pinned) => {
    await send(explorer, pinned ? { unit } : { unit, remove: "" });
    if (!pinned) unsaved.delete(keyOf(explorer, unit)); // saving it would pin the unit again
    const hadFocus = document.activeElement.closest("#pins");
    await ahb.showPins(explorer);
    if (!explorer.isOpen) return;
    explorer.fill("pins-status", `Unit ${unit} is ${pinned ? "pinned" : "unpinned"}.`);
    if (hadFocus) document.getElementById("pins").focus({ preventScroll: true });
  };

  ahb.togglePin = (explorer) =>
    explorer.queue(async () => {
      await explorer.showing; // a step just taken decides which unit is meant
      const { unit, pins } = explorer;
      if (!pins.editable || unit === null) return;
      await ahb.setPinned(explorer, unit, !pins.units.includes(unit));
    });

  function saveAfter(key, pause) {
    const draft = unsaved.get(key);
    if (!draft) return;
    clearTimeout(draft.timer);
    draft.timer = setTimeout(save, pause, key);
  }

  function save(key) {
    const draft = unsaved.get(key);
    if (!draft) return;
    clearTimeout(draft.timer);
    const { explorer, change } = draft;
    const say = (text) => explorer.isOpen && explorer.fill("pins-status", text);
    explorer.queue(async () => {
      if (unsaved.get(key) !== draft) return;
      try {
        await send(explorer, change);
      } catch (error) {
        const why = error.isRefusal ? error.message : "The server cannot be reached.";
        say(`The note is not saved yet. ${why} It stays in this page, which keeps trying.`);
        if (explorer.isOpen || !error.isRefusal) saveAfter(key, RETRY_MS);
        return;
      }
      if (unsaved.get(key) === draft) unsaved.delete(key);
      if (![...unsaved.values()].some((other) => other.explorer === explorer)) say("Note saved.");
    }, true);
  }

  const keyOfNote = (target) =>
    target.matches?.("#pins textarea") && ahb.explorer && keyOf(ahb.explorer, target.dataset.note);

  document.addEventListener("input", ({ target }) => {
    const key = keyOfNote(target);
    if (!key) return;
    clearTimeout(unsaved.get(key)?.timer);
    unsaved.set(key, { explorer: ahb.explorer, change: { unit: target.dataset.note, note: target.value } });
    saveAfter(key, PAUSE_MS);
    ahb.explorer.fill("pins-status", "Saving…");
  });
  document.addEventListener("focusout", ({ target }) => save(keyOfNote(target)));
  addEventListener("pagehide", () => unsaved.forEach(({ explorer, change }) => send(explorer, change)));
})();
