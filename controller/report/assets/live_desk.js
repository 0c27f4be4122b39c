// The desk: every button and switch as an ordinary control. Each sends a console line.

const QUEUES_SHOWN = 3;
const element = (id) => document.getElementById(id);
const floorWord = (floor) => run.spelt[floor - 1];
const chosenCar = () => Number(element("car").value);

function hallLine(direction, floor, bank) {
  const whose = run.lab ? ` ${chosenCar()}` : run.named ? ` ${bank}` : "";
  return `${direction} ${floorWord(floor)}${whose}`;
}

function fillChoice(id, entries, chosen) {
  element(id).replaceChildren(...entries.map(([value, text]) => new Option(text, value)));
  element(id).value = chosen;
}

/** Fills a choice anew, and keeps what was chosen if that is still there. */
function offer(id, entries) {
  const before = entries.find(([value]) => `${value}` === element(id).value);
  fillChoice(id, entries, (before ?? entries[0])[0]);
}

class Desk {
  constructor(send, explain) {
    Object.assign(this, { send, explain, keys: new Map(), state: null, view: null });
    fillChoice("destination", run.floors.map((name, index) => [index + 1, name]), run.floors.length);
    for (const id of ["origin", "car"]) element(id).addEventListener("change", () => this.layOut());
    element("add").addEventListener("click", () => {
      const trip = ["origin", "destination"].map((id) => floorWord(element(id).value));
      send(["person", ...trip, element("population").value].join(" ").trimEnd());
    });
  }

  /** Offers the floors and the cars that are in view. */
  follow(view) {
    if (view.name === this.view?.name) return;
    this.view = view;
    const floors = view.whole ? run.floors.map((_, index) => index + 1) : view.banks[0].landings.map(({ floor }) => floor);
    offer("origin", floors.map((floor) => [floor, run.floors[floor - 1]]));
    offer("car", view.cars.map((car) => [car, car]));
    element("destination").value = floors.at(-1);
    this.layOut();
  }

  /** `line` gets whether the key is lit, and `isLit` the state of the run. */
  key(row, text, title, line, isLit) {
    const key = element(row).appendChild(document.createElement("button"));
    Object.assign(key, { type: "button", className: "command", textContent: text, title });
    if (element(row).className === "switches") key.setAttribute("role", "switch");
    key.addEventListener("click", () => this.send(line(isLit?.(this.state))));
    this.keys.set(key, isLit);
  }

  layOut() {
    for (const key of this.keys.keys()) key.remove();
    this.keys.clear();
    if (run.ticks) return;
    const [floor, car] = [Number(element("origin").value), chosenCar()];
    setText(element("switches-title"), `Switches of car ${car}`);
    this.hallKeys(floor, car);
    for (const each of run.cars[car - 1].places.flat()) {
      const isLit = () => new Track(`buttons ${car}`).at(Infinity).includes(each);
      this.key("car-keys", run.floors[each - 1], "", () => `car ${car} ${floorWord(each)}`, isLit);
    }
    for (const [word, about] of Object.entries(run.words)) this.wordKey(word, about, floor, car);
    if (this.state) this.show(this.state);
  }

  hallKeys(floor, car) {
    for (const { name, landings } of this.view.banks) {
      const landing = landings.find((each) => each.floor === floor);
      ["up", "down"].forEach((direction, index) => {
        if (!landing?.[direction]) return;
        const isLit = run.lab
          ? ({ panels }) => panels[car].lamps.some((lamp) => lamp[0] === direction && lamp[1] === floor)
          : () => new Track(landing.track).at(Infinity)[1 + index];
        const whose = this.view.banks.length > 1 ? `, ${name}` : run.lab && run.cars[1] ? `, on panel ${car}` : "";
        this.key("hall-keys", `${ARROWS[direction]} ${direction}${whose}`, "", () => hallLine(direction, floor, name), isLit);
      });
    }
  }

  /** What a console word takes tells what kind of key it is. */
  wordKey(word, [takes, label, meaning], floor, car) {
    const isOn = (of) => () => new Track("faults").at(Infinity).some((fault) => fault[0] === word && fault[1] === of);
    const state = (lit) => (lit ? "off" : "on");
    if (takes === "C") this.key("door-keys", label, meaning, () => `${word} ${car}`);
    if (takes === "C on|off") this.key("fault-keys", label, meaning, (lit) => `${word} ${car} ${state(lit)}`, isOn(car));
    if (takes === "on|off" && word !== "trace") this.key("building-keys", label, meaning, (lit) => `${word} ${state(lit)}`, isOn(null));
    if (takes === "on|off [F]") {
      const line = (lit) => (lit ? `${word} off` : `${word} on ${floorWord(floor)}`);
      this.key("building-keys", label, `${meaning}: the one chosen above`, line, isOn(null));
    }
    if (word === "loss") {
      this.key("building-keys", "Lose 30% of packets", meaning, (lit) => `loss ${lit ? 0 : 0.3}`, ({ loss }) => loss > 0);
    }
  }

  show(state) {
    this.state = state;
    for (const [key, isLit] of this.keys) {
      if (isLit) setAttribute(key, key.hasAttribute("role") ? "aria-checked" : "aria-pressed", isLit(state));
    }
    for (const control of document.querySelectorAll(".command")) control.disabled = state.over;
    this.showQueues(state);
  }

  /** A key stays while its person waits, so that it keeps the focus. */
  showQueues({ waiting, t }) {
    const list = element("waiting");
    const shown = waiting.filter(({ bank }) => this.view.whole || bank === this.view.name).slice(0, QUEUES_SHOWN);
    const keys = new Map([...list.children].map((key) => [Number(key.value), key]));
    for (const [person, key] of keys) if (!shown.some((each) => each.person === person)) key.remove();
    for (const { person, name, floor, to, since } of shown) {
      let key = keys.get(person);
      if (!key) {
        key = list.appendChild(Object.assign(document.createElement("button"), { type: "button", value: person }));
        key.style.order = Math.round(since);
        key.addEventListener("click", () => this.explain(person));
      }
      const time = `${Math.floor(t - since)} ${run.ticks ? "ticks" : "s"}`;
      setText(key, `${name}, ${run.floors[floor - 1]} to ${run.floors[to - 1]}, ${time}: why?`);
    }
    element("nobody").hidden = shown.length > 0;
  }
}
