const MOST_CHOICES = 50;
const isNumeric = ({ kind }) => ["number", "percent", "share"].includes(kind);

// The filters of one table. Each that is on has a button that names it and turns it off.
class Filters {
  constructor(changed) {
    Object.assign(this, { changed, active: new Map() });
    this.line = element("div", { className: "filters-on", hidden: true });
  }

  // A filter is { words, admits(row), reset() }, where reset clears the control that set it. Null turns it off.
  set(name, filter) {
    if (filter) this.active.set(name, filter);
    else this.active.delete(name);
    const button = (words, names) => element("button", { onclick: () => this.clear(names, true) }, words);
    const buttons = [...this.active].map(([own, { words }]) => button(`${words} ×`, [own]));
    this.line.replaceChildren("Filters on:", ...buttons, button("Clear all", [...this.active.keys()]));
    this.line.hidden = !buttons.length;
    this.changed();
  }

  clear(names, refocus = false) {
    for (const name of names) {
      this.active.get(name)?.reset();
      this.set(name, null);
    }
    if (refocus) this.line.parentElement.querySelector("input").focus();
  }

  apply(rows) {
    return [...this.active.values()].reduce((kept, { admits }) => kept.filter(admits), rows);
  }

  // A range for numbers, a choice among a few texts, or else a part of the text.
  control(column) {
    const labelled = (...inputs) => element("div", {}, element("span", {}, column.name), ...inputs);
    if (isNumeric(column)) return labelled(this.bound(column, "at least", 1), this.bound(column, "at most", -1));
    const several = column.kind === "labels";
    const partsOf = (row) => (several && column.values[row] ? splitSet(column.values[row]) : [column.texts[row]]);
    const choices = column.choices ?? [...new Set(column.texts.flatMap((_, row) => partsOf(row)))].sort(new Intl.Collator(undefined, { numeric: true }).compare);
    if (choices.length > MOST_CHOICES || column.kind === "sentence" || column.key === "node") {
      return labelled(this.input(column, "contains", element("input", { placeholder: "contains" }), (text) => ({
        words: `contains ${quoted(text)}`,
        admits: (row) => column.values[row].toLowerCase().includes(text.toLowerCase()),
      })));
    }
    const options = choices.map((text, value) => element("option", { value }, text || "(empty)"));
    const select = element("select", {}, element("option", { value: "" }, "any"), ...options);
    return labelled(this.input(column, several ? "has" : "is", select, (place) => ({
      words: choices[place] ? `${several ? "has" : "is"} ${choices[place]}` : "is empty",
      admits: (row) => partsOf(row).includes(choices[place]),
    })));
  }

  bound(column, words, sign) {
    const [unit, scale] = column.kind === "number" ? ["", 1] : ["%", 100];
    const input = element("input", { type: "number", step: "any", placeholder: `${words} ${unit}` });
    return this.input(column, words, input, (text) => ({
      words: `${words} ${text}${unit}`,
      admits: (row) => sign * (parseFloat(column.values[row]) - Number((text / scale).toPrecision(15))) >= 0,
    }));
  }

  input(column, relation, input, filterOf) {
    input.setAttribute("aria-label", `${column.name} ${relation}`);
    input.oninput = () => {
      const filter = input.value && filterOf(input.value);
      this.set(input, filter && { ...filter, words: `${column.name} ${filter.words}`, reset: () => (input.value = "") });
    };
    return input;
  }
}
