import gymnasium
import pytest

from controller import InputError, PluginError, Run, load_config, simulate
from controller.learning import as_dispatcher
from tests.learning.episodes import BANKS, BUSY, FAULTS, ID, UNLIKE, make, play, scattered, soonest

CROWD = {"traffic.rates.1": 60, "elevators.capacity": 6, "duration": 60}  # for the parking to see
PLUG_IN = """
from controller.learning import as_dispatcher
from tests.learning.episodes import scattered

Learned = as_dispatcher(scattered)
"""


@pytest.fixture
def plug_in(tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    return f"{tmp_path / 'mine.py'}:Learned"


@pytest.mark.parametrize(
    ("keys", "base", "options"),
    [
        (CROWD, "eta", {}),
        (UNLIKE, "lookahead", {}),
        ({"dispatch.options.destination.parking": "spread"}, "destination", {"parking": "spread"}),
        ({"network.loss": 0.3, "elevators.decks": 2, "duration": 40}, "nearest_car", {}),
    ],
)
def test_it_gives_the_environment_s_run(keys, base, options):
    keys = keys | {"dispatch.algorithm": base}
    config = load_config("crites_barto", BUSY | keys)
    ours = simulate(config, as_dispatcher(scattered, base, **options)).summary
    assert ours == play(make(keys), scattered).summary


def test_named_for_one_bank_it_gives_the_environment_s_run_through_faults(plug_in):
    keys = BANKS | FAULTS
    config = load_config("crites_barto", BUSY | keys | {"banks.high.dispatch.algorithm": plug_in})
    assert simulate(config).summary == play(make(keys, bank="high"), scattered).summary


def test_runs_and_forks_share_nothing():
    config, learned = load_config("crites_barto", BUSY | CROWD), as_dispatcher(soonest)
    run = Run(config, learned)
    run.advance(30)
    assert run.fork().finish() == run.finish() == simulate(config, learned).summary


def test_a_wrong_action_is_the_plug_in_s_failure():
    with pytest.raises(PluginError, match=r"Learned failed .* the action is 4"):
        simulate(load_config("crites_barto", BUSY), as_dispatcher(lambda rows, mask: 4))


def test_wrong_arguments_are_refused_at_once():
    with pytest.raises(InputError, match="did you mean lookahead"):
        as_dispatcher(soonest, "lookahed")
    with pytest.raises(TypeError, match=r"function of \(observation, mask\)"):
        as_dispatcher([1, 2])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["three_floor", "residential", "zoned_office", "supertall"])
def test_the_last_bank_of_a_shipped_building_can_learn(name):
    keys = {"duration": 120, "statistics.warm_up": 0, "statistics.cool_down": 0}
    *_, bank = load_config(name).banks or [None]
    env = gymnasium.make(ID, config=name, overrides=keys, bank=bank, true_queues=True)
    summary = play(env, scattered).summary
    assert summary.people.delivered == summary.people.arrived > 0 and not summary.violations


@pytest.mark.slow
def test_it_survives_the_fuzzer(in_process, plug_in):
    named = f"dispatch.algorithm={plug_in}"
    assert "20" in in_process("fuzz", "--runs", 20, "--jobs", 1, "--set", named).out
