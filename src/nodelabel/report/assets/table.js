const ROWS_ON_PAPER = 50;

// Search, filters, sorting, pages and download for a table whose first rows are already in the page.
class Table {
  constructor(card) {
    Object.assign(this, JSON.parse(card.querySelector("script").textContent), { card });
    const perPage = (this.perPage = card.querySelectorAll("tbody tr").length || 1);
    for (const column of this.columns) column.values ??= column.texts;
    this.ids = this.column("node")?.values;
    this.order = [...this.columns[0].texts.keys()];
    this.marked = new Set(this.marked);
    this.decorate = () => {};
    this.elsewhere = () => null; // what the rest of the page knows of a node that has no row
    this.filters = new Filters(() => this.filter());
    if (this.review) this.addReview();
    this.addControls();
    addEventListener("beforeprint", () => this.resize(ROWS_ON_PAPER));
    addEventListener("afterprint", () => this.resize(perPage));
    this.filter();
  }

  column(key) {
    return this.columns.find((column) => column.key === key);
  }

  addReview() {
    this.review = new Review(this.ids, this.column("time")?.values, this.column("label")?.values, this.review.proposed);
    const sentence = this.columns.findIndex(({ kind }) => kind === "sentence");
    this.columns.splice(sentence < 0 ? this.columns.length : sentence, 0, this.review.column);
    this.card.append(this.review.line);
  }

  addControls() {
    const button = (words, onclick) => element("button", { onclick }, words);
    const placeholder = this.ids ? "Search for a node, or any text" : "Search";
    this.search = element("input", { type: "search", placeholder, "aria-label": `Search: ${this.title}` });
    this.search.oninput = () => this.filters.set("search", this.searchFilter());
    const panel = element("div", { className: "filters", hidden: true });
    const toggle = button("Filter", () => {
      if (!panel.children.length) panel.append(...this.columns.map((column) => this.filters.control(column)));
      panel.hidden = !panel.hidden;
      toggle.setAttribute("aria-expanded", !panel.hidden);
    });
    toggle.setAttribute("aria-expanded", false);
    this.save = button("", () => this.download());
    this.notice = element("p", { className: "notice", role: "status" });
    const tools = element("div", { className: "tools" }, this.search, toggle, ...this.supportButtons(), this.save);
    this.card.querySelector(".nl-table-top").after(tools, panel, this.filters.line, this.notice);

    this.previous = button("Previous", () => this.show(this.first - this.perPage));
    this.next = button("Next", () => this.show(this.first + this.perPage));
    this.card.querySelector(".nl-pager").append(this.previous, this.next);
    this.headings = this.columns.map((column, at) =>
      element("th", { scope: "col", className: `nl-${column.kind}` }, button(column.name, () => this.sort(at))));
    this.card.querySelector("thead tr").replaceChildren(...this.headings);
  }

  supportButtons() {
    const column = this.column("supported");
    const only = (words, value) => {
      const filter = { words, admits: (row) => column.values[row] === value, reset: () => {} };
      return element("button", { onclick: () => this.filters.set("support", filter) }, words);
    };
    return column ? [only("Supported only", "true"), only("Unsupported only", "false")] : [];
  }

  get query() {
    return this.search.value.trim();
  }

  searchFilter() {
    const query = this.query.toLowerCase();
    const searched = this.columns.filter(({ kind }) => kind !== "review");
    const textsOf = (column) => (column.lowered ??= (isNumeric(column) ? column.texts : column.values).map((text) => text.toLowerCase()));
    return query && {
      words: `search ${quoted(this.query)}`,
      admits: (row) => searched.some((column) => textsOf(column)[row].includes(query)),
      reset: () => (this.search.value = ""),
    };
  }

  resize(perPage) {
    this.perPage = perPage;
    this.show(0);
  }

