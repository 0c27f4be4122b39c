"""A wait under collective control. "Their car" is the one that has their call at the time."""

from attrs import define, field

from controller.analysis.explain_calls import Wish, loses_calls, refuses_calls
from controller.analysis.explain_witness import Cause, Note, Witness
from controller.trace import events as ev
from controller.trace.sentences import FAULTS, REASONS

UNKNOWN = "the trace does not say why"


@define
class CollectiveWitness(Witness):
    _joined: Note | None = None  # they found their call made, unless they turn out to make it
    _made: Note | None = None
    _called: bool = False
    _missed: set[int] = field(factory=set)  # cars whose going by is noted, until they next stop
    _closing: dict[int, tuple[float, str]] = field(factory=dict)  # since when, and in which mode
    _mode_since: dict[int, float] = field(factory=dict)

    @property
    def _wish(self) -> Wish:
        return self.calls.wish_of(self.journey)

    @property
    def _car(self) -> int | None:
        holder = self.calls.holders.get(self._wish)
        return holder.car if holder else None

    @property
    def _lit(self) -> bool:
        return self._wish[:2] in self.scene.hall_buttons

    def _is_on(self, fault: str, car: int | None = None) -> bool:
        return (fault, car) in self.scene.faults

    def _too_full_for_calls(self, car: int) -> bool:
        return self.load(car) >= self.site.bypass_loads[car - 1]

    # Where the time goes.

    def cause(self) -> Cause:
        if self._is_on("fire"):
            return Cause("the fire alarm was on, and no calls were taken")
        if not self._lit:
            return Cause("a car that did not take them had to go before they could call again")
        if self._is_on("crash"):
            return Cause("the dispatcher was down")
        if (car := self._car) is not None:
            return Cause(f"their car {self._activity(car)}", car)
        working = [n for n, each in self.scene.cars.items() if not loses_calls(each.mode)]
        if not working:
            return Cause("no car had the call: none was in the dispatcher's service")
        if all(map(self._too_full_for_calls, working)):
            return Cause("no car had the call: all those in service were full")
        return Cause("no car had the call")

    def _activity(self, number: int) -> str:
        car, origin = self.scene.cars[number], self.journey.origin
        if self._is_on("obstruct", number) and car.door != "closed":
            return "had its doorway blocked"
        if self._is_on("unplug", number):
            return "was cut off from the dispatcher"
        if car.direction is None and car.position == origin:
            return "was at this floor, but not taking them"
        if self._too_full_for_calls(number):
            return "was too full to take calls"
        if car.direction is None:
            return "was stopped at another floor"
        ahead = origin > car.position if car.direction == "up" else origin < car.position
        toward = ahead and number not in self._missed
        return f"was travelling {'toward' if toward else 'away from'} them"

    # The call.

    def pass_time(self, t: float) -> None:
        if self._joined and t > self.now:
            self.notes.insert(1, self._joined)
            self._joined = None
        super().pass_time(t)

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        if event.person != self.journey.person:
            return
        self.tell(event)
        if self._lit:
            holder = f"car {self._car}" if self._car else "no car"
            self._joined = Note(event.t, f"Their call has been made already, and {holder} has it.")
            self._called = True
        for (kind, car), since in self.scene.faults.items():
            began = "The fire alarm sounds." if kind == "fire" else FAULTS[kind][0].format(car=car)
            self.note(f"{event.t - since:.1f} s earlier: {began}")

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        if self._wish == Wish(event.floor, event.direction):
            self._call(f"The {event.direction} button is pressed")

    def on_destination_keyed(self, event: ev.DestinationKeyed) -> None:
        if (event.floor, event.destination) == (self.journey.origin, self.journey.destination):
            self._call(f"Floor {self.site.floors.name(event.destination)} is keyed in")

    def _call(self, how: str) -> None:
        # A run's first keyed call lights a button just before it shows that there are keypads.
        if self._made and self._made.t == self.now:
            self.notes.remove(self._made)
        again = self._called and self.now > self.journey.arrived
        self.note(f"{how} again." if again else f"{how}.")
        self._made, self._joined, self._called = self.notes[-1], None, True

    def on_call_assigned(self, event: ev.CallAssigned) -> None:
        if self.calls.wish_behind(event) == self._wish:
            if self._car is None:
                self.note(f"Car {event.car} is given the call.")
            else:
                self.note(f"The call is reassigned from car {self._car} to car {event.car}.")

    # Faults, and what their car does meanwhile.

    def on_fault_started(self, event: ev.Fault) -> None:
        self.tell(event)

    on_fault_ended = on_fault_started

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        self._mode_since[event.car] = event.t
        if event.car == self._car and self._lit:
            self.tell(event)
            if loses_calls(event.mode):
                self.note(f"Car {event.car} loses the call.")

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        if (event.car, event.t) == (self.journey.car, self.until):
            self.note(f"Car {event.car} begins to open its door for them: the wait ends.")

    # Cars that go by.

    def on_call_passed(self, event: ev.CallPassed) -> None:
        if self.calls.wish_behind(event) == self._wish:
            self._miss(event.car, "passes", REASONS[event.reason])

    def on_door_closing(self, event: ev.CarAtFloor) -> None:
        self._closing[event.car] = (event.t, self.scene.cars[event.car].mode)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        if event.floor == self.journey.origin:
            self._miss(event.car, "closes its door without them", self._why_shut_out(event.car))

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = event.car
        if event.floor != self.journey.origin or self.scene.cars[car].position != event.floor:
            if car == self._car:
                floor, load = self.site.floors.name(event.floor), self.load(car) or "nobody"
                self.note(
                    f"Car {car} leaves floor {floor}, going {event.direction} with {load} aboard."
                )
        elif car not in self._missed:
            self._miss(car, "leaves without opening", self._why_not(car, event.direction))

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        """No `call_passed` is recorded while the dispatcher is down or the button is dark."""
        car = self.scene.cars[event.car]
        low, high = sorted((car.position, event.floor))
        crossed = low < self.journey.origin < high and car.departed > self.journey.arrived
        if crossed and event.car not in self._missed:
            self._miss(event.car, "has passed", self._why_not(event.car, car.direction))
        self._missed.discard(event.car)

    def _miss(self, car: int, how: str, why: str) -> None:
        self._missed.add(car)
        self.note(f"Car {car} {how}: {why}.")

    def _why_not(self, number: int, direction: ev.Direction | None) -> str:
        if refuses_calls(mode := self.scene.cars[number].mode):
            return _in_mode(mode)
        if direction != self._wish.direction:
            return REASONS["other_direction"]
        if self._too_full_for_calls(number):
            return REASONS["full"]
        if self._is_on("crash"):
            return "the dispatcher is down"
        if self._car == number:
            return "it was given the call too late to stop"
        return REASONS["other_car" if self._car else "unassigned"]

    def _why_shut_out(self, number: int) -> str:
        car, holder = self.scene.cars[number], self.calls.holders.get(self._wish)
        closing_since, closing_mode = self._closing.get(number, (self.journey.arrived, car.mode))
        for mode in (car.mode, closing_mode):
            if refuses_calls(mode):
                return _in_mode(mode)
        if car.lantern not in (self._wish.direction, None):
            return REASONS["other_direction"]
        if self.is_full(number):
            return REASONS["full"]
        if self.calls.keypads and self._car != number:
            return REASONS["other_car" if holder else "unassigned"]
        chances = (self.journey.arrived, self._mode_since.get(number), holder and holder.since)
        if any(t is not None and closing_since <= t for t in chances):
            too_full = self.config.doors.reopen and self._too_full_for_calls(number)
            return "it was already closing" + ", and too full to reopen" * too_full
        return UNKNOWN


def _in_mode(mode: str) -> str:
    return f"it is in {mode.replace('_', ' ')} mode"
