"""A document as one HTML page with no scripts. Its diagram and charts are plain SVG, to print."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from math import ceil, floor, isclose, log10

from attrs import frozen
from markupsafe import Markup

from controller.building.cars import CarSpec
from controller.building.floors import consecutive
from controller.building.site import Site
from controller.config.models import UNLIMITED
from controller.config.schema import Config
from controller.report.document import DEFAULT_NOTE, Curves, Document, Plot, project_texts
from controller.report.inputs import algorithm_notes
from controller.report.logo import logo_address
from controller.report.page import render

DIAGRAM_HEIGHT = 300  # pixels, at most
FLOOR_HEIGHT = 18
LABEL_HEIGHT = 11
DRAWN_SHARE = 0.99  # of each curve's people; the last few would flatten it
WIDEST_SCALE = 3  # times the limit: a saturated case would flatten the rest


def to_html(document: Document) -> str:
    config, project = document.config, document.config.project
    site = Site.of(config) if document.inputs else None
    named = [config, *document.options] if site else []  # a researcher's page names keys
    drawn = site and (len(site.banks) > 1 or not document.inputs_of)  # one option's bank is no news
    revision = project.revision and f"revision {project.revision}"
    footer = " · ".join(map(str, filter(None, [project.number, document.title, revision])))
    return render(
        "document.html",
        title=document.title,
        spaced=partial(_spaced, named),
        project=project_texts(config),
        paper=project.paper,
        logo=logo_address(project),
        footer="".join(f"\\{ord(character):06x}" for character in footer),  # as CSS escapes
        document=document,
        diagram=_diagram(site) if site and drawn else None,
        controls=list(algorithm_notes(site)) if site and not document.inputs_of else [],
        default_note=DEFAULT_NOTE,
        scale_of=Scale.of,
        time_scale_of=_time_scale,
    )


def _spaced(configs: Sequence[Config], html: str) -> Markup:
    """Shows `low_rise` as "low rise", as the name of a bank or a population can hold no space."""
    names = {name for each in configs for name in (*each.banks, *each.populations) if "_" in name}
    for name in sorted(names):
        word = rf"(?i)(?<![\w/.-]){re.escape(name)}(?![\w/-]|\.\w)"  # not in a file or an address
        html = re.sub(word, lambda found: found[0].replace("_", " "), html)
    return Markup(html)


@frozen
class Scale:
    """The axis of a plot, from one round number to another."""

    ticks: Sequence[float]

    @classmethod
    def of(cls, plot: Plot) -> "Scale":
        values = [x for m in plot.marks for x in (m.value, m.low, m.high) if x is not None]
        values += [1.1 * line for line in plot.lines]
        least, most = 0 if plot.from_zero else min(values, default=0), max(values, default=0)
        if any(plot.lines):
            most = min(most, WIDEST_SCALE * max(plot.lines))
        return cls.between(least, most)

    @classmethod
    def between(cls, least: float, most: float) -> "Scale":
        span = most - least or abs(most) or 1
        power = 10.0 ** floor(log10(span / 5))
        step = next(n * power for n in (1, 2, 5, 10) if span / (n * power) <= 6)
        first = floor(least / step)
        return cls([n * step for n in range(first, max(ceil(most / step), first + 1) + 1)])

    def at(self, value: float) -> str:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{100 * min(max(share, 0), 1):.2f}%"

    def holds(self, value: float) -> bool:
        return value <= self.ticks[-1] or isclose(value, self.ticks[-1])

    def text(self, value: float) -> str:
        digits = 1 if self.ticks[-1] - self.ticks[0] > 5 else 3
        return f"{value:,.{digits}f}{'' if self.holds(value) else ', off the scale'}"


def _time_scale(curves: Curves) -> Scale:
    ends = [bisect_left(shares[:-1], DRAWN_SHARE) for shares in curves.shares.values()]
    return Scale.between(0, max([5, *ends]))


@frozen
class DrawnShaft:
    """The cars of a bank that serve the same floors."""

    bank: str
    cars: int
    decks: int
    facts: Sequence[str]  # their size and speed, as far as they share them
    stretches: Sequence[tuple[float, float]]  # top and height of each run of floors that they serve

    @property
    def travel(self) -> tuple[float, float]:
        return self.stretches[-1][0], sum(self.stretches[0])


@frozen
class Diagram:
    """Which bank serves which floors, in pixels from the top."""

    height: float
    shafts: Sequence[DrawnShaft]
    labels: Sequence[tuple[float, str]]


def _diagram(site: Site) -> Diagram:
    count = len(site.floors)
    step = min(FLOOR_HEIGHT, DIAGRAM_HEIGHT / count)
    shafts, ends = [], [site.lobby, count, *(bank.lobby for bank in site.banks), 1]
    for bank in site.banks:
        for floors in dict.fromkeys(tuple(car.places) for car in bank.cars):
            runs = consecutive(floors)
            ends += [end for run in runs for end in (run[-1], run[0])]
            cars = [car for car in bank.cars if tuple(car.places) == floors]
            stretches = [((count - run[-1]) * step, len(run) * step) for run in runs]
            shafts.append(
                DrawnShaft(bank.name, len(cars), bank.decks, _size_and_speed(cars), stretches)
            )
    # Lobbies come first, then the ends of the zones, and a name that has no room is left out.
    named: list[int] = []
    for each in [*ends, *site.floor_numbers] if step >= LABEL_HEIGHT else ends:
        if all(abs(each - other) * step >= LABEL_HEIGHT for other in named):
            named.append(each)
    labels = [((count - each + 0.5) * step, site.floors.name(each)) for each in named]
    return Diagram(count * step, shafts, labels)


def _size_and_speed(cars: Sequence[CarSpec]) -> list[str]:
    sizes, speeds = {car.size.capacity for car in cars}, {car.motion.speed for car in cars}
    parts = []
    if len(sizes) == 1 and UNLIMITED not in sizes:
        parts.append(f"{sizes.pop() * cars[0].decks} people")
    if len(speeds) == 1 and (speed := speeds.pop()):
        parts.append(f"{speed:g} m/s")
    return parts
