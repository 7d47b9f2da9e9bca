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
  const rank = ({ label, items }) =>
    items ? (items.length ? rank(items[0]) : -1) : tests.findIndex((test) => test(label));
  const best = (list) =>
    list
      .map((each) => (each.items ? { ...each, items: best(each.items) } : each))
      .filter((each) => rank(each) >= 0)
      .sort((a, b) => rank(a) - rank(b))
      .slice(0, limit);
  return best(options);
};

// So that typing replaces the present choice, as it does after Tab.
document.addEventListener("click", ({ target }) => {
  if (target.matches?.(".mantine-Select-input:not([readonly])")) target.select();
});