  sort(at) {
    const sign = this.headings[at].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[at].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const { texts, values } = this.columns[at];
    const collator = new Intl.Collator(undefined, { numeric: true });
    const compare = isNumeric(this.columns[at]) ? (a, b) => values[a] - values[b] : (a, b) => collator.compare(texts[a], texts[b]);
    this.order.sort((a, b) => !texts[a] - !texts[b] || sign * compare(a, b) || a - b);
    this.filter();
  }

  // The node that was searched for comes first, so that "12" finds node 12 before node 120.
  filter() {
    const query = this.query;
    const texts = this.ids ?? this.columns[0].values;
    const likeness = (row) => (texts[row] === query) + (texts[row].toLowerCase() === query.toLowerCase());
    this.found = this.filters.apply(this.order);
    if (query) this.found.sort((a, b) => likeness(b) - likeness(a));
    this.notice.replaceChildren(...(query && this.ids ? this.aboutNode(query) : []));
    this.save.textContent = `Download ${counted(this.found.length, "row")}`;
    this.save.disabled = !this.found.length;
    this.show(0);
  }

  // Where the search may be for a node that is not among the rows found, say what is known of it.
  aboutNode(query) {
    const find = (ids) => (ids.includes(query) ? query : ids.find((id) => id.toLowerCase() === query.toLowerCase()));
    const id = find([...this.ids, ...knownLabels.keys()]);
    const row = this.ids.indexOf(id);
    if (row >= 0) return this.found.includes(row) ? [] : [`The filters hide the node ${quoted(id)}.`];
    const show = this.elsewhere(id ?? query);
    const button = show ? [" ", element("button", { onclick: show }, "Show it")] : [];
    if (id !== undefined) return [`The node ${quoted(id)} has the known label ${quoted(knownLabels.get(id) || NONE)}.`, ...button];
    if (show) return [`The node ${quoted(query)} is in the network, but has no row here.`, ...button];
    const isOtherText = this.found.length && !this.found.some((own) => this.ids[own].toLowerCase().includes(query.toLowerCase()));
    return isOtherText ? [] : [this.absent.replace("{}", () => quoted(query))];
  }

  show(first) {
    this.first = first;
    const rows = this.found.slice(first, first + this.perPage);
    this.card.querySelector("tbody").replaceChildren(...rows.map((row) => this.line(row)));
    const range = `Rows ${formatted(first + 1)} to ${formatted(first + rows.length)} of ${formatted(this.found.length)}`;
    const scope = this.found.length < this.order.length ? ` that match, among ${formatted(this.order.length)}` : "";
    this.card.querySelector(".nl-pager span").textContent = rows.length ? range + scope : this.order.length ? "No row matches." : "No rows.";
    const focused = document.activeElement;
    this.previous.hidden = this.next.hidden = this.found.length <= this.perPage;
    this.previous.disabled = first === 0;
    this.next.disabled = first + this.perPage >= this.found.length;
    if (focused.disabled) (focused === this.next ? this.previous : this.next).focus();
  }

  line(row) {
    const cells = this.columns.map(({ kind, texts, values }) => {
      const cell = element("td", { className: `nl-${kind}` }, ...(kind === "review" ? this.review.cell(row) : [texts[row]]));
      if (kind === "class" && colours.has(texts[row])) cell.prepend(swatch(colours.get(texts[row])));
      if (kind === "labels" && texts[row] && colours.size) {
        cell.replaceChildren(...splitSet(values[row]).map((name) => element("span", {}, swatch(colours.get(name)), name)));
      }
      if (kind === "share" && texts[row]) cell.append(bar(texts[row]));
      return cell;
    });
    const line = element("tr", { className: this.marked.has(row) ? "nl-marked" : "" }, ...cells);
    this.decorate(line, row);
    return line;
  }

  download() {
    const rows = this.found.map((row) => this.columns.map(({ values }) => values[row]));
    download(`${this.title.toLowerCase().replace(/\W+/g, "-")}.csv`, [this.columns.map(({ key }) => key), ...rows]);
  }
}

const tables = new Map([...document.querySelectorAll(".nl-table")].map((card) => [card, new Table(card)]));
