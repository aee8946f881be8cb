// Ties the map, the table of nodes and the panel about the chosen node together.
function explore(data, table) {
  const panel = document.getElementById("chosen");
  const classOf = (node) => data.classes[data.codes[node]];
  const labelOf = (node) => data.words?.[node] || classOf(node)[0];
  const times = table.column("time")?.values;
  const oldestFirst = [...data.rowNodes.keys()].sort((a, b) => (times ? (times[a] > times[b]) - (times[a] < times[b]) : 0));
  const rowOf = new Map(oldestFirst.map((row) => [data.rowNodes[row], row]));
  const map = new NodeMap(document.getElementById("map"), data.ids, {
    describe: (node) => [data.ids[node], labelOf(node)].filter(Boolean).join(" · "),
    choose,
    reset: () => table.filters.clear(["legend"]),
  });
  const dot = (node) => swatch(classOf(node)[1], data.known[node] ? "ring" : classOf(node)[2]);
  const standing = (node) => labelOf(node) + (data.known[node] ? ", known" : "");
  const pair = (left, ...right) => element("li", {}, left, element("span", {}, ...right));
  const titled = (title, items) => (items.length ? [element("h4", {}, title), element("ul", { tabIndex: items.length > 8 ? 0 : -1 }, ...items)] : []);
  const hint = (text) => element("p", { className: "hint" }, text);
  let chosenRow;

  function link(node, remark, tie) {
    const detailed = node < data.contacts.length;
    const name = element(detailed ? "button" : "span", detailed ? { onclick: () => follow(node) } : {}, dot(node), data.ids[node]);
    const item = pair(name, remark);
    if (tie) item.append(element("small", {}, tie));
    return item;
  }

  // The figure by which the table is ordered, if there is one.
  function brief(node) {
    const column = table.column("score") ?? table.column("moved") ?? table.column("contacts");
    return column ? `${column.name} ${column.texts[data.rowNodes.indexOf(node)]}` : standing(node);
  }

  function fromTable(row) {
    const fields = table.columns.map(({ name, texts }) => ({ name, text: texts[row] }));
    const reason = fields.find(({ name }) => name === "reason")?.text;
    const repeated = ["node", "reason", "contacts", "your label", ...(times ? [] : ["label", "value"]), ...(data.chances && !data.words ? ["confidence"] : [])];
    const others = fields.filter(({ name, text }) => text && !repeated.includes(name));
    const chances = (data.chances?.[row] ?? []).map(([code, share]) => {
      const [name, colour] = data.chanceClasses[code];
      return pair(element("span", {}, name), share, bar(share, colour));
    });
    return [
      ...(reason && reason !== "given" ? [element("h4", {}, "Why"), element("p", {}, reason)] : []),
      ...titled("Likeliest", chances),
      ...titled("Figures", others.map(({ name, text }) => pair(element("span", {}, name), text))),
    ];
  }

  function about(node, row) {
    const [contacts, degree] = [data.contacts[node] ?? [], data.degrees[node]];
    const count = contacts.length < degree ? `${contacts.length} of ${formatted(degree)}` : degree;
    return [
      element("h3", { tabIndex: -1 }, data.ids[node]),
      element("p", {}, ...(standing(node) && row === rowOf.get(node) ? [dot(node), standing(node)] : [])),
      ...(row === undefined ? [] : fromTable(row)),
      ...(degree ? titled(`Contacts (${count})`, contacts.map((other, at) => link(other, standing(other), data.tieWords?.[data.ties[node][at]]))) : [hint(degree === 0 ? "It has no contacts." : "This page does not list its contacts.")]),
      ...(node < map.places.length ? [] : [hint("This node is not on the map.")]),
    ];
  }

  function welcome() {
    return [
      element("h3", {}, "Choose a node"),
      hint("Click one on the map or in the table below, to see its details and its contacts."),
      ...(data.legend.length ? [hint("Click a class in the legend to see it alone.")] : []),
      hint("To zoom, pinch, or hold Ctrl and scroll."),
      ...titled(data.startersTitle, data.starters.map((node) => link(node, brief(node)))),
    ];
  }

  // A node with timed rows shows its latest, unless another was chosen.
  function choose(node, row = rowOf.get(node)) {
    chosenRow = row;
    panel.replaceChildren(...(node === null ? welcome() : about(node, row)));
    panel.classList.toggle("filled", node !== null);
    const linked = data.edges.flatMap(([first, second]) => (first === node ? [second] : second === node ? [first] : []));
    map.mark(node, [...new Set([...(data.contacts[node] ?? []), ...linked])]);
    for (const line of table.card.querySelectorAll("tbody tr")) line.setAttribute("aria-current", line.row === row);
  }

  // The button that was pressed may go with the old panel, so the focus moves to the new one.
  function follow(node) {
    choose(node);
    panel.querySelector("h3").focus();
  }

  table.decorate = (line, row) => {
    const open = () => {
      choose(data.rowNodes[row], row);
      (innerWidth > 800 ? document.getElementById("explorer") : panel).scrollIntoView({ behavior: "smooth", block: "nearest" });
    };
    Object.assign(line, { row, tabIndex: 0 });
    line.setAttribute("aria-current", row === chosenRow);
    line.addEventListener("click", ({ target }) => {
      if (!target.closest(".nl-review") && !String(getSelection())) open(); // else the reader is answering, or copying
    });
    line.addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === line) open();
    });
  };
  table.elsewhere = (id) => data.ids.includes(id) && (() => follow(data.ids.indexOf(id)));

  const keys = [...document.querySelectorAll("#explorer .nl-legend li")];
  const buttons = data.legend.map((code, place) => {
    const button = keys[place].appendChild(element("button", { "aria-pressed": false }, ...keys[place].childNodes));
    button.onclick = () => {
      if (button.getAttribute("aria-pressed") === "true") return table.filters.clear(["legend"]);
      showAlone(code);
      const admits = (row) => data.codes[data.rowNodes[row]] === code;
      table.filters.set("legend", { words: `on the map as ${data.classes[code][0]}`, admits, reset: () => showAlone(null) });
    };
    return button;
  });

  function showAlone(code) {
    buttons.forEach((button, place) => button.setAttribute("aria-pressed", data.legend[place] === code));
    map.fade((node) => code !== null && data.codes[node] !== code);
  }

  table.show(0);
  panel.hidden = false;
  choose(null);
}

if (pageData.nodes) explore(pageData.nodes, tables.get(document.getElementById("nodes")));
