// Ties the map, the table of nodes and the panel about the chosen node together.
function explore(data, table) {
  const panel = document.getElementById("chosen");
  const classOf = (node) => data.classes[data.codes[node]];
  const rowOf = new Map(data.rowNodes.map((node, row) => [node, row]));
  const map = new NodeMap(document.getElementById("map"), (node) => [data.ids[node], classOf(node)[0]].filter(Boolean).join(" · "), choose);
  const dot = (node) => swatch(classOf(node)[1], data.known[node] ? "ring" : "dot");
  const standing = (node) => classOf(node)[0] + (data.known[node] ? ", known" : "");
  const pair = (left, ...right) => element("li", {}, left, element("span", {}, ...right));
  const titled = (title, items) => (items.length ? [element("h4", {}, title), element("ul", {}, ...items)] : []);
  const hint = (text) => element("p", { className: "hint" }, text);
  let chosen = null;

  function link(node, remark) {
    const detailed = node < data.contacts.length;
    const name = element(detailed ? "button" : "span", detailed ? { onclick: () => choose(node) } : {}, dot(node), data.ids[node]);
    return pair(name, remark);
  }

  // The figure by which the table is ordered, if there is one.
  function brief(node) {
    const column = table.columns.findIndex(([name]) => ["score", "moved", "contacts"].includes(name));
    return column < 0 ? standing(node) : `${table.columns[column][0]} ${table.rows[rowOf.get(node)][column]}`;
  }

  function fromTable(row) {
    const fields = table.columns.map(([name, kind], column) => ({ name, kind, text: table.rows[row][column] }));
    const reason = fields.find(({ name }) => name === "reason")?.text;
    const repeated = ["node", "label", "reason", "contacts", ...(data.chances ? ["confidence"] : [])];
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

  function about(node) {
    const [contacts, degree] = [data.contacts[node], data.degrees[node]];
    const count = contacts.length < degree ? `${contacts.length} of ${formatted(degree)}` : degree;
    return [
      element("h3", {}, data.ids[node]),
      element("p", {}, ...(standing(node) ? [dot(node), standing(node)] : [])),
      ...(rowOf.has(node) ? fromTable(rowOf.get(node)) : []),
      ...(degree ? titled(`Contacts (${count})`, contacts.map((other) => link(other, standing(other)))) : [hint("It has no contacts.")]),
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

  function choose(node) {
    chosen = node;
    panel.replaceChildren(...(node === null ? welcome() : about(node)));
    panel.classList.toggle("filled", node !== null);
    const linked = data.edges.flatMap(([first, second]) => (first === node ? [second] : second === node ? [first] : []));
    map.mark(node, [...new Set([...(data.contacts[node] ?? []), ...linked])]);
    table.show();
  }

  table.decorate = (line, row) => {
    line.tabIndex = 0;
    if (data.rowNodes[row] === chosen) line.setAttribute("aria-current", "true");
    line.onclick = () => {
      if (String(getSelection())) return; // the reader is copying text
      choose(data.rowNodes[row]);
      document.getElementById("explorer").scrollIntoView({ behavior: "smooth", block: "nearest" });
    };
    line.onkeydown = (event) => event.key === "Enter" && line.onclick();
  };

  const keys = [...document.querySelectorAll("#explorer .nl-legend li")];
  const buttons = data.legend.map((code, place) => {
    const button = keys[place].appendChild(element("button", {}, ...keys[place].childNodes));
    button.onclick = () => {
      const alone = button.getAttribute("aria-pressed") !== "true";
      buttons.forEach((other) => other.setAttribute("aria-pressed", alone && other === button));
      map.fade((node) => alone && data.codes[node] !== code);
      table.admits = (row) => !alone || data.codes[data.rowNodes[row]] === code;
      table.filter();
    };
    return button;
  });

  panel.hidden = false;
  choose(null);
}

const nodeData = document.getElementById("node-data");
if (nodeData) explore(JSON.parse(nodeData.textContent), tables.get(document.getElementById("nodes")));
