"""The riders of one deck, and its side of boarding. They go by the door and the signs."""

from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.events.types import Leaving, PersonBoarded, PersonLeft
from controller.plant.boarding import Offer, OfferAnswer, Onward, PutOut
from controller.plant.parts import CarPart, DoorOperator
from controller.signals.addresses import SCHEDULER, hall_address
from controller.signals.io import Sensors, Signs
from controller.signals.messages import Person
from devices.load_sensor import LoadSensor


@dataclass(eq=False)
class Cabin(CarPart):
    bank: Bank
    signs: Signs
    door: DoorOperator
    scale: LoadSensor
    readings: Sensors  # of its load and its doorway: the car's own sensors, if it has one deck
    deck: int = 0
    last_exit_us: int = 0  # when a ride last ended here
    # By destination, in boarding order.
    _riders: dict[int, list[Person]] = field(default_factory=dict)
    _offer_due: bool = False  # somebody on the landing may want to get in

    def room(self) -> int:
        """Returns the places for people on this landing, once those bound for it have left."""
        room = self.scale.capacity - self.scale.load
        for leaving in self._riders.get(self.sensors.floor, ()):
            room += leaving.space
        return room

    def overload(self, on: bool) -> None:
        self.scale.overweight = self.sensors.overweight = on

    def expect_people(self, expected: bool) -> None:
        self._offer_due = expected

    def let_out(self) -> None:
        """Lets riders out through the open door, one at a time, as the doorway is free."""
        floor, readings = self.sensors.floor, self.readings
        if readings.entering:
            return
        while floor in self._riders or (self.signs.asks_out and self._riders):
            if self.actor.now < readings.beam_clear_us:
                readings.leaving = True
                return
            self._let_one_out(floor if floor in self._riders else next(iter(self._riders)))
        readings.leaving = False

    def let_in(self) -> None:
        """Offers the floor a place at the open door, for when the doorway is free."""
        readings, signs, scale = self.readings, self.signs, self.scale
        until_free = readings.beam_clear_us - self.actor.now
        readings.beam = until_free > 0
        if readings.entering:
            return
        if readings.leaving:
            self.door.wake_at(readings.beam_clear_us)
        elif (
            self._offer_due and signs.admits and not signs.asks_out and scale.load < scale.capacity
        ):
            self._offer_due, readings.entering = False, True
            offer = Offer(self.spec.local_number, scale.capacity - scale.load)
            self.actor.send(self._hall(), offer, max(0, until_free))

    def take_answer(self, answer: OfferAnswer) -> None:
        actor, readings, scale, person = self.actor, self.readings, self.scale, answer.person
        readings.entering = False
        self._offer_due |= answer.more
        if person:
            scale.step_in(person.space)
            readings.load, readings.entered = scale.load, scale.entered
            self._riders.setdefault(person.destination, []).append(person)
            car, floor, deck = (
                self.spec.local_number,
                self.sensors.floor,
                self.deck_field(self.deck),
            )
            actor.emit(PersonBoarded(actor.t, "person_boarded", person.number, car, floor, deck))
            readings.beam_clear_us = actor.now + person.transfers[self.spec.door_kind].boarding_us

    def _hall(self) -> int:
        return hall_address(self.bank, self.sensors.floor, self.deck)

    def _let_one_out(self, destination: int) -> None:
        actor, floor = self.actor, self.sensors.floor
        rider = (bound_there := self._riders[destination]).pop(0)
        if not bound_there:
            del self._riders[destination]
        self.scale.step_out(rider.space)
        self.readings.load = self.scale.load
        self.readings.beam_clear_us = actor.now + rider.transfers[self.spec.door_kind].leaving_us
        reason = self._reason_to_leave(rider)
        car, deck = self.spec.local_number, self.deck_field(self.deck)
        actor.emit(PersonLeft(actor.t, "person_left", rider.number, car, floor, reason, deck))
        if reason == "put_out":
            actor.send(self._hall(), PutOut(rider))
            return
        self.last_exit_us = actor.now
        if reason == "transfer" and rider.traveller:
            in_building = self.bank.places[floor - 1][self.deck]
            actor.send(
                SCHEDULER, Onward(rider.traveller, self.bank.name, in_building, rider.onward)
            )

    def _reason_to_leave(self, rider: Person) -> Leaving:
        at_their_stop = rider.destination == self.sensors.floor
        if at_their_stop and not rider.onward:
            return "delivered"
        if self.sensors.fire_recall == self.sensors.floor:
            return "evacuated"
        return "transfer" if at_their_stop else "put_out"


@dataclass(eq=False)
class DoubleDeck:
    """Two cabins on one drive. Their doors move together, and their people pass side by side.

    To the elevator this looks like one `Cabin`. So the program holds the doors until the busier
    deck is done, and passes hall calls when either deck is full.
    """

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
