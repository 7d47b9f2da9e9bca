// The Diagnostics tab's callbacks that need no server.
window.dash_clientside = window.dash_clientside || {};

dash_clientside.diagnostics = {
  pickTerm(click) {
    const term = click?.points[0]?.customdata;
    if (typeof term !== "string") return;
    ahb.setView({ term });
    document.getElementById("term-holder").scrollIntoView({ block: "nearest" });
  },
};
