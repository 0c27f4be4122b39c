"""Buildings whose round trips were worked out by other programs. Each has one bank, `it`."""

from itertools import pairwise

import pytest

from controller.config.loading import config_from


def tower(levels, population, riders, motion, stop, serves=None, entrances=None, **cars):
    """`levels` are in metres, with the lobby at 0. `stop` is the door and start time."""
    return {
        "building": {
            "floors": len(levels),
            "floor_height": [high - low for low, high in pairwise(levels)],
            "lobby": levels.index(0) + 1,
            "population": [0] * (len(levels) - len(population)) + population,
            "entrances": entrances,
        },
        "elevators": dict(zip(("speed", "acceleration", "jerk"), motion, strict=True))
        | {"capacity": riders, "start_delay": 0.6, **cars},
        "doors": {"opening": 2, "closing": stop - 2.6, "transfer": 1, "dwell": 0}
        | {"closing_delay": 0},
        "banks": {"it": {"serves": serves}},
    }


def annex_d(speed, passed):
    """A zone of ISO 8100-32, Annex D."""
    levels = list(range(0, 4 * (passed + 14), 4))
    serves = [1, f"{passed + 2}..{len(levels)}"]
    table = tower(levels, [84] * 13, 13, (speed, 1, 1), 5, serves, count=6)
    table["doors"]["closing_delay"] = 2
    return table


def config(table, **keys):
    """`doors__dwell=0` sets doors.dwell."""
    return config_from(table, {k.replace("__", "."): v for k, v in keys.items()}, "test")


def to_its_digits(figure):
    return pytest.approx(float(figure), abs=0.5 * 10 ** -len(figure.partition(".")[2]))


_18_FLOORS = ([1] * 18, 17, (3.5, 1, 1.2), 5.2)
CASES = {
    "express zone": (
        tower([0, *range(6, 147, 4)], [1] * 11, 17, (6, 1, 1.2), 5.2, [1, "27..37"]),
        "181.918",
    ),
    "unequal floors": (
        tower(
            [0, 6, 10, 14, 18, 22, 27, 32, 38],
            [50, 100, 100, 150, 100, 50, 25, 25],
            *(10, (4, 1, 1), 5),
        ),
        "95.371",
    ),
    "one entrance": (tower([0, *range(6, 75, 4)], *_18_FLOORS), "187.310"),
    "three entrances": (
        tower([-7.2, -4, 0, *range(6, 75, 4)], *_18_FLOORS, entrances={"1": 5, "2": 10, "3": 85}),
        "203.2",
    ),
    "shuttle": (tower(list(range(0, 201, 4)), [1], 20, (8, 1, 1.2), 5, [1, 51]), "117.667"),
    "double deck": (tower(list(range(0, 69, 4)), [1] * 16, 12, (2.5, 1, 1), 5, decks=2), "153.97"),
    "Annex D, low": (annex_d(2.5, 0), "164.962"),
    "Annex D, high": (annex_d(5, 13), "179.146"),
}
