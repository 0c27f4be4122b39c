import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

from controller import InputError, load_config, simulate
from controller.learning import as_dispatcher
from tests.learning.episodes import BANKS, BUSY, ID, UNLIKE, make, plain, play, scattered, soonest

NOBODY = {"traffic.profile": [{"at": 0, "demand": 0}]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("overrides", "options"),
    [
        ({}, {}),
        (BANKS, {"bank": "high", "reward": "energy", "true_queues": True}),
        (NOBODY | {"elevators.count": 1}, {}),
    ],
)
def test_the_checker_has_nothing_to_say(overrides, options):
    check_env(make(overrides, **options).unwrapped)


def test_a_seed_brings_the_people_of_that_seed():
    config = load_config("crites_barto", BUSY | {"seed": 7})
    assert play(make(), seed=7).summary == simulate(config, as_dispatcher(soonest)).summary


def test_resets_without_a_seed_go_on_to_new_people_and_repeat():
    def seeds(env, first):
        return [env.reset(seed=seed)[1]["seed"] for seed in (first, None, None)]

    ours = seeds(make(), 5)
    assert ours == seeds(make({"seed": 5}), None)
    assert ours[0] == 5 and min(ours[1:]) >= 2**32
    assert len({*ours, *seeds(make(), 6)}) == 6  # as two members of a vector environment have


def test_a_drawn_seed_is_the_one_in_info():
    env = make()
    env.reset(seed=1)
    _, info = env.reset()
    assert info["now"] == env.reset(seed=info["seed"])[1]["now"] != env.reset(seed=1)[1]["now"]


def test_elapsed_is_the_time_that_the_reward_covers(tmp_path):
    env = plain(tmp_path, [(10, 3, 1), (13, 8, 1)])
    # Car 1 opens on floor 3 at 15 s, and car 2 on floor 8 at 16 s. That one shuts at 19 s, is in
    # the lobby at 33 s, and has shut again at 37 s.
    played = play(env)
    assert [(info["now"], info["elapsed"]) for info in played.infos] == [(13, 13), (37, 24)]
    assert played.rewards == [-3, -(2 + 3)]
    assert ["summary" in info for info in played.infos] == [False, True]


@pytest.mark.filterwarnings("error")  # a plug-in that named that car would get a warning
def test_a_masked_car_gives_way_to_the_soonest_that_is_allowed(tmp_path):
    cars = {"count": 3, "start_floor": [5, 1, 9], "serves": [["1..5"], ["1..11"], ["1..11"]]}
    env = plain(tmp_path, [(0, 6, 1)], overrides={f"elevators.{k}": v for k, v in cars.items()})
    played = play(env, lambda rows, mask: 0)
    assert [mask.tolist() for mask in played.masks] == [[False, True, True]]
    assert [car.people for car in played.summary.cars] == [0, 0, 1]


def test_a_policy_that_names_masked_cars_strands_nobody():
    played = play(make(UNLIKE), lambda rows, mask: mask.argmin())
    people = played.summary.people
    assert not all(map(all, played.masks)) and all(map(any, played.masks))
    assert people.delivered == people.arrived > 0 and not played.summary.violations


def test_the_call_of_a_car_that_fills_comes_again(tmp_path):
    env = plain(tmp_path, [*[(0, 8, 1)] * 4, (1, 4, 1)])
    played = play(env, lambda rows, mask: 1)
    assert [mask.tolist() for mask in played.masks] == [[True, True], [True, True], [True, False]]
    assert [car.people for car in played.summary.cars] == [1, 4]


def test_a_call_that_no_car_can_take_waits_for_its_step(tmp_path):
    """The only car is full from 15 s, and lets its riders out in the lobby at 33 s."""
    keys = {"elevators.count": 1, "elevators.start_floor": 1}
    played = play(plain(tmp_path, [*[(0, 8, 1)] * 4, (20, 4, 1)], overrides=keys))
    assert (len(played.infos), played.infos[0]["now"]) == (2, 33)


def test_one_bank_learns_and_the_other_keeps_its_algorithm():
    keys = BANKS | {"traffic.mix": [100, 0, 0], "traffic.rates.1": 10}  # so `low` hangs on nothing
    env = make(keys, bank="high")
    played = play(env, lambda rows, mask: 1)
    usual = simulate(load_config("crites_barto", BUSY | keys)).summary
    assert env.action_space == gymnasium.spaces.Discrete(2)
    assert played.summary.banks.low.wait == usual.banks.low.wait
    assert played.summary.cars[4].people == 0 < usual.cars[4].people
    assert make(keys).action_space == gymnasium.spaces.Discrete(4)  # the first bank


