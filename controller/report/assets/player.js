// The controls. They own the time; every view is told to show it.

function startPlayer() {
  const [playback, play, back, step, speed, slider, readout, gap] =
    ["playback", "play", "back", "step", "speed", "time", "now", "gap"].map((id) => document.getElementById(id));
  const events = new Track("narration");
  const views = [buildingPicture(), carsPanel(), faultsPanel(), narrationPanel()];
  let now = 0;
  let frame = null; // the next animation frame, while playing

  function show(t) {
    now = clamp(t, 0, run.end);
    slider.value = now;
    const text = run.clockZero === null ? timeText(now) : `${timeText(now)} · ${now.toFixed(1)} s`;
    slider.setAttribute("aria-valuetext", text);
    setText(readout, text);
    gap.hidden = isRecorded(now);
    playback.classList.toggle("thinned", !gap.hidden);
    for (const view of views) view.show(now);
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

  function follow(hash) {
    const t = Number(hash.match(/^#t=(.+)/)?.[1]);
    if (!Number.isFinite(t)) return;
    stop(t);
    playback.scrollIntoView();
    play.focus({ preventScroll: true });
  }

  play.addEventListener("click", toggle);
  step.addEventListener("click", () => stop(events.times[events.indexAt(now) + 1] ?? run.end));
  back.addEventListener("click", () => stop(events.times[events.indexAt(now - HAIR)] ?? 0));
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => {
    // The browser's own step is a hundredth of the run: seven minutes of a working day.
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 60, PageDown: -60 }[event.key];
    if (by) seek(now + by);
    if (event.key === " ") toggle();
    if (by || event.key === " ") event.preventDefault();
  });
  // A second click on the same link changes no hash, and must still move the playback.
  for (const link of document.querySelectorAll('a[href^="#t="]')) {
    link.addEventListener("click", () => follow(link.hash));
  }
  addEventListener("hashchange", () => follow(location.hash));
  show(0);
  follow(location.hash);
  return {
    seek,
    add(view) {
      views.push(view);
      view.show(now);
    },
  };
}

const player = startPlayer();
