// Gets the page ready for paper; paper.css does the rest. The browser waits for nothing once it has
// said `beforeprint`, and `chromium --print-to-pdf` says it before the charts are on the screen.
// So all of this is done at once, and relies on no chart having been drawn.

const [HALF_WIDTH, FULL_WIDTH] = [400, 820]; // pixels to draw in; the copy is then scaled to its place
const LONG_LABEL = 26; // characters, which would leave half a page no room for the plot

function hasLongLabels({ yaxis }) {
  return (yaxis?.ticktext ?? []).some((label) => label.length > LONG_LABEL);
}

/** Plotly's own drawing has a fixed size in pixels. This copy shrinks and grows with the paper. */
function paperCopy({ data, layout }, width, height) {
  const easel = document.body.appendChild(document.createElement("div"));
  // Without WebGL or images to load, Plotly has finished drawing when it returns its promise.
  Plotly.newPlot(easel, data, { template: TEMPLATE, ...layout, width, height }, { staticPlot: true });
  const copy = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  copy.setAttribute("viewBox", `0 0 ${width} ${height}`);
  copy.classList.add("on-paper");
  for (const layer of easel.querySelectorAll(".main-svg")) copy.append(...layer.cloneNode(true).children);
  easel.remove();
  return copy;
}

const afterPrinting = [];

addEventListener("beforeprint", () => {
  if (afterPrinting.length) return; // still ready from the last time
  for (const folded of document.querySelectorAll("details:not([open])")) {
    folded.open = true;
    afterPrinting.push(() => (folded.open = false));
  }
  for (const [element, makeFigure] of figures) {
    const figure = makeFigure();
    const wide = !element.closest(".grid") || hasLongLabels(figure.layout);
    const height = Number.parseFloat(getComputedStyle(element).height);
    const copy = paperCopy(figure, wide ? FULL_WIDTH : HALF_WIDTH, height);
    copy.classList.toggle("wide", wide);
    element.before(copy);
    afterPrinting.push(() => copy.remove());
  }
});

addEventListener("afterprint", () => {
  for (const undo of afterPrinting.splice(0)) undo();
});