def test_an_episode_in_which_nobody_comes_has_one_step():
    played = play(make(NOBODY, reward="energy"))
    assert played.rewards == [pytest.approx(-4 * 0.2 * 120 / 3600, abs=1e-5)]  # 200 W a car
    assert played.masks[0].all() and played.infos[0]["elapsed"] == 120
    assert played.summary.people.arrived == 0


def test_a_step_before_the_start_or_after_the_end_needs_a_reset():
    with pytest.raises(ResetNeeded):
        make(NOBODY).step(0)
    play(env := make(NOBODY))
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("action", [-1, 4, 1.0, None, np.array([0, 1])], ids=repr)
def test_an_action_outside_the_space_is_refused_and_changes_nothing(action):
    env, twin = make().unwrapped, make().unwrapped
    env.reset(), twin.reset()
    with pytest.raises(InputError, match="must be a car from 0 to 3"):
        env.step(action)
    assert env.step(np.array(2))[1:] == twin.step(2)[1:]


@pytest.mark.parametrize("reward", ["squared_wait", "energy"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_its_original_would(reward, duplicate):
    def rest(env):
        steps = [env.step(0)]
        while not steps[-1][2]:
            steps.append(env.step(0))
        return [(reward, info["queues"].tolist()) for _, reward, _, _, info in steps]

    env = make({"duration": 40}, reward=reward, true_queues=True)
    env.reset()
    env.step(1)
    assert rest(duplicate(env)) == rest(env)


@pytest.mark.parametrize("mode", ["sync", pytest.param("async", marks=pytest.mark.slow)])
def test_vector_environments_play_the_episodes_of_their_seeds(mode):
    keys, how = {"duration": 30}, {"context": "spawn"} if mode == "async" else {}
    envs = gymnasium.make_vec(ID, 2, mode, how, overrides=BUSY | keys, true_queues=True)
    rows, _ = envs.reset(seed=3)
    ended = [[], []]
    while min(map(len, ended)) < 2:  # so through a reset of each
        actions = list(map(scattered, rows, envs.call("action_masks")))
        rows, _, terminated, _, infos = envs.step(actions)
        for member in np.flatnonzero(terminated):
            ended[member].append(infos["summary"]["energy_kwh"][member])
    envs.close()
    for seed, (first, second, *_) in enumerate(ended, 3):
        assert first == play(make(keys), scattered, seed).summary.energy_kwh != second


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": "operator"}, "operator model has no calls to assign; .* collective model"),
        ({"config": "lab", "overrides": {"lab.start": "random"}}, "the lab has no calls to assign"),
        ({"reward": "wiat"}, "reward: 'wiat' is unknown; did you mean wait"),
        ({"config": "zoned_office", "bank": "hihg"}, "no bank 'hihg'; did you mean high"),
        ({"config": load_config("office"), "overrides": {"seed": 2}}, "give them to load_config"),
    ],
)
def test_what_cannot_be_learnt_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(ID, **options)


@pytest.mark.slow
def test_without_the_extra_the_error_names_it():
    code = "import sys; sys.modules['gymnasium'] = None; import controller.learning"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'hoistway[learning]'" in done.stderr.splitlines()[-1]


def test_a_generator_that_the_user_has_set_is_kept():
    def first_seed(number):
        env = make()
        env.np_random = generator = np.random.default_rng(number)
        seed = env.reset()[1]["seed"]
        assert env.np_random is generator
        return seed

    assert first_seed(1) == first_seed(1) != first_seed(2)


IMPATIENT = {"populations.main.patience": 10, "populations.main.space": 2}


@pytest.mark.parametrize("reward", ["wait", "squared_wait", "journey"])
def test_to_lose_people_costs_more_than_to_carry_them(reward):
    hasty = play(make(IMPATIENT, reward=reward, true_queues=True))
    patient = play(make({"populations.main.space": 2}, reward=reward))

    assert hasty.summary.people.gave_up > 5
    assert sum(hasty.rewards) < sum(patient.rewards)
    assert not hasty.infos[-1]["queues"].any()


def test_energy_is_no_reward_where_people_give_up():
    with pytest.raises(InputError, match=r"take out populations\.main\.patience"):
        make(IMPATIENT, reward="energy")


def test_a_bank_of_beds_is_learnt_as_it_is_run():
    keys = {"duration": 600, "statistics": {}}
    played = play(gymnasium.make(ID, config="hospital", overrides=keys, bank="bed"))

    assert played.summary.populations.beds.people.delivered > 0
    assert played.summary.violations == []
