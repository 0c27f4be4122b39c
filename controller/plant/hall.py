"""One bank's part of a floor: its buttons or its keypad, and the people who wait there.

People go by what they see: the lamps, an open door, its signs, and room in the car.
`boarding.py` explains the mail with the cars.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.building.ways import Ride
from controller.events.types import HallButton
from controller.kernel.actor import Actor, Wake
from controller.plant.boarding import (
    Boarded,
    Gone,
    LeaveQueue,
    Locked,
    Offer,
    OfferAnswer,
    PutOut,
    Requeued,
)
from controller.plant.floor import Floor
from controller.plant.scheduler import Occupancy
from controller.signals.addresses import SCHEDULER, car_address
from controller.signals.io import (
    FloorIO,
    FloorProgram,
    HallRequest,
    KeyedIn,
    SteppedUp,
    TicketsChecked,
)
from controller.signals.messages import Doorway, HallPress, Person, Switch
from devices.button import Button
from devices.keypad import Keypad
from devices.lamp import Lamp
from devices.shaft import Direction


@dataclass(eq=False)
class HallPanel:
    """A floor's up and down buttons, and their lamps."""

    actor: Actor
    floor: int
    _buttons: dict[Direction, Button] = field(
        default_factory=lambda: {"up": Button(), "down": Button()}
    )
    _lamps: dict[Direction, Lamp] = field(default_factory=lambda: {"up": Lamp(), "down": Lamp()})

    def is_lit(self, direction: Direction) -> bool:
        return self._lamps[direction].on

    def press(self, direction: Direction) -> None:
        self._buttons[direction].press(self.actor.now)

    def is_down(self, direction: Direction) -> bool:
        return self._buttons[direction].is_down(self.actor.now)

    def light(self, direction: Direction, on: bool) -> None:
        if on != (lamp := self._lamps[direction]).on:
            lamp.switch(on)
            name = "hall_button_lit" if on else "hall_button_cleared"
            self.actor.emit(HallButton(self.actor.t, name, self.floor, direction))


