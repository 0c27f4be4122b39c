// Car position against time. A whole day would be a smear, so it shows a page of time and turns
// the page as the playback moves on.

const COLOURS = ["#1f5fa8", "#b8500f", "#14795a", "#8a4a9e", "#1b2430", "#0e86b8", "#8a6d00"];
const DASHES = ["solid", "7px,3px", "2px,2px", "9px,3px,2px,3px", "14px,4px", "4px,4px"];
const DETAILED_UP_TO_S = 3600; // past this, curves and dashes are too small to see, and slow to draw
const REDRAW_MS = 400; // at most this often, or fast playback would do nothing else

/** Plotly reads tags and entities in its labels; users' text must stay as typed. */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function carLine(car, from, to) {
  const detailed = to - from <= DETAILED_UP_TO_S;
  const points = [];
  for (const span of run.spans) {
    const [start, end] = [Math.max(from, span[0]), Math.min(to, span[1])];
    if (start > end) continue;
    points.push([start, positionOf(car, start)]);
    for (const [began, [duration, full]] of new Track(`path ${car}`).around(start, end)) {
      const curve = detailed ? full : [full[0], full.at(-1)];
      const timed = curve.map((position, n) => [began + (duration * n) / (curve.length - 1), position]);
      points.push(...timed.filter(([t]) => start < t && t < end));
    }
    points.push([end, positionOf(car, end)], [null, null]);
  }
  return {
    name: `car ${car}`,
    x: points.map(([t]) => t),
    y: points.map(([, position]) => position),
    mode: "lines",
    line: {
      color: COLOURS[(car - 1) % COLOURS.length],
      ...(detailed ? { dash: DASHES[(car - 1) % DASHES.length], width: 1.6 } : { width: 1 }),
    },
    hoverinfo: "name",
  };
}

function marks(name, symbol, color, points) {
  return {
    name,
    x: points.map(([t]) => t),
    y: points.map(([, position]) => position),
    hovertext: points.map(([t, , text]) => literal(`${timeText(t)}: ${text}`)),
    hoverinfo: "text",
    mode: "markers",
    cliponaxis: false,
    marker: { symbol, color, size: symbol === "x" ? 12 : 8 },
  };
}

function positionData(from, to) {
  const within = (name) => [...new Track(name).around(from, to)].filter(([t]) => t >= from);
  const calls = ["up", "down"].map((way) => {
    const points = within("calls")
      .filter(([, [, direction]]) => direction === way)
      .map(([t, [floor]]) => [t, floor, `${way} call on floor ${run.floors[floor - 1]}`]);
    return marks(`${way} call`, `triangle-${way}`, "#566273", points);
  });
  const faults = within("fault marks").map(([t, [car, text]]) =>
    [t, car ? positionOf(car, t) : run.floors.length + 0.5, text]);
  return [...CARS.map((car) => carLine(car, from, to)), ...calls, marks("fault on, off", "x", "#b3261e", faults)];
}

function positionLayout(from, to, span) {
  const every = Math.ceil(run.floors.length / 16);
  const floors = run.floors.map((_, index) => index + 1).filter((floor) => (floor - 1) % every === 0);
  const xaxis = { title: { text: run.timeTitle }, range: [from, to], fixedrange: true, zeroline: false };
  if (run.clockZero !== null) {
    xaxis.tickvals = [0, 1, 2, 3, 4, 5].map((n) => from + (n * span) / 5);
    xaxis.ticktext = xaxis.tickvals.map(clockText);
  }
  const yaxis = {
    title: { text: "floor" },
    tickvals: floors,
    ticktext: floors.map((floor) => literal(run.floors[floor - 1])),
    range: [0.5, run.floors.length + 0.9],
    fixedrange: true,
  };
  return { xaxis, yaxis, uirevision: "keep the cars that the reader has hidden" };
}

async function addPositionsChart() {
  const [chart, cursor, choice] = ["positions", "cursor", "window"].map((id) => document.getElementById(id));
  let [from, to, now, drawnAt, pending] = [0, 0, 0, -Infinity, true];
  let area = null; // the plotting area, in pixels from the chart's corner

  function pageAt(t) {
    const span = Number(choice.value);
    const start = span * Math.min(Math.floor(t / span), Math.max(0, Math.ceil(run.end / span) - 1));
    return [start, start ? start + span : clamp(run.end, 1, span), span];
  }

  function measure() {
    const [inner, outer] = [chart.querySelector(".nsewdrag"), chart].map((each) => each.getBoundingClientRect());
    area = { left: inner.left - outer.left, top: inner.top - outer.top, width: inner.width, height: inner.height };
    Object.assign(cursor.style, { top: `${area.top}px`, height: `${area.height}px` });
    placeCursor();
  }

  function placeCursor() {
    cursor.hidden = !area || now < from || now > to;
    if (!cursor.hidden) cursor.style.translate = `${area.left + (area.width * (now - from)) / (to - from)}px`;
  }

  async function redraw() {
    const page = pageAt(now);
    [from, to] = page;
    await plot(chart, positionData(from, to), positionLayout(...page), { displayModeBar: false });
    [drawnAt, pending] = [performance.now(), false];
    measure();
    show(now);
  }

  function show(t) {
    now = t;
    placeCursor();
    const [start, end] = pageAt(t);
    if (pending || (start === from && end === to)) return;
    pending = true;
    setTimeout(redraw, Math.max(0, drawnAt + REDRAW_MS - performance.now()));
  }

  player.add({ show });
  await redraw();
  chart.on("plotly_afterplot", measure);
  choice.addEventListener("change", () => show(now));
  chart.addEventListener("click", (event) => {
    if (!event.target.matches(".nsewdrag")) return;
    const x = event.clientX - chart.getBoundingClientRect().left - area.left;
    player.seek(from + (x / area.width) * (to - from));
  });
}

await addPositionsChart();
