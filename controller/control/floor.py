"""A floor's program: it turns presses into calls, tells the dispatcher, and clears them."""

from dataclasses import dataclass, field

from controller.building.banks import Bank
from controller.events.types import DestinationKeyed
from controller.kernel.wire import WIRE_MAIL, WireEnd, Wiring
from controller.signals.addresses import DISPATCHER, car_address
from controller.signals.io import FloorIO, FloorProgram, HallRequest, KeyedIn, TicketsChecked
from controller.signals.messages import (
    Doorway,
    FloorCalls,
    Hail,
    HallPress,
    Keyed,
    Riser,
    RollCall,
    StillKeyed,
    Switch,
)
from controller.signals.reports import Call
from controller.signals.rules import toward
from devices.shaft import Direction


@dataclass(eq=False)
class HallCalls:
    """The calls that a floor holds, and their lamps.

    A button holds one call. A call at a keypad books places in one car, so it is for no more people
    than the smallest deck holds; those who key in the same floor after that make a further call.
    """

    io: FloorIO
    floor: int
    deck: int
    bank: Bank
    keypads: bool  # if not, only what some cars cannot serve is keyed in, and it lights no arrow
    # Oldest first; none is empty.
    by_request: dict[HallRequest, list[Call]] = field(default_factory=dict)
    changed: bool = False  # since `take_changes`
    _made: int = 0

    @property
    def lit(self) -> tuple[Call, ...]:
        return tuple(call for calls in self.by_request.values() for call in calls)

    def take_changes(self) -> tuple[Call, ...]:
        self.changed = False
        return self.lit

    def booked(self, request: HallRequest) -> int:
        return sum(call.keyed for call in self.by_request.get(request, ()))

    def register(self, request: HallRequest, people: int = 1) -> None:
        if request not in self.by_request:
            if self._lights_arrow(request):
                self.io.panel.light(request.direction, True)
            self._add_call(request)
        if request.destination:
            self._book(request, people)

    def answer(self, request: HallRequest, call: Call) -> None:
        calls = self.by_request[request]
        calls.remove(call)
        self.changed = True
        self._announce("destination_cleared", request, call)
        if not calls:
            self.clear(request)

    def clear(self, request: HallRequest) -> None:
        if (calls := self.by_request.pop(request, None)) is None:
            return
        self.changed = True
        for call in calls:
            self._announce("destination_cleared", request, call)
        same_way = (other for other in self.by_request if other.direction == request.direction)
        if not any(self._lights_arrow(other) for other in same_way):
            self.io.panel.light(request.direction, False)

    def _lights_arrow(self, request: HallRequest) -> bool:
        return self.keypads or not request.destination

    def _book(self, request: HallRequest, people: int) -> None:
        calls, bank = self.by_request[request], self.bank
        smallest = min(bank.local_cars[car].size.capacity for car in calls[0].cars)
        places = smallest // request.space
        people += calls[-1].keyed
        # More calls than cars would bring no help sooner, so the last one takes all the rest.
        while people > places and len(calls) < len(calls[0].cars):
            calls[-1] = calls[-1].for_people(places)
            people -= places
            self._add_call(request)
        calls[-1] = calls[-1].for_people(people)
        self.changed = True

    def _add_call(self, request: HallRequest) -> None:
        actor, bank, destination = self.io.actor, self.bank, request.destination
        # Each hall has its own share of the numbers, so that none has to ask for one.
        floors = len(bank.local_floors)
        identity = (self._made * floors + self.floor - 1) * bank.decks + self.deck + 1
        cars = bank.cars_for(self.floor, request.direction, destination, request.space)
        self._made += 1
        call = Call(identity, self.floor, request.direction, actor.t, destination, cars=cars)
        self.by_request.setdefault(request, []).append(call)
        self.changed = True
        self._announce("destination_keyed", request, call)

    def _announce(self, name: str, request: HallRequest, call: Call) -> None:
        """Emits the event for a keyed-in call. A button's lamp tells of its own."""
        if to := call.destination:
            actor, space = self.io.actor, request.space if request.space > 1 else None
            actor.emit(DestinationKeyed(actor.t, name, call.id, self.floor, to, space=space))


