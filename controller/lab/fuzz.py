"""Draw a case's console lines for the lab: presses, people, and the faults that its rules cover."""

import shlex
from random import Random

from controller.building.site import Site
from controller.config.schema import Config
from controller.kernel.randomness import between, one_of
from controller.lab.car import keys_of

SPAN_S = 40  # every scan costs CPU, so a case is short and dense
LENGTHS_S = [0.5, 2, 4, 8, 15]


def draw_lab_lines(random: Random, config: Config) -> list[tuple[float, str]]:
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
        return between(random, 0, 10 * SPAN_S) / 10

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
        lines += [(t, on.format(car)), (round(t + one_of(random, LENGTHS_S), 1), off.format(car))]
    return sorted(lines, key=lambda line: line[0])
