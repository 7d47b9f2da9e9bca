window.dash_clientside = window.dash_clientside || {};

window.dash_clientside.labels = {
  // `saved` is what the last save was sent, which may be behind what has been typed since.
  isSaved: (texts, unit, saved) => JSON.stringify([...texts, unit]) === JSON.stringify(saved),
};

// A field tells Dash its text only once it is left.
document.addEventListener("input", ({ target }) => {
  if (target.closest(".labels")) dash_clientside.set_props("labels-unsaved", { hidden: false });
});
