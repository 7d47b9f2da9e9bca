// Figures and tables load their code when they first appear, and would try only once.
(() => {
  const STALLED_MS = 12_000;
  const LOADERS_PATIENCE_MS = 30_000; // after this, Dash's loader has given a script up for good
  const copies = new WeakSet();

  // Loads a copy, under an address of its own: the browser would make it wait for the original.
  async function replace(script, address, signal) {
    const src = new URL(address);
    src.searchParams.set("again", "1");
    const reply = await fetch(src, { signal }); // waits for the server, and fills the browser's cache
    if (!reply.ok) throw new Error(reply.statusText);
    new Document().adoptNode(script); // so that it cannot run too, if it arrives after all
    const copy = document.createElement("script");
    copies.add(copy);
    await new Promise((onload, onerror) => document.head.append(Object.assign(copy, { src, onload, onerror })));
    script.dispatchEvent(new Event("load"));
  }

  // The address and the server hold the page's state, but for what is being entered.
  function startAfresh() {
    const isTyping = document.activeElement.matches("input, textarea");
    if (isTyping || ahb.connection.holdsInput()) ahb.showConnection("incomplete");
    else location.reload();
  }

  function watch(script) {
    const [address, began, loaded] = [script.src, performance.now(), new AbortController()];
    const giveUp = () => loaded.signal.aborted || ahb.showConnection("incomplete");
    let recovery;
    const recover = () => (recovery ??= replace(script, address, loaded.signal).catch(giveUp));
    const timer = setTimeout(recover, STALLED_MS);
    const keepFromLoader = (event) => {
      event.stopImmediatePropagation();
      recover();
    };
    script.addEventListener("error", keepFromLoader, { capture: true });
    script.addEventListener("load", () => {
      clearTimeout(timer);
      loaded.abort();
      if (performance.now() - began >= LOADERS_PATIENCE_MS && !("patient" in script.dataset)) startAfresh();
    });
  }

  const isOwnScript = (node) =>
    node instanceof HTMLScriptElement && node.src.startsWith(`${location.origin}/`) && !copies.has(node);
  const observer = new MutationObserver((changes) =>
    changes.flatMap(({ addedNodes }) => [...addedNodes]).filter(isOwnScript).forEach(watch),
  );
  for (const parent of [document.head, document.body]) observer.observe(parent, { childList: true });
})();
