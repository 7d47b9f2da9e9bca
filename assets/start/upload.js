// Sends a file straight from disk to the server, so the tab never holds it in memory.
(() => {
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

  function send(files) {
    if (sending || !files.length) return;
    if (files.length > 1) return finish(`That was ${files.length} files. Drop one at a time.`);
    const [file] = files;
    const most = Number(document.getElementById("drop-zone").dataset.mostBytes);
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
    const request = (sending = new XMLHttpRequest());
    request.open("POST", `/api/uploads?${new URLSearchParams({ name: file.name })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = (event) => report(event.loaded);
    request.onabort = () => finish();
    request.onerror = () =>
      finish(`"${file.name}" could not be sent. Check that it is a file, and that AHB is running.`);
    request.onload = () => {
      const { address, error } = request.response || {};
      if (!address) return finish(error || `The upload was refused (${request.status}).`);
      sending = null;
      ahb.goTo(address);
    };
    request.send(file);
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
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop") send(event.dataTransfer.files);
    });
  }
})();
