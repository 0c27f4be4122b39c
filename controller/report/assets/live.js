// The live page. It writes what the server sends into the tracks that the playback's views read,
// and simulates nothing. web/frames.py says what a frame holds.

const TRACK = "track ";
const PACES = [0.25, 0.5, 1, 2, 5, 10, 30, 100];
const REFUSAL_MS = 4000;

const address = (path) => `${path}${location.search}`;
const socket = new WebSocket(`ws://${location.host}${address("/live")}`);
const state = { over: false };
let room = null; // that the building was drawn for
let [views, desk, frameAsked, refusalTimer] = [null, null, false, null];

function send(line) {
  if (socket.readyState === WebSocket.OPEN) socket.send(line);
}

/** In place, as the views hold on to a track's lists. */
function setTrack(name, entries) {
  const [times, indices] = (run.tracks[name] ??= [[], []]);
  times.length = entries.length;
  entries.forEach(([t, value], entry) => {
    times[entry] = t;
    indices[entry] ??= run.values.length;
    run.values[indices[entry]] = value;
  });
}

function take(news) {
  for (const [key, value] of Object.entries(news)) {
    if (key.startsWith(TRACK)) setTrack(key.slice(TRACK.length), [value]);
    else state[key] = value;
  }
  state.over = Boolean(state.ended);
  if (views && news.answer) showRefusal(news.answer[1]); // one from before this tab opened is stale
  if (!views) {
    if (isOverview(chosenView()) && innerWidth < LEAST_FOR_OVERVIEW) bankChoice.value = run.banks[0].name;
    setUp();
  }
  if (news.narration) showNarration();
  if (news.figures) showFigures();
  if (news.broken) showBroken();
  if (news.refused) showRefusal(news.refused);
  if ("pace" in news || "paused" in news) showPace();
  if ("ended" in news) showStatus(state.ended && `${state.ended}\nIts report and its recording are below.`);
  if (!frameAsked) requestAnimationFrame(show);
  frameAsked = true;
}

function setUp() {
  const view = chosenView();
  const picture = buildingPicture(view);
  room = JSON.stringify(roomForBuilding());
  views = [picture, carsPanel(view), faultsPanel()];
  addTargets(view, picture.section, send, (bank, floor) => {
    const first = state.waiting.find((each) => each.bank === bank && each.floor === floor);
    if (first) explain(first.person);
  });
  desk ??= new Desk(send, explain);
}

function redraw() {
  if (!views) return;
  setUp();
  showNarration();
  show();
}

function show() {
  frameAsked = false;
  setText(element("now"), timeText(state.t));
  for (const view of views) view.show(state.t);
  desk.show(state);
  document.body.dataset.ready = "true";
}

function showNarration() {
  const isShown = ([, , bank]) => !bank || [bank, ""].includes(bankChoice.value);
  setTrack("narration", state.narration.filter(isShown));
  narrationPanel(new Track("narration")).show(Infinity);
}

function part(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showFigures() {
  element("figures").replaceChildren();
  for (const [name, value] of state.figures) {
    const figure = part(element("figures"), "div");
    part(figure, "dt", name, "muted");
    part(figure, "dd", value);
  }
}

function showBroken() {
  for (const text of state.broken.slice(element("broken").children.length)) {
    const [headline, ...events] = text.split("\n");
    const details = part(element("broken"), "details", "", "notice violation");
    part(details, "summary", headline);
    part(details, "pre", events.join("\n"));
  }
}

function showRefusal(text) {
  Object.assign(element("refused"), { textContent: text, hidden: false });
  clearTimeout(refusalTimer);
  refusalTimer = setTimeout(() => (element("refused").hidden = true), REFUSAL_MS);
}

function showStatus(text) {
  Object.assign(element("status"), { textContent: text, hidden: !text });
  if (!state.ended) return;
  setText(element("report"), "The report");
  setText(element("quit"), "Exit hoistway");
}

function showPace() {
  if (!element("play")) return;
  setText(element("play"), state.paused ? "Play" : "Pause");
  const paces = [...new Set([...PACES, state.pace])].sort((a, b) => a - b);
  fillChoice("pace", paces.map((pace) => [pace, `${pace}×`]), state.pace);
}

async function explain(person) {
  const [card, text] = [element("why"), element("why").firstElementChild];
  card.hidden = false;
  setText(text, `Looking up person ${person}…`);
  try {
    setText(text, await (await fetch(address(`/why/${person}`))).text());
  } catch {
    setText(text, "There is no answer: the connection is lost.");
  }
  card.focus();
}

socket.addEventListener("message", ({ data }) => take(JSON.parse(data)));
socket.addEventListener("close", ({ reason }) => {
  const cause = state.ended ? `${state.ended}\nhoistway has exited.` : "The connection is lost. Reload to try again.";
  showStatus(reason || cause);
  state.over = element("files").hidden = true;
  if (views) show();
});
bankChoice.addEventListener("change", redraw);
addEventListener("resize", () => JSON.stringify(roomForBuilding()) === room || redraw());
element("play")?.addEventListener("click", () => send(state.paused ? "resume" : "pause"));
element("step")?.addEventListener("click", () => send("step"));
element("pace")?.addEventListener("change", () => send(`pace ${element("pace").value}`));
element("quit").addEventListener("click", ({ detail }) => {
  if (detail < 2) send(state.ended ? "leave" : "quit"); // or a double click would do both
});
element("report").href = address("/report");
element("script").href = address("/recording");
