// The explorer's buttons and keys. A button says what it does in a data attribute.
(() => {
  const STEPS = { ArrowLeft: -1, k: -1, ArrowRight: 1, j: 1 };
  const TYPING = "input, textarea, select, [contenteditable], [role=menu], [role=dialog]";

  async function step(explorer, by) {
    const order = { by, sort: ahb.sortOf("units"), search: explorer.search };
    const { unit } = await explorer.ask("step", order);
    if (unit !== undefined) explorer.go({ unit });
  }

  const openPanel = (explorer, { dataset: { panel } }) => explorer.go({ panel: panel === "map" ? null : panel });

  const ACTIONS = {
    step: (explorer, { step: by }) => step(explorer, by),
    unit: (explorer, { unit }) => explorer.go({ unit }),
    unpin: (explorer, { unpin }) => ahb.setPinned(explorer, unpin, false),
    download: (explorer, { download, format }) => ahb.downloadFigure(explorer, download, format),
    where(explorer, { where }) {
      document.querySelector("[data-step='1']").focus({ preventScroll: true }); // the chip goes
      explorer.go({ where: where || null });
    },
    async jump(explorer, { jump }) {
      const unit = (await explorer.ask("landmarks"))[jump];
      if (unit !== undefined) explorer.go({ unit });
    },
  };

  document.addEventListener("click", ({ target }) => {
    const [explorer, button] = [ahb.explorer, target.closest?.("button")];
    if (!explorer?.isOpen || !button) return;
    const action = Object.keys(ACTIONS).find((name) => name in button.dataset);
    if ("panel" in button.dataset) {
      openPanel(explorer, button);
      // On a phone the panels lie far below the finding's link to one.
      if (button.role !== "tab") explorer.showing.then(() => document.querySelector(".panel-tabs")?.scrollIntoView());
    }
    if (action) explorer.queue(() => ACTIONS[action](explorer, button.dataset));
    if (button.id === "pin") ahb.togglePin(explorer);
  });

  document.addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    const explorer = ahb.explorer;
    if (!explorer?.isOpen || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest?.(TYPING)) return;
    const hasArrows = target.closest?.(".grid, .pins, .sideways");
    const by = STEPS[key.length === 1 ? key.toLowerCase() : key];
    if (by && key.startsWith("Arrow") && target.role === "tab") {
      const tabs = [...target.parentElement.children];
      const next = tabs.at((tabs.indexOf(target) + by) % tabs.length);
      next.focus();
      openPanel(explorer, next);
    } else if (by && !(hasArrows && key.startsWith("Arrow"))) {
      event.preventDefault();
      // A held key steps no faster than the views can follow.
      if (!(repeat && explorer.root.ariaBusy === "true")) explorer.queue(() => step(explorer, by));
    } else if (key.toLowerCase() === "p" && !repeat) ahb.togglePin(explorer);
  });
})();
