"""`Hoistway-v0`: Gymnasium's protocol around a run in which one bank is manual."""

import os
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, Self, SupportsIndex

import gymnasium
import numpy as np
from attrs import evolve
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from controller.building.banks import Bank
from controller.building.site import Site
from controller.collective.model import CollectiveModel
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, quoted, suggestion
from controller.events.observer import Router
from controller.events.types import (
    PersonBoarded,
    PersonGaveUp,
    PersonLeft,
    PersonLeftQueue,
    PersonQueued,
)
from controller.learning.decision import Mask, OpenDecision, checked_action, has_a_step
from controller.learning.observation import COLUMNS, Observation
from controller.run.inputs import Inputs, read_inputs
from controller.run.model import ManualBank, model_of
from controller.run.run import Run, Steps

Info = dict[str, Any]

# Seeds are drawn far above those that people type, so training never meets a test's people.
DRAWN_SEEDS = 2**32, 2**63

# What a run has cost so far; a reward is minus its growth. Each counts everyone, in the warm-up
# too, and grows while they wait. So a person who is never served is paid for all the same.
COSTS: dict[str, Callable[[Run], float]] = {
    "wait": lambda run: run.audit.statistics.waiting.seconds(run.now),
    "squared_wait": lambda run: run.audit.statistics.waiting.squared_seconds(run.now),
    "journey": lambda run: run.audit.statistics.under_way.seconds(run.now),
    "energy": lambda run: run.audit.energy_kwh(run.now) or 0.0,
}
# The costs stop growing for somebody who gives up, so that is charged as a further wait of 10 min.
GIVING_UP = {"wait": 600.0, "squared_wait": 600.0**2, "journey": 600.0}


class Environment(gymnasium.Env[Observation, SupportsIndex]):
    """Each step gives one hall call to one car. See docs/learning.md."""

    def __init__(
        self,
        config: Config | str | os.PathLike[str] = "crites_barto",
        overrides: Mapping[str, Any] | None = None,
        *,
        bank: str | None = None,
        reward: str = "wait",
        true_queues: bool = False,
        render_mode: None = None,  # trainers pass it, and try again without on a TypeError
    ) -> None:
        if render_mode is not None:
            raise TypeError("there is no render_mode; to watch a policy, run it as a dispatcher")
        if reward not in COSTS:
            raise InputError(f"reward: {quoted(reward)} is unknown; {suggestion(reward, COSTS)}")
        self._inputs = read_inputs(_collective(config, overrides))
        self._bank = _chosen_bank(self._inputs.config, bank)
        for name, table in self._inputs.config.populations.items():
            if table.patience and reward not in GIVING_UP:
                raise InputError(
                    f"reward: {quoted(reward)} would pay for people who give up; "
                    f"choose another, or take out populations.{name}.patience"
                )
        self._reward, self._true_queues = reward, true_queues
        self._cars = len(self._bank.cars)
        self.action_space = Discrete(self._cars)
        self.observation_space = Box(0, 1, (self._cars, COLUMNS), np.float32)
        self._episode: Episode | None = None
        self._can_step = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        if options:
            raise InputError(f"reset takes no options, got {quoted(options)}")
        self._can_step = False
        # Gymnasium would take a seed from the system. It has -1 once a user has set `np_random`.
        if seed is None and self._episode is None and self.np_random_seed != -1:
            seed = self._inputs.config.seed
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(*DRAWN_SEEDS))
        inputs = evolve(self._inputs, config=evolve(self._inputs.config, seed=seed))
        self._episode = episode = Episode(inputs, self._bank, self._true_queues)
        self._can_step = True
        return episode.observation(), episode.info(seed=seed)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if (episode := self._episode) is None or not self._can_step:
            raise ResetNeeded("no episode is under way; call reset()")
        checked_action(action, self._cars)
        self._can_step = False  # it stays so if Ctrl-C cuts the step short, as its reward is lost
        episode.act(action)
        reward, elapsed = episode.collect(self._reward)
        observation, info = episode.observation(), episode.info(elapsed=elapsed)
        if terminated := episode.decision is None:
            info["summary"] = episode.run.summary
        self._can_step = not terminated
        return observation, reward, terminated, False, info

    def action_masks(self) -> Mask:
        """Returns the cars that can take the call. With no call it is all: a sampler needs one."""
        if self._episode and self._episode.decision:
            return self._episode.decision.mask()
        return np.ones(self._cars, dtype=np.bool_)


