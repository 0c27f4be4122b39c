// Makes the report's picture clickable, by laying unseen targets over it. The desk has the same
// for the keyboard, and in a size for fingers.

function target(parent, box, name, act) {
  const rect = draw(parent, "rect", { ...box, class: "target" });
  draw(rect, "title", {}, name);
  rect.addEventListener("click", act);
  return rect;
}

function addTargets(view, section, send, explainQueue) {
  const row = { y: -section.storey / 2, height: section.storey };
  for (const bank of view.banks) {
    const group = [...document.querySelectorAll("#building [data-bank]")].find((each) => each.dataset.bank === bank.name);
    for (const landing of bank.landings) {
      const { floor } = landing;
      const [place, name] = [group.querySelector(`[data-floor="${floor}"]`), run.floors[floor - 1]];
      const width = BUTTON * section.buttons;
      ["up", "down"].forEach((direction, index) => {
        if (run.ticks || !landing[direction]) return;
        const box = { ...row, x: index * width, width };
        target(place, box, `${direction} on floor ${name}`, () => send(hallLine(direction, floor, bank.name))).dataset.press = direction;
      });
      const x = run.ticks ? 0 : 2 * width;
      target(place, { ...row, x, width: section.hall - x - 8 }, `Why do they wait on floor ${name}?`, () => explainQueue(bank.name, floor)).dataset.why = "";
    }
    for (const car of run.ticks ? [] : bank.cars) {
      const shaft = group.querySelector(`[data-shaft="${car}"]`);
      const [x, width] = ["x", "width"].map((key) => shaft.getAttribute(key));
      for (const floor of run.cars[car - 1].places.flat()) {
        const box = { x, width, y: section.over(floor), height: section.under(floor) - section.over(floor) };
        target(group, box, `floor ${run.floors[floor - 1]} in car ${car}`, () => send(`car ${car} ${floorWord(floor)}`));
      }
    }
  }
}
