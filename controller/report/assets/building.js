// The picture: floor names; each bank's shafts, and its landings with their buttons and queues;
// and the people on foot.

const NAME_HEIGHT = 13;
const WALKERS_WIDTH = 44;
const SCROLLBAR = 16;

function draw(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

class DeckPicture {
  constructor(car, { cabin, deck, numbered }) {
    const box = { x: -cabin / 2, y: -deck / 2, height: deck };
    this.width = cabin;
    this.group = draw(car, "g", { class: "deck" });
    draw(this.group, "rect", { ...box, width: cabin, class: "cabin" });
    this.leaves = [1, -1].map((side) =>
      draw(this.group, "rect", { ...box, transform: `scale(${side} 1)`, class: "leaf" }));
    if (numbered) this.text = draw(this.group, "text", {});
    else this.bar = draw(this.group, "rect", { ...box, y: -deck / 4, height: deck / 2, class: "load" });
    draw(this.group, "rect", { ...box, width: cabin, rx: numbered ? 2 : 0, class: "frame" });
  }

  show(openness, text, share) {
    for (const leaf of this.leaves) setAttribute(leaf, "width", (this.width / 2) * (1 - 0.88 * openness));
    if (this.text) setText(this.text, text);
    else setAttribute(this.bar, "width", this.width * share);
  }
}

class CarPicture {
  constructor(svg, section, number, x) {
    Object.assign(this, { section, number, x }, run.cars[number - 1]);
    const served = this.places.flat();
    const width = section.cabin * 1.1;
    const shaft = ([low, high], kind) => draw(svg, "rect", {
      x: x - width / 2, y: section.over(high), width, height: section.under(low) - section.over(high),
      class: kind, "data-shaft": number,
    });
    const travel = [served[0], served.at(-1)];
    shaft(travel, "shaft");
    for (const zone of zonesWithout(served, ...travel)) shaft(zone, "no-door");
    this.rings = draw(svg, "g", { class: "rings" });
    this.group = draw(svg, "g", { class: "car", "data-car": number });
    this.decks = this.places[0].map(() => new DeckPicture(this.group, section));
    // A badge on the corner: beside the load, a "!" would read as a 1.
    const corner = `translate(${section.cabin / 2} ${-section.deck / 2})`;
    const badge = draw(this.decks.at(-1).group, "g", { class: "badge", transform: corner });
    draw(badge, "circle", { r: 5.5 });
    draw(badge, "path", { d: "M0 -3.5v4.3m0 1.2v1.6" });
  }

  show(t) {
    const { section, number } = this;
    const position = positionOf(number, t);
    const [loads, direction, mode] = new Track(`car ${number}`).at(t);
    setAttribute(this.group, "transform", `translate(${this.x} ${section.level(position)})`);
    setAttribute(this.group, "data-position", position);
    this.group.classList.toggle("troubled", mode !== "normal");
    const openness = opennessOf(number, t);
    this.decks.forEach((deck, index) => {
      const text = `${loads[index]}${ARROWS[direction] ?? ""}`;
      deck.show(openness, text, Math.min(1, loads[index] / this.capacity));
    });
    if (this.decks.length > 1) {
      // The decks keep the spacing of a pair of floors, also where an express zone is folded.
      const [lower, upper] = this.places.findLast(([floor]) => floor <= position) ?? this.places[0];
      setAttribute(this.decks[1].group, "transform", `translate(0 ${section.level(upper) - section.level(lower)})`);
    }

    const buttons = new Track(`buttons ${number}`).at(t);
    if (buttons === this.buttons) return;
    this.buttons = buttons;
    this.rings.replaceChildren();
    const r = 3.5 * section.symbols;
    for (const floor of buttons) draw(this.rings, "circle", { cx: this.x, cy: section.level(floor), r });
  }
}

/** A few people, and their number. */
class Crowd {
  constructor(group, section, row, left, most) {
    Object.assign(this, { scale: section.symbols, left, most });
    // Where floors are lower than text is tall, numbers are staggered, and only written if they say more.
    const cramped = section.storey < NAME_HEIGHT - 3;
    this.countedFrom = cramped ? most + 1 : 1;
    this.indent = cramped && row % 2 === 1 ? 14 : 0;
    this.people = draw(group, "path", { class: "people", transform: `scale(${this.scale})` });
    this.count = draw(group, "text", { class: "count" });
  }

  show(people) {
    if (people === this.shown) return;
    this.shown = people;
    const drawn = Math.min(people, this.most);
    const person = (_, n) => `M${this.left + n * PERSON} -8a3 3 0 1 0 .01 0zm-4 16v-5a4 4 0 0 1 8 0v5z`;
    this.people.setAttribute("d", Array.from({ length: drawn }, person).join(""));
    this.count.setAttribute("x", (this.left + drawn * PERSON - 2) * this.scale + this.indent);
    setText(this.count, people >= this.countedFrom ? `${people}` : "");
  }
}

class LandingPicture {
  constructor(svg, section, { floor, track, up, down }, row, x) {
    this.track = new Track(track);
    const group = draw(svg, "g", { transform: `translate(${x} ${section.level(floor)})`, "data-floor": floor });
    const button = (d, exists) => draw(group, "path", {
      d: exists && !run.ticks ? d : "", transform: `scale(${section.buttons})`, class: "button",
    });
    this.up = button("M0 5h12l-6 -10z", up);
    this.down = button("M13 -5h12l-6 10z", down);
    const left = run.ticks ? 6 : 14 + (2 * BUTTON * section.buttons) / section.symbols;
    this.crowd = new Crowd(group, section, row, left, section.peopleDrawn);
  }

  show(t) {
    const landing = this.track.at(t);
    if (landing === this.landing) return;
    this.landing = landing;
    const [waiting, up, down] = landing;
    this.up.classList.toggle("lit", up);
    this.down.classList.toggle("lit", down);
    this.crowd.show(waiting);
  }
}

function walkersPicture(svg, section, floor, x) {
  const track = new Track(`on foot ${floor}`);
  const group = draw(svg, "g", { transform: `translate(${x} ${section.level(floor)})`, "data-walkers": floor });
  const crowd = new Crowd(group, section, floor - 1, 6, 1);
  return { show: (t) => crowd.show(track.at(t)) };
}

/** Tints each floor on which a fire alarm has been raised, and puts a flame at its end. */
function firePicture(svg, section, width) {
  const [track, group] = [new Track("fire"), draw(svg, "g", { class: "fire" })];
  let shown = null;
  return {
    show(t) {
      if (shown === track.at(t)) return;
      shown = track.at(t);
      group.replaceChildren();
      for (const floor of shown.filter((each) => section.floors.includes(each))) {
        const [y, height] = [section.over(floor), section.under(floor) - section.over(floor)];
        draw(group, "rect", { y, width, height, "data-fire": floor });
        const scale = clamp(height / 20, 0.5, 1.6);
        const transform = `translate(${width - 10 * scale} ${y + height / 2}) scale(${scale})`;
        const flame = draw(group, "path", { d: "M0 -9c1 5 6 6 6 11a6 6 0 0 1 -12 0c0 -2 1 -4 2.5 -5c0 2 1 3 2 3c-1 -3 0 -7 1.5 -9z", transform });
        draw(flame, "title", {}, `fire on floor ${run.floors[floor - 1]}`);
      }
    },
  };
}

function bankHeadings(headings, section, { cars }, left, landingsAt) {
  const label = (x, text, kind = "") => draw(headings, "text", { x, y: section.head - 12, class: `label ${kind}` }, text);
  if (section.shaft < 17 && cars.length > 3) {
    label(left + 2, `cars ${cars[0]} to ${cars.at(-1)}`, "start"); // their numbers would run together
  } else {
    const word = section.shaft >= 38 ? "car " : "";
    cars.forEach((car, index) => label(left + (index + 0.5) * section.shaft, `${word}${car}`));
  }
  if (!section.overview) label(landingsAt, "waiting", "start");
}

/** Gives its parts, and where its right edge is. */
function bankPicture(svg, headings, section, bank, left) {
  const group = draw(svg, "g", { "data-bank": bank.name });
  const shaftsEnd = left + bank.cars.length * section.shaft;
  const landingsAt = shaftsEnd + 6 * section.symbols;
  let right = shaftsEnd + section.hall;
  if (run.banks.length > 1) {
    const name = draw(headings, "text", { x: left + 2, y: 10, class: "bank" }, bank.name);
    right = Math.max(right, left + name.getComputedTextLength() + 12);
  }
  bankHeadings(headings, section, bank, left, landingsAt);
  const parts = [
    ...bank.cars.map((car, index) => new CarPicture(group, section, car, left + (index + 0.5) * section.shaft)),
    ...bank.landings.map((landing, row) => new LandingPicture(group, section, landing, row, landingsAt)),
  ];
  return [parts, right];
}

/** Each name with the floors that it stands for. Where not all fit, the ends of banks come first. */
function floorNames(section, banks) {
  const ends = banks.flatMap(({ landings }) => [landings[0].floor, landings.at(-1).floor]);
  const named = [];
  for (const floor of [...ends, ...section.floors].filter((floor) => !section.foldAt(floor))) {
    const isClear = (other) => Math.abs(section.level(other) - section.level(floor)) >= NAME_HEIGHT - 1.5;
    if (named.every(isClear)) named.push(floor);
  }
  return [
    ...named.sort((a, b) => a - b).map((floor) => [run.floors[floor - 1], floor, floor]),
    ...section.folds.map(([first, last]) => [`${run.floors[first - 1]}..${run.floors[last - 1]}`, first, last]),
  ];
}

/** Writes the names into `margin`, and gives its width. */
function drawFloorNames(margin, section, rows) {
  const backdrop = draw(margin, "rect", { height: section.height, class: "backdrop" });
  const names = rows.map(([name, first, last]) =>
    draw(margin, "text", { y: (section.under(first) + section.over(last)) / 2, class: "name" }, name));
  const width = Math.max(...names.map((name) => name.getComputedTextLength())) + 10;
  for (const name of names) name.setAttribute("x", width - 6);
  backdrop.setAttribute("width", width - 2);
  return width;
}

/** Draws it afresh, for the room that it has now. */
function buildingPicture(view) {
  const svg = document.getElementById("building");
  svg.replaceChildren(svg.querySelector("defs"));
  svg.closest(".stage").classList.toggle("overview", isOverview(view));
  const room = roomForBuilding();
  const section = new Section(view, room.height);
  const [storeys, body, margin, headings] =
    ["storeys", "body", "pinned", "pinned"].map((kind) => draw(svg, "g", { class: kind }));
  draw(headings, "rect", { y: -1, width: "100%", height: section.head - 4, class: "backdrop" });
  const rows = floorNames(section, view.banks);
  const marginWidth = drawFloorNames(margin, section, rows);
  const taken = marginWidth + (run.walks ? WALKERS_WIDTH : 0) + (section.height > room.height ? SCROLLBAR : 0);
  section.spread(view, room.width - taken);
  document.getElementById("load-key").textContent = section.numbered ? "Number" : "Dark bar";
  document.getElementById("overview-key").hidden = !section.overview;

  const parts = [];
  let width = marginWidth;
  for (const bank of view.banks) {
    const [own, right] = bankPicture(body, headings, section, bank, width);
    parts.push(...own);
    width = right;
  }
  if (run.walks) {
    draw(headings, "text", { x: width + 4, y: section.head - 12, class: "label start" }, "on foot");
    const floors = section.floors.filter((floor) => !section.foldAt(floor));
    parts.push(...floors.map((floor) => walkersPicture(body, section, floor, width + 4)));
    width += WALKERS_WIDTH;
  }
  for (const [, floor] of rows) {
    const y = section.under(floor);
    draw(storeys, "line", { x1: 0, x2: width, y1: y, y2: y, class: "storey" });
  }
  parts.push(firePicture(storeys, section, width));
  svg.setAttribute("viewBox", `0 0 ${width} ${section.height}`);
  svg.style.width = `${width}px`;
  putInFrame(section, headings, margin, marginWidth);
  return { section, show: (t) => parts.forEach((part) => part.show(t)) };
}
