// The one notice about the connection. It lies outside Dash, which may be waiting for its layout.
window.ahb = window.ahb || {};

(() => {
  const GOOD_NEWS_MS = 3000;
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const reload = () => make("button", { className: "button", onclick: () => location.reload() }, "Reload");
  const passcode = () => make("a", { href: "/", target: "_blank" }, "Enter it in a new tab");
  // A tone, a heading, and the rest.
  const NOTICES = {
    unreachable: () => [
      "warning",
      "The server cannot be reached.",
      "This page keeps what you enter, and sends it when the server is back. Keep it open.",
    ],
    locked: () => ["warning", "The server asks for its passcode.", passcode(), ", and this page carries on."],
    back: () => ["good", "The server is back."],
    failed: () => ["error", "A request failed, so this page may be out of date.", reload()],
    incomplete: () => ["error", "Part of this page did not load.", reload()],
  };

  const holder = make("div", { id: "connection" });
  holder.setAttribute("role", "status");
  document.body.append(holder);
  let shown, lasting, timer;

  function show(state) {
    if (state === shown) return;
    shown = state;
    clearTimeout(timer);
    if (!state) return holder.replaceChildren();
    const [tone, heading, ...rest] = NOTICES[state]();
    const sign = make("span", { className: tone === "warning" ? "spinner" : "icon" });
    sign.style.maskImage = tone === "warning" ? "" : `url(/assets/icons/${tone}.svg)`;
    const text = make("div", {}, make("strong", {}, heading), " ", ...rest);
    holder.replaceChildren(make("div", { className: `notice ${tone}` }, sign, text));
    if (state === "back") timer = setTimeout(show, GOOD_NEWS_MS);
  }

  // An error outlasts an outage, since the server's return does not mend it.
  ahb.showConnection = (state) => {
    if (state === "failed" || state === "incomplete") lasting = state;
    show(state === "back" ? (lasting ?? state) : state);
  };
})();
