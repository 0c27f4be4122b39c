"""How the building looks now, from events alone."""

from collections import Counter, defaultdict

from attrs import Factory, define

from controller.config.site import Site
from controller.trace import events as ev


@define
class CarScene:
    position: float  # where it last stopped, halted or set off
    decks: int = 1
    direction: ev.Direction | None = None  # while moving
    departed: float = 0
    door: str = "closed"
    mode: str = "normal"
    lantern: ev.Direction | None = None
    riders: dict[int, ev.Queued] = Factory(dict)  # in boarding order
    upstairs: set[int] = Factory(set)  # those of the riders who are on an upper deck
    buttons: set[int] = Factory(set)
    state: ev.CarState | None = None

    @property
    def loads(self) -> tuple[int, ...]:
        """Of each deck, the lower first."""
        return (len(self.riders) - len(self.upstairs), len(self.upstairs))[: self.decks]


@define
class HallScene:
    """One bank's part of a floor."""

    waiting: set[int] = Factory(set)
    lit: set[str] = Factory(set)


class Scene:
    def __init__(self, site: Site) -> None:
        self.cars = {n: CarScene(car.start_floor, car.decks) for n, car in site.cars.items()}
        self.halls: defaultdict[tuple[str, int], HallScene] = defaultdict(HallScene)  # bank, floor
        # These two take all the banks of a floor together.
        self.waiting: dict[int, dict[int, ev.Queued]] = {n: {} for n in site.floor_numbers}
        self.hall_buttons: set[tuple[int, str]] = set()
        # No event says where a walk leads until it ends, so these go by the floor where it began.
        self.on_foot: dict[int, int] = {}  # by person
        self.walkers: Counter[int] = Counter()  # by floor
        self.faults: dict[tuple[str, int | None], float] = {}  # each since when
        self._banks = [bank.name for bank in site.banks]
        self._bank_of_car = {number: car.bank for number, car in site.cars.items()}

    def bank_of(self, event: ev.Event) -> str | None:
        """None if the event is not that of any one bank."""
        if len(self._banks) == 1:
            return self._banks[0]
        return getattr(event, "bank", None) or self._bank_of_car.get(getattr(event, "car", 0))

    def _hall(
        self, event: ev.Queued | ev.PersonBoarded | ev.PersonLeft | ev.HallButton
    ) -> HallScene:
        return self.halls[self.bank_of(event) or "", event.floor]

    def _start_walk(self, person: int, floor: int) -> None:
        self._end_walk(person)
        self.on_foot[person] = floor
        self.walkers[floor] += 1

    def _end_walk(self, person: int) -> None:
        if person in self.on_foot:
            self.walkers[self.on_foot.pop(person)] -= 1

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        self._start_walk(event.person, event.floor)  # mostly, they queue in the same instant

    def on_person_walked(self, event: ev.PersonWalked) -> None:
        self._end_walk(event.person)
        if event.reason == "transfer":
            self._start_walk(event.person, event.floor)

    def on_person_queued(self, event: ev.Queued) -> None:
        self._end_walk(event.person)
        self.waiting[event.floor][event.person] = event
        self._hall(event).waiting.add(event.person)

    def on_person_left_queue(self, event: ev.PersonLeftQueue) -> None:
        self.halls[event.bank, event.floor].waiting.discard(event.person)
        self.waiting[event.floor].pop(event.person, None)
        self._start_walk(event.person, event.floor)

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._hall(event).waiting.discard(event.person)
        if person := self.waiting[event.floor].pop(event.person, None):
            self.cars[event.car].riders[event.person] = person
            if event.deck == 2:
                self.cars[event.car].upstairs.add(event.person)

    def on_person_left(self, event: ev.PersonLeft) -> None:
        self.cars[event.car].upstairs.discard(event.person)
        person = self.cars[event.car].riders.pop(event.person, None)
        if person and event.reason == "put_out":
            self.waiting[event.floor][event.person] = person
            self._hall(event).waiting.add(event.person)
        elif event.reason == "transfer":
            self._start_walk(event.person, event.floor)

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self._hall(event).lit.add(event.direction)
        self.hall_buttons.add((event.floor, event.direction))

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
        self._hall(event).lit.discard(event.direction)
        if not any(event.direction in self.halls[bank, event.floor].lit for bank in self._banks):
            self.hall_buttons.discard((event.floor, event.direction))

    def on_car_button_lit(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].buttons.add(event.floor)

    def on_car_button_cleared(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].buttons.discard(event.floor)

    def on_car_departed(self, event: ev.CarDeparted) -> None:
        car = self.cars[event.car]
        car.direction, car.departed = event.direction, event.t

    def on_car_moved(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].position = event.floor

    def on_car_stopped(self, event: ev.CarAtFloor) -> None:
        car = self.cars[event.car]
        car.position, car.direction = event.floor, None

    def on_car_halted(self, event: ev.CarHalted) -> None:
        car = self.cars[event.car]
        car.position, car.direction = event.position, None

    def on_door_opening(self, event: ev.CarAtFloor) -> None:
        state = event.event.removeprefix("door_")
        self.cars[event.car].door = "open" if state == "opened" else state

    on_door_opened = on_door_closing = on_door_closed = on_door_opening

    def on_lantern_lit(self, event: ev.LanternLit) -> None:
        self.cars[event.car].lantern = event.direction

    def on_light_off(self, event: ev.CarAtFloor) -> None:
        self.cars[event.car].lantern = None

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        self.cars[event.car].mode = event.mode

    def on_car_state(self, event: ev.CarState) -> None:
        self.cars[event.car].state = event

    def on_fault_started(self, event: ev.Fault) -> None:
        self.faults.setdefault((event.kind, event.car), event.t)

    def on_fault_ended(self, event: ev.Fault) -> None:
        self.faults.pop((event.kind, event.car), None)
