// The part of the building that the reader has chosen to see: one bank, or all of them.

const bankChoice = document.getElementById("bank");
const OF_EVERY_BANK = -1; // as in tracks.py

function chosenView() {
  const index = run.banks.findIndex(({ name }) => name === bankChoice.value);
  const whole = index < 0;
  const banks = whole ? run.banks : [run.banks[index]];
  const { landings } = banks[0];
  const includes = (bank) => whole || bank === index || bank === OF_EVERY_BANK;
  return {
    name: bankChoice.value,
    whole,
    banks,
    includes,
    cars: banks.flatMap((bank) => bank.cars),
    low: whole ? 1 : landings[0].floor,
    high: whole ? run.floors.length : landings.at(-1).floor,
  };
}
