// The picture: floor names, a shaft for each car, and the landings with their buttons and queues.

const SHAFT = 54; // widths, in the picture's own units
const CABIN = 42;
const PERSON = 11;
const PEOPLE_DRAWN = 10;
const HEAD = 20;
const STOREY = clamp(Math.floor(400 / run.floors.length), 22, 96);

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** The middle of a storey. */
const levelOf = (position) => HEAD + (run.floors.length - position + 0.5) * STOREY;

class CarPicture {
  constructor(svg, number, x) {
    const height = Math.min(STOREY - 3, 56);
    const box = { y: -height / 2, height };
    this.number = number;
    this.x = x;
    draw(svg, "text", { x, y: HEAD / 2, class: "label" }, `car ${number}`);
    draw(svg, "rect", {
      x: x - CABIN / 2 - 2, y: HEAD, width: CABIN + 4, height: STOREY * run.floors.length, class: "shaft",
    });
    this.rings = draw(svg, "g", { class: "rings" });
    this.group = draw(svg, "g", { class: "car", "data-car": number });
    draw(this.group, "rect", { ...box, x: -CABIN / 2, width: CABIN, class: "cabin" });
    this.leaves = [1, -1].map((side) =>
      draw(this.group, "rect", { ...box, x: -CABIN / 2, transform: `scale(${side} 1)`, class: "leaf" }));
    draw(this.group, "rect", { ...box, x: -CABIN / 2, width: CABIN, rx: 2, class: "frame" });
    this.text = draw(this.group, "text", {});
  }

  show(t) {
    const position = positionOf(this.number, t);
    const [load, direction, mode] = new Track(`car ${this.number}`).at(t);
    this.group.setAttribute("transform", `translate(${this.x} ${levelOf(position)})`);
    this.group.dataset.position = position;
    this.group.classList.toggle("troubled", mode !== "normal");
    const width = (CABIN / 2) * (1 - 0.88 * opennessOf(this.number, t));
    for (const leaf of this.leaves) leaf.setAttribute("width", width);
    setText(this.text, `${mode === "normal" ? "" : "!"}${load}${ARROWS[direction] ?? ""}`);

    const buttons = new Track(`buttons ${this.number}`).at(t);
    if (buttons === this.buttons) return;
    this.buttons = buttons;
    this.rings.replaceChildren();
    for (const floor of buttons) draw(this.rings, "circle", { cx: this.x, cy: levelOf(floor), r: 3.5 });
  }
}

class LandingPicture {
  constructor(svg, floor, x) {
    this.track = new Track(`landing ${floor}`);
    this.group = draw(svg, "g", { transform: `translate(${x} ${levelOf(floor)})`, "data-floor": floor });
    const button = (d, exists) => draw(this.group, "path", { d: exists && !run.ticks ? d : "", class: "button" });
    this.up = button("M0 5h12l-6 -10z", floor < run.floors.length);
    this.down = button("M13 -5h12l-6 10z", floor > 1);
    this.left = run.ticks ? 6 : 40;
    this.people = draw(this.group, "path", { class: "people" });
    this.count = draw(this.group, "text", { class: "count" });
  }

  show(t) {
    const landing = this.track.at(t);
    if (landing === this.landing) return;
    this.landing = landing;
    const [waiting, up, down] = landing;
    this.up.classList.toggle("lit", up);
    this.down.classList.toggle("lit", down);
    const drawn = Math.min(waiting, PEOPLE_DRAWN);
    const person = (_, n) => `M${this.left + n * PERSON} -8a3 3 0 1 0 .01 0zm-4 16v-5a4 4 0 0 1 8 0v5z`;
    this.people.setAttribute("d", Array.from({ length: drawn }, person).join(""));
    this.count.setAttribute("x", this.left + drawn * PERSON - 2);
    setText(this.count, waiting ? `${waiting}` : "");
  }
}

function buildingPicture() {
  const svg = document.getElementById("building");
  const storeys = draw(svg, "g", {});
  const names = run.floors.map((name, index) =>
    draw(svg, "text", { y: levelOf(index + 1), class: "name" }, name));
  const shaftsAt = Math.max(...names.map((name) => name.getComputedTextLength())) + 16;
  const landingsAt = shaftsAt + CARS.length * SHAFT + 6;
  const width = landingsAt + 70 + PEOPLE_DRAWN * PERSON;
  names.forEach((name, index) => {
    name.setAttribute("x", shaftsAt - 8);
    const y = levelOf(index + 1) + STOREY / 2;
    draw(storeys, "line", { x1: 0, x2: width, y1: y, y2: y, class: "storey" });
  });
  draw(svg, "text", { x: landingsAt + 50, y: HEAD / 2, class: "label" }, "waiting");
  const height = levelOf(0.5) + 1;
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  // It scales with the window, and scrolls once its text would be too small to read.
  Object.assign(svg.style, { minWidth: `${0.62 * width}px`, maxWidth: `${1.15 * width}px` });
  const frame = svg.parentElement;
  frame.scrollTop = frame.scrollHeight; // a tall building starts with its lobby in view
  const parts = [
    ...CARS.map((car) => new CarPicture(svg, car, shaftsAt + (car - 0.5) * SHAFT)),
    ...run.floors.map((_, index) => new LandingPicture(svg, index + 1, landingsAt)),
  ];
  return { show: (t) => parts.forEach((part) => part.show(t)) };
}
