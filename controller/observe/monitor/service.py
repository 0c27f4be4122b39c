"""The service rules of one bank: once faults have healed, everything gets done."""

from collections.abc import Mapping
from itertools import pairwise
from math import sqrt
from typing import Any, Final

from mypy_extensions import mypyc_attr

from controller.building.banks import Bank
from controller.building.cars import CarSpec
from controller.building.site import Site
from controller.events import types as ev
from controller.observe.monitor.safety import WatchedCar
from controller.observe.monitor.violations import Violations

MAX_IDLE_OPENINGS: Final = 20
MAX_IDLE_RUNS: Final = 30
AUDITS_PER_BOUND: Final = 8


def service_bound(site: Site, bank: Bank) -> float:
    """Returns the time of two of the slowest tours: every floor both ways, all riders changing."""
    wires = 4 * max(site.config.network.delays)  # a call, an order, a report and a new order
    slowest = max(
        [0.0, *(each.transfer or 0.0 for each in site.populations if bank.name in each.banks)]
    )
    return 2 * (max(_slowest_tour(car, site.levels, slowest) for car in bank.cars) + wires) + 60


def _slowest_tour(car: CarSpec, levels: tuple[float, ...], transfer: float) -> float:
    motion, doors, capacity = car.motion, car.doors, car.size.capacity
    stops = [floor for floor in car.places if floor not in car.upper_floors]
    if motion.speed and motion.acceleration and motion.jerk:
        gap = max(levels[high - 1] - levels[low - 1] for low, high in pairwise(stops))
        acceleration = min(motion.acceleration, sqrt(motion.speed * motion.jerk))
        flight = gap / motion.speed + motion.speed / acceleration + acceleration / motion.jerk
    else:
        floors = max(high - low for low, high in pairwise(stops))
        flight = floors * (motion.floor_time or 0) + (motion.run_overhead or 0)
    run = motion.start_delay + motion.turn_time + flight + motion.levelling_delay
    door_cycle = doors.opening + doors.dwell + doors.closing_delay + doors.closing
    transfers = 2 * capacity * (max(doors.transfer, transfer) + doors.transfer_sd)
    reopenings = capacity * car.decks * door_cycle
    return 2 * len(stops) * (run + door_cycle + transfers) + reopenings


