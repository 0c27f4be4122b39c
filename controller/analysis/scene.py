"""How the building looks now, from events alone."""

from attrs import Factory, define

from controller.config.site import Site
from controller.trace import events as ev

DOOR_STATES = {"door_opened": "open", "door_closed": "closed"}


@define
class CarScene:
    position: float  # where it last stopped, halted or set off
    direction: ev.Direction | None = None  # while moving
    departed: float = 0
    door: str = "closed"
    mode: str = "normal"
    lantern: ev.Direction | None = None
    riders: dict[int, ev.PersonArrived] = Factory(dict)  # in boarding order
    buttons: set[int] = Factory(set)
    state: ev.CarState | None = None


class Scene:
    def __init__(self, site: Site) -> None:
        self.cars = dict(enumerate(map(CarScene, site.start_floors), 1))
        self.waiting: dict[int, dict[int, ev.PersonArrived]] = {n: {} for n in site.floor_numbers}
        self.hall_buttons: set[tuple[int, str]] = set()
        self.faults: dict[tuple[str, int | None], float] = {}  # each since when

    def on_person_arrived(self, event: ev.PersonArrived) -> None:
        self.waiting[event.floor][event.person] = event

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        if person := self.waiting[event.floor].pop(event.person, None):
            self.cars[event.car].riders[event.person] = person

    def on_person_left(self, event: ev.PersonLeft) -> None:
        person = self.cars[event.car].riders.pop(event.person, None)
        if person and event.reason == "put_out":
            self.waiting[event.floor][event.person] = person

    def on_hall_button_lit(self, event: ev.HallButton) -> None:
        self.hall_buttons.add((event.floor, event.direction))

    def on_hall_button_cleared(self, event: ev.HallButton) -> None:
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
        self.cars[event.car].door = DOOR_STATES.get(event.event, event.event.removeprefix("door_"))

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
