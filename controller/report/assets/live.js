// The live page. It writes what the server sends into the tracks that the playback's views read,
// and simulates nothing. web/frames.py says what a frame holds.

const TRACK = "track ";
const PACES = [0.25, 0.5, 1, 2, 5, 10, 30, 100];
const LEAST_ROOM = 380; // pixels for the stage; in a lower window the page scrolls
const LEAST_FOR_THREE_COLUMNS = 1000;
const PHONE = 600; // as in live.css

const address = (path) => `${path}${location.search}`;
const socket = new WebSocket(`ws://${location.host}${address("/live")}`);
const state = { over: false };
const [narration, why] = [new LiveNarration(), new Why(state)];
let room = null; // that the building was drawn for
let [views, desk, frameAsked] = [null, null, false];

function send(line) {
  if (socket.readyState === WebSocket.OPEN) socket.send(line);
}

/** In place, as the views hold on to a track's lists. */
function setTrack(name, [t, value]) {
  const [times, indices] = (run.tracks[name] ??= [[], []]);
  times[0] = t;
  indices[0] ??= run.values.length;
  run.values[indices[0]] = value;
}

function take(news) {
  for (const [key, value] of Object.entries(news)) {
    if (key.startsWith(TRACK)) setTrack(key.slice(TRACK.length), value);
    else state[key] = value;
  }
  state.over = Boolean(state.ended);
  if ("ended" in news || "run" in news) showStatus(state.ended);
  if (news.refused) showRefusal(news.refused);
  if (!state.run) return; // the first has failed to start
  if ("run" in news) beginRun();
  else if (news.answer) showRefusal(news.answer[1]); // one from before this tab opened is stale
  const changed = "run" in news ? state : news;
  if (changed.narration) narration.add(state.narration);
  if (changed.figures) showFigures(state.figures);
  if (changed.warnings) showWarnings(state.warnings);
  if (changed.broken) showBroken(state.broken);
  if ("pace" in changed || "paused" in changed) showPace();
  if (!views) {
    if (isOverview(chosenView()) && innerWidth < LEAST_FOR_OVERVIEW) bankChoice.value = run.banks[0].name;
    setUp();
  }
  if (!frameAsked) requestAnimationFrame(show);
  frameAsked = true;
}

function beginRun() {
  narration.clear();
  element("broken").replaceChildren();
  element("refused").hidden = true;
  why.close();
}

/** Gives the stage what the window has left, and returns the building's part of that. */
function shareRoom() {
  const stage = document.querySelector(".stage");
  const left = innerHeight - (stage.getBoundingClientRect().top + scrollY) - 14;
  stage.style.setProperty("--room", `${Math.max(Math.floor(left), LEAST_ROOM)}px`);
  return JSON.stringify(roomForBuilding());
}

function setUp() {
  const view = chosenView();
  const isTight = innerWidth > PHONE && (innerWidth < LEAST_FOR_THREE_COLUMNS || isOverview(view));
  document.querySelector(".stage").classList.toggle("two-columns", isTight);
  shareRoom();
  const picture = buildingPicture(view);
  room = shareRoom();
  views = [picture, carsPanel(view), faultsPanel(), ...(run.lab ? [labPanels(view, state)] : [])];
  addTargets(view, picture.section, send, (bank, floor) => {
    const first = state.waiting.find((each) => each.bank === bank && each.floor === floor);
    if (first) why.open(first.person);
  });
  desk ??= new Desk(send, (person) => why.open(person));
  desk.follow(view);
  narration.showBank();
}

function redraw() {
  if (!views) return;
  setUp();
  show();
}

function show() {
  frameAsked = false;
  setText(element("now"), timeText(state.t));
  for (const view of views) view.show(state.t);
  if (state.progress) showGoal(state);
  desk.show(state);
  document.body.dataset.ready = "true";
}

function showStatus(text) {
  Object.assign(element("status"), { textContent: text, hidden: !text });
  element("status").classList.toggle("violation", Boolean(state.failed));
  [element("quit").disabled, element("leave").disabled] = [state.over, !state.ended];
  for (const [id, path] of [["report", "/report"], ["script", "/recording"]]) {
    if (state.files) element(id).href = address(path);
    else element(id).removeAttribute("href");
  }
}

function showPace() {
  if (!element("play")) return;
  setText(element("play"), state.paused ? "Play" : "Pause");
  const paces = [...new Set([...PACES, state.pace])].sort((a, b) => a - b);
  fillChoice("pace", paces.map((pace) => [pace, `${pace}×`]), state.pace);
}

socket.addEventListener("message", ({ data }) => take(JSON.parse(data)));
socket.addEventListener("close", ({ reason }) => {
  const cause = state.ended ? `${state.ended}\nhoistway has exited.` : "The connection is lost. Reload to try again.";
  Object.assign(state, { over: true, files: false });
  showStatus(reason || cause);
  for (const key of document.querySelectorAll("#run-keys button")) key.disabled = true;
  if (views) show();
});
bankChoice.addEventListener("change", redraw);
// A notice that comes or goes changes the room too.
const fit = () => views && shareRoom() !== room && redraw();
addEventListener("resize", fit);
for (const above of document.querySelectorAll("#status, #warnings, #broken, .controls")) {
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(above);
}
element("play")?.addEventListener("click", () => send(state.paused ? "resume" : "pause"));
element("step")?.addEventListener("click", () => send("step"));
element("pace")?.addEventListener("change", () => send(`pace ${element("pace").value}`));
for (const id of ["again", "quit", "leave"]) element(id).addEventListener("click", () => send(id));
