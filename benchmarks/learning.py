"""The environment's speed, and the example learner against `eta`: the figures in docs/learning.md.

python benchmarks/learning.py

It needs the extra `learning`.
"""

import time
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory

import gymnasium
from dispatchers import SEEDS, interval

from controller import load_config, simulate
from controller.config.files import shipped_examples


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def summary(algorithm, seed):
    config = load_config("crites_barto", {"dispatch.algorithm": algorithm, "seed": seed})
    result = simulate(config).summary
    assert not (result.violations or result.stalled)
    return result


def count_steps(env, seed):
    """A whole episode, with each call to the allowed car that would be there soonest."""
    rows, _ = env.reset(seed=seed)
    steps, terminated = 0, False
    while not terminated:
        env.unwrapped.action_masks()  # a trainer asks at every step
        rows, _, terminated, _, _ = env.step(rows[:, 1].argmin())
        steps += 1
    return steps


def speed():
    env = gymnasium.make("controller.learning:Hoistway-v0", config="crites_barto")
    # In turns, so that both meet the machine in the same state.
    tries = [(*timed(count_steps, env, s), timed(summary, "eta", s)[1]) for s in SEEDS[:10]]
    steps, cpu, under_eta = map(sum, zip(*tries, strict=True))
    print(f"{steps / cpu:,.0f} steps a CPU second")
    print(f"an hour has {steps / len(tries):.0f} steps, at {cpu / under_eta:.2f} times eta's CPU")


def learning(folder):
    learner = run_path(shipped_examples()["learner.py"])
    weights, cpu = timed(learner["train"])
    print(f"{cpu:.0f} CPU seconds of training")
    learner["write_plug_in"](weights, folder / "learned.py")
    learned, eta = (
        [summary(algorithm, seed).wait_to_board.mean for seed in SEEDS]
        for algorithm in (f"{folder / 'learned.py'}:Learned", "eta")
    )
    differences = [ours - theirs for ours, theirs in zip(learned, eta, strict=True)]
    print(f"wait to board: learned {interval(learned)}, eta {interval(eta)}")
    print(f"paired difference: {interval(differences)}")


if __name__ == "__main__":
    speed()
    with TemporaryDirectory() as name:
        learning(Path(name))
