"""The question-and-answer programs of the five classic systems."""

import io
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from controller.building.floors import Floors
from controller.classic.model import Totals
from controller.config.limits import MAX_LINE_CHARACTERS, MAX_TICKS
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, printable
from controller.events.observer import Router
from controller.events.rendering import text_lines
from controller.events.sentences import sentence, untold_events
from controller.events.types import Event, PersonArrived, PersonBoarded
from controller.kernel.time import SECOND
from controller.observe.scene import Scene
from controller.observe.summary_text import summary_text, violation_text
from controller.run.model import model_of
from controller.run.narration import Narration
from controller.run.run import Run, Steps

HEADINGS = {"up": "MOVING_UP", "down": "MOVING_DOWN", None: "NOT_MOVING"}


def read_answer(question: str) -> int | float | str:
    """Ask, and return the answer. Raises EOFError at the end of input."""
    print(question, end=" ", flush=True)
    line = sys.stdin.readline(MAX_LINE_CHARACTERS) if sys.stdin else ""
    if not (line and sys.stdin.isatty()):
        print()  # nobody has pressed Enter
    if not line:
        raise EOFError
    for number in (int, float):
        with suppress(ValueError):
            return number(line)
    return line.strip()


def read_number(question: str, most: int) -> int:
    """Asks until the answer is a whole number from 0 to `most`."""
    while not (isinstance(answer := read_answer(question), int) and 0 <= answer <= most):
        print(f"Try again: expected a whole number from 0 to {most:,}.")
    return answer


class Dialog:
    """Asks for a config and plays it. Each answer is checked as a key, by the config's ranges."""

    run: Run  # from `begin` on

    def __init__(self, name: str, overrides: dict[str, Any], hint: Callable[[str], None]) -> None:
        self._name, self.overrides = name, overrides
        self.hint = hint  # says what is not part of the classic output
        self.config = load_config(name, overrides)
        self.events: list[Event] = []  # since the last tick was shown
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")

    @property
    def floors(self) -> Floors:
        return self.run.site.floors

    def ask(
        self,
        question: str,
        key: str,
        at_least: int | None = None,
        check: Callable[[Config], object] | None = None,
    ) -> None:
        """Asks for a key's value, until the config loads with it and passes the `check`."""
        while True:
            answer = read_answer(question)
            try:
                if at_least and not (isinstance(answer, int) and answer >= at_least):
                    raise InputError(f"expected a whole number, at least {at_least}")
                config = load_config(self._name, self.overrides | {key: answer})
                if check:
                    check(config)
            except InputError as error:
                reason = str(error).removeprefix(f"{self._name}: ").removeprefix(f"{key}: ")
                print(f"Try again: {printable(reason)}.")
            else:
                self.config, self.overrides[key] = config, answer
                return

    def begin(self) -> Scene:
        self.run = Run(self.config, history=False, warn=lambda text: self.hint(f"warning: {text}"))
        scene = Scene(self.run.site)
        self.run.sinks += [self.events.extend, Router(scene)]
        return scene

    def play(self, ticks: Iterable[int], show: Callable[[int], object]) -> None:
        def steps() -> Steps:
            for tick in ticks:
                yield tick * SECOND
                show(tick)
                self.events.clear()

        self.run.drive(steps(), "trio")

    def report_violations(self) -> bool:
        violations = self.run.summary.violations if hasattr(self, "run") else []
        for violation in violations:
            self.hint(violation_text(violation, self.floors))
        return bool(violations)


def three_floor(dialog: Dialog) -> None:
    dialog.overrides.setdefault("drain", False)
    dialog.ask("Enter the seed for random generator:", "seed")
    dialog.ask("Enter the length of simulation time:", "duration", at_least=1)
    scene = dialog.begin()

    def show(second: int) -> None:
        print(f"time = {second}")
        for line in _second_of_three_floor(dialog.events, scene, dialog.floors):
            print(line)

    dialog.play(range(int(dialog.config.duration or 0)), show)


