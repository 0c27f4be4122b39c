"""An example learner, in NumPy: it trains a dispatcher in the Gymnasium environment.

python learner.py
hoistway compare crites_barto --vary dispatch.algorithm=eta,learned.py:Learned

The policy scores each car's row with the same weights, so it fits any number of cars. It learns by
the natural policy gradient (Kakade, 2001), which for such a policy is one least-squares fit.
"""

from pathlib import Path

import gymnasium
import numpy as np

# Ten busy minutes, as the quiet part of the hour has few choices that matter.
TRAINING = {"duration": 600, "traffic.profile": [{"at": 0, "demand": 12}]}
ROUNDS, EPISODES_A_ROUND = 24, 12
DISCOUNT_RATE = 0.03  # a second: steps are not equally long
STRIDE = 0.6  # by how much the first round changes a typical car's score
RIDGE = 1e-4  # for the columns that never vary in this building

PLUG_IN = """import numpy as np

from controller.learning import as_dispatcher

WEIGHTS = np.array({})
Learned = as_dispatcher(lambda rows, mask: np.where(mask, rows @ WEIGHTS, -np.inf).argmax())
"""


def explore(env, weights, random):
    """One episode. For each step: the gradient of its choice, the state, and the return."""
    gradients, states, outcomes = [], [], []
    rows, info = env.reset()
    terminated = False
    while not terminated:
        scores = np.where(env.unwrapped.action_masks(), rows @ weights, -np.inf)
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        car = random.choice(len(rows), p=chances)
        gradients.append(rows[car] - chances @ rows)
        # Only the critic sees the true queues. The dispatcher will have to do without.
        states.append([1, info["queues"].sum(), *rows.mean(axis=0), *(chances @ rows)])
        rows, reward, terminated, _, info = env.step(car)
        outcomes.append((reward, info["elapsed"]))
    returns = [0.0]
    for reward, elapsed in reversed(outcomes):
        returns.append(reward + np.exp(-DISCOUNT_RATE * elapsed) * returns[-1])
    return gradients, states, returns[:0:-1]


def train(seed=0, rounds=ROUNDS, episodes=EPISODES_A_ROUND):
    env = gymnasium.make(
        "controller.learning:Hoistway-v0",
        config="crites_barto",
        overrides=TRAINING,
        true_queues=True,
    )
    env.reset(seed=seed)  # each later reset brings new people
    random = np.random.default_rng(seed)
    weights = np.zeros(env.observation_space.shape[1])
    for done in range(rounds):
        batch = [explore(env, weights, random) for _ in range(episodes)]
        gradients, states, returns = map(np.concatenate, zip(*batch, strict=True))
        # The states explain how well things were going anyway; the gradients, what a choice added.
        terms = np.hstack([gradients, states])
        ridge = RIDGE * len(terms) * np.eye(terms.shape[1])
        uphill = np.linalg.solve(terms.T @ terms + ridge, terms.T @ returns)[: len(weights)]
        stride = STRIDE * (1 - done / rounds / 2)
        weights += stride * uphill / np.sqrt(np.mean((gradients @ uphill) ** 2))
    return weights


def write_plug_in(weights, path):
    Path(path).write_text(PLUG_IN.format(weights.round(3).tolist()), encoding="utf-8")


if __name__ == "__main__":
    print("Training, for about a minute.")
    write_plug_in(train(), "learned.py")
    print("Wrote learned.py. Its dispatcher is learned.py:Learned.")
