"""Environments, policies, and an episode played to its end."""

from typing import NamedTuple

import gymnasium
import numpy as np

ID = "controller.learning:Hoistway-v0"
# Two minutes of `crites_barto`, with some 35 people.
BUSY = {"duration": 120, "traffic.profile": [{"at": 0, "demand": 10}]}
OFTEN = {"mean_time_between": 80, "mean_time_to_repair": 15}
FAULTS = {f"faults.{name}": OFTEN for name in ("breakdown", "stop", "unplug", "crash", "outage")}
# Floors 7 to 10 are reached by a change at 6, and floor 11 from 10 on foot.
BANKS = {
    "building.floors": 11,
    "building.transfer_time": 5,
    "building.walks": [{"between": [10, 11], "seconds": 20}],
    "banks.low.serves": ["1..6"],
    "banks.high.serves": ["6..10"],
    "banks.high.elevators.count": 2,
    "banks.low.dispatch.algorithm": "etd",
}
UNLIKE = {
    "elevators.count": 3,
    "elevators.capacity": [2, 4, 8],
    "elevators.serves": [["1..10"], ["1..5"], ["1", "6..10"]],
}
# A floor takes 2 s and a stop 4 s. The cars start on floors 1 and 9.
PLAIN = """
[building]
floors = 11
[elevators]
count = 2
capacity = 4
floor_time = 2
start_floor = [1, 9]
[doors]
opening = 1
closing = 1
dwell = 2
transfer = 0
[dispatch]
algorithm = "nearest_car"
[traffic]
path = "people.csv"
"""


def make(overrides=(), **options):
    return gymnasium.make(ID, config="crites_barto", overrides=BUSY | dict(overrides), **options)


def plain(folder, people, **options):
    """The building above, and rows of (seconds, origin, destination)."""
    rows = [("time", "origin", "destination"), *people]
    (folder / "people.csv").write_text("".join(f"{t},{a},{b}\n" for t, a, b in rows))
    (folder / "plain.toml").write_text(PLAIN)
    return gymnasium.make(ID, config=folder / "plain.toml", **options)


def soonest(rows, mask):
    return np.where(mask, rows[:, 1], np.inf).argmin()


def scattered(rows, mask):
    """A poor policy that heeds no mask, and that any change in the observation would show in."""
    return int(rows.astype(float).sum() * 1000) % len(rows)


class Played(NamedTuple):
    masks: list
    rewards: list
    infos: list

    @property
    def summary(self):
        return self.infos[-1]["summary"]


def play(env, policy=soonest, seed=1):
    rows, _ = env.reset(seed=seed)
    played, terminated = Played([], [], []), False
    while not terminated:
        played.masks.append(mask := env.unwrapped.action_masks())
        rows, reward, terminated, truncated, info = env.step(policy(rows, mask))
        assert rows in env.observation_space and not truncated
        played.rewards.append(reward)
        played.infos.append(info)
    return played