def state_machine(dialog: Dialog) -> None:
    dialog.overrides["duration"] = MAX_TICKS
    dialog.ask("Enter a seed value:", "seed")
    dialog.ask("Enter the number of floors:", "building.floors")
    dialog.ask("Enter the number of elevators:", "elevators.count")
    scene, played = dialog.begin(), 0

    def show(tick: int) -> None:
        print(_tick_of_state_machine(dialog.events, scene, dialog.floors))

    show(0)
    while ticks := read_number(
        "Enter a number of ticks to simulate (0 quits):", MAX_TICKS - played
    ):
        dialog.play(range(played + 1, played + ticks + 1), show)
        played += ticks
    show(played)


def request_queue(dialog: Dialog) -> None:
    if "seed" not in dialog.overrides:
        dialog.overrides["seed"] = seed = secrets.randbelow(1_000_000)
        dialog.hint(f"This run has seed {seed}; repeat it with --seed {seed}.")
    print("Welcome to the Elevator simulator!")
    dialog.ask("Please enter the probability of arrival for Requests:", "traffic.probability")
    dialog.ask("Please enter the number of floors:", "building.floors")
    dialog.ask("Please enter the number of elevators:", "elevators.count")
    length = "Please enter the length of the simulation (in time units):"
    dialog.ask(length, "duration", at_least=1)
    scene, totals = dialog.begin(), Totals()
    dialog.run.sinks.append(Router(totals))

    def show(step: int) -> None:
        if dialog.config.rules.trace:
            print(_step_of_request_queue(step, dialog.events, scene, dialog.floors, totals))

    dialog.play(range(1, int(dialog.config.duration or 0) + 1), show)
    figures = dialog.run.summary.classic
    print(f"Total Wait Time: {figures.total_wait_time}")
    print(f"Total Requests: {figures.total_requests}")
    print(f"Average Wait Time: {figures.average_wait_time:.2f}")


def operator(dialog: Dialog) -> None:
    _ask_for_building(dialog)
    dialog.ask("Please enter the number of requests that come at a time:", "traffic.people")
    dialog.ask("Please enter the number of frames between them:", "traffic.every")
    dialog.ask("Please enter the number of frames:", "duration", at_least=1)
    _narrate_to_the_end(dialog)


def rounds(dialog: Dialog) -> None:
    _ask_for_building(dialog)
    dialog.ask("Please enter the number of people per round:", "traffic.people")
    dialog.ask("Please enter the number of rounds:", "duration", at_least=1)
    if "dispatch.algorithm" not in dialog.overrides:
        question = f"Please enter the algorithm ({', '.join(model_of(dialog.config).built_in)}):"
        dialog.ask(
            question, "dispatch.algorithm", check=lambda config: model_of(config).load_plugins()
        )
    _narrate_to_the_end(dialog)


def _ask_for_building(dialog: Dialog) -> None:
    dialog.ask("Please enter the number of floors:", "building.floors")
    dialog.ask("Please enter the number of elevators:", "elevators.count")
    dialog.ask("Please enter the capacity of an elevator:", "elevators.capacity")


def _narrate_to_the_end(dialog: Dialog) -> None:
    dialog.begin()
    narrate = Narration(dialog.run.model, text_lines(lambda text: print(text, end="")))
    dialog.play(range(int(dialog.config.duration or 0) + 1), lambda tick: narrate(dialog.events))
    print(f"\n{summary_text(dialog.run.summary, dialog.config)}")


DIALOGS = {
    each.__name__: each for each in (three_floor, state_machine, request_queue, operator, rounds)
}


# One tick of a system, in the notation of its description.


def _second_of_three_floor(events: list[Event], scene: Scene, floors: Floors) -> Iterator[str]:
    for event in events:
        if event.event not in untold_events(scene.site):
            yield sentence(event._asdict(), floors)
    for car in scene.cars.values():
        if car.direction:
            yield f"Elevator is moving {car.direction}"
        else:
            yield f"Elevator is waiting on Floor {floors.name(round(car.position))}"


def _tick_of_state_machine(events: list[Event], scene: Scene, floors: Floors) -> str:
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


def _step_of_request_queue(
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
