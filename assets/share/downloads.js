// Downloads that show their progress and their refusal in the page, and copying the link.
(() => {
  function showProblem(text) {
    if (!document.getElementById("download-problem")) return;
    dash_clientside.set_props("download-problem", { children: text, hidden: !text });
    if (text) scrollTo(0, 0);
  }

  // The choices of "For publication", for a link whose export takes them.
  function withChoices(link) {
    const address = new URL(link.href);
    const choices = JSON.parse(document.getElementById("paper-choices")?.textContent || "{}");
    for (const name of link.dataset.options.split(" ")) {
      if (choices[name]) address.searchParams.set(name, choices[name]);
    }
    return address;
  }

  // A large file is written by a job, and a run has one. The latest that was asked for goes first.
  let awaited = [];

  function showJob(job) {
    if (document.getElementById("download-job")) dash_clientside.set_props("download-asked", { data: job });
  }

  // True if the file has to be waited for.
  async function download(link, address = withChoices(link)) {
    link.setAttribute("aria-busy", "true");
    showProblem("");
    try {
      const answer = await fetch(address, { headers: { Prefer: "respond-async" } });
      if (answer.status === 202) {
        if (document.querySelector("#download-job .notice")) awaited.pop(); // cancelled, or failed
        awaited = awaited.filter((each) => each.link.isConnected && each.address.href !== address.href);
        awaited.push({ link, address });
        showJob({ ...(await answer.json()), at: Date.now() });
        return true;
      }
      if (!answer.ok) {
        const { error } = await answer.json().catch(() => ({}));
        return showProblem(error || `The file could not be made (${answer.status}).`);
      }
      const header = answer.headers.get("Content-Disposition");
      const [, name] = header.match(/filename\*=UTF-8''(.+)/) || header.match(/filename="?([^";]+)/);
      const href = URL.createObjectURL(await answer.blob());
      Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch {
      showProblem("The download did not finish. Try again.");
    } finally {
      link.removeAttribute("aria-busy");
    }
  }

  async function collect(ready) {
    if (!ready || !awaited.length) return;
    showJob(null);
    // Until one of them has to wait for its job.
    while (awaited.length) {
      const { link, address } = awaited.pop();
      if (await download(link, address)) return;
    }
  }

  window.dash_clientside = window.dash_clientside || {};
  dash_clientside.downloads = { collect };

  async function copyLink(button) {
    const field = document.getElementById("link-text");
    field.select();
    // Browsers offer the clipboard only on https and on this computer.
    await (navigator.clipboard?.writeText(field.value) ?? Promise.reject()).catch(() =>
      document.execCommand("copy"),
    );
    button.focus();
    dash_clientside.set_props("link-copy", { children: "Copied" });
  }

  document.addEventListener("click", (event) => {
    if (event.target.closest("#link-copy")) copyLink(event.target);
    const link = event.target.closest("a.download");
    if (!link) return;
    event.preventDefault();
    if (!link.hasAttribute("aria-busy")) download(link);
  });
})();
