// Zooming, dragging and pointing on a map that is already drawn. Node i is its circle i.
class NodeMap {
  constructor(box, describe, choose) {
    this.svg = box.querySelector("svg");
    this.circles = [...this.svg.querySelectorAll(".nodes circle")];
    this.places = this.circles.map(({ cx, cy, r }) => ({ x: cx.baseVal.value, y: cy.baseVal.value, r: r.baseVal.value }));
    this.overlay = this.svg.appendChild(this.shape("g"));
    const { width, height } = this.svg.viewBox.baseVal;
    Object.assign(this, { width, height, left: 0, top: 0, scale: 1, chosen: null, contacts: [] });

    const [closer, farther, reset] = box.querySelectorAll("#zoom button");
    closer.onclick = () => this.zoom(1.6);
    farther.onclick = () => this.zoom(1 / 1.6);
    reset.onclick = () => {
      this.zoom(0);
      choose(null);
    };
    box.querySelector("#zoom").hidden = false;
    this.svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), this.pointer(event));
    }, { passive: false });

    const tip = box.querySelector("#tip");
    let grip = null;
    this.svg.onpointerdown = (event) => (grip = { at: this.pointer(event), x: event.clientX, y: event.clientY });
    this.svg.onpointerup = (event) => {
      if (grip && !grip.dragged) choose(this.nearest(this.pointer(event)));
      grip = null;
    };
    this.svg.onpointerleave = () => ([grip, tip.hidden] = [null, true]);
    this.svg.onpointermove = (event) => {
      const at = this.pointer(event);
      if (grip) grip.dragged ||= Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > 4;
      if (grip?.dragged) this.view(this.left + grip.at.x - at.x, this.top + grip.at.y - at.y);
      const node = grip?.dragged ? null : this.nearest(at);
      this.svg.classList.toggle("pointing", node !== null);
      tip.hidden = node === null;
      if (tip.hidden) return;
      const corner = box.getBoundingClientRect();
      tip.textContent = describe(node);
      Object.assign(tip.style, { left: `${event.clientX - corner.left}px`, top: `${event.clientY - corner.top}px` });
    };
  }

  shape(tag, attributes = {}) {
    const made = document.createElementNS(this.svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return made;
  }

  pointer(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  nearest({ x, y }) {
    let [found, least] = [null, 8 / this.scale];
    this.places.forEach((place, node) => {
      const gap = Math.hypot(place.x - x, place.y - y) - this.radius(node);
      if (gap < least) [found, least] = [node, gap];
    });
    return found;
  }

  // Circles grow more slowly than the map, so that zooming in parts them.
  radius(node) {
    return this.places[node].r / this.scale ** 0.7;
  }

  view(left, top) {
    const [width, height] = [this.width / this.scale, this.height / this.scale];
    this.left = Math.max(0, Math.min(this.width - width, left));
    this.top = Math.max(0, Math.min(this.height - height, top));
    this.svg.setAttribute("viewBox", `${this.left} ${this.top} ${width} ${height}`);
  }

  zoom(factor, around = this.places[this.chosen]) {
    const before = this.scale;
    const { x, y } = around ?? { x: this.left + this.width / before / 2, y: this.top + this.height / before / 2 };
    this.scale = Math.max(1, Math.min(20, before * factor));
    this.view(x - ((x - this.left) * before) / this.scale, y - ((y - this.top) * before) / this.scale);
    this.svg.style.fontSize = `${12 / this.scale ** 0.85}px`;
    this.circles.forEach((circle, node) => circle.setAttribute("r", this.radius(node)));
    this.mark(this.chosen, this.contacts);
  }

  fade(isFaded) {
    this.circles.forEach((circle, node) => circle.classList.toggle("faded", isFaded(node)));
  }

  mark(chosen, contacts) {
    Object.assign(this, { chosen, contacts });
    const place = this.places[chosen];
    this.svg.classList.toggle("choosing", Boolean(place));
    this.overlay.replaceChildren();
    if (!place) return;
    const { x, y } = place;
    const drawn = contacts.filter((node) => node < this.places.length);
    const ink = { stroke: "#1c2430", fill: "none" };
    for (const other of drawn.map((node) => this.places[node])) {
      this.overlay.append(this.shape("line", { x1: x, y1: y, x2: other.x, y2: other.y, ...ink, opacity: 0.6 }));
    }
    for (const node of [...drawn, chosen]) {
      const copy = this.overlay.appendChild(this.circles[node].cloneNode());
      copy.removeAttribute("class");
      copy.setAttribute("r", this.radius(node) + 1.5 / this.scale);
    }
    this.overlay.append(this.shape("circle", { cx: x, cy: y, r: this.radius(chosen) + 5 / this.scale, ...ink, "stroke-width": 2 }));
    const [across, down] = [(x - this.left) / this.width, (y - this.top) / this.height];
    if (Math.min(across, down) < 0 || Math.max(across, down) > 1 / this.scale) {
      this.view(x - this.width / this.scale / 2, y - this.height / this.scale / 2);
    }
  }
}
