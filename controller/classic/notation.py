"""One tick of a classic system, in the notation of its description."""

from collections.abc import Iterator

from controller.analysis.scene import Scene
from controller.analysis.statistics.times import Totals
from controller.config.floors import Floors
from controller.trace.events import Event, PersonArrived, PersonBoarded
from controller.trace.sentences import sentence

HEADINGS = {"up": "MOVING_UP", "down": "MOVING_DOWN", None: "NOT_MOVING"}


def second_of_three_floor(events: list[Event], scene: Scene, floors: Floors) -> Iterator[str]:
    for event in events:
        yield sentence(event._asdict(), floors)
    for car in scene.cars.values():
        if car.direction:
            yield f"Elevator is moving {car.direction}"
        else:
            yield f"Elevator is waiting on Floor {floors.name(round(car.position))}"


def tick_of_state_machine(events: list[Event], scene: Scene, floors: Floors) -> str:
    name, width = floors.name, max(2, *map(len, floors.names))
    lines = [
        f"Adding passenger with destination {name(event.destination)} to floor {name(event.floor)}"
        for event in events
        if isinstance(event, PersonArrived)
    ]
    for floor, people in reversed(scene.waiting.items()):
        shafts = "".join(" X |" if car.position == floor else "   |" for car in scene.cars.values())
        queue = "".join(f" {name(person.destination)}" for person in people.values())
        lines.append(f"{name(floor):>{width}}: |{shafts}{queue}")
    for number, car in scene.cars.items():
        state, direction = (
            (car.state.state, car.state.direction) if car.state else ("IDLE_STATE", None)
        )
        riders = ", ".join(name(person.destination) for person in car.riders.values())
        lines.append(
            f"Elevator {number} - Floor {name(int(car.position))} - {state} - "
            f"{HEADINGS[direction]} - Passengers [{riders}]"
        )
    return "\n".join(lines)


def step_of_request_queue(
    step: int, events: list[Event], scene: Scene, floors: Floors, totals: Totals
) -> str:
    name, news = floors.name, "Nothing arrives"
    for event in events:
        if isinstance(event, PersonArrived):
            trip = f"from Floor {name(event.floor)} to Floor {name(event.destination)}"
            news = f"A request arrives {trip}"
    lines = [f"Step {step}: {news}"]
    if any(isinstance(event, PersonBoarded) for event in events):
        lines.append(
            f"Total Wait Time = {int(totals.total_wait)}, Total Requests = {totals.boarded}"
        )

    places = [*scene.waiting.values(), *(car.riders for car in scene.cars.values())]
    everyone = [person for people in places for person in people.values()]
    requests = {
        person.person: f"({name(person.floor)}, {name(person.destination)}, {int(person.t)})"
        for person in sorted(everyone, key=lambda person: person.person)
    }
    cars = []
    for car in scene.cars.values():
        state, person = (car.state.state, car.state.person) if car.state else ("IDLE", None)
        cars.append(
            f"[Floor {name(int(car.position))}, {state}, {requests.pop(person or 0, '---')}]"
        )
    lines += [f"Requests: {', '.join(requests.values())}".rstrip(), f"Elevators: {', '.join(cars)}"]
    return "\n".join(lines)
