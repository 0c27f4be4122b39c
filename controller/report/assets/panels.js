// The playback in words: what each car is doing, and the narration.

const NARRATION_LINES = 30;
const words = (name) => name.replaceAll("_", " ").toLowerCase();

function placeText(car, position) {
  const pair = run.cars[car - 1].places.find((place) => place.length > 1 && place[0] === position);
  if (pair) return `at ${pair.map((floor) => run.floors[floor - 1]).join(" and ")}`;
  // A controller in the lab can drive past either end.
  if (position < 1) return `below floor ${run.floors[0]}`;
  if (position > run.floors.length) return `above floor ${run.floors.at(-1)}`;
  const below = run.floors[Math.floor(position) - 1];
  if (Number.isInteger(position)) return `at floor ${below}`;
  return `between ${below} and ${run.floors[Math.floor(position)]}`;
}

function carsPanel({ cars }) {
  const body = document.querySelector("#cars tbody");
  body.replaceChildren();
  body.classList.toggle("double", cars.some((car) => run.cars[car - 1].places[0].length > 1));
  const rows = cars.map((car) => {
    const row = body.insertRow();
    row.insertCell().textContent = `Car ${car}`;
    return [row.insertCell(), row.insertCell(), row.insertCell()];
  });
  const showCar = ([place, aboard, doing], index, t) => {
    const car = cars[index];
    const { capacity } = run.cars[car - 1];
    const [loads, direction, mode, state] = new Track(`car ${car}`).at(t);
    const load = loads.join(" + ");
    const door = run.ticks ? "" : `door ${new Track(`door ${car}`).at(t)}`;
    const usual = state ? words(state) : direction && door === "door closed" ? `going ${direction}` : door;
    setText(place, placeText(car, positionOf(car, t)));
    setText(aboard, capacity ? `${load} of ${capacity * loads.length}` : `${load} aboard`);
    setText(doing, mode === "normal" ? usual : `! ${words(mode)}`);
    doing.classList.toggle("troubled", mode !== "normal");
  };
  return { show: (t) => rows.forEach((row, index) => showCar(row, index, t)) };
}

function narrationPanel(track) {
  const list = document.getElementById("narration");
  list.replaceChildren();
  const lines = Array.from({ length: NARRATION_LINES }, () => {
    const line = list.appendChild(document.createElement("li"));
    line.append(document.createElement("span"), document.createElement("span"));
    return line;
  });
  let shown = null;
  return {
    show(t) {
      const last = track.indexAt(t);
      if (last === shown) return;
      shown = last;
      lines.forEach((line, row) => {
        const index = last - (NARRATION_LINES - 1 - row);
        line.hidden = index < 0;
        if (line.hidden) return;
        line.classList.toggle("latest", track.times[index] === track.times[last]);
        setText(line.firstChild, timeText(track.times[index]));
        setText(line.lastChild, track.value(index));
      });
    },
  };
}
