"""Draw a case's console lines: people, presses and faults."""

import shlex
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from controller.building.site import Site
from controller.config.schema import Config
from controller.kernel.randomness import between, one_of
from controller.kernel.time import SECOND
from controller.lab.car import keys_of
from controller.run.model import model_of
from controller.signals.faults import FAULTS
from controller.studies.fuzz.configs import DURATIONS_S, floors_in_reach

FAULT_LENGTHS_S = [0, 0.5, 2, 3, 5, 12, 25, 45, 90]
MAX_CROWD = 300  # some cars hold any number
LAB_SPAN_S = 40  # every scan costs CPU, so a case is short and dense
LAB_FAULT_LENGTHS_S = [0.5, 2, 4, 8, 15]


class ScriptLine(NamedTuple):
    t: float
    text: str


def draw_script(random: Random, config: Config) -> list[ScriptLine]:
    if config.lab:
        return _lab_script(random, config)
    draw = _Episodes(random, config)
    # Each kind is missing from many cases, since one can hide a bug that another would show:
    # a later press rescues a forgotten call.
    counts = {
        draw.party: [0, 1, 2, 4, 8, 12],
        draw.crowd: [0, 0, 0, 0, 1],
        draw.peak: [0, 0, 0, 0, 1],
    }
    if "up" in model_of(config).parser().words:  # it has buttons, and faults too
        counts |= {
            draw.press: [0, 1, 2, 4, 8, 12],
            draw.held_button: [0, 0, 0, 1, 2],
            draw.fault: [0, 1, 2, 4, 8, 12],
            draw.loss: [0, 0, 0, 0, 1, 3],
        }
    lines: list[ScriptLine] = []
    for episode, options in counts.items():
        for _ in range(one_of(random, options)):
            lines += episode()
    return sorted(lines, key=lambda line: line.t)


def _lab_script(random: Random, config: Config) -> list[ScriptLine]:
    """Draws presses, people, and the faults that the lab's rules cover."""
    site, lines = Site.of(config), list[tuple[float, str]]()
    floors = [shlex.quote(name) for name in site.floors.names]
    faults = [("obstruct {} on", "obstruct {} off")]
    if config.lab and config.lab.rules == "ttk4235":
        faults += [("stop {} on", "stop {} off")] * 2
    else:
        faults.append(("breakdown {} on", "breakdown {} off"))
    if len(site.cars) > 1:  # a lone car is never killed
        faults += [("kill {}", "restart {}"), ("unplug {} on", "unplug {} off")] * 2
        faults += [(f"loss {share}", f"loss {config.network.loss}") for share in (0.2, 0.6)]

    def time() -> float:
        return between(random, 0, 10 * LAB_SPAN_S) / 10

    for _ in range(one_of(random, [1, 2, 4, 8, 16])):
        (button, floor), car = one_of(random, keys_of(len(floors))), one_of(random, list(site.cars))
        name = floors[floor - 1]
        lines.append((time(), f"car {car} {name}" if button == "cab" else f"{button} {name} {car}"))
    for _ in range(one_of(random, [0, 0, 1, 4])):
        origin = one_of(random, floors)
        lines.append(
            (time(), f"person {origin} {one_of(random, [f for f in floors if f != origin])}")
        )
    for _ in range(one_of(random, [0, 1, 2, 4, 6])):
        (on, off), car, t = one_of(random, faults), one_of(random, list(site.cars)), time()
        ends = round(t + one_of(random, LAB_FAULT_LENGTHS_S), 1)
        lines += [(t, on.format(car)), (ends, off.format(car))]
    return sorted(map(ScriptLine._make, lines), key=lambda line: line.t)


def _hall_buttons(site: Site) -> dict[str, list[str]]:
    """By direction: what follows the word on the console line."""
    buttons: dict[str, dict[str, None]] = {"up": {}, "down": {}}
    for car in site.cars.values():
        floors, bank = list(car.places), f" {car.bank}" if site.config.banks else ""
        for word, with_button in (("up", floors[: -car.decks]), ("down", floors[car.decks :])):
            for floor in with_button:
                buttons[word][shlex.quote(site.floors.name(floor)) + bank] = None
    return {word: list(halls) for word, halls in buttons.items()}


