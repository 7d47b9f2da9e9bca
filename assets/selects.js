// Orders a searched select's options, since Enter takes the first: "age" must come before "wage".
window.dashMantineFunctions = window.dashMantineFunctions || {};

dashMantineFunctions.bestMatches = ({ options, search, limit }) => {
  const typed = search.trim();
  const lower = typed.toLowerCase();
  const tests = [
    (label) => label === typed,
    (label) => label.toLowerCase() === lower,
    (label) => label.toLowerCase().startsWith(lower),
    (label) => label.toLowerCase().includes(lower),
  ];
  // A name that fits comes before a note that fits.
  const rank = ({ label, note, items }) => {
    if (items) return items.length ? rank(items[0]) : -1;
    const [byName, byNote] = [label, note ?? ""].map((text) => tests.findIndex((fits) => fits(text)));
    return byName >= 0 || byNote < 0 ? byName : tests.length + byNote;
  };
  const best = (list) =>
    list
      .map((each) => (each.items ? { ...each, items: best(each.items) } : each))
      .filter((each) => rank(each) >= 0)
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, limit);
  return best(options);
};

// An option as "re78 (Earnings in 1978)". The field itself shows only the name.
dashMantineFunctions.withNote = ({ option: { label, note } }) => {
  const make = React.createElement;
  const beside = note && make("span", { className: "option-note" }, " (", make("bdi", null, note), ")");
  return make("span", null, make("bdi", null, label), beside);
};

// So that typing replaces the present choice, as it does after Tab.
document.addEventListener("click", ({ target }) => {
  if (target.matches?.(".mantine-Select-input:not([readonly])")) target.select();
});
