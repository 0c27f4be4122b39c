"""Explains a wait under collective control.

"Their car" is the one that has their call at the time. Only the cars that can give them their ride
are looked at.
"""

from math import inf

from attrs import define, field

from controller.events import types as ev
from controller.events.sentences import REASONS, mode_text, position_text, sentence
from controller.observe.explain.reasons import (
    Cause,
    Explainer,
    WaitNote,
    WaitTracker,
    why_not_invited,
    why_too_large,
)
from controller.observe.scene import CallScene, Scene, loses_calls
from controller.signals.modes import BY_NAME
from controller.signals.rules import bypass_from
from controller.text import listed

UNKNOWN = "the trace does not say why"
ALREADY_CLOSING = "its door was already closing"
OTHER_DECK_FULL = "its other deck is full"
NOT_CALLED = "their call is not lit, as another car has answered it"


@define
class CollectiveWaitTracker(WaitTracker):
    _joined: WaitNote | None = None  # they found their call made, unless they turn out to make it
    _called: bool = False
    _missed: set[int] = field(factory=set)  # cars whose going by is noted, until they next stop
    _closed_in: dict[int, str] = field(factory=dict)  # the mode in which each door began to close

    @property
    def _call(self) -> CallScene:
        return self.scene.call_for(
            self.ride.bank, self.wait.floor, self.ride.destination, self.journey.person
        )

    @property
    def _car(self) -> int | None:
        """Their car. Where several are booked for their floor, it is the nearest."""
        booked = self._call.cars
        return self.nearest(reversed(booked)) if booked else None

    def _is_on(self, fault: str, car: int | None = None) -> bool:
        return (fault, car) in self.scene.faults

    def _too_full_for_calls(self, car: int) -> bool:
        return max(self.load(car)) >= bypass_from(self.site.cars[car].size.bypass_load)

    def _only_other_deck_too_full(self, car: int) -> bool:
        has_room = self.load(car).theirs < bypass_from(self.site.cars[car].size.bypass_load)
        return has_room and self.load(car).other > 0 and self._too_full_for_calls(car)

    def _is_too_small(self, number: int) -> bool:
        """Whether it stands at their floor, with less room than they take."""
        car, person = self.scene.cars[number], self.journey.person
        is_here = car.direction is None and car.position == self.ride.stop
        return is_here and bool(why_too_large(self.scene, number, self.wait.floor, person))

    def _fullness(self, car: int) -> str:
        if self.site.cars[car].decks == 1:
            return REASONS["full"]
        return OTHER_DECK_FULL if self._only_other_deck_too_full(car) else "their deck is full"

    # Where the time goes.

    def cause(self) -> Cause:
        if self._is_on("fire"):
            return Cause("the fire alarm was on, and no calls were taken")
        if not self._call.is_lit:
            if car := next(filter(self._is_too_small, self.ride.cars), None):
                return Cause("they did not fit into the car that came, and had to call again", car)
            return Cause("a car that did not take them had to go before they could call again")
        if self._is_on("crash"):
            return Cause("the dispatcher was down")
        if (car := self._car) is not None:
            return Cause(f"their car {self._activity(car)}", car)
        working = [n for n in self.ride.cars if not loses_calls(self.scene.cars[n].mode)]
        able = "" if len(self.ride.cars) == len(self.site.cars) else " that could take them"
        if not working:
            return Cause(f"no car had the call: none{able} was in the dispatcher's service")
        if all(map(self._too_full_for_calls, working)):
            return Cause(f"no car had the call: all those in service{able} were full")
        return Cause("no car had the call")

    def _activity(self, number: int) -> str:
        car, origin = self.scene.cars[number], self.ride.stop
        if self._is_on("obstruct", number) and car.door != "closed":
            return "had its doorway blocked"
        if self._is_on("unplug", number):
            return "was cut off from the dispatcher"
        if car.direction is None and car.held:
            which = "this" if car.position == origin else "another"
            return f"was held at {which} floor by the dispatcher"
        if self._is_too_small(number):
            return "was at this floor, but they did not fit"
        if car.direction is None and car.position == origin:
            return "was at this floor, but not taking them"
        if self._only_other_deck_too_full(number):
            return "was too full on its other deck to take calls"
        if self._too_full_for_calls(number):
            return "was too full to take calls"
        if car.direction is None:
            return "was stopped at another floor"
        return f"was travelling {'toward' if self.approaches(number) else 'away from'} them"

    def approaches(self, number: int) -> bool:
        return super().approaches(number) and number not in self._missed

    # The call.

    def pass_time(self, t: float) -> None:
        if self._joined and t > self.now:
            self.notes.insert(1, self._joined)
            self._joined = None
        super().pass_time(t)

    def begin(self, event: ev.Event) -> None:
        self.tell(event)
        self._note_cars()
        if self._call.is_lit:
            holder = f"car {self._car}" if self._car else "no car"
            self._joined = WaitNote(
                event.t, f"Their call has been made already, and {holder} has it."
            )
            self._called = True
        self._note_wires()
        for (kind, car), since in self.scene.faults.items():
            if car is None or car in self.ride.cars:
                began = self._fault_text(ev.Fault(since, "fault_started", kind, car, None))
                self.note(f"{event.t - since:.1f} s earlier: {began}" if since < event.t else began)

    def _note_cars(self) -> None:
        if self.ride.cars and not self.ride.every_car:
            cars, name = self.ride.cars, self.site.floors.name
            which = f"{'cars' if len(cars) > 1 else 'car'} {listed([str(car) for car in cars])}"
            trip = f"from floor {name(self.ride.origin)} to floor {name(self.ride.destination)}"
            self.note(f"Only {which} can take them {trip}.")

    def _note_wires(self) -> None:
        network = self.site.config.network
        if loss := network.loss if self.scene.loss is None else self.scene.loss:
            self.note(f"The wires to the dispatcher are losing {loss:.0%} of their packets.")
        if delay := max(network.delays):
            self.note(f"The wires to the dispatcher take up to {delay:g} s.")

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        theirs = (event.floor, event.direction) == (self.wait.floor, self._call.direction)
        if theirs and self._call.destination is None:
            self._note_call(f"The {event.direction} button is pressed")

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        theirs = (event.floor, event.destination) == (self.wait.floor, self.ride.destination)
        if theirs and event.space == self._call.space and not self._call.is_lit:
            self._note_call(f"Floor {self.site.floors.name(event.destination)} is keyed in")

    def _note_call(self, how: str) -> None:
        again = self._called and self.now > self.wait.began
        self.note(f"{how} again." if again else f"{how}.")
        self._joined, self._called = None, True

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        if self.scene.call_behind(event) is self._call:
            if before := self._call.bookings.get(event.call):
                self.note(f"The call is reassigned from car {before.car} to car {event.car}.")
            elif self._car is None:
                self.note(f"Car {event.car} is given the call.")
            else:
                self.note(f"Car {event.car} is booked for their floor too.")

    def on_call_taken_back(self, event: ev.CallAssigned) -> None:
        if self.scene.call_behind(event) is self._call:
            self.note(f"The call is taken back from car {event.car}.")

    def on_car_held(self, event: ev.OfCar) -> None:
        if event.car == self._car and self._call.is_lit:
            self.tell(event)

    on_car_released = on_car_held

    # Faults, and what their car does meanwhile.

    def on_fault_started(self, event: ev.Fault) -> None:
        self.note(self._fault_text(event))

    def _fault_text(self, event: ev.Fault) -> str:
        """Returns its sentence, without a recall floor that is not that of all their cars."""
        cars = (self.site.cars[car] for car in self.ride.cars)
        if event.kind == "fire" and not all(event.floor in car.places for car in cars):
            return "The fire alarm sounds."
        return sentence(event._asdict(), self.site.floors)

    def on_fault_ended(self, event: ev.Fault | ev.LossChanged) -> None:
        self.tell(event)

    on_loss_changed = on_fault_ended

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        if event.car == self._car and self._call.is_lit:
            self.tell(event)
            if loses_calls(event.mode):
                self.note(f"Car {event.car} loses the call.")

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        their_deck = not event.deck or event.floor == self.wait.floor
        if their_deck and (event.car, event.t) == (self.wait.car, self.until):
            self.note(f"Car {event.car} begins to open its door for them: the wait ends.")

    # Cars that go by.

    def on_call_passed(self, event: ev.CallPassed) -> None:
        if self.scene.call_behind(event) is self._call:
            why = self._fullness(event.car) if event.reason == "full" else REASONS[event.reason]
            self._miss(event.car, "passes", why)

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        self._closed_in[event.car] = self.scene.cars[event.car].mode

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        if event.floor == self.wait.floor:
            self._miss(event.car, "closes its door without them", self._why_shut_out(event.car))

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = event.car
        if event.floor != self.ride.stop or self.scene.cars[car].position != event.floor:
            if car == self._car:
                how, aboard = self._setting_off(event), self._aboard(car)
                self.note(f"Car {car} {how}, going {event.direction} with {aboard}.")
        elif car not in self._missed:
            self._miss(car, "leaves without opening", self._why_not(car, event.direction))

    def _setting_off(self, event: ev.CarDeparted) -> str:
        position, floors = self.scene.cars[event.car].position, self.site.floors
        car = self.site.cars[event.car]
        if position not in car.places or position in car.upper_floors:
            return f"starts again {position_text(position, floors)}"
        place = car.places.get(event.floor, (event.floor,))
        names = " and ".join(map(floors.name, place))
        return f"leaves floors {names}" if len(place) > 1 else f"leaves floor {names}"

    def _aboard(self, car: int) -> str:
        load = self.load(car)
        if self.site.cars[car].decks == 1 and load.theirs > len(self.scene.cars[car].riders):
            return f"{load.theirs} places taken"
        if self.site.cars[car].decks == 1 or not any(load):
            return f"{load.theirs or 'nobody'} aboard"
        return f"{load.theirs or 'nobody'} on their deck and {load.other or 'nobody'} on the other"

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        """Notes a pass that has no `call_passed`: the dispatcher was down, or the button dark."""
        car = self.scene.cars[event.car]
        low, high = sorted((car.position, event.floor))
        crossed = low < self.ride.stop < high and car.departed > self.wait.began
        if crossed and event.car not in self._missed:
            self._miss(event.car, "has passed", self._why_not(event.car, car.direction))
        self._missed.discard(event.car)

    def _miss(self, car: int, how: str, why: str) -> None:
        self._missed.add(car)
        self.note(f"Car {car} {how}: {why}.")

    def _why_not(self, number: int, direction: ev.Direction | None) -> str:
        if BY_NAME[mode := self.scene.cars[number].mode].refuses_hall_calls:
            return f"it is {mode_text(mode)}"
        if direction != self._call.direction:
            return REASONS["other_direction"]
        if self._too_full_for_calls(number):
            return self._fullness(number)
        if not self._call.is_lit:
            return NOT_CALLED
        if self._is_on("crash"):
            return "the dispatcher is down"
        if self._car == number:
            return "it was given the call too late to stop"
        return REASONS["other_car" if self._car else "unassigned"]

    def _why_shut_out(self, number: int) -> str:
        car, wait, ride = self.scene.cars[number], self.wait, self.ride
        for mode in (car.mode, self._closed_in.get(number, car.mode)):
            if BY_NAME[mode].refuses_hall_calls:
                return f"it is {mode_text(mode)}"
        if why := why_not_invited(
            self.scene, number, wait.floor, ride.destination, self.journey.person
        ):
            return why
        if why := _why_not_called(self.scene, number, self._call, wait.began):
            return why + self._why_not_reopened(number) if why == ALREADY_CLOSING else why
        if self.load(number).other >= self.site.cars[number].size.capacity:
            return OTHER_DECK_FULL
        return UNKNOWN if self._call.is_lit else NOT_CALLED

    def _why_not_reopened(self, number: int) -> str:
        car, call = self.scene.cars[number], self._call
        if not self.site.cars[number].doors.reopen:
            return ""
        if self._too_full_for_calls(number):
            return ", and it was too full to reopen"
        # A press reopens a car that is in service, and shows that direction.
        pressed = call.destination is None and car.closing_since <= self.wait.began
        if pressed and car.lantern == call.direction and car.mode_since < car.closing_since:
            return ", and had been reopened too often or for too long"
        return ""


