// The unit picker, and the picked unit's card. Users' text goes in as text, never as markup.
(() => {
  const ROWS_AT_A_TIME = 200;
  const MOST_LINKS = 30;
  const find = (selector) => document.querySelector(selector);
  const part = (selector) => find(`#picked ${selector}`);
  const nameOf = (row) => study.cells[row][0];
  const whole = (count) => count.toLocaleString("en");
  const axes = [...study.covariates, study.outcome];
  const rowNamed = new Map(study.order.map((row) => [nameOf(row), row]));
  const withBoxes = study.order.filter((row) => boxOf.has(row));
  let picked, members;

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  const tableRow = (cells) => element("tr", ...cells.map((cell) => element("td", cell)));
  const columnTitle = (text) => element("th", element("span", text));
  const textOf = (k, row) => study.cards[boxOf.get(picked)]?.finer[k]?.[row] ?? axes[k].texts[axes[k].slot[row]];
  const linkTo = (row) => Object.assign(element("button", nameOf(row)), { onclick: () => pick(row) });

  function listMore() {
    const body = part(".group tbody");
    for (const row of members.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME)) {
      const values = study.covariates.map((_, k) => textOf(k, row));
      const className = study.treated[row] ? "treated" : "control";
      body.append(Object.assign(tableRow([...study.cells[row], ...values]), { className }));
    }
    find("#more").hidden = body.rows.length === members.length;
    find("#more").textContent = `List more (${whole(body.rows.length)} of ${whole(members.length)} listed)`;
  }

  function showServed() {
    const across = (row) => study.treated[row] !== study.treated[picked];
    const served = withBoxes.filter((row) => across(row) && holds(boxOf.get(row), picked));
    const links = served.slice(0, MOST_LINKS).map(linkTo);
    const text = `Units whose boxes hold it: ${whole(served.length)}. `;
    find("#serves").replaceChildren(text, ...links, served.length > MOST_LINKS ? " and more" : "");
  }

  function matchRow([kind, row, cells, differs, given]) {
    const values = given ?? study.matchOrder.map((k) => textOf(k, row));
    const marked = values.map((text, k) => (differs[k] === "1" ? element("mark", `${text}*`) : text));
    const name = kind === "match" ? linkTo(row) : cells[0];
    return Object.assign(tableRow([name, ...cells.slice(1), ...marked]), { className: kind });
  }

  function showMatches(card) {
    part(".matched").hidden = !card;
    part(".counting").textContent = study.counting;
    const header = study.matchHeaders[study.treated[picked]];
    part(".matches thead tr").replaceChildren(...header.map(columnTitle));
    part(".matches tbody").replaceChildren(...(card?.matches ?? []).map(matchRow));
    part(".subtraction tbody").replaceChildren(...(card?.subtraction ?? []).map(tableRow));
  }

  function showCard(card) {
    if (part(".matched")) showMatches(card);
    part("h3").textContent = `Unit ${nameOf(picked)} · ${study.cells[picked][1]}`;
    const effect = card?.effect ?? "This run did not give this unit a box of its own.";
    // Lines end only at spaces, so never between an amount and its sign.
    const word = (text) => Object.assign(element("span", text), { style: "white-space: nowrap" });
    part(".effect").replaceChildren(...effect.split(/( )/).map((text) => (text === " " ? text : word(text))));
    part(".sampling").textContent = card?.sampling ?? "";
    part(".flags").textContent = card?.flags ?? "";
    part(".pair").hidden = part(".members h4").hidden = !card;
    part(".rule").replaceChildren(...(card?.rule ?? []).map((line) => element("li", line)));
    part(".means tbody").replaceChildren(...(card?.sum ?? []).map(tableRow));
    part(".size").textContent = whole(members.length);
    part(".group tbody").replaceChildren();
    listMore();
    if (card) find("#serves").replaceChildren();
    else showServed();
  }

  function drawMap() {
    const chosen = [axes[find("#across").value], axes[find("#up").value]];
    return boxMap.draw(chosen, picked, boxOf.has(picked) ? members : []);
  }

  function pick(row) {
    const box = boxOf.get(row);
    const rank = (other) => (other === row ? 0 : study.treated[other] === study.treated[row] ? 2 : 1);
    picked = row;
    members = box === undefined ? [row] : membersOf(box).sort((a, b) => rank(a) - rank(b));
    find("#unit").value = nameOf(row);
    find("#unit-problem").textContent = "";
    showCard(study.cards[box]);
    return drawMap();
  }

  function pickTyped({ target: { value } }) {
    const row = rowNamed.get(value) ?? rowNamed.get(value.trim());
    if (row !== undefined) pick(row);
    else if (value) find("#unit-problem").textContent = `No unit "${value}" was analysed.`;
  }

  const step = (by) => pick(withBoxes.at((withBoxes.indexOf(picked) + by) % withBoxes.length));

  for (const [id, start] of [["#across", study.start.x], ["#up", study.start.y]]) {
    find(id).append(...axes.map((axis, k) => new Option(axis.label, k, false, k === start)));
    find(id).onchange = drawMap;
  }
  find("#unit-names").append(...withBoxes.map((row) => new Option("", nameOf(row))));
  find("#unit").onchange = pickTyped;
  find("#previous").onclick = () => step(-1);
  find("#next").onclick = () => step(1);
  find("#more").onclick = listMore;
  pick(study.start.row).then(() => boxMap.listen(pick));
})();
