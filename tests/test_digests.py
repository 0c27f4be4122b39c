"""The events of many runs, pinned, so that a change of behaviour cannot go unnoticed.

A digest says only that something has changed. If that was meant, read the new events, and pin them
in a commit of their own that says why: `python -m tests.test_digests`.

The `people` digests are those of the first release, and never change: a seed keeps its people.
All guard `expovariate` and `gammavariate`, whose sequences Python does not promise.
"""

import json
from hashlib import sha256
from pathlib import Path

import pytest

from controller import Run, load_config
from controller.config.files import shipped_configs
from controller.dispatch.algorithms.built_in import DISPATCHERS
from tests.bench import BRISK, BRISK_OFFICE, pressing, timed

PINNED = Path(__file__).with_name("digests.json")
LONG = ("office", "office_day", "hotel", "tower", "crites_barto")
SLOW = (*LONG, "zoned_office", "supertall", "mixed_use", "hospital")

GUESTS_ONLY = {"banks": {}, "populations": {}}
CAR_FAULT = {"mean_time_between": 400, "mean_time_to_repair": 20}
RARE_FAULT = {"mean_time_between": 300, "mean_time_to_repair": 25}
UNRELIABLE = {
    "duration": 600,
    "statistics": {},
    "faults": dict.fromkeys(["obstruct", "overload", "stop", "breakdown", "unplug"], CAR_FAULT)
    | dict.fromkeys(["crash", "fire", "outage"], RARE_FAULT),
}
BUTTONS = timed(
    *pressing("open 1", 10, 50, 2),
    *pressing("up 1", 60, 100, 1),
    *pressing("close 2", 0, 150, 7),
    *pressing("car 3 9", 0, 150, 11),
    *pressing("down 12", 5, 150, 13),
    *[(100, "person 7 2")] * 40,
    (20, "withdraw 4 on"),
    (40, "independent 5 on"),
    (90, "withdraw 4 off"),
    (120, "independent 5 off"),
).split(";")

# For variety. Any other algorithm gets seed 1.
SEEDS = {"eta": 2, "etd": 3, "destination": 4, "lookahead": 5, "destination_lookahead": 6}

# By name: the config, its overrides, and a script.
RUNS = {name: (name, {}, []) for name in shipped_configs()}
RUNS |= {f"{name}, 5 minutes": (name, {"duration": 300, "statistics": {}}, []) for name in LONG}
for algorithm in DISPATCHERS:
    chosen = {"dispatch.algorithm": algorithm, "seed": SEEDS.get(algorithm, 1)}
    lunch = BRISK_OFFICE | {"duration": 300, "traffic.pattern": "lunch"}
    RUNS[f"{algorithm}, lunch"] = ("office", chosen | lunch, [])
    RUNS[f"{algorithm}, buttons"] = ("office", chosen | BRISK_OFFICE | {"duration": 150}, BUTTONS)
    RUNS[f"{algorithm}, random faults"] = ("hotel", chosen | GUESTS_ONLY | BRISK | UNRELIABLE, [])


def events_of(name):
    source, overrides, script = RUNS[name]
    run = Run(load_config(source, overrides), warn=None)
    run.drive(run.script.play(script, name))
    events = run.events
    assert run.summary.violations == []
    return events


def digests(name):
    def digest(events):
        return sha256(json.dumps([event._asdict() for event in events]).encode()).hexdigest()[:16]

    events = events_of(name)
    people = [event for event in events if event.event == "person_arrived"]
    return {"people": digest(people), "events": digest(events)}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in RUNS]
)
def test_the_events_are_the_pinned_ones(name):
    assert digests(name) == json.loads(PINNED.read_text())[name]


if __name__ == "__main__":
    pinned = json.loads(PINNED.read_text())
    for name in RUNS:
        now = digests(name)
        pinned[name] = pinned.get(name, now) | {"events": now["events"]}
    PINNED.write_text(json.dumps(pinned, indent=2) + "\n")
