// The look that every chart shares, and the drawing of those that come ready-made in the page.

const AXIS = {
  automargin: true,
  gridcolor: "#e7ebf0",
  zerolinecolor: "#c5ccd6",
  ticklabelstandoff: 4,
  title: { standoff: 8 },
};
const TEMPLATE = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1b2430" },
    margin: { l: 10, r: 14, t: 28, b: 10 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: AXIS,
    yaxis: AXIS,
    hovermode: "closest",
  },
};

// For each chart's element, a function that makes its figure of the whole run. paper.js prints these.
const figures = new Map([...document.querySelectorAll(".chart + script")]
  .map((source) => [source.previousElementSibling, () => JSON.parse(source.textContent)]));

/** Plotly reads tags and entities in its labels; users' text must stay as typed. */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// Plotly would take a swipe for a zoom. Kept from it, a swipe scrolls the page, and a tap still
// reaches it as a click.
addEventListener("touchstart", (event) => {
  if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
}, { capture: true, passive: true });

function plot(element, data, layout, config = {}) {
  return Plotly.react(element, data, { template: TEMPLATE, ...layout }, {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["toImage", "resetScale2d"]],
    ...config,
  });
}

async function drawCharts() {
  for (const element of document.querySelectorAll(".chart")) {
    await new Promise((resume) => setTimeout(resume)); // the page answers keys between two charts
    const { data, layout } = figures.get(element)();
    await plot(element, data, layout);
  }
}