class Episode:
    """Moves a run from one call to the next. A deep copy of it is a fork."""

    def __init__(self, inputs: Inputs, bank: Bank, true_queues: bool) -> None:
        self.run = Run(inputs, manual=ManualBank(bank.name, has_a_step), history=False)
        self.queues = TrueQueues(bank) if true_queues else None
        if self.queues:
            self.run.observers.append(Router(self.queues))
        self.decision = self._next_decision(self.run.to_end())  # None at the end
        self._cars = len(bank.cars)
        self._paid = self._paid_until = 0.0  # so the first step pays for the time before it too

    def __deepcopy__(self, memo: object) -> Self:
        return self.run.fork_inside(self)

    def act(self, action: SupportsIndex) -> None:
        if self.decision is None:  # no call ever came, which `reset` has no way to say
            return
        self.decision.choose(action)
        if not self.decision.is_open:
            # In one drive, as each has to set up its guard against Ctrl-C.
            steps = chain(self.run.give(self.decision.answer), self.run.to_end())
            self.decision = self._next_decision(steps)

    def collect(self, reward: str) -> tuple[float, float]:
        """Returns the reward since the last call, and the seconds that it covers."""
        paid, since = self._paid, self._paid_until
        lost = self.run.audit.statistics.people().gave_up * GIVING_UP.get(reward, 0)
        self._paid, self._paid_until = COSTS[reward](self.run) + lost, self.run.now
        return paid - self._paid, self._paid_until - since

    def observation(self) -> Observation:
        if self.decision:
            return self.decision.observation()
        return np.zeros((self._cars, COLUMNS), dtype=np.float32)

    def info(self, **more: object) -> Info:
        info = {"now": self.run.now, **more}
        return info | {"queues": self.queues.counts()} if self.queues else info

    def _next_decision(self, steps: Steps) -> OpenDecision | None:
        self.run.drive(steps)
        view = self.run.decision
        return None if view is None else OpenDecision(view)


class TrueQueues:
    """The people who truly wait for one bank. No controller knows this, so it is for critics."""

    def __init__(self, bank: Bank) -> None:
        self._bank = bank.name
        self._rows = {floor: row for row, place in enumerate(bank.places) for floor in place}
        self._counts = np.zeros((len(bank.places), 2), dtype=np.int64)
        self._bound_for: dict[int, int] = {}  # by person, until their ride in this bank is over
        self._standing: dict[int, tuple[int, int]] = {}  # by person: where they are counted

    def counts(self) -> NDArray[np.int64]:
        """Returns a row for each of the bank's floors, from the bottom: going down, and up."""
        return self._counts.copy()

    def on_person_queued(self, event: PersonQueued) -> None:
        if event.bank == self._bank:
            self._bound_for[event.person] = event.destination
            self._join(event.person, event.floor)

    def on_person_left_queue(self, event: PersonLeftQueue | PersonGaveUp) -> None:
        self._bound_for.pop(event.person, None)
        self.on_person_boarded(event)

    on_person_gave_up = on_person_left_queue

    def on_person_boarded(self, event: PersonBoarded | PersonLeftQueue | PersonGaveUp) -> None:
        if event.person in self._standing:
            self._counts[self._standing.pop(event.person)] -= 1

    def on_person_left(self, event: PersonLeft) -> None:
        if event.reason != "put_out":
            self._bound_for.pop(event.person, None)
        elif event.person in self._bound_for:
            self._join(event.person, event.floor)

    def _join(self, person: int, floor: int) -> None:
        cell = self._standing[person] = self._rows[floor], int(self._bound_for[person] > floor)
        self._counts[cell] += 1


def _collective(
    source: Config | str | os.PathLike[str], overrides: Mapping[str, Any] | None
) -> Config:
    if isinstance(source, Config) and overrides:
        raise InputError("overrides go with a config's name or path; or give them to load_config")
    config = source if isinstance(source, Config) else load_config(source, overrides)
    if not isinstance(model_of(config), CollectiveModel):
        raise InputError(
            f"the {config.traits.name} has no calls to assign; the environment needs a config "
            "of the collective model, such as crites_barto or office"
        )
    return config


def _chosen_bank(config: Config, name: str | None) -> Bank:
    banks = {bank.name: bank for bank in Site.of(config).banks}
    if name is None:
        return next(iter(banks.values()))
    if name not in banks:
        raise InputError(f"bank: there is no bank {quoted(name)}; {suggestion(name, banks)}")
    return banks[name]
