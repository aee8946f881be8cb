const MOST_NAMED = 80;

// Zooming, dragging and pointing on a map that is already drawn. Node i is its circle i.
class NodeMap {
  constructor(box, ids, { describe, choose, reset }) {
    this.svg = box.querySelector("svg");
    this.circles = [...this.svg.querySelectorAll(".nodes circle")];
    this.places = this.circles.map(({ cx, cy, r }) => ({ x: cx.baseVal.value, y: cy.baseVal.value, r: r.baseVal.value }));
    this.overlay = this.svg.appendChild(this.shape("g"));
    this.names = this.svg.appendChild(this.shape("g", { class: "names" }));
    const { width, height } = this.svg.viewBox.baseVal;
    Object.assign(this, { ids, width, height, left: 0, top: 0, scale: 1, chosen: null, contacts: [] });

    const [closer, farther, whole] = box.querySelectorAll("#zoom button");
    closer.onclick = () => this.zoom(1.6);
    farther.onclick = () => this.zoom(1 / 1.6);
    whole.onclick = () => {
      reset();
      this.zoom(0);
      choose(null);
    };
    box.querySelector("#zoom").hidden = false;
    this.svg.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-50, Math.min(50, event.deltaY)) / 100), this.pointer(event));
    }, { passive: false });

    new ResizeObserver(() => this.zoom(1)).observe(box);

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

  // Circles grow and shrink more slowly than the map, so that zooming in parts them and a phone still shows them.
  radius(node) {
    return this.places[node].r / this.scale ** 0.7 / Math.min(this.fit ?? 1, 1) ** 0.4;
  }

  view(left, top) {
    const [width, height] = [this.width / this.scale, this.height / this.scale];
    this.left = Math.max(0, Math.min(this.width - width, left));
    this.top = Math.max(0, Math.min(this.height - height, top));
    this.svg.setAttribute("viewBox", `${this.left} ${this.top} ${width} ${height}`);
    const inView = ({ x, y }) => x >= this.left && x <= this.left + width && y >= this.top && y <= this.top + height;
    const nodes = [...this.places.keys()].filter((node) => inView(this.places[node]));
    this.name(nodes.length <= MOST_NAMED ? nodes : []);
  }

  // Names keep their size on the screen. One with no clear place beside its node is left out until there is room.
  name(nodes) {
    const size = 12 / this.fit / this.scale;
    const taken = nodes.map((node) => ({ ...this.places[node], across: this.radius(node), down: this.radius(node) }));
    this.names.replaceChildren();
    this.names.setAttribute("font-size", size);
    for (const node of nodes.sort((a, b) => this.places[b].r - this.places[a].r)) {
      const text = this.names.appendChild(this.shape("text", { dy: ".35em" }));
      text.textContent = this.ids[node].length > 14 ? `${this.ids[node].slice(0, 13)}…` : this.ids[node];
      const [across, down, gap] = [text.getComputedTextLength() / 2, size * 0.65, this.radius(node) + size / 10];
      const { x, y } = this.places[node];
      const spots = [{ x, y: y + gap + down }, { x: x + gap + across, y }, { x: x - gap - across, y }, { x, y: y - gap - down }];
      const isInside = (spot) => spot.x - across > this.left && spot.x + across < this.left + this.width / this.scale
        && spot.y - down > this.top && spot.y + down < this.top + this.height / this.scale;
      const spot = spots.find((own) => isInside(own) && !taken.some((box) =>
        Math.abs(box.x - own.x) < box.across + across && Math.abs(box.y - own.y) < box.down + down));
      if (!spot) text.remove();
      else {
        for (const axis of "xy") text.setAttribute(axis, spot[axis]);
        taken.push({ ...spot, across, down });
      }
    }
  }

  zoom(factor, around = this.places[this.chosen]) {
    const before = this.scale;
    this.fit = this.svg.clientWidth / this.width || 1;
    const { x, y } = around ?? { x: this.left + this.width / before / 2, y: this.top + this.height / before / 2 };
    this.scale = Math.max(1, Math.min(20, before * factor));
    this.view(x - ((x - this.left) * before) / this.scale, y - ((y - this.top) * before) / this.scale);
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
