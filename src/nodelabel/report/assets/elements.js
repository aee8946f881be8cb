"use strict";

const pageData = JSON.parse(document.getElementById("page-data").textContent);
const colours = new Map(Object.entries(pageData.colours));
const known = pageData.known;
// Timed labels come oldest first, so each node keeps its latest.
const knownLabels = new Map(known?.ids.map((id, at) => [id, known.labels[known.codes[at]]]).filter(([, label]) => label !== null));
const formatted = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
const quoted = (text) => `“${text}”`;

// Strings become text nodes, so nothing from the data is ever read as markup.
function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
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

// What is wider than its box says so, and can be scrolled from the keyboard.
for (const box of document.querySelectorAll(".nl-scroll")) {
  const cue = element("p", { className: "cue", hidden: true }, "Scroll sideways for more →");
  box.before(cue);
  const watcher = new ResizeObserver(() => requestAnimationFrame(() => {
    cue.hidden = box.scrollWidth <= box.clientWidth + 1;
    box.tabIndex = cue.hidden ? -1 : 0;
  }));
  for (const watched of [box, box.firstElementChild]) watcher.observe(watched);
}