@mypyc_attr(serializable=True)
class ServiceRules:
    def __init__(
        self,
        site: Site,
        bank: Bank,
        watched: Mapping[int, WatchedCar],
        spaces: Mapping[int, int],
        violations: Violations,
    ) -> None:
        """`spaces` has the places of everyone who takes more than one, as they come."""
        self.bound, self._watched, self._spaces = service_bound(site, bank), watched, spaces
        self._report, self._name = violations.report, site.floors.name
        self._has_two_decks = bank.decks > 1
        # Each of these is in order of age, and holds the event that began the wait.
        self._waiting: dict[int, ev.PersonQueued | ev.PersonLeft] = {}
        self._riding: dict[int, ev.PersonBoarded] = {}
        self._hall_buttons: dict[tuple[int, str], ev.HallButton] = {}
        self._car_buttons: dict[tuple[int, int], ev.CarAtFloor] = {}
        self._reported: dict[str, ev.Event] = {}
        self._faults: set[tuple[str, int | None]] = set()
        self._calm_since = 0.0
        self._last_full_car = 0.0
        self._next_audit = 0.0
        self._idle_openings: dict[int, int] = {}
        self._idle_runs: dict[int, int] = {}

    def lit_since(self) -> float | None:
        """Returns when the button lit up that has been lit for longest."""
        lit: list[ev.Event] = [*self._hall_buttons.values(), *self._car_buttons.values()]
        return min((event.t for event in lit), default=None)

    def on_command(self, event: ev.Event) -> None:
        """Restarts the clocks, as a fault does: a press can hold a door."""
        self._calm_since = event.t
        self._idle_openings.clear()
        self._idle_runs.clear()

    def on_fault_started(self, event: ev.Fault) -> None:
        self._faults.add((event.kind, event.car))
        self.on_command(event)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self._faults.discard((event.kind, event.car))
        self.on_command(event)

    def on_person_queued(self, event: ev.PersonQueued) -> None:
        self._waiting[event.person] = event
        self._idle_runs.clear()
        if event.t >= self._next_audit:
            self._audit(event)

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        self._waiting.pop(event.person, None)

    def on_person_gave_up(self, event: ev.PersonGaveUp) -> None:
        self._waiting.pop(event.person, None)  # their lamp is still owed an answer

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._waiting.pop(event.person, None)
        self._riding[event.person] = event
        self._idle_openings[event.car] = 0

    def on_person_left(self, event: ev.PersonLeft) -> None:
        self._riding.pop(event.person, None)
        if event.reason == "put_out":
            self._waiting[event.person] = event

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self._hall_buttons[event.floor, event.direction] = event

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        self._hall_buttons.pop((event.floor, event.direction), None)
        self._idle_runs.clear()

    def on_car_button_lit(self, event: ev.CarAtFloor) -> None:
        self._car_buttons[event.car, event.floor] = event

    def on_car_button_cleared(self, event: ev.CarAtFloor) -> None:
        self._car_buttons.pop((event.car, event.floor), None)
        self._idle_runs.clear()

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        if self._has_two_decks and event.deck == 2:  # the lower door opens with it
            return
        car = event.car
        count = self._idle_openings[car] = self._idle_openings.get(car, 0) + 1
        if count == MAX_IDLE_OPENINGS:
            message = f"car {car} opened {count} times at one floor with nobody boarding"
            self._report("door_cycling", event, message, car=car)

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        t, car = event.t, event.car
        self._idle_openings[car] = 0
        if self._watched[car].is_full or (self._spaces and self._crowds_out(event)):
            self._last_full_car = t
        count = self._idle_runs[car] = self._idle_runs.get(car, 0) + 1
        if count == MAX_IDLE_RUNS:
            message = f"car {car} made {count} runs while no call was answered"
            self._report("shuttling", event, message, car=car)
        if t >= self._next_audit:
            self._audit(event)

    def _crowds_out(self, event: ev.CarDeparted) -> bool:
        """Returns whether it is full for somebody here. To be too small for them is no excuse."""
        car = self._watched[event.car]
        capacity, here = car.spec.size.capacity, car.spec.places.get(event.floor, ())
        for person, began in self._waiting.items():
            if began.floor not in here:
                continue
            is_their_way = (
                isinstance(began, ev.PersonLeft)  # put out, and that event does not say
                or (began.destination > began.floor) == (event.direction == "up")
            )
            room = capacity - car.deck_at[began.floor].load
            if is_their_way and room < self._spaces.get(person, 1) <= capacity:
                return True
        return False

    def on_run_ended(self, event: ev.RunEnded) -> None:
        self._audit(event, never=event.reason == "stalled")

    def _audit(self, now: ev.Event, never: bool = False) -> None:
        self._next_audit = now.t + self.bound / AUDITS_PER_BOUND
        if self._faults:
            return
        # While cars are leaving full, those outside are waiting their turn: that is saturation.
        outside = max(self._calm_since, self._last_full_car)
        self._check_oldest(self._hall_buttons, now, None if never else outside)
        self._check_oldest(self._car_buttons, now, None if never else self._calm_since)
        self._check_oldest(self._waiting, now, None if never else outside)
        self._check_oldest(self._riding, now, None if never else self._calm_since)

    def _check_oldest(self, pending: dict[Any, Any], now: ev.Event, since: float | None) -> None:
        cause = next(iter(pending.values()), None)
        if cause is None or cause is self._reported.get(cause.event):
            return
        if since is not None and now.t - max(since, cause.t) <= self.bound:
            return
        self._reported[cause.event] = cause
        late = "before the run stalled" if since is None else f"within {self.bound:.0f} s"
        floor, car = self._name(cause.floor), getattr(cause, "car", None)
        person = getattr(cause, "person", None)
        if person:
            rule, message = "undelivered", f"person {person} was not delivered {late}"
        elif car:
            rule, message = "unanswered", f"button {floor} in car {car} was not answered {late}"
        else:
            button = f"the {cause.direction} button on floor {floor}"
            rule, message = "unanswered", f"{button} was not answered {late}"
        self._report(rule, now, message, car=car, person=person, floor=cause.floor, cause=cause)
