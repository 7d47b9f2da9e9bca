// The explorer's pinned units and their notes.
window.ahb = window.ahb || {};

(() => {
  const PAUSE_MS = 500;
  const REFUSED_PAUSE_MS = 3000; // a full disk, say, may get room
  const unsaved = new Map(); // by run and unit: each note that the server does not have yet
  const keyOf = (explorer, unit) => `${explorer.run}/${unit}`;
  const notes = () => [...document.querySelectorAll("#pins textarea")];

  // A unit's latest change wins. `keepalive` lets a note typed just before a reload still arrive.
  async function send(explorer, change, keepalive = false) {
    const [body, lane] = [new URLSearchParams(change), `pin ${keyOf(explorer, change.unit)}`];
    const reply = await fetch(`/runs/${explorer.run}/explore/pins.json`, { method: "POST", body, lane, keepalive });
    if (reply.ok) return;
    const { error } = await reply.json().catch(() => ({}));
    throw Object.assign(new Error(error), { isRefusal: Boolean(error) });
  }

  ahb.showPinButton = ({ pins, unit }) => {
    const button = document.getElementById("pin");
    button.hidden = !pins?.editable;
    button.disabled = unit === null;
    button.firstChild.data = pins?.units.includes(unit) ? "Unpin" : "Pin";
  };

  // What was typed is newer than the reply, and typing may be going on.
  ahb.showPins = async (explorer) => {
    const drafts = new Map(unsaved);
    const pins = await explorer.ask("pins", {}, "");
    if (!explorer.isOpen) return;
    explorer.pins = pins;
    const typedIn = new Map(notes().filter((area) => "typed" in area.dataset).map((area) => [area.dataset.note, area]));
    const focused = document.activeElement;
    explorer.fill("pins", pins.table);
    for (const area of notes()) {
      const unit = area.dataset.note;
      const draft = drafts.get(keyOf(explorer, unit));
      if (draft) {
        area.value = draft.change.note;
        draft.explorer = explorer;
        save(keyOf(explorer, unit));
      }
      const kept = typedIn.get(unit) ?? (focused.dataset.note === unit && focused);
      if (kept) area.replaceWith(kept);
      if (kept === focused) kept.focus({ preventScroll: true });
    }
    ahb.showPinButton(explorer);
  };

  ahb.setPinned = async (explorer, unit, pinned) => {
    if (!pinned) unsaved.delete(keyOf(explorer, unit)); // saving it would pin the unit again
    await send(explorer, pinned ? { unit } : { unit, remove: "" });
    const hadFocus = document.activeElement.closest("#pins");
    await ahb.showPins(explorer);
    if (!explorer.isOpen) return;
    explorer.fill("pins-status", `Unit ${unit} is ${pinned ? "pinned" : "unpinned"}.`);
    if (hadFocus && document.activeElement === document.body) {
      document.getElementById("pins").focus({ preventScroll: true });
    }
  };

  ahb.togglePin = (explorer) =>
    explorer.queue(async () => {
      await explorer.showing; // a step just taken decides which unit is meant
      const { unit, pins } = explorer;
      if (!pins.editable || unit === null) return;
      await ahb.setPinned(explorer, unit, !pins.units.includes(unit));
    });

  async function save(key) {
    const draft = unsaved.get(key);
    if (!draft || draft.isSent) return;
    clearTimeout(draft.timer);
    const say = (text) => draft.explorer.isOpen && draft.explorer.fill("pins-status", text);
    draft.isSent = true;
    try {
      await send(draft.explorer, draft.change);
    } catch (error) {
      if (unsaved.get(key) !== draft) return;
      draft.isSent = false;
      const why = error.isRefusal ? error.message : "The server did not take it.";
      say(`The note is not saved yet. ${why} It stays in this page, which keeps trying.`);
      if (draft.explorer.isOpen) draft.timer = setTimeout(save, REFUSED_PAUSE_MS, key);
      return;
    }
    if (unsaved.get(key) !== draft) return;
    unsaved.delete(key);
    if (![...unsaved.values()].some((other) => other.explorer === draft.explorer)) say("Note saved.");
  }

  const keyOfNote = (target) =>
    target.matches?.("#pins textarea") && ahb.explorer && keyOf(ahb.explorer, target.dataset.note);

  document.addEventListener("input", ({ target }) => {
    const key = keyOfNote(target);
    if (!key) return;
    clearTimeout(unsaved.get(key)?.timer);
    target.dataset.typed = "";
    const change = { unit: target.dataset.note, note: target.value };
    unsaved.set(key, { explorer: ahb.explorer, change, timer: setTimeout(save, PAUSE_MS, key) });
    ahb.explorer.fill("pins-status", "Saving…");
  });
  document.addEventListener("focusout", ({ target }) => save(keyOfNote(target)));
  addEventListener("pagehide", () => unsaved.forEach(({ explorer, change }) => send(explorer, change, true)));
})();