@dataclass(kw_only=True, eq=False)
class Hall(Floor):
    bank: Bank
    deck: int  # the one that stops here, counted from 0
    program: FloorProgram
    keyed_floors: frozenset[int]  # whoever is bound for one keys it in; the others press a button
    limited: bool  # whether the scheduler needs to hear who occupies this floor
    watched: bool = False  # whether it needs to hear who waits, as the bank has a rival
    _panel: HallPanel = field(init=False)
    _keypad: Keypad = field(default_factory=Keypad)
    _waiting: dict[HallRequest, deque[Person]] = field(default_factory=dict)  # none is empty
    # By car.
    _doorways: dict[int, Doorway] = field(default_factory=dict)  # while its door is not closed
    _room: dict[int, int] = field(default_factory=dict)  # counted down as people board
    _destinations: dict[int, list[int]] = field(default_factory=dict)  # the sign over its door
    # Whom it is here for, until it has gone.
    _served: dict[int, list[HallRequest]] = field(default_factory=dict)
    # They occupy the floor until its door closes.
    _boarded: Counter[int] = field(default_factory=Counter)

    def start(self) -> None:
        self._panel, tickets = HallPanel(self, self.number), self._keypad.tickets
        self.program.start(
            FloorIO(self, self._panel, self._doorways, self._room, tickets, self._destinations)
        )

    @property
    def has_work(self) -> bool:
        return bool(self._waiting) or self._panel.is_lit("up") or self._panel.is_lit("down")

    def read(self, message: object) -> None:
        if isinstance(message, Doorway):
            self._meet(message)
        elif isinstance(message, Offer):
            self._hand_over(message.car)
        elif isinstance(message, Person):
            self._arrive(message)
        elif isinstance(message, Gone):
            self._notice_gone(message.car)
        elif isinstance(message, PutOut):
            self._take_in(message.person)
        elif isinstance(message, LeaveQueue):
            self._let_go(message.person)
        elif isinstance(message, HallPress):
            self._press(message)
        elif isinstance(message, Switch):  # the fire alarm
            self.program.read(message)
            self._call_again()
        elif not isinstance(message, Wake):
            self.program.read(message)

    def react(self) -> None:
        self.program.scan()

    # Calling a car.

    def _arrive(self, person: Person) -> None:
        destination = person.destination
        direction: Direction = "up" if destination > self.number else "down"
        keys_in = destination in self.keyed_floors
        queue = HallRequest(direction, destination) if keys_in else HallRequest(direction)
        self._waiting.setdefault(queue, deque()).append(person)
        sees_room = False
        for car, doorway in self._doorways.items():
            if doorway.door != "closing" and queue in self._served.get(car, ()):
                self.send(car_address(self.bank, car), SteppedUp(direction))
                sees_room |= self._room[car] > 0
        if keys_in:
            self._keypad.issue(destination)
            self.program.read(KeyedIn(destination))
        elif not sees_room:
            self._press(HallPress(direction))

    def _take_in(self, person: Person) -> None:
        if self.limited:
            self._report_occupancy(1)
        self._arrive(person)
        if self.watched and person.traveller:
            ends = self._in_building(self.number), self._in_building(person.destination)
            self.send(SCHEDULER, Requeued(person.traveller, Ride(self.bank.name, *ends)))

    def _let_go(self, number: int) -> None:
        queue, person = next(
            (queue, person)
            for queue, people in self._waiting.items()
            for person in people
            if person.number == number
        )
        self._waiting[queue].remove(person)
        if not self._waiting[queue]:
            del self._waiting[queue]
        if queue.destination:
            self._keypad.collect(queue.destination)

    def _press(self, press: HallPress) -> None:
        self._panel.press(press.direction)
        self.program.read(press)

    def _call_again(self) -> None:
        """Lets whoever has no car here for them make sure that one is called."""
        for queue in self._waiting:
            if any(queue in served for served in self._served.values()):
                continue
            if queue.destination:
                self.program.read(KeyedIn(queue.destination, again=True))
            elif not self._panel.is_lit(queue.direction):
                self._press(HallPress(queue.direction))

    # Boarding.

    def _meet(self, doorway: Doorway) -> None:
        self.follow(doorway)
        car = doorway.car
        if doorway.door == "closed":
            self._release(car)
            return
        before = self._doorways.get(car)
        self._doorways[car] = doorway
        self._room[car] = doorway.room
        if doorway.door == "closing" and doorway.admits:
            return
        # People choose when the door starts to open, and again only if the car's signs change.
        if before and before.door != "closing" and _same_signs(doorway, before):
            return
        if before is None or before.direction != doorway.direction or not doorway.admits:
            self._destinations.pop(car, None)  # the sign goes blank when the lantern changes
        self.program.read(doorway)
        self._read_signs(doorway)

    def _read_signs(self, doorway: Doorway) -> None:
        car, direction = doorway.car, doorway.direction
        served_others = self._served.pop(car, None)
        if doorway.admits and direction:
            served = self._served[car] = [HallRequest(direction)]
            if car in self._destinations:
                served += [HallRequest(direction, floor) for floor in self._destinations[car]]
            if self._queues_for(car):
                self.send(car_address(self.bank, car), SteppedUp(direction))
        if served_others:
            self._call_again()

    def _hand_over(self, car: int) -> None:
        waiting = self._waiting
        queues = self._queues_for(car)
        person, more = None, False
        if queues:
            queue = queues[0] if len(queues) == 1 else min(queues, key=self._first_in)
            person = (people := waiting[queue]).popleft()
            if not people:
                del waiting[queue]
            more = bool(people) or len(queues) > 1
            self._room[car] -= 1
            if self.limited:
                self._boarded[car] += 1
            if self.watched:
                self.send(SCHEDULER, Boarded(person.number))
        if self.keyed_floors:
            if person and person.destination in self.keyed_floors:
                self._keypad.collect(person.destination)
            self.program.read(TicketsChecked(car))
        self.send(car_address(self.bank, car), OfferAnswer(person, more, self.deck))

    def _queues_for(self, car: int) -> list[HallRequest]:
        return [queue for queue in self._served.get(car, []) if queue in self._waiting]

    def _first_in(self, queue: HallRequest) -> int:
        """Returns the number of its first person. Whoever came sooner has a lower one."""
        return self._waiting[queue][0].number

    def _release(self, car: int) -> None:
        del self._doorways[car]
        if self.limited and self._boarded[car]:
            self._report_occupancy(-self._boarded.pop(car))
        left_behind = bool(self._queues_for(car))
        if not left_behind:
            self._served.pop(car, None)
        self.send(car_address(self.bank, car), Locked(left_behind))

    def _report_occupancy(self, change: int) -> None:
        self.send(SCHEDULER, Occupancy(self._in_building(self.number), change))

    def _in_building(self, floor: int) -> int:
        return self.bank.places[floor - 1][self.deck]

    def _notice_gone(self, car: int) -> None:
        if car not in self._doorways:  # else it has opened again instead
            self._served.pop(car, None)
            self._call_again()


def _same_signs(one: Doorway, other: Doorway) -> bool:
    same_arrow = one.direction == other.direction
    return same_arrow and one.admits == other.admits and one.answered == other.answered
