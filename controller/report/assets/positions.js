// Car position against time. A whole day would be a smear, so it shows a page of time and turns
// the page as the playback moves on.

const COLOURS = ["#1f5fa8", "#b8500f", "#14795a", "#8a4a9e", "#1b2430", "#0e86b8", "#8a6d00", "#c2407e"];
const DASHES = ["solid", "7px,3px", "2px,2px", "9px,3px,2px,3px", "14px,4px", "4px,4px"];
const DETAILED_UP_TO_S = 3600; // past this, curves and dashes are too small to see, and slow to draw
const REDRAW_MS = 400; // at most this often, or fast playback would do nothing else
const CALL_SYMBOLS = { up: "triangle-up", down: "triangle-down", "same floor": "circle" };

/** Several banks have too many cars to tell apart, so there each bank has one look. */
function lookOf(car, { banks, cars }) {
  if (banks.length === 1) return [cars.indexOf(car), { name: `car ${car}`, hoverinfo: "name" }];
  const index = banks.findIndex((bank) => bank.cars.includes(car));
  const { name, cars: [first] } = banks[index];
  const legend = { name: literal(name), legendgroup: name, showlegend: car === first };
  return [index, { ...legend, hovertext: `car ${car}`, hoverinfo: "text+name" }];
}

function carLine(car, view, from, to) {
  const [look, naming] = lookOf(car, view);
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
    ...naming,
    x: points.map(([t]) => t),
    y: points.map(([, position]) => position),
    mode: "lines",
    line: {
      color: COLOURS[look % COLOURS.length],
      ...(detailed ? { dash: DASHES[look % DASHES.length], width: view.banks.length > 1 ? 1 : 1.6 } : { width: 1 }),
    },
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
    marker: { symbol, color, size: 8 },
  };
}

function positionData(view, from, to, bands) {
  const within = (name) => [...new Track(name).around(from, to)].filter(([t]) => t >= from);
  const calls = Object.entries(CALL_SYMBOLS).map(([way, symbol]) => {
    const points = within("calls")
      .filter(([, [, direction, bank]]) => direction === way && view.includes(bank))
      .map(([t, [floor]]) => [t, floor, `${way} call on floor ${run.floors[floor - 1]}`]);
    return marks(`${way} call`, symbol, "#566273", points);
  });
  // These show which line a band belongs to.
  const switches = within("fault marks")
    .filter(([, [car]]) => view.cars.includes(car))
    .map(([t, [car, text]]) => [t, positionOf(car, t), text]);
  const lines = view.cars.map((car) => carLine(car, view, from, to));
  return [...lines, ...calls, ...bands.data(), marks("fault on, off", "diamond", "#b3261e", switches)];
}

function positionLayout({ name, low, high }, from, to, span, bands) {
  const every = Math.ceil((high - low + 1) / 16);
  const floors = Array.from({ length: Math.floor((high - low) / every) + 1 }, (_, n) => low + n * every);
  const xaxis = { title: { text: run.timeTitle }, range: [from, to], fixedrange: true, zeroline: false };
  if (run.clockZero !== null) {
    xaxis.tickvals = [0, 1, 2, 3, 4, 5].map((n) => from + (n * span) / 5);
    xaxis.ticktext = xaxis.tickvals.map(clockText);
  }
  const yaxis = {
    title: { text: "floor" },
    tickvals: floors,
    ticktext: floors.map((floor) => literal(run.floors[floor - 1])),
    range: [bands.bottom, bands.top],
    fixedrange: true,
  };
  return { xaxis, yaxis, legend: { tracegroupgap: 0 }, uirevision: `keep the cars that the reader has hidden in ${name}` };
}

async function addPositionsChart() {
  const [chart, cursor, choice] = ["positions", "cursor", "window"].map((id) => document.getElementById(id));
  let [from, to, now, drawnAt, pending] = [0, 0, 0, -Infinity, true];
  let [view, drawnView] = [null, null];
  // Room for as many lanes as the run could need, so that the height stays as the pages turn.
  chart.style.setProperty("--lanes", `${LANE * Math.min(run.faultPeriods.length, LABELLED_LANES + 1)}px`);
  let bands = null;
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

  function bandsIn(width, start, end) {
    return new FaultBands(view, start, end, { width: width - 70, height: area?.height ?? chart.clientHeight - 100 });
  }

  function wholeRun() {
    const end = Math.max(run.end, 1);
    const all = bandsIn(FULL_WIDTH, 0, end);
    return { data: positionData(view, 0, end, all), layout: positionLayout(view, 0, end, end, all) };
  }

  async function redraw() {
    const page = pageAt(now);
    [from, to] = page;
    drawnView = view;
    bands = bandsIn(chart.clientWidth, from, to);
    const layout = positionLayout(view, ...page, bands);
    await plot(chart, positionData(view, from, to, bands), layout, { displayModeBar: false });
    [drawnAt, pending] = [performance.now(), false];
    measure();
    show(now);
  }

  function show(t, chosen = view) {
    [now, view] = [t, chosen];
    placeCursor();
    const [start, end] = pageAt(t);
    if (pending || (start === from && end === to && view === drawnView)) return;
    pending = true;
    setTimeout(redraw, Math.max(0, drawnAt + REDRAW_MS - performance.now()));
  }

  /** A pixel is coarser than the trace, so a click meant for a fault would often land just before it. */
  function timeClicked({ clientX, clientY }) {
    const box = chart.querySelector(".nsewdrag").getBoundingClientRect();
    const t = from + ((clientX - box.left) / box.width) * (to - from);
    const floor = bands.top - ((clientY - box.top) / box.height) * (bands.top - bands.bottom);
    const { x: times, y: floors } = chart.data.at(-1); // the marks on the cars' lines
    const pixelsTo = (time, index) => Math.hypot(
      ((time - t) / (to - from)) * box.width, ((floors[index] - floor) / (bands.top - bands.bottom)) * box.height);
    const distances = times.map(pixelsTo);
    const nearest = Math.min(...distances, NEAR);
    return bands.at(t, floor)?.began ?? times[distances.indexOf(nearest)] ?? t;
  }

  player.add({ show });
  figures.set(chart, wholeRun);
  await redraw();
  chart.on("plotly_afterplot", measure);
  addEventListener("resize", () => {
    drawnView = null; // the faults' labels need other lanes
    if (run.faultPeriods.length) show(now);
  });
  choice.addEventListener("change", () => show(now));
  chart.addEventListener("click", (event) => {
    if (event.target.matches(".nsewdrag")) player.seek(timeClicked(event));
  });
}

await addPositionsChart();
