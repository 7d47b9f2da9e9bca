// The explorer's pinned units and their notes.
window.ahb = window.ahb || {};

(() => {
  const PAUSE_MS = 500;
  const unsaved = new Map(); // from a note's textarea to its timer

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
    ahb.showPinButton(explorer);
  };

  ahb.setPinned = async (explorer, unit, pinned) => {
    await send(explorer, pinned ? { unit } : { unit, remove: "" });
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

  function save(area, isLeaving) {
    if (!unsaved.has(area)) return;
    clearTimeout(unsaved.get(area));
    unsaved.delete(area);
    const [explorer, change] = [ahb.explorer, { unit: area.dataset.note, note: area.value }];
    if (isLeaving) return void send(explorer, change);
    explorer.queue(async () => {
      await send(explorer, change);
      if (explorer.isOpen && !unsaved.size) explorer.fill("pins-status", "Note saved.");
    }, true);
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.matches?.("#pins textarea")) return;
    clearTimeout(unsaved.get(target));
    unsaved.set(target, setTimeout(save, PAUSE_MS, target));
    ahb.explorer.fill("pins-status", "Saving…");
  });
  document.addEventListener("focusout", ({ target }) => save(target));
  addEventListener("pagehide", () => [...unsaved.keys()].forEach((area) => save(area, true)));
})();