class CollectiveExplainer(Explainer):
    tracker = CollectiveWaitTracker

    def why_shut_out(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> str | None:
        call = scene.call_for(ride.bank, floor, ride.destination, ride.person)
        return _why_not_called(scene, car, call, ride.t)

    def what_holds_door(self, scene: Scene, car: int) -> str | None:
        if scene.cars[car].door == "closed":
            return None
        if ("obstruct", car) in scene.faults:
            return "something blocks the doorway"
        return "the car is overloaded" if ("overload", car) in scene.faults else None

    def gets_in(self, scene: Scene, car: int, floor: int, ride: ev.PersonQueued) -> bool:
        call = scene.call_for(ride.bank, floor, ride.destination, ride.person)
        is_theirs = ride.bank not in scene.keypads or car in call.cars
        return is_theirs and scene.cars[car].lantern is not None


def _why_not_called(scene: Scene, number: int, call: CallScene, came: float) -> str | None:
    """Returns why a door has closed on somebody who could see nothing against getting in."""
    car = scene.cars[number]
    if scene.site.cars[number].bank in scene.keypads and number not in call.cars:
        if call.cars:
            return "their call is for another car"
        return "no car has their call yet" if call.is_lit else None
    first_chance = max(came, call.cars.get(number, -inf), car.mode_since)
    return ALREADY_CLOSING if first_chance >= car.closing_since else None
