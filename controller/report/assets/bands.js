// The faults in the chart of positions: labelled bands from on to off, in lanes above the top floor.

const LABELLED_LANES = 10; // one more takes all that are left over, without labels
const LANE = 20; // pixels, as are the next three
const LETTER = 6.4; // wide, at most, on average
const LEAST_BAND = 3;
const NEAR = 7; // a click this close to a band is meant for it

class FaultBands {
  /** Of the time from `from` to `to`, in a plotting area of about `size`. */
  constructor(view, from, to, size) {
    this.pixel = (to - from) / size.width; // in seconds
    this.bands = [];
    for (const [began, ended, car, label] of run.faultPeriods) {
      if (began > to || (ended ?? run.end) < from || (car && !view.cars.includes(car))) continue;
      const start = Math.max(began, from);
      const end = Math.max(Math.min(ended ?? run.end, to), start + LEAST_BAND * this.pixel);
      const length = (label.length * LETTER + 8) * this.pixel;
      const labelAt = Math.max(from, Math.min(start, to - length)); // it may outrun its band, but not the chart
      this.bands.push({ began, ended, label, start, end, labelAt, reach: [labelAt, Math.max(end, labelAt + length)] });
    }
    this.shareLanes();
    const lanes = this.bands.reduce((most, { lane }) => Math.max(most, lane + 1), 0);
    this.base = view.high + 0.5 + (view.high - view.low) / 50;
    this.lane = (this.base - view.low + 0.5) / (size.height / LANE - lanes); // in floors
    this.top = this.base + lanes * this.lane;
    this.bottom = view.low - 0.5;
  }

  /** The longest choose first, so that it is short ones that go without a label. */
  shareLanes() {
    const lanes = Array.from({ length: LABELLED_LANES }, () => []);
    const gap = 4 * this.pixel;
    for (const band of this.bands.toSorted((a, b) => b.end - b.start - (a.end - a.start))) {
      const isApart = ({ reach: [start, end] }) => end + gap <= band.reach[0] || band.reach[1] + gap <= start;
      const lane = lanes.findIndex((others) => others.every(isApart));
      lanes[lane]?.push(band);
      const leftOver = { labelled: false, lane: LABELLED_LANES, reach: [band.start, band.end] };
      Object.assign(band, lane < 0 ? leftOver : { labelled: true, lane });
    }
  }

  level({ lane }) {
    return this.base + (lane + 0.5) * this.lane;
  }

  /** The band at a point of the chart, with its label. */
  at(t, floor) {
    const distance = ({ reach: [start, end] }) => Math.max(start - t, t - end, 0);
    return this.bands
      .filter((band) => Math.abs(this.level(band) - floor) <= this.lane / 2 && distance(band) <= NEAR * this.pixel)
      .sort((one, other) => distance(one) - distance(other))[0];
  }

  data() {
    if (!this.bands.length) return [];
    const { bands } = this;
    const labelled = bands.filter((band) => band.labelled);
    const told = ({ label, began, ended }) =>
      literal(`${label}: ${timeText(began)} to ${ended === null ? "the end" : timeText(ended)}`);
    const shared = { legendgroup: "faults", showlegend: false, hoverinfo: "skip" };
    const [low, high] = [-0.42, 0.42].map((side) => (band) => this.level(band) + side * this.lane);
    return [
      {
        ...shared,
        name: "fault",
        showlegend: true,
        x: bands.flatMap(({ start, end }) => [start, end, end, start, start, null]),
        y: bands.flatMap((band) => [low, low, high, high, low].map((edge) => edge(band)).concat(null)),
        mode: "lines",
        fill: "toself",
        fillcolor: "#f9d9d5",
        line: { width: 1, color: "#dd8f88" },
      },
      {
        ...shared,
        x: labelled.map(({ labelAt }) => labelAt + 4 * this.pixel),
        y: labelled.map((band) => this.level(band)),
        text: labelled.map(({ label }) => literal(label)),
        mode: "text",
        textposition: "middle right",
        textfont: { color: "#7d1712" },
      },
      {
        ...shared,
        x: bands.map(({ start, end }) => (start + end) / 2),
        y: bands.map((band) => this.level(band)),
        hovertext: bands.map(told),
        hoverinfo: "text",
        mode: "markers",
        marker: { opacity: 0, color: "#b3261e" },
      },
    ];
  }
}
