"""What the playback shows, as tracks of values against time.

The page only looks values up. What an event does to the picture is decided here, by `Scene`.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from itertools import chain
from math import inf
from typing import Any

from controller.building.site import Site
from controller.building.timing import building_shaft
from controller.events import types as ev
from controller.events.observer import Router, bank_of
from controller.events.sentences import PUT_OFF, Narrator
from controller.observe.scene import Scene
from controller.run.model import Model
from devices.shaft import Shaft

MAX_SENTENCE = 200  # characters; an operator's log lists everyone who waits
SAMPLES_PER_RUN = 16
RUN_ENDS = frozenset(("car_stopped", "car_halted", "car_moved"))
# These only echo the car's door, and would crowd out the rest of the narration.
UNTOLD = frozenset(("landing_door_opened", "landing_door_closed", "light_on", "light_off"))
# Each line of narration is marked with the index of its bank, or else with one of these.
OF_EVERY_BANK, OF_NO_BANK = -1, -2


def landing_track(site: Site, bank: str, floor: int) -> str:
    return f"landing {floor} {bank}" if len(site.banks) > 1 else f"landing {floor}"


class Tracks:
    """A track is a list of times and one of indices into a shared table, as values repeat."""

    def __init__(self) -> None:
        self.tracks: dict[str, tuple[list[float], list[int]]] = defaultdict(lambda: ([], []))
        self.values: dict[Hashable, int] = {}

    def append(self, name: str, t: float, value: Hashable) -> None:
        times, indices = self.tracks[name]
        times.append(max(t, times[-1]) if times else t)
        indices.append(self.values.setdefault(value, len(self.values)))

    def change(self, name: str, t: float, value: Hashable) -> None:
        times, indices = self.tracks[name]
        if times and times[-1] == t:  # of one instant, only the last value is ever seen
            del times[-1], indices[-1]
        if not indices or indices[-1] != self.values.get(value):
            self.append(name, t, value)


class TrackRecorder:
    """Takes a run's events in order. Its tracks begin with the building as it is at time 0.

    Each of the people in `followed` gets a track of where they are.
    """

    def __init__(self, model: Model, followed: Collection[int] = ()) -> None:
        site = self._site = model.site
        self._followed = followed
        self._have_come: set[int] = set()  # of those followed
        self.scene, self.tracks = Scene(site), Tracks()
        cars = site.cars if model.config.traits.uses("elevators.speed") else {}
        shafts = {car.motion: building_shaft(site.levels, car.motion) for car in cars.values()}
        self._shafts = {number: shafts[car.motion] for number, car in cars.items()}
        self._narrator = Narrator(site.floors)
        self._banks = {bank.name: index for index, bank in enumerate(site.banks)}
        self.told_of: list[int] = []  # for each line of narration, if there are several banks
        self._curves: dict[tuple[Shaft, float, int], tuple[float, ...]] = {}
        self._parser = model.parser()
        self._alarms: tuple[int, ...] = ()  # the floors on which there is a fire
        self._update = Router(self.scene, self)
        self._untold = model.untold
        self._missed_events = False
        self._put_off: set[int] = set()  # the floors of which that has been told
        self.snapshot(0)

    def see(self, event: ev.Event) -> None:
        if self._missed_events:  # what the narrator remembers may no longer be true
            self._narrator, self._missed_events = Narrator(self._site.floors), False
        if event.event in RUN_ENDS:
            self._trace_run(event)
        walked_from = self.scene.on_foot.get(getattr(event, "person", 0))
        self._update([event])
        if self._is_news(event) and event.event not in UNTOLD:
            if event.event not in self._untold:
                self._tell(event)
            if call := self._call(event):
                self.tracks.append("calls", event.t, (*call, self._bank_of(event)))
            self._look(event, walked_from)

    def skip(self, event: ev.Event, recorded_until: float) -> None:
        """Follows an event without recording it, unless it ends a run that began in time."""
        if event.event in RUN_ENDS:
            self._trace_run(event, recorded_until)
        self._update([event])
        self._is_news(event)
        self._missed_events = True

    def snapshot(self, t: float) -> None:
        """Records the whole scene, so that the tracks are right from `t` whatever came before."""
        for number, car in self.scene.cars.items():
            self._look_at_car(number, t)
            if car.direction is None or not self._shafts:
                self.tracks.change(f"path {number}", t, (0, (car.position,)))
        for bank in self._site.banks:
            for floor in chain(*bank.places):
                self._look_at_landing(bank.name, floor, t)
        for floor in self._site.floor_numbers:
            self._look_at_walkers(floor, t)
        for person in self._followed:
            self._look_at_person(person, t)
        self._look_at_faults(t)

    def on_command(self, event: ev.CommandGiven) -> None:
        """Only the command tells where a fire is. The fault's own floor is the refuge."""
        if event.text.startswith("fire on ") and (command := self._parser.parse(event.text)):
            self._alarms += command.arguments[1:]

    def on_fault_ended(self, event: ev.Fault) -> None:
        if event.kind == "fire":
            self._alarms = ()

    def _is_news(self, event: ev.Event) -> bool:
        """Returns False for a floor's second put-off arrival, and one scheduled after time 0."""
        if isinstance(event, ev.PersonArrived):
            self._put_off.discard(event.floor)
        if not isinstance(event, ev.ArrivalDue):
            return True
        if event.event == "arrival_scheduled":
            return event.t == 0
        was_told = event.floor in self._put_off
        self._put_off.add(event.floor)
        return not was_told

    def _trace_run(self, event: Any, recorded_until: float = inf) -> None:
        """Records a run as its duration and evenly timed positions. The car stays at the last."""
        car = self.scene.cars[event.car]
        target = event.position if event.event == "car_halted" else event.floor
        began = max(0, event.t - 1) if not self._shafts else car.departed
        if target == car.position or began > recorded_until:
            return
        curve = self._curve(self._shafts.get(event.car), car.position, target)
        self.tracks.append(f"path {event.car}", began, (round(event.t - began, 6), curve))

    def _curve(self, shaft: Shaft | None, origin: float, target: float) -> tuple[float, ...]:
        """Returns the positions along the drive's profile, as events give only the two ends."""
        if shaft is None or not isinstance(target, int):
            return (origin, target)
        if (shaft, origin, target) not in self._curves:
            step = shaft.flight(origin, target).duration_us / SAMPLES_PER_RUN
            times = (round(step * n) for n in range(1, SAMPLES_PER_RUN))
            between = (round(shaft.position(origin, target, us), 3) for us in times)
            self._curves[shaft, origin, target] = (origin, *between, target)
        return self._curves[shaft, origin, target]

    def _tell(self, event: ev.Event) -> None:
        text = self._narrator.tell(event._asdict())
        if isinstance(event, ev.ArrivalDue) and event.event == "arrival_rescheduled":
            text = PUT_OFF.format(self._site.floors.name(event.floor))
        if len(text) > MAX_SENTENCE:
            text = f"{text[:MAX_SENTENCE]}…"
        self.tracks.append("narration", event.t, text)
        if len(self._banks) > 1:
            bank = self._bank_of(event)
            unbanked = OF_NO_BANK if hasattr(event, "person") else OF_EVERY_BANK
            self.told_of.append(unbanked if bank is None else bank)
        if isinstance(event, ev.Fault):
            self.tracks.append("fault marks", event.t, (event.car, text))

    def _bank_of(self, event: ev.Event) -> int | None:
        return self._banks.get(bank_of(event, self._site) or "")

    def _call(self, event: Any) -> tuple[int, str] | None:
        if event.event == "hall_button_lit":
            return event.floor, event.direction
        calling = "destination_keyed" if self._shafts else "person_arrived"  # ticks have no buttons
        if event.event == calling:
            if event.destination == event.floor:  # `request_queue` allows it
                return event.floor, "same floor"
            return event.floor, "up" if event.destination > event.floor else "down"
        return None

    def _look(self, event: ev.Event, walked_from: int | None) -> None:
        if isinstance(event, ev.Fault | ev.CommandGiven):
            self._look_at_faults(event.t)
        if car := getattr(event, "car", None):
            self._look_at_car(car, event.t)
        if floor := getattr(event, "floor", None):
            if bank := bank_of(event, self._site):
                self._look_at_landing(bank, floor, event.t)
            if hasattr(event, "person"):
                self._look_at_walkers(floor, event.t)
        if walked_from:
            self._look_at_walkers(walked_from, event.t)
        if (person := getattr(event, "person", 0)) in self._followed:
            self._look_at_person(person, event.t)

    def _look_at_faults(self, t: float) -> None:
        self.tracks.change("faults", t, tuple(self.scene.faults))
        self.tracks.change("fire", t, self._alarms)

    def _look_at_person(self, person: int, t: float) -> None:
        halls, cars = self.scene.halls.items(), self.scene.cars.items()
        places: list[Hashable] = [
            *(("waits", floor, bank) for (bank, floor), hall in halls if person in hall.waiting),
            *(("rides", number) for number, car in cars if person in car.riders),
        ]
        if person in self.scene.on_foot:
            places.append(("walks", self.scene.on_foot[person]))
        if places:
            self._have_come.add(person)
        absent = ("gone",) if person in self._have_come else ("to come",)
        self.tracks.change(f"person {person}", t, places[0] if places else absent)

    def _look_at_car(self, number: int, t: float) -> None:
        car, change = self.scene.cars[number], self.tracks.change
        state = car.state.state if car.state else None
        change(f"car {number}", t, (car.loads, car.arrow, car.mode, state))
        change(f"door {number}", t, car.door)
        change(f"buttons {number}", t, tuple(sorted(car.buttons)))

    def _look_at_landing(self, bank: str, floor: int, t: float) -> None:
        hall, track = self.scene.halls[bank, floor], landing_track(self._site, bank, floor)
        self.tracks.change(track, t, (len(hall.waiting), "up" in hall.lit, "down" in hall.lit))

    def _look_at_walkers(self, floor: int, t: float) -> None:
        if self._site.has_legs:
            self.tracks.change(f"on foot {floor}", t, self.scene.walkers[floor])
