"""A floor under collective control: it registers calls and hands people to cars."""

from collections import Counter, deque

from attrs import Factory, define, field

from controller.building.addresses import CAR, DISPATCHER, SCHEDULER
from controller.building.floor import Floor
from controller.building.hall_panel import HallPanel, Wish
from controller.building.messages import (
    Boarder,
    Doorway,
    FloorCalls,
    Gone,
    Hail,
    HallPress,
    Keyed,
    Locked,
    Occupancy,
    Offer,
    Person,
    PutOut,
    Riser,
    RollCall,
    Switch,
)
from controller.dispatch.picture import Call
from controller.kernel.actor import handles


@define(kw_only=True, eq=False)
class Hall(Floor):
    floors: int
    cars: range
    keypads: bool
    limited: bool  # whether the scheduler needs to hear who occupies this floor
    _panel: HallPanel = Factory(lambda self: HallPanel(self, self.number, self.floors), True)
    _waiting: dict[Wish, deque[Person]] = field(factory=dict)  # no queue is empty
    _doorways: dict[int, Doorway] = field(factory=dict)  # the cars that stand here
    _taking: dict[int, list[Wish]] = field(factory=dict)  # whom each of them is there for
    _boarded: Counter[int] = field(factory=Counter)  # they occupy the floor until it closes
    _fire: bool = False
    _riser: bool = False

    @handles(Person)
    def _arrive(self, person: Person) -> None:
        wish: Wish = (
            "up" if person.destination > self.number else "down",
            person.destination if self.keypads else None,
        )
        self._waiting.setdefault(wish, deque()).append(person)
        if not self._hail_open_cars(wish):
            self._press(wish)

    @handles(PutOut)
    def _take_in(self, put_out: PutOut) -> None:
        if self.limited:
            self.send(SCHEDULER, Occupancy(self.number, 1))
        self._arrive(put_out.person)

    @handles(HallPress)
    def _press_from_console(self, press: HallPress) -> None:
        wish = (press.direction, None)
        if self._hail_open_cars(wish):
            self._panel.press(wish)
            self._panel.clear(wish)
        else:
            self._press(wish)

    @handles(Doorway)
    def _meet(self, doorway: Doorway) -> None:
        self.follow(doorway)
        car = doorway.car
        if doorway.door == "closed":
            self._see_off(doorway)
            return
        before = self._doorways.get(car)
        self._doorways[car] = doorway
        if doorway.door == "closing" and doorway.boarding:
            return
        # All but the car and its door: the end of an opening is no news.
        if before is None or before.door == "closing" or doorway[2:] != before[2:]:
            self._answer_calls(doorway, before)

    @handles(Offer)
    def _hand_over(self, offer: Offer) -> None:
        wishes = [wish for wish in self._taking.get(offer.car, ()) if wish in self._waiting]
        person, more = None, False
        if wishes:
            wish = wishes[0] if len(wishes) == 1 else min(wishes, key=lambda w: self._waiting[w][0])
            person = self._waiting[wish].popleft()
            if not self._waiting[wish]:
                del self._waiting[wish]
            more = len(wishes) > 1 or wish in self._waiting
            if self.limited:
                self._boarded[offer.car] += 1
        self.send(CAR[offer.car], Boarder(person, more, self._keyed(offer.car)))

    @handles(Gone)
    def _notice_gone(self, gone: Gone) -> None:
        if gone.car not in self._doorways:
            self._taking.pop(gone.car, None)
            self._press_again()

    @handles(Switch)
    def _hear_alarm(self, fire: Switch) -> None:
        self._fire = fire.on
        if fire.on:
            for wish in list(self._panel.calls):
                self._panel.clear(wish)
        self._press_again()

    @handles(RollCall)
    def _answer_roll_call(self, roll_call: RollCall) -> None:
        self._panel.changed = True

    @handles(Riser)
    def _switch_riser(self, riser: Riser) -> None:
        if riser.on != self._riser:
            self._riser = riser.on
            self._tell_cars(tuple(self._panel.calls.values()) if riser.on else ())

    def react(self) -> None:
        if self._panel.changed:
            self._panel.changed = False
            calls = tuple(self._panel.calls.values())
            self.send(DISPATCHER, FloorCalls(self.number, calls))
            if self._riser:
                self._tell_cars(calls)

    def _tell_cars(self, calls: tuple[Call, ...]) -> None:
        for car in self.cars:
            self.send(CAR[car], FloorCalls(self.number, calls))

    def _answer_calls(self, doorway: Doorway, before: Doorway | None) -> None:
        """Clear the calls that an open car is here for, and tell it who wants to get in."""
        car, _, direction, boarding, assigned = doorway
        earlier = self._taking.pop(car, [])
        if boarding and direction:
            # Keyed-in destinations stay with a car for as long as it faces the same way.
            taking = earlier if before and before.direction == direction and earlier else []
            taking = self._taking[car] = taking or [(direction, None)]
            answered = False
            for wish, call in list(self._panel.calls.items()):
                if wish in taking or (call.id in assigned and call.direction == direction):
                    self._panel.clear(wish)
                    answered = True
                    if wish not in taking:
                        taking.append(wish)
            people = any(wish in self._waiting for wish in taking)
            if answered or people:
                self.send(CAR[car], Hail(direction, people, self._keyed(car)))
        elif boarding:
            # An open car with no direction takes that of the oldest button.
            for wanted, destination in self._panel.calls:
                if destination is None:
                    self.send(CAR[car], Hail(wanted, False))
                    break
        if earlier and self._waiting:
            self._press_again()

    def _hail_open_cars(self, wish: Wish) -> bool:
        hailed = False
        for car, doorway in self._doorways.items():
            if doorway.door != "closing" and wish in self._taking.get(car, ()):
                self.send(CAR[car], Hail(wish[0], wish in self._waiting, self._keyed(car)))
                hailed = True
        return hailed

    def _keyed(self, car: int) -> Keyed:
        if not self.keypads:
            return ()
        wishes = [wish for wish in self._taking.get(car, ()) if wish in self._waiting]
        return tuple((wish[1], len(self._waiting[wish])) for wish in wishes if wish[1])

    def _press(self, wish: Wish, people: int = 1) -> None:
        if self._fire:
            return
        self._panel.press(wish, people)
        direction, destination = wish
        for car, doorway in self._doorways.items():
            if destination is None and doorway.direction in (direction, None):
                self.send(CAR[car], Hail(direction, False))  # it may reopen, or take the direction

    def _see_off(self, doorway: Doorway) -> None:
        car = doorway.car
        del self._doorways[car]
        if self.limited and self._boarded[car]:
            self.send(SCHEDULER, Occupancy(self.number, -self._boarded.pop(car)))
        left_behind = any(wish in self._waiting for wish in self._taking.get(car, ()))
        if not left_behind:
            self._taking.pop(car, None)
        self.send(CAR[car], Locked(left_behind))

    def _press_again(self) -> None:
        """Whoever has neither a lit call nor a car here for them calls again."""
        for wish, queue in self._waiting.items():
            if wish in self._panel.calls or any(wish in each for each in self._taking.values()):
                continue
            self._press(wish, len(queue))
