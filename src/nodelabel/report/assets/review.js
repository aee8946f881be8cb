const NO_LABEL = "(no label)";
const NONE = "(none of them)";
const keyOf = (id, time) => (time === undefined ? id : `${time} ${id}`);

// A column in which the reader confirms or corrects labels, and the labels file that comes of it.
// A label is a text: a class, a number, or a set of labels as `joinSet` writes it.
class Review {
  constructor(ids, times, labels, proposed) {
    const proposals = labels ?? ids.map(() => (proposed && known.task === "multilabel" ? joinSet([proposed]) : proposed));
    const noun = { classes: "label", multilabel: "set of labels", numeric: "number" }[known.task];
    this.invitation = proposed ? `Confirm that a node is ${proposed}, or choose its ${noun}.` : labels ? `Confirm or correct a ${noun}.` : `Give a node's ${noun}.`;
    Object.assign(this, { ids, times, proposals, classes: [...known.choices], answers: new Map(), saved: true });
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

  // An answer is a label, null for no label, or undefined to take an answer back.
  answer(row, label) {
    if (label === undefined) this.answers.delete(row);
    else this.answers.set(row, label);
    this.column.texts[row] = label === undefined ? "not yet" : label && label === this.proposals[row] ? "confirmed" : "changed";
    this.column.values[row] = label === null ? NO_LABEL : label === "" ? NONE : label ?? "";
    this.saved = !this.answers.size;
    this.tell();
  }

  tell() {
    const done = this.answers.size ? `You have reviewed ${counted(this.answers.size, this.times ? "row" : "node")}.` : this.invitation;
    const file = known.whole
      ? `The file for the next run has the ${counted(known.count, "known label")}, with your answers put in.`
      : "The known labels are too many for this page, so the file has only your answers. Put them into your labels file.";
    this.count.textContent = `${done} ${file}`;
    this.button.disabled = !this.answers.size;
  }

  cell(row) {
    const [id, proposal] = [this.ids[row], this.proposals[row]];
    const confirm = element("button", { "aria-label": `Confirm ${proposal} for ${id}` }, "Confirm");
    const answer = (label) => {
      this.answer(row, label);
      refresh();
    };
    const [input, show] = known.task === "numeric" ? this.numberInput(row, answer) : this.menu(row, answer);
    const refresh = () => {
      show();
      confirm.setAttribute("aria-pressed", this.column.texts[row] === "confirmed");
    };
    input.setAttribute("aria-label", `Your label for ${id}`);
    confirm.onclick = () => answer(this.answers.get(row) === proposal ? undefined : proposal);
    refresh();
    return proposal ? [confirm, input] : [input];
  }

  numberInput(row, answer) {
    const input = element("input", { type: "number", step: "any", placeholder: "number" });
    input.oninput = () => answer(input.value || undefined);
    return [input, () => document.activeElement === input || (input.value = this.answers.get(row) ?? "")];
  }

  // Its first entry shows the answer. With several labels, choosing one adds or removes it.
  menu(row, answer) {
    const [select, several] = [element("select"), known.task === "multilabel"];
    const current = () => this.answers.get(row) ?? this.proposals[row] ?? "";
    const choose = (name) => {
      const kept = (own) => splitSet(current()).includes(own) !== (own === name);
      answer(several ? joinSet(this.classes.filter(kept)) : name);
    };
    const addClass = () => {
      const name = prompt(`The name of the ${several ? "label" : "class"}`)?.trim();
      if (name && !this.classes.includes(name)) this.classes.push(name);
      return name ? choose(name) : show();
    };
    const show = () => {
      const isAnswered = this.answers.has(row);
      const entries = [
        [isAnswered ? this.column.values[row] : "Choose…"],
        ...this.classes.map((name) => [several ? `${splitSet(current()).includes(name) ? "Remove" : "Add"} ${name}` : name, () => choose(name)]),
        ...(several ? [[NONE, () => answer("")]] : []),
        [NO_LABEL, () => answer(null)],
        [`Another ${several ? "label" : "class"}…`, addClass],
        ...(isAnswered ? [["Take my answer back", () => answer(undefined)]] : []),
      ];
      select.replaceChildren(...entries.map(([text, act]) => element("option", { hidden: isAnswered && !act }, text)));
      select.selectedIndex = several || !isAnswered ? 0 : entries.findLastIndex(([text]) => text === entries[0][0]);
      select.onchange = () => entries[select.selectedIndex][1]?.();
      const listed = this.classes.length;
      select.onfocus = () => listed === this.classes.length || show(); // a class was added in another row
    };
    return [select, show];
  }

  // A timed row without a label stays in the file, as it asks for an answer.
  download() {
    const rows = new Map();
    const put = (id, time, label) => rows.set(keyOf(id, time), { keys: time === undefined ? [id] : [id, time], label });
    known.ids.forEach((id, at) => put(id, known.times?.[known.timeCodes[at]], known.labels[known.codes[at]]));
    this.answers.forEach((label, row) => put(this.ids[row], this.times?.[row], label));
    const kept = [...rows.values()].filter(({ label }) => label !== null || this.times || !known.whole);
    // Several labels go in brackets, which need no option to be read, and tell having none from being unlabelled.
    const cell = (label) => (label === null ? "" : known.task === "multilabel" ? JSON.stringify(splitSet(label)) : label);
    const header = this.times ? ["node", "time", "label"] : ["node", "label"];
    download(known.whole ? "labels-reviewed.csv" : "your-labels.csv", [header, ...kept.map(({ keys, label }) => [...keys, cell(label)])]);
    this.saved = true;
  }
}
