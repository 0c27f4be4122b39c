"""`Hoistway-v0`: Gymnasium's protocol around an episode."""

import os
from collections.abc import Mapping
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from attrs import evolve
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Discrete

from controller.building.site import Site
from controller.collective.model import CollectiveModel
from controller.config.banks import SiteBank
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, quoted, suggestion
from controller.learning.decision import Mask, checked_action
from controller.learning.episode import COSTS, Episode
from controller.learning.observation import COLUMNS, Observation
from controller.run.inputs import read_inputs
from controller.run.model import model_of

Info = dict[str, Any]

# Seeds are drawn far above those that people type, so training never meets a test's people.
DRAWN_SEEDS = 2**32, 2**63


class Environment(gymnasium.Env[Observation, SupportsIndex]):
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
        self._reward, self._true_queues = reward, true_queues
        self._cars = len(self._bank.cars)
        self.action_space = Discrete(self._cars)
        self.observation_space = Box(0, 1, (self._cars, COLUMNS), np.float32)
        self._episode: Episode | None = None
        self._can_step = False
        self._paid = self._paid_until = 0.0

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
        self._paid = self._paid_until = 0.0  # so the first step pays for the time before it too
        self._can_step = True
        info = self._with_queues(episode, {"now": episode.run.now, "seed": seed})
        return self._observation(episode), info

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, Info]:
        if (episode := self._episode) is None or not self._can_step:
            raise ResetNeeded("no episode is under way; call reset()")
        checked_action(action, self._cars)
        self._can_step = False  # it stays so if Ctrl-C cuts the step short, as its reward is lost
        if episode.decision:  # or no call ever came, which `reset` has no way to say
            episode.act(action)
        cost, now = COSTS[self._reward](episode.run), episode.run.now
        reward, elapsed = self._paid - cost, now - self._paid_until
        self._paid, self._paid_until = cost, now
        info = self._with_queues(episode, {"now": now, "elapsed": elapsed})
        if terminated := episode.decision is None:
            info["summary"] = episode.run.summary
        observation = self._observation(episode)
        self._can_step = not terminated
        return observation, reward, terminated, False, info

    def action_masks(self) -> Mask:
        """Returns the cars that can take the call. With no call it is all: a sampler needs one."""
        if self._episode and self._episode.decision:
            return self._episode.decision.mask()
        return np.ones(self._cars, dtype=np.bool_)

    def _observation(self, episode: Episode) -> Observation:
        if episode.decision:
            return episode.decision.observation()
        return np.zeros((self._cars, COLUMNS), dtype=np.float32)

    def _with_queues(self, episode: Episode, info: Info) -> Info:
        return info | {"queues": episode.queues.counts()} if episode.queues else info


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


def _chosen_bank(config: Config, name: str | None) -> SiteBank:
    banks = {bank.name: bank for bank in Site.of(config).banks}
    if name is None:
        return next(iter(banks.values()))
    if name not in banks:
        raise InputError(f"bank: there is no bank {quoted(name)}; {suggestion(name, banks)}")
    return banks[name]
