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

function plot(element, data, layout, config = {}) {
  return Plotly.react(element, data, { template: TEMPLATE, ...layout }, {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["toImage", "resetScale2d"]],
    ...config,
  });
}

async function drawCharts() {
  for (const source of document.querySelectorAll(".chart + script")) {
    await new Promise((resume) => setTimeout(resume)); // the page answers keys between two charts
    const { data, layout } = JSON.parse(source.textContent);
    await plot(source.previousElementSibling, data, layout);
  }
}
