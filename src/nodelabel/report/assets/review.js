const NO_LABEL = "(no label)";

// A column in which the reader confirms or corrects labels, and the labels file that comes of it.
class Review {
  constructor(ids, labels, proposed) {
    const proposals = labels ?? ids.map(() => proposed);
    this.invitation = proposed ? `Confirm that a node is ${proposed}, or choose its label.` : labels ? "Confirm or correct each label." : "Choose each node's label.";
    Object.assign(this, { ids, proposals, classes: [...known.choices], answers: new Map(), saved: true });
    // The table sorts and filters by the texts, and downloads the values.
    const [texts, values] = [ids.map(() => "not yet"), ids.map(() => "")];
    const choices = ["not yet", "confirmed", "changed"];
    this.column = { key: "your_label", name: "your label", kind: "review", texts, values, choices };
    this.count = element("span", { "aria-live": "polite" });
    this.button = element("button", { onclick: () => this.download() }, known.whole ? "Download labels" : "Download your labels");
    this.line = element("div", { className: "review" }, this.count, this.button);
    addEventListener("beforeunload", (event) => this.saved || event.preventDefault());
    this.tell();
  }

  // An answer is a class, "" for no label, or undefined to take an answer back.
  answer(row, label) {
    if (label === undefined) this.answers.delete(row);
    else this.answers.set(row, label);
    this.column.texts[row] = label === undefined ? "not yet" : label === this.proposals[row] ? "confirmed" : "changed";
    this.column.values[row] = label === "" ? NO_LABEL : label ?? "";
    this.saved = !this.answers.size;
    this.tell();
  }

  tell() {
    const done = this.answers.size ? `You have reviewed ${counted(this.answers.size, "node")}.` : this.invitation;
    const file = known.whole
      ? `The file for the next run has the ${counted(knownLabels.size, "known label")}, with your answers put in.`
      : "The known labels are too many for this page, so the file has only your answers. Put them into your labels file.";
    this.count.textContent = `${done} ${file}`;
    this.button.disabled = !this.answers.size;
  }

  cell(row) {
    const [id, proposal] = [this.ids[row], this.proposals[row]];
    const select = element("select", { "aria-label": `Your label for ${id}` });
    const confirm = element("button", { "aria-label": `Confirm ${proposal} for ${id}` }, "Confirm");
    const refresh = () => {
      const texts = ["Choose…", ...this.classes, NO_LABEL, "Another class…"];
      select.replaceChildren(...texts.map((text) => element("option", {}, text)));
      select.selectedIndex = [undefined, ...this.classes, ""].indexOf(this.answers.get(row));
      confirm.setAttribute("aria-pressed", this.column.texts[row] === "confirmed");
    };
    const answer = (label) => {
      this.answer(row, label);
      refresh();
    };
    select.onfocus = () => select.length === this.classes.length + 3 || refresh(); // a class was added in another row
    select.onchange = () => {
      const isNew = select.selectedIndex === select.length - 1;
      answer(isNew ? this.newClass() ?? this.answers.get(row) : [undefined, ...this.classes, ""][select.selectedIndex]);
    };
    confirm.onclick = () => answer(this.answers.get(row) === proposal ? undefined : proposal);
    refresh();
    return proposal ? [confirm, select] : [select];
  }

  newClass() {
    const name = prompt("The name of the class")?.trim() || undefined;
    if (name && !this.classes.includes(name)) this.classes.push(name);
    return name;
  }

  download() {
    const labels = new Map([...knownLabels, ...[...this.answers].map(([row, label]) => [this.ids[row], label])]);
    const rows = [...labels].filter(([, label]) => label || !known.whole);
    download(known.whole ? "labels-reviewed.csv" : "your-labels.csv", [["node", "label"], ...rows]);
    this.saved = true;
  }
}
