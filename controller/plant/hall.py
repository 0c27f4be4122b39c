"""One bank's part of a floor: its buttons or its keypad, and the people who wait there.

People go by what they see: the lamps, an open door, its signs, and room in the car.
`boarding.py` explains the mail with the cars.
"""

from collections import Counter, deque
from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.building.ways import Ride
from controller.events.types import HallButton, PersonGaveUp
from controller.kernel.actor import Actor, Wake
from controller.plant.boarding import (
    Gone,
    LeaveQueue,
    Locked,
    Offer,
    OfferAnswer,
    PutOut,
    Requeued,
    WaitOver,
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
from controller.signals.messages import Doorway, HallPress, OutOfPatience, Person, Switch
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
    _keypad: Keypad[HallRequest] = field(default_factory=Keypad)
    _waiting: dict[HallRequest, deque[Person]] = field(default_factory=dict)  # none is empty
    _leaving: list[Person] = field(default_factory=list)  # unless the car that is here takes them
    # By car.
    _doorways: dict[int, Doorway] = field(default_factory=dict)  # while its door is not closed
    _room: dict[int, int] = field(default_factory=dict)  # counted down as people board
    _signs: dict[int, list[HallRequest]] = field(default_factory=dict)  # over its door
    # Whom it is here for, until it has gone.
    _served: dict[int, list[HallRequest]] = field(default_factory=dict)
    # They occupy the floor until its door closes.
    _boarded: Counter[int] = field(default_factory=Counter)

    def start(self) -> None:
        self._panel, tickets = HallPanel(self, self.number), self._keypad.tickets
        self.program.start(
            FloorIO(self, self._panel, self._doorways, self._room, tickets, self._signs)
        )

    @property
    def has_work(self) -> bool:
        return bool(self._waiting) or self._panel.is_lit("up") or self._panel.is_lit("down")

    def read(self, message: object) -> None:
        if isinstance(message, Doorway):
            self._meet(message)
        elif isinstance(message, Offer):
            self._hand_over(message.car, message.room)
        elif isinstance(message, Person):
            self._arrive(message)
        elif isinstance(message, Gone):
            self._notice_gone(message.car)
        elif isinstance(message, PutOut):
            self._take_in(message.person)
        elif isinstance(message, LeaveQueue):
            self._let_go(message.person)
        elif isinstance(message, OutOfPatience):
            self._leaving.append(message.person)
            self._give_up()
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

    def _request(self, person: Person) -> HallRequest:
        """Whoever cannot take just any car keys in their floor, and their size if that is why."""
        floor, destination, space = self.number, person.destination, person.space
        direction: Direction = "up" if destination > floor else "down"
        keyed = destination if destination in self.keyed_floors else None
        if space > 1:
            able = self.bank.cars_for(floor, direction, keyed)
            if able != self.bank.cars_for(floor, direction, keyed, space):
                return HallRequest(direction, destination, space)
        return HallRequest(direction, keyed)

    def _arrive(self, person: Person) -> None:
        queue = self._request(person)
        direction = queue.direction
        self._waiting.setdefault(queue, deque()).append(person)
        if (traveller := person.traveller) and traveller.patience_us:
            self.after(max(1, traveller.patience_us - traveller.waited_us), OutOfPatience(person))
        sees_room = False
        for car, doorway in self._doorways.items():
            if doorway.door != "closing" and queue in self._served.get(car, ()):
                self.send(car_address(self.bank, car), SteppedUp(direction))
                sees_room |= self._room[car] >= person.space
        if queue.destination:
            self._keypad.issue(queue)
            self.program.read(KeyedIn(queue))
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
        self._remove(queue, person)

    def _give_up(self) -> None:
        """Lets those leave whose patience has run out, unless a car is here for them."""
        due, self._leaving = self._leaving, []
        for person in due:
            if person not in self._waiting.get(queue := self._request(person), ()):
                continue
            if self._has_a_car(queue):
                self._leaving.append(person)
                continue
            self._remove(queue, person)
            self.emit(PersonGaveUp(self.t, "person_gave_up", person.number, self.number))
            if self.limited:
                self._report_occupancy(-1)
            if self.watched:
                self.send(SCHEDULER, WaitOver(person.number, boarded=False))

    def _remove(self, queue: HallRequest, person: Person) -> None:
        (people := self._waiting[queue]).remove(person)
        if not people:
            del self._waiting[queue]
        if queue.destination:
            self._keypad.collect(queue)

    def _has_a_car(self, queue: HallRequest) -> bool:
        return any(queue in served for served in self._served.values())

    def _press(self, press: HallPress) -> None:
        self._panel.press(press.direction)
        self.program.read(press)

    def _call_again(self) -> None:
        """Lets whoever has no car here for them make sure that one is called."""
        if self._leaving:
            self._give_up()
        for queue in self._waiting:
            if self._has_a_car(queue):
                continue
            if queue.destination:
                self.program.read(KeyedIn(queue, again=True))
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
            self._signs.pop(car, None)  # the sign goes blank when the lantern changes
        self.program.read(doorway)
        self._read_signs(doorway)

    def _read_signs(self, doorway: Doorway) -> None:
        car, direction = doorway.car, doorway.direction
        served_others = self._served.pop(car, None)
        if doorway.admits and direction:
            self._served[car] = [HallRequest(direction), *self._signs.get(car, [])]
            if self._queues_for(car):
                self.send(car_address(self.bank, car), SteppedUp(direction))
        if served_others:
            self._call_again()

    def _hand_over(self, car: int, room: int) -> None:
        person, keyed = None, bool(self.keyed_floors)
        queues = self._queues_for(car)
        if first := self._first_to_fit(queues, room):
            queue, person = first
            self._remove(queue, person)
            keyed |= queue.destination is not None
            self._room[car] -= person.space
            if self.limited:
                self._boarded[car] += 1
            if self.watched:
                self.send(SCHEDULER, WaitOver(person.number, boarded=True))
        if keyed:
            self.program.read(TicketsChecked(car))
        more = first is not None and (len(queues) > 1 or first[0] in self._waiting)
        self.send(car_address(self.bank, car), OfferAnswer(person, more, self.deck))

    def _queues_for(self, car: int) -> list[HallRequest]:
        return [queue for queue in self._served.get(car, []) if queue in self._waiting]

    def _first_to_fit(
        self, queues: list[HallRequest], room: int
    ) -> tuple[HallRequest, Person] | None:
        """Of several queues it takes the one whose person has the lower number: who came sooner."""
        first: tuple[HallRequest, Person] | None = None
        for queue in queues:
            for person in self._waiting[queue]:
                if person.space <= room:
                    if first is None or person.number < first[1].number:
                        first = queue, person
                    break
        return first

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
