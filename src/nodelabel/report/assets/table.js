"use strict";

// Strings become text nodes, so nothing from the data is ever read as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(colour, shape = "dot") {
  const made = element("i", { className: `nl-${shape}` });
  if (colour) made.style.setProperty("--colour", colour);
  return made;
}

function bar(share, colour) {
  const made = swatch(colour, "bar");
  made.style.setProperty("--share", share.replace(/[<>]/, ""));
  return made;
}

const ROWS_ON_PAPER = 50;
const formatted = (count) => count.toLocaleString("en");

// Search, sorting and pages for a table whose first rows are already in the page.
class SearchableTable {
  constructor(card) {
    const data = JSON.parse(card.querySelector("script").textContent);
    Object.assign(this, data, { card, colours: new Map(Object.entries(data.colours)), first: 0 });
    this.order = this.rows.map((_, row) => row);
    this.admits = () => true;
    this.decorate = () => {};
    this.search = card.querySelector("input");
    this.search.oninput = () => this.filter();
    [this.previous, this.next] = card.querySelectorAll(".nl-pager button");
    this.previous.onclick = () => this.show(this.first - this.perPage);
    this.next.onclick = () => this.show(this.first + this.perPage);
    this.search.hidden = this.previous.hidden = this.next.hidden = false;
    this.headings = [...card.querySelectorAll("th")];
    this.headings.forEach((heading, column) => {
      heading.replaceChildren(element("button", { onclick: () => this.sort(column) }, heading.textContent));
    });
    addEventListener("beforeprint", () => this.resize(ROWS_ON_PAPER));
    addEventListener("afterprint", () => this.resize(data.perPage));
    this.filter();
  }

  resize(perPage) {
    this.perPage = perPage;
    this.show(0);
  }

  sort(column) {
    const sign = this.headings[column].ariaSort === "ascending" ? -1 : 1;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const texts = this.rows.map((row) => row[column]);
    const numbers = texts.map((text) => parseFloat(text.replace(/[,<>]/g, "")) + ({ ">": 0.5, "<": -0.5 }[text[0]] ?? 0));
    const collator = new Intl.Collator(undefined, { numeric: true });
    const numeric = ["number", "share"].includes(this.columns[column][1]);
    const compare = numeric ? (a, b) => numbers[a] - numbers[b] : (a, b) => collator.compare(texts[a], texts[b]);
    this.order.sort((a, b) => !texts[a] - !texts[b] || sign * compare(a, b) || a - b);
    this.filter();
  }

  // Rows with a cell that is exactly the query come first, so that "12" finds node 12 before node 120.
  filter() {
    const query = this.search.value.trim().toLowerCase();
    this.found = this.order.filter(this.admits);
    if (query) {
      this.lowered ??= this.rows.map((row) => row.map((text) => text.toLowerCase()));
      const matching = this.found.filter((row) => this.lowered[row].some((text) => text.includes(query)));
      const exact = (row) => this.lowered[row].some((text, at) => text === query && this.columns[at][1] !== "number");
      this.found = [...matching.filter(exact), ...matching.filter((row) => !exact(row))];
    }
    this.show(0);
  }

  show(first = this.first) {
    this.first = first;
    const rows = this.found.slice(first, first + this.perPage);
    this.card.querySelector("tbody").replaceChildren(...rows.map((row) => this.line(row)));
    const range = `Rows ${formatted(first + 1)} to ${formatted(first + rows.length)} of ${formatted(this.found.length)}`;
    const scope = this.found.length < this.rows.length ? ` that match, among ${formatted(this.rows.length)}` : "";
    this.card.querySelector(".nl-pager span").textContent = rows.length ? range + scope : "No row on this page matches.";
    this.previous.disabled = first === 0;
    this.next.disabled = first + this.perPage >= this.found.length;
  }

  line(row) {
    const cells = this.rows[row].map((text, column) => {
      const kind = this.columns[column][1];
      const cell = element("td", { className: `nl-${kind}` }, text);
      if (kind === "class" && this.colours.has(text)) cell.prepend(swatch(this.colours.get(text)));
      if (kind === "share" && text) cell.append(bar(text));
      return cell;
    });
    const line = element("tr", {}, ...cells);
    this.decorate(line, row);
    return line;
  }
}

const tables = new Map();
for (const card of document.querySelectorAll(".nl-table")) {
  if (card.querySelector("script")) tables.set(card, new SearchableTable(card));
}
