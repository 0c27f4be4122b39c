// Look up the recorded run. tracks.py makes the tracks and says what their values mean.

const run = JSON.parse(document.getElementById("recording").textContent);
const ARROWS = { up: "▲", down: "▼" };

class Track {
  constructor(name) {
    [this.times, this.indices] = run.tracks[name] ?? [[], []];
  }

  /** Drops the entries whose index fails the test. */
  keep(test) {
    [this.times, this.indices] = [this.times, this.indices].map((list) => list.filter((_, entry) => test(entry)));
  }

  /** The last entry at or before `t`, or -1. */
  indexAt(t) {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.times[middle] <= t) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  value(index) {
    return run.values[this.indices[index]];
  }

  at(t) {
    return this.value(this.indexAt(t));
  }

  /** The entries from `from` to `to`, and the one before them, each as [time, value]. */
  *around(from, to) {
    const last = this.indexAt(to);
    for (let index = Math.max(0, this.indexAt(from - HAIR)); index <= last; index++) {
      yield [this.times[index], this.value(index)];
    }
  }
}

const HAIR = 1e-7; // less than the microsecond by which two instants differ at least
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const isRecorded = (t) => run.spans.some(([from, to]) => from <= t && t <= to);

/** In floors: 2.5 is half-way from the second to the third. */
function positionOf(car, t) {
  const path = new Track(`path ${car}`);
  const index = path.indexAt(t);
  const [duration, curve] = path.value(index);
  const elapsed = t - path.times[index];
  if (elapsed >= duration - HAIR) return curve.at(-1);
  const along = (elapsed / duration) * (curve.length - 1);
  const sample = Math.floor(along);
  return curve[sample] + (along - sample) * (curve[sample + 1] - curve[sample]);
}

/** From 0, closed, to 1. */
function opennessOf(car, t) {
  const door = new Track(`door ${car}`);
  const index = door.indexAt(t);
  const { opening, closing } = run.cars[car - 1];
  const [state, since] = [door.value(index), door.times[index]];
  if (state === "closing") return clamp(1 - (t - since) / (closing || HAIR), 0, 1);
  if (state !== "opening") return state === "open" ? 1 : 0;
  // Counted back from when it is open, since a door that reopens starts part of the way.
  const open = door.times[index + 1] ?? since + opening;
  return clamp(1 - (open - t) / (opening || HAIR), 0, 1);
}

function clockText(t) {
  return new Date((run.clockZero + t) * 1000).toISOString().slice(11, 19);
}

function timeText(t) {
  if (run.ticks) return `tick ${Math.floor(t)}`;
  return run.clockZero === null ? `${t.toFixed(1)} s` : clockText(t);
}

/** Writing equal text again would still cost a layout in every frame. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, value);
}
