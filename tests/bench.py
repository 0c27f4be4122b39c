"""A building with round numbers: 2 s a floor, and a stop of 1 + 3 + 1 s."""

import json

import pytest

from controller import Rig
from controller.config.loading import config_from
from controller.version import COMPILED

PLAIN = {
    "duration": 0,
    "building": {"floors": 8},
    "elevators": {"count": 1, "capacity": 4, "floor_time": 2, "bypass_load": 1},
    "doors": {"opening": 1, "closing": 1, "dwell": 3, "transfer": 1},
    "dispatch": {"algorithm": "nearest_car"},
}

# Overrides that leave a shipped building's stops as short as its doors allow.
BRISK = {"doors.closing_delay": 0, "doors.pre_opening": 0, "elevators.levelling_delay": 0}
BRISK_OFFICE = BRISK | {"elevators.start_delay": 0}

patches_the_core = pytest.mark.skipif(COMPILED, reason="compiled code cannot be patched")


def building(**keys):
    """`doors__dwell=0` sets doors.dwell."""
    return config_from(PLAIN, {k.replace("__", "."): v for k, v in keys.items()}, "test")


class Trace(list):
    def of(self, name, *fields, **where):
        """The time and the chosen fields of each such event."""
        chosen = [e for e in self if e.event == name]
        chosen = [e for e in chosen if all(getattr(e, k) == v for k, v in where.items())]
        return [(e.t, *(getattr(e, f) for f in fields)) if fields else e.t for e in chosen]

    @property
    def stops(self):
        return self.of("car_stopped", "floor")


async def play(script, dispatcher=None, **keys):
    """Lines are separated by semicolons. The run goes on to its end, and must break no rule."""
    async with Rig(building(**keys), dispatcher) as rig:
        await rig.send(script.replace(";", "\n"))
        summary = await rig.finish()
    assert summary.violations == []
    trace = Trace(rig.events)
    trace.summary = summary
    return trace


def read_trace(path):
    header, *events = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return header, events


def timed(*lines):
    """A script from (time, line) pairs in any order."""
    return ";".join(f"at {t} {line}" for t, line in sorted(lines, key=lambda pair: pair[0]))


def pressing(line, start, stop, every):
    return [(t, line) for t in range(start, stop, every)]
