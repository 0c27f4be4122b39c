// The controls. They own the time; every view is told to show it.

/** Names the faults that are on. The latest is first, as a long line runs out of view. */
function faultsLine() {
  const line = document.getElementById("faults-on");
  return {
    show(t) {
      const on = run.faultPeriods.filter(([began, ended]) => began <= t && t < (ended ?? Infinity));
      const labels = on.map(([, , , label]) => label).reverse();
      line.classList.toggle("troubled", on.length > 0);
      setText(line, on.length ? `Switched on: ${labels.join(", ")}` : "No fault is on.");
    },
  };
}

function startPlayer() {
  const [playback, play, back, step, speed, slider, readout, gap] =
    ["playback", "play", "back", "step", "speed", "time", "now", "gap"].map((id) => document.getElementById(id));
  const added = []; // views that outlast a change of bank
  let [view, narration, views] = [null, null, []];
  let room = null; // that the building was drawn for
  let person = null; // whom the reader watches
  let now = 0;
  let frame = null; // the next animation frame, while playing

  function show(t) {
    const bankBefore = bankOfPerson(person, now);
    now = clamp(t, 0, run.end);
    const bank = bankOfPerson(person, now);
    // Only when they change bank, so that the reader can still look at another.
    if (bank !== bankBefore && !view.whole) {
      bankChoice.value = bank;
      return setUp();
    }
    slider.value = now;
    const text = run.clockZero === null ? timeText(now) : `${timeText(now)} · ${now.toFixed(1)} s`;
    slider.setAttribute("aria-valuetext", text);
    setText(readout, text);
    gap.hidden = isRecorded(now);
    playback.classList.toggle("thinned", !gap.hidden);
    for (const each of [...views, ...added]) each.show(now, view);
  }

  function setUp() {
    if (view?.name !== bankChoice.value) {
      [view, narration] = [chosenView(), new Track("narration")];
      if (!view.whole) narration.keep((entry) => view.includes(run.toldOf[entry] ?? OF_EVERY_BANK));
    }
    const picture = buildingPicture(view);
    room = JSON.stringify(roomForBuilding());
    views = [picture, watchedPerson(person, picture), carsPanel(view), faultsLine(), narrationPanel(narration)];
    show(now);
  }

  function seek(t) {
    show(run.ticks ? Math.round(t) : t);
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    play.textContent = "Play";
  }

  function advance(before, stamp) {
    // A tab in the background gets no frames, and should not leap ahead when it comes back.
    const t = now + (clamp(stamp - before, 0, 250) / 1000) * speed.value;
    show(isRecorded(t) ? t : (run.spans.find(([from]) => from > t)?.[0] ?? run.end));
    if (now < run.end) frame = requestAnimationFrame((next) => advance(stamp, next));
    else pause();
  }

  function toggle() {
    if (frame !== null) return stop(run.ticks ? Math.floor(now) : now);
    if (now >= run.end) show(0);
    play.textContent = "Pause";
    advance(performance.now(), performance.now());
  }

  function stop(t) {
    pause();
    show(t);
  }

  /** Brings the reader to the playback, at a time. The bank and the person may be null. */
  function open(t, bank, watched) {
    bankChoice.value = run.banks.find(({ name }) => name === bank)?.name ?? "";
    [person, now] = [watched, t];
    pause();
    setUp();
    playback.scrollIntoView();
    endAtFold(); // now, so that the mark is in its place
    document.getElementById("watched")?.scrollIntoView({ block: "nearest" }); // in a low window
    play.focus({ preventScroll: true });
  }

  play.addEventListener("click", toggle);
  // A bank's narration does not tell what the watched person does in the next.
  const steps = (timeIn) => [narration, new Track(`person ${person}`)].map(timeIn);
  step.addEventListener("click", () => stop(Math.min(...steps((track) => track.times[track.indexAt(now) + 1] ?? run.end))));
  back.addEventListener("click", () => stop(Math.max(...steps((track) => track.times[track.indexAt(now - HAIR)] ?? 0))));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => {
    // The browser's own step is a hundredth of the run: seven minutes of a working day.
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 60, PageDown: -60 }[event.key];
    if (by) seek(now + by);
    if (event.key === " ") toggle();
    if (by || event.key === " ") event.preventDefault();
  });
  document.querySelector("#watching button").addEventListener("click", () => {
    person = null;
    setUp();
    play.focus({ preventScroll: true });
  });
  addEventListener("resize", () => {
    if (!matchMedia("print").matches && JSON.stringify(roomForBuilding()) !== room) setUp();
  });
  bankChoice.addEventListener("change", setUp);
  setUp();
  if (isOverview(view) && roomForBuilding().width < LEAST_FOR_OVERVIEW) {
    bankChoice.value = run.banks[0].name;
    setUp();
  }
  return {
    seek,
    open,
    add(another) {
      added.push(another);
      another.show(now, view);
    },
  };
}

const player = startPlayer();
