// Figures and tables load their code when they first appear, and would try only once.
(() => {
  const STALLED_MS = 8000;
  const LOADERS_PATIENCE_MS = 30_000; // after this, Dash's loader has given a script up for good
  const copies = new WeakSet();

  function watch(script) {
    const [src, began] = [script.src, performance.now()];
    let isLoaded = false;
    let recovery;

    async function recover() {
      const reply = await fetch(src); // waits for the server, and fills the browser's cache
      if (isLoaded) return;
      if (!reply.ok) throw new Error(reply.statusText);
      new Document().adoptNode(script); // so that it cannot run too, if it arrives after all
      const copy = document.createElement("script");
      copies.add(copy);
      await new Promise((onload, onerror) => document.head.append(Object.assign(copy, { src, onload, onerror })));
      script.dispatchEvent(new Event("load"));
      if (performance.now() - began < LOADERS_PATIENCE_MS) return;
      // The address and the server hold the page's state, but for what is being entered.
      const isTyping = document.activeElement.matches("input, textarea");
      if (isTyping || ahb.connection.holdsInput()) ahb.showConnection("incomplete");
      else location.reload();
    }

    const start = () => isLoaded || (recovery ??= recover().catch(() => ahb.showConnection("incomplete")));
    const keepFromLoader = (event) => {
      event.stopImmediatePropagation();
      start();
    };
    script.addEventListener("load", () => (isLoaded = true));
    script.addEventListener("error", keepFromLoader, { capture: true });
    setTimeout(start, STALLED_MS);
  }

  const isOwnScript = (node) =>
    node instanceof HTMLScriptElement && node.src.startsWith(`${location.origin}/`) && !copies.has(node);
  const observer = new MutationObserver((changes) =>
    changes.flatMap(({ addedNodes }) => [...addedNodes]).filter(isOwnScript).forEach(watch),
  );
  for (const parent of [document.head, document.body]) observer.observe(parent, { childList: true });
})();
