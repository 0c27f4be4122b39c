// Marks the person whom the reader watches: the queue that they stand in, or their car.

/** Says where they are, and gives the group of the picture that holds them, if it is drawn. */
function whereabouts([doing, number, bank]) {
  const find = (selector) => document.querySelector(`#building ${selector}`);
  const floor = run.floors[number - 1];
  if (doing === "rides") return [`rides in car ${number}`, find(`[data-car="${number}"]`)];
  if (doing === "walks") return [`is on foot from floor ${floor}`, find(`[data-walkers="${number}"]`)];
  if (doing === "waits") {
    return [`waits on floor ${floor}`, find(`[data-bank="${CSS.escape(bank)}"] [data-floor="${number}"]`)];
  }
  return [doing === "gone" ? "has left" : "has not come yet", null];
}

/** The name of the bank that they use at `t` or used last; until then, of their first. */
function bankOfPerson(person, t) {
  const track = new Track(`person ${person}`);
  const bankOf = ([doing, number, bank]) =>
    (doing === "rides" ? run.banks.find(({ cars }) => cars.includes(number)).name : bank);
  track.keep((entry) => bankOf(track.value(entry)));
  return track.times.length ? bankOf(track.value(Math.max(0, track.indexAt(t)))) : null;
}

function markAround(group, section) {
  const box = (x, width, height, raised = 0) => ({ x, width, y: -height / 2 - raised, height: height + raised });
  const row = clamp(section.storey, 14, 26);
  const upperDeck = (group.querySelectorAll(".deck").length - 1) * section.storey;
  const size = group.dataset.car
    ? box(-section.cabin / 2 - 4, section.cabin + 8, section.deck + 8, upperDeck)
    : box(-3, group.dataset.floor ? section.hall - 6 : WALKERS_WIDTH - 4, row);
  const mark = draw(group, "rect", { id: "watched", rx: 5, ...size });
  group.prepend(mark); // behind the people
  return mark;
}

/** Scrolls only the picture's own frame, so that the page stays where the reader has put it. */
function keepInFrame(mark, section) {
  const frame = buildingFrame;
  const [inner, outer] = [mark, frame].map((each) => each.getBoundingClientRect());
  const [x, y] = [inner.left - outer.left, inner.top - outer.top];
  const [above, below] = [moreAbove, moreBelow].map((strip) => strip.offsetHeight);
  if (y < section.head + above || y + inner.height > frame.clientHeight - below) frame.scrollTop += y - frame.clientHeight / 2;
  if (x < 0 || x + inner.width > frame.clientWidth) frame.scrollLeft += x - frame.clientWidth / 2;
}

/** `person` is null if nobody is watched. */
function watchedPerson(person, { section }) {
  const [line, track] = [document.getElementById("watching"), new Track(`person ${person}`)];
  line.hidden = !track.times.length;
  let [shown, mark] = [null, null];
  return {
    show(t) {
      if (line.hidden) return;
      const place = track.at(t);
      if (place !== shown) {
        shown = place;
        const [text, group] = whereabouts(place);
        setText(line.firstElementChild, `${run.names[person]} ${text}.`);
        mark?.remove();
        mark = group && markAround(group, section);
      }
      if (mark) keepInFrame(mark, section);
    },
  };
}