@dataclass(eq=False)
class CollectiveFloor(FloorProgram):
    """The built-in program."""

    floor: int
    deck: int
    bank: Bank
    keypads: bool  # everyone keys in their floor, and boards only the car that they are told
    wiring: Wiring
    _io: FloorIO = field(init=False)
    _calls: HallCalls = field(init=False)
    _wire: WireEnd = field(init=False)
    _fire: bool = False  # no call is taken under an alarm
    _riser: bool = False  # whether the cars get a copy of the calls

    def start(self, io: FloorIO) -> None:
        self._io, self._calls = io, HallCalls(io, self.floor, self.deck, self.bank, self.keypads)
        self._wire = WireEnd(io.actor, self.wiring)

    def read(self, message: object) -> None:
        if isinstance(message, Doorway):
            self._answer_calls(message)
        elif isinstance(message, HallPress):
            self._take_press(message)
        elif isinstance(message, KeyedIn):
            self._take_destination(message)
        elif isinstance(message, TicketsChecked):
            self._count_tickets(message)
        elif isinstance(message, Switch):
            self._hear_alarm(message)
        elif isinstance(message, RollCall):
            self._calls.changed = True
        elif isinstance(message, Riser):
            self._switch_riser(message)
        elif isinstance(message, WIRE_MAIL):
            if (carried := self._wire.take(message)) is not None:
                self.read(carried)
        else:
            raise TypeError(f"a floor's program cannot read {message!r}")

    def scan(self) -> None:
        if self._calls.changed:
            self._report()

    # Presses.

    def _take_press(self, press: HallPress) -> None:
        request = HallRequest(press.direction)
        if self._hail_open_cars(request):  # answered as soon as made: the lamp only blinks
            self._calls.register(request)
            self._calls.clear(request)
        elif not self._fire:
            self._calls.register(request)
            for car, doorway in self._io.doorways.items():
                if doorway.direction in (press.direction, None):
                    self._hail(car, press.direction)  # it may reopen, or take this direction

    def _take_destination(self, keyed: KeyedIn) -> None:
        request = keyed.request
        if keyed.again:
            unbooked = self._io.tickets[request] - self._calls.booked(request)
        else:
            unbooked = 0 if self._hail_open_cars(request) else 1
        if unbooked > 0 and not self._fire:
            self._calls.register(request, unbooked)

    def _hail_open_cars(self, request: HallRequest) -> bool:
        """Hails the cars that stand open for this request. Returns whether one has room."""
        io, has_room = self._io, False
        for car, doorway in io.doorways.items():
            takes_people = doorway.admits and doorway.door != "closing"
            if not (takes_people and doorway.direction == request.direction):
                continue
            if request.destination is None or request in io.signs.get(car, ()):
                keyed = self._keyed(car)
                self._hail(car, request.direction, keyed)
                has_room |= io.room[car] >= max(1, sum(people for _, people in keyed))
        return has_room

    def _hail(self, car: int, direction: Direction, keyed: Keyed = ()) -> None:
        if car in self.bank.cars_for(self.floor, direction):
            self._io.actor.send(car_address(self.bank, car), Hail(direction, keyed, self.deck))

    # Cars.

    def _answer_calls(self, doorway: Doorway) -> None:
        """Clears the calls that an open car is here for."""
        io, car, direction = self._io, doorway.car, doorway.direction
        if not doorway.admits:
            return
        if direction is None:  # it takes the direction of the oldest button
            for request in self._calls.by_request:
                if not request.destination:
                    self._hail(car, request.direction)
                    break
            return
        if self.bank.local_special_floors and not self.keypads and car not in io.signs:
            io.signs[car] = self._special_floors_of(car, direction)
        answered = False
        lit = self._calls.by_request.items()
        for request, call in [(request, call) for request, calls in lit for call in calls]:
            # A button is answered by any car that can, but a keypad only by the car that has it.
            booked = self.keypads and call.destination
            ours = call.id in doorway.answered if booked else car in call.cars
            if ours and call.direction == direction:
                self._calls.answer(request, call)
                answered = True
                if call.destination and request not in io.signs.setdefault(car, []):
                    io.signs[car].append(request)
        # A car that shows a call as answered has taken this direction by itself.
        if (keyed := self._keyed(car)) or (answered and not doorway.answered):
            self._hail(car, direction, keyed)

    def _special_floors_of(self, car: int, direction: Direction) -> list[HallRequest]:
        """Returns the floors for its sign, so that whoever needs one gets in, called or not."""
        served = self.bank.local_cars[car].local_floors
        floors = self.bank.local_special_floors.intersection(served) - {self.floor}
        ahead = sorted(floor for floor in floors if toward(self.floor, floor) == direction)
        return [HallRequest(direction, floor) for floor in ahead]

    def _count_tickets(self, checked: TicketsChecked) -> None:
        io = self._io
        for request in io.signs.get(checked.car, ()):
            if not io.tickets[request]:  # further cars may have been booked for these people
                self._calls.clear(request)
        still = StillKeyed(self._keyed(checked.car), self.deck)
        io.actor.send(car_address(self.bank, checked.car), still)

    def _keyed(self, car: int) -> Keyed:
        tickets, shown = self._io.tickets, self._io.signs.get(car, [])
        return tuple((each.destination or 0, tickets[each]) for each in shown if tickets[each])

    # The dispatcher, and the alarm.

    def _hear_alarm(self, fire: Switch) -> None:
        self._fire = fire.on
        if fire.on:
            for request in list(self._calls.by_request):
                self._calls.clear(request)

    def _switch_riser(self, riser: Riser) -> None:
        if riser.on != self._riser:
            self._riser = riser.on
            self._tell_cars(self._calls.lit if riser.on else ())

    def _report(self) -> None:
        calls = self._calls.take_changes()
        self._wire.send(DISPATCHER[self.bank.index], FloorCalls(self._io.actor.address, calls))
        if self._riser:
            self._tell_cars(calls)

    def _tell_cars(self, calls: tuple[Call, ...]) -> None:
        lit = FloorCalls(self._io.actor.address, calls)
        for car in self.bank.local_cars:
            self._io.actor.send(car_address(self.bank, car), lit)
