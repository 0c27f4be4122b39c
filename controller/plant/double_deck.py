"""Two cabins on one drive. Their doors move together, and their people pass side by side.

To the elevator this looks like one `Cabin`. So the program holds the doors until the busier deck
is done, and passes hall calls when either deck is full.
"""

from dataclasses import dataclass

from controller.model.car_io import Sensors
from controller.plant.boarding import OfferAnswer
from controller.plant.cabin import Cabin


@dataclass(eq=False)
class DoubleDeck:
    sensors: Sensors  # the car's; each cabin has readings of its own
    cabins: tuple[Cabin, ...]

    @property
    def last_exit_us(self) -> int:
        return max(cabin.last_exit_us for cabin in self.cabins)

    def overload(self, on: bool) -> None:
        self.cabins[0].overload(on)

    def expect_people(self, expected: bool) -> None:
        for cabin in self.cabins:
            cabin.expect_people(expected)

    def let_out(self) -> None:
        for cabin in self.cabins:
            cabin.let_out()
        self._merge_readings()

    def let_in(self) -> None:
        for cabin in self.cabins:
            cabin.let_in()
        self._merge_readings()

    def take_answer(self, answer: OfferAnswer) -> None:
        self.cabins[answer.deck].take_answer(answer)
        self._merge_readings()

    def _merge_readings(self) -> None:
        car, lower, upper = self.sensors, self.cabins[0].readings, self.cabins[1].readings
        fuller, emptier = (lower, upper) if lower.load > upper.load else (upper, lower)
        car.load = 2 * fuller.load
        car.one_deck_has_room = emptier.load < self.cabins[0].scale.capacity
        car.entered = lower.entered + upper.entered
        car.beam = lower.beam or upper.beam
        car.beam_clear_us = max(lower.beam_clear_us, upper.beam_clear_us)
        car.entering = lower.entering or upper.entering
        car.leaving = lower.leaving or upper.leaving
