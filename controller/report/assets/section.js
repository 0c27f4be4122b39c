// The measures of the picture, in pixels: how large things are, and where each floor lies.
// It is laid out for the room that it has, since scaling it down would make its text too small.

const MOST_CARS_IN_DETAIL = 8; // of several banks
const FOLD_FROM = 7; // floors in an express zone
const PERSON = 11; // wide, at full size
const BUTTON = 13; // likewise
const LEAST_STOREY = 14; // that holds a line of text; only an overview has lower ones
const LEAST_SHAFT = 12;
const LEAST_FOR_OVERVIEW = 600; // a narrower page opens on one bank, which it can show whole

const isOverview = ({ banks, cars }) => banks.length > 1 && cars.length > MOST_CARS_IN_DETAIL;

/** Runs of neighbouring floors from `low` to `high` that are not among `served`, as [first, last]. */
function zonesWithout(served, low, high) {
  const zones = [];
  for (let floor = low; floor <= high; floor++) {
    if (served.includes(floor)) continue;
    if (zones.at(-1)?.[1] === floor - 1) zones.at(-1)[1] = floor;
    else zones.push([floor, floor]);
  }
  return zones;
}

class Section {
  /** Takes the height that it may fill. `spread` then gives it its widths. */
  constructor(view, height) {
    const { banks, cars, low, high, whole } = view;
    const served = banks.flatMap((bank) => bank.landings.map(({ floor }) => floor));
    const zones = whole ? [] : zonesWithout(served, low, high);
    this.folds = zones.filter(([first, last]) => last - first + 1 >= FOLD_FROM);
    this.decks = run.cars[cars[0] - 1].places[0].length; // matters only where one bank is shown
    this.low = low;
    this.floors = Array.from({ length: high - low + 1 }, (_, index) => low + index);
    const shares = this.floors.map((floor) => {
      const fold = this.foldAt(floor);
      return fold ? (2 + 2 * this.decks) / (fold[1] - fold[0] + 1) : 1;
    });
    const storeys = shares.reduce((sum, share) => sum + share);

    this.overview = isOverview(view);
    this.head = run.banks.length > 1 ? 38 : 22;
    this.foot = this.overview ? 5 : 2;
    const fitting = Math.floor((4 * (height - this.head - this.foot)) / storeys) / 4;
    this.storey = this.overview
      ? clamp(fitting, 5, 22)
      : clamp(fitting, LEAST_STOREY, clamp(Math.floor(440 / storeys), 24, 96));
    this.symbols = clamp(this.storey / 19, 0.36, 1); // the scale of people, and the least of buttons
    this.deck = this.storey < 12 ? this.storey : Math.min(this.storey - (this.storey < 20 ? 1 : 3), 56);

    this.slabs = [this.head + storeys * this.storey]; // under each floor, and last the roof
    for (const share of shares) this.slabs.push(this.slabs.at(-1) - share * this.storey);
    this.height = this.slabs[0] + this.foot;
  }

  /** Shares a width between shafts and halls. Drawn people give way first: their number stays. */
  spread({ banks, cars }, width) {
    const [fewest, most] = [this.overview ? 3 : 1, banks.length > 1 ? 3 : 10];
    const hall = (people) =>
      2 * BUTTON * this.buttons + (16 + people * PERSON) * this.symbols + (this.overview ? 27 : 22);
    const shaft = (people) => (width - banks.length * hall(people)) / cars.length;
    // Buttons grow with the storey, into what roomy shafts and a short queue leave over.
    this.buttons = this.symbols;
    const spare = run.ticks ? 0 : ((shaft(3) - 44) * cars.length) / banks.length / (2 * BUTTON);
    this.buttons = Math.max(this.symbols, Math.min(this.symbols + spare, this.storey / 17, 2.5));
    this.shaft = clamp(Math.max(shaft(most), Math.min(shaft(fewest), 40)), LEAST_SHAFT, 58);
    this.peopleDrawn = most;
    while (this.peopleDrawn > fewest && shaft(this.peopleDrawn) < this.shaft) this.peopleDrawn--;
    this.hall = hall(this.peopleDrawn);
    this.cabin = Math.max(this.shaft * 0.78, Math.min(this.shaft - 4, 30));
    this.numbered = this.cabin >= 24 && this.deck >= 11; // whether a load fits in a car as text
  }

  foldAt(floor) {
    return this.folds.find(([first, last]) => first <= floor && floor <= last);
  }

  under(floor) {
    return this.slabs[floor - this.low];
  }

  over(floor) {
    return this.under(floor + 1);
  }

  /** Of a storey. In a fold, it leaves room for a whole car, so that none seems to be at a landing. */
  middle(floor) {
    const fold = this.foldAt(floor);
    if (!fold) return (this.under(floor) + this.over(floor)) / 2;
    const [first, last] = fold;
    const [bottom, top] = [this.under(first) - this.storey / 2, this.over(last) + this.storey / 2];
    const upper = this.decks - 1;
    if (floor > last - upper) return top;
    return bottom + ((top + upper * this.storey - bottom) * (floor - first)) / (last - upper - first);
  }

  /** For 2.5, half-way between the middles of the second storey and the third. */
  level(position) {
    const below = clamp(Math.floor(position), this.low, this.floors.at(-2));
    const [from, to] = [this.middle(below), this.middle(below + 1)];
    return from + (position - below) * (to - from);
  }
}
