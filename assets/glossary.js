// Shows the definition of a term of layouts/glossary.py. A popover is in the browser's top layer,
// so no card clips it. Screen readers get the same text from the term's aria-description.
(() => {
  const MARGIN = 8;
  const LINGER_MS = 150; // time for the pointer to cross from the term to its definition
  const tip = Object.assign(document.createElement("div"), { id: "definition", popover: "manual" });
  tip.setAttribute("role", "tooltip");
  tip.setAttribute("aria-hidden", "true");
  let shown = null;
  let leaving;

  function hide() {
    if (shown) tip.hidePopover();
    shown = null;
  }

  function place() {
    if (!shown?.isConnected) return hide();
    const word = shown.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = tip;
    const rightmost = document.documentElement.clientWidth - width - MARGIN;
    const fitsBelow = word.bottom + height + 2 * MARGIN <= innerHeight;
    tip.style.left = `${Math.max(MARGIN, Math.min(word.left, rightmost))}px`;
    tip.style.top = `${fitsBelow ? word.bottom + MARGIN : word.top - height - MARGIN}px`;
  }

  function show(term) {
    if (!tip.isConnected) document.body.append(tip);
    tip.textContent = term.getAttribute("aria-description");
    tip.style.fontSize = `clamp(13px, ${getComputedStyle(term).fontSize}, 17px)`;
    if (!shown) tip.showPopover();
    shown = term;
    place();
  }

  document.addEventListener("pointerover", ({ target }) => {
    const term = target.closest?.(".term");
    clearTimeout(leaving);
    if (term) show(term);
    else if (target !== tip && shown !== document.activeElement) leaving = setTimeout(hide, LINGER_MS);
  });
  document.addEventListener("focusin", ({ target }) => {
    clearTimeout(leaving);
    if (target.matches?.(".term")) show(target);
  });
  document.addEventListener("focusout", ({ target }) => target === shown && hide());
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  addEventListener("scroll", place, { capture: true, passive: true });
  addEventListener("resize", place);
  addEventListener("popstate", hide);
})();
