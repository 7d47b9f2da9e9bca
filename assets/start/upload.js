// Sends a file straight from disk to the server, so the tab never holds it in memory.
(() => {
  const HANDOVER_BYTES_PER_MS = 2000; // a proxy takes the whole file first, and passes it on in silence
  let sending = null;
  const set = (id, props) => {
    if (document.getElementById(id)) dash_clientside.set_props(id, props);
  };
  const megabytes = (bytes) => (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 });

  function finish(problem) {
    sending = null;
    set("upload-progress", { hidden: true });
    set("upload-failure", { hidden: !problem });
    set("upload-error", { children: problem || "" });
  }

  const refusal = (file, status) =>
    status === 413
      ? `"${file.name}" is larger than this server's proxy allows. Save it as Parquet, or ask for a higher limit.`
      : `The upload was refused (${status}).`;

  // One try. `fetch` cannot tell how much it has sent.
  const post = (to, file, report, { headers, signal, progressed }) =>
    new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open("POST", `${to}?${new URLSearchParams({ name: file.name })}`);
      request.setRequestHeader("Content-Type", "application/octet-stream");
      for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
      request.upload.onprogress = ({ loaded }) => {
        progressed();
        report(loaded);
      };
      request.onabort = request.onerror = reject;
      request.onload = () => resolve(new Response(request.response, { status: request.status }));
      signal.onabort = () => request.abort();
      request.send(file);
    });

  async function send(files) {
    if (sending || !files.length) return;
    if (files.length > 1) return finish(`That was ${files.length} files. Drop one at a time.`);
    const [[file], path] = [files, location.pathname];
    const { mostBytes, address: to = "/api/uploads", tells } = document.getElementById("drop-zone").dataset;
    const most = Number(mostBytes);
    if (file.size > most) {
      return finish(
        `"${file.name}" is larger than the limit of ${megabytes(most)} MB. ` +
          "Keep only the columns that you need, or save it as Parquet.",
      );
    }
    const report = (bytes) => {
      const sizes = `${megabytes(bytes)} of ${megabytes(file.size)} MB`;
      set("upload-text", { children: `Uploading ${file.name}: ${sizes}` });
      set("upload-bar", { value: String(bytes / (file.size || 1)) });
    };
    finish();
    report(0);
    set("upload-progress", { hidden: false });
    const { signal } = (sending = new AbortController());
    try {
      await file.slice(0, 1).arrayBuffer(); // a folder fails here, and not as a lost connection
      const how = { signal, writes: true, grace: file.size / HANDOVER_BYTES_PER_MS };
      const reply = await ahb.connection.deliver((each) => post(to, file, report, each), how);
      const { address, error } = await reply.json().catch(() => ({}));
      if (tells && reply.ok) {
        finish();
        return location.pathname === path && dash_clientside.set_props(tells, { data: Date.now() });
      }
      if (!address) return finish(error || refusal(file, reply.status));
      sending = null;
      if (location.pathname === path) ahb.goTo(address); // otherwise it is on the Runs page
    } catch {
      finish(!signal.aborted && `"${file.name}" could not be sent. Check that it is a file, and try again.`);
    }
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest("#upload-cancel")) sending?.abort();
    if (!target.closest("#drop-zone")) return;
    const chooser = Object.assign(document.createElement("input"), { type: "file" });
    chooser.onchange = () => send(chooser.files);
    chooser.click();
  });

  // The whole start page takes a drop: a near miss would make the browser open the file.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      const zone = document.getElementById("drop-zone");
      if (!zone) return;
      event.preventDefault();
      if (!zone.offsetParent) return;
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") send(event.dataTransfer.files);
    });
  }
})();