class _Episodes:
    def __init__(self, random: Random, config: Config) -> None:
        self._random, self._site = random, Site.of(config)
        self._floors = self._names(floors_in_reach(self._site))
        self._hall_buttons = _hall_buttons(self._site)
        self._usual_loss = config.network.loss
        self._span = int(min(config.duration or 0, max(DURATIONS_S)))
        # Half seconds, because what goes wrong tends to need two things in one instant.
        self._steps_a_second = min(2, SECOND // config.time_scale.step_us)

    def party(self) -> list[ScriptLine]:
        who, floors = self._population()
        person = self._person(self._time(), who, floors, floors)
        return [person] * one_of(self._random, [1, 1, 2, 6])

    def crowd(self) -> list[ScriptLine]:
        """More than all the cars hold, at once, bound for one floor or for any."""
        who, floors = self._population()
        t, origin = self._time(), one_of(self._random, floors)
        others = [floor for floor in floors if floor != origin]
        destinations = one_of(self._random, [others, [one_of(self._random, others)]])
        size = min(
            sum(car.size.capacity * car.decks for car in self._site.cars.values())
            + between(self._random, 1, 10),
            MAX_CROWD,
        )
        return [self._person(t, who, [origin], destinations) for _ in range(size)]

    def peak(self) -> list[ScriptLine]:
        """In from the entrances or out to them, all through the case: 20 to 40 at each."""
        who, floors = self._population()
        shares = zip(self._names(self._site.floor_numbers), self._site.entrances, strict=True)
        entrances = [floor for floor, share in shares if share and floor in floors]
        inward = one_of(self._random, [True, True, False])
        lines = []
        for entrance in entrances:
            others = [floor for floor in floors if floor != entrance]
            ends = ([entrance], others) if inward else (others, [entrance])
            lines += [
                self._person(self._time(), who, *ends) for _ in range(between(self._random, 20, 40))
            ]
        return lines[:MAX_CROWD]

    def press(self) -> list[ScriptLine]:
        car = self._car()
        floor = one_of(self._random, self._names(self._site.cars[car].places))
        buttons = [*self._hall_and_door_buttons(), f"car {car} {floor}"]
        return [ScriptLine(self._time(), one_of(self._random, buttons))]

    def held_button(self) -> list[ScriptLine]:
        start, button = self._time(), one_of(self._random, self._hall_and_door_buttons())
        length, every = between(self._random, 10, 60), between(self._random, 1, 2)
        return [ScriptLine(start + seconds, button) for seconds in range(0, length + 1, every)]

    def fault(self) -> list[ScriptLine]:
        t, fault = self._time(), one_of(self._random, list(FAULTS.values()))
        switch = f"{fault.word} {self._car()}" if fault.of_one_car else fault.word
        on = f"{switch} on {self._floor()}" if fault.takes_floor else f"{switch} on"
        return [
            ScriptLine(t, on),
            ScriptLine(t + one_of(self._random, FAULT_LENGTHS_S), f"{switch} off"),
        ]

    def loss(self) -> list[ScriptLine]:
        t, share = self._time(), one_of(self._random, [0.3, 0.8, 1, 1])
        ends = t + one_of(self._random, FAULT_LENGTHS_S)
        return [ScriptLine(t, f"loss {share}"), ScriptLine(ends, f"loss {self._usual_loss}")]

    def _hall_and_door_buttons(self) -> list[str]:
        return [
            *(
                f"{word} {one_of(self._random, halls)}"
                for word, halls in self._hall_buttons.items()
            ),
            f"{one_of(self._random, ['open', 'open', 'close'])} {self._car()}",
        ]

    def _population(self) -> tuple[str, list[str]]:
        """Draws one. Returns what names it at the end of a line, and the floors in its reach."""
        if not self._site.config.populations:
            return "", self._floors
        population = one_of(self._random, self._site.populations)
        return f" {population.name}", self._names(floors_in_reach(population.site))

    def _person(
        self, t: float, who: str, origins: Sequence[str], destinations: Sequence[str]
    ) -> ScriptLine:
        origin = one_of(self._random, origins)
        destination = one_of(self._random, [floor for floor in destinations if floor != origin])
        return ScriptLine(t, f"person {origin} {destination}{who}")

    def _time(self) -> float:
        return between(self._random, 0, self._span * self._steps_a_second) / self._steps_a_second

    def _floor(self) -> str:
        return one_of(self._random, self._floors)

    def _names(self, floors: Iterable[int]) -> list[str]:
        return [shlex.quote(self._site.floors.name(floor)) for floor in floors]

    def _car(self) -> int:
        return one_of(self._random, list(self._site.cars))
