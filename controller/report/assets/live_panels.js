// What stands around the live picture: notices, figures, the goal, the narration, and "why".

const KEPT_LINES = 2000; // of narration
const REFUSAL_MS = 6000;
const WHY_EVERY_MS = 500;
let refusalTimer = null;

function part(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function showFigures(figures) {
  element("figures").replaceChildren();
  for (const [name, value] of figures) {
    const figure = part(element("figures"), "div");
    part(figure, "dt", name, "muted");
    part(figure, "dd", value);
  }
}

function showWarnings(warnings) {
  element("warnings").replaceChildren();
  for (const text of warnings) part(element("warnings"), "p", `Warning: ${text}`, "notice");
}

/** Only adds, so that one that the reader has opened stays open. */
function showBroken(violations) {
  for (const text of violations.slice(element("broken").children.length)) {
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

function faultsPanel() {
  const [panel, track] = [element("faults"), new Track("faults")];
  return {
    show(t) {
      const label = (kind) => run.words[kind]?.[1].toLowerCase() ?? kind;
      const faults = track.at(t).map(([kind, car]) => (car ? `${label(kind)} (car ${car})` : label(kind)));
      panel.hidden = !faults.length;
      setText(panel, `Switched on: ${faults.join(", ")}`);
    },
  };
}

/** Under each car of the lab, what only its own panel shows. */
function labPanels({ cars }, state) {
  const rows = [...document.querySelector("#cars tbody").rows].map((above) => {
    const row = Object.assign(document.createElement("tr"), { className: "panel" });
    above.after(row);
    row.insertCell();
    const cell = Object.assign(row.insertCell(), { colSpan: 3 });
    return [part(cell, "span"), part(cell, "span", "", "lamp")];
  });
  const showPanel = ([floor, stop], index) => {
    const { indicator, lamps } = state.panels[cars[index]];
    setText(floor, `floor indicator ${run.floors[indicator - 1] ?? "dark"}`);
    setText(stop, `stop lamp ${lamps.includes("stop") ? "lit" : "dark"}`);
    stop.classList.toggle("lit", lamps.includes("stop"));
  };
  return { show: () => rows.forEach(showPanel) };
}

function showGoal({ progress, verdict, seed, ended }) {
  document.querySelectorAll("#goal .limit").forEach((limit, index) => {
    const [value, share, isBeyond] = progress[index];
    limit.classList.toggle("beyond", isBeyond);
    limit.querySelector(".gauge div").style.width = `${100 * share}%`;
    setText(limit.querySelector(".so-far"), `Seed ${seed}${ended ? "" : ", so far"}: ${value}`);
    setText(limit.querySelector(".result"), verdict ? `In the end: ${verdict.results[index]}` : "");
  });
  element("verdict").hidden = !verdict;
  if (!verdict) return;
  element("verdict").className = verdict.passes ? "passed" : "notice";
  setText(element("verdict"), [verdict.headline, ...verdict.remarks].join("\n"));
}

/** Keeps the lines that it has seen. It follows the newest, unless the reader has scrolled back. */
class LiveNarration {
  constructor() {
    Object.assign(this, { list: element("narration"), last: 0, follows: true });
    this.list.tabIndex = 0;
    let top = 0;
    this.list.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.list;
      const isAtEnd = scrollHeight - scrollTop - clientHeight < 8;
      if (isAtEnd || scrollTop < top) this.follows = isAtEnd;
      top = scrollTop;
    };
    new ResizeObserver(() => this.follow()).observe(this.list);
  }

  clear() {
    Object.assign(this, { last: 0, follows: true });
    this.list.replaceChildren();
  }

  follow() {
    if (this.follows) this.list.scrollTop = this.list.scrollHeight;
  }

  add(lines) {
    const fresh = lines.filter(([number]) => number > this.last);
    if (!fresh.length) return;
    const missed = fresh[0][0] - this.last - 1; // in a fast run, or before this tab opened
    if (missed) this.line("", `(${missed} lines are not shown; the report has them all)`, "");
    for (const [, t, text, bank] of fresh) this.line(timeText(t), text, bank ?? "");
    this.last = fresh.at(-1)[0];
    while (this.list.children.length > KEPT_LINES) this.list.firstChild.remove();
    this.markLatest();
  }

  line(time, text, bank) {
    const line = part(this.list, "li");
    part(line, "span", time);
    part(line, "span", text);
    line.dataset.bank = bank;
    this.filter(line);
  }

  filter(line) {
    line.hidden = Boolean(bankChoice.value && line.dataset.bank) && line.dataset.bank !== bankChoice.value;
  }

  showBank() {
    for (const line of this.list.children) this.filter(line);
    this.markLatest();
  }

  markLatest() {
    for (const line of this.list.querySelectorAll(".latest")) line.className = "";
    const shown = [...this.list.children].filter((line) => !line.hidden);
    const time = (line) => line.firstChild.textContent;
    for (const line of shown.slice(shown.findLastIndex((each) => time(each) !== time(shown.at(-1))) + 1)) line.className = "latest";
    this.follow();
  }
}

/** Explains one person's wait, and keeps that up to date until they have arrived or it is closed. */
class Why {
  constructor(state) {
    Object.assign(this, { state, card: element("why"), text: element("why-text"), asking: null });
    element("close-why").addEventListener("click", () => this.close());
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  close() {
    this.asking = null;
    this.card.hidden = true;
  }

  async open(person) {
    const asking = (this.asking = {});
    this.card.hidden = false;
    setText(this.text, `Looking up person ${person}…`);
    this.card.focus();
    let shownFor = null;
    while (this.asking === asking && !this.text.querySelector("[data-final]")) {
      const [began, moment] = [performance.now(), `${this.state.t} ${this.state.ended}`];
      if (moment !== shownFor) await this.ask(person, asking);
      shownFor = moment;
      // An answer takes longer as the run goes on, and its time is taken from the run.
      await new Promise((resume) => setTimeout(resume, Math.max(WHY_EVERY_MS, 4 * (performance.now() - began))));
    }
  }

  async ask(person, asking) {
    const answer = await fetch(address(`/why/${person}`)).catch(() => null);
    const text = await answer?.text();
    if (this.asking !== asking) return;
    if (answer?.ok) this.text.innerHTML = text; // the server has escaped what is the user's
    else setText(this.text, text ?? "There is no answer: the connection is lost.");
  }
}
