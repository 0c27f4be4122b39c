"""No study's verdict profits from people who were not served."""

import json
import re

import pytest

from controller import compare, load_config, size
from tests.report.test_run_page import text_of
from tests.studies.made_up import BROKEN, answer_with

pytestmark = pytest.mark.filterwarnings("ignore:.*failed or broke a rule")

# The car starts on floor 1, takes 2 s a floor, and stops for 1 + 3 + 1 s.
BUILDING = """
duration = 100
drain = false
building = {floors = 8}
elevators = {count = 1, capacity = 4, floor_time = 2}
doors = {opening = 1, closing = 1, dwell = 3, transfer = 1}
traffic = {path = "people.csv"}
"""
PLUG_INS = """
class Nothing:
    def assign(self, view):
        return {}

class SkipsTheTop:
    def assign(self, view):
        return {call: 1 for call in view.calls if call.floor < 8 and call.car is None}
"""
SKIPS = "mine.py:SkipsTheTop"
QUICK = {"seeds": 2, "jobs": 1}


@pytest.fixture
def building(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.toml").write_text(BUILDING)
    (tmp_path / "mine.py").write_text(PLUG_INS)

    def load(people, **keys):
        rows = "".join(f"{t},{a},{b}\n" for t, a, b in people)
        (tmp_path / "people.csv").write_text(f"time,from,to\n{rows}")
        return load_config("b.toml", {key.replace("__", "."): each for key, each in keys.items()})

    return load


def rows_of(result, figure):
    return [(row["verdict"], row["flags"]) for row in result.table if row["figure"] == figure]


@pytest.mark.parametrize(
    ("keys", "why"),
    [
        ({"drain": True}, ["people stranded", "violations"]),
        ({"duration": 200}, ["people stranded"]),
        ({"duration": 30}, ["more people unserved"]),
    ],
)
def test_a_dispatcher_that_does_nothing_wins_nothing(building, keys, why):
    config, nothing = building([(0, 3, 1)], **keys), "mine.py:Nothing"
    for dispatchers in (["eta", nothing], [nothing, "eta"]):
        result = compare(config, dispatchers, figures=["starts", "wait.mean"], **QUICK)
        verdict, flags = rows_of(result, "starts")[1]
        assert (verdict, why[0] in flags) == ("not comparable", True)
        [answer] = result.verdicts
        assert answer["winner"] == "dispatch.algorithm=eta"
        assert answer["excluded"] == {f"dispatch.algorithm={nothing}": why}
        assert not any(r["among_best"] for r in result.table if r["dispatch.algorithm"] == nothing)


@pytest.mark.parametrize(
    ("duration", "why"),
    [(200, "it stranded people."), (30, "it left 100% of the people unserved")],
)
def test_the_terminal_and_the_page_say_why(building, in_process, tmp_path, duration, why):
    building([(0, 3, 1)])
    options = f"--vary dispatch.algorithm=eta,mine.py:Nothing --duration {duration} --runs 2"
    out = in_process("compare", "b.toml", *options.split(), "--jobs=1", "--report=p.html").out
    for text in (out, text_of(tmp_path / "p.html")):
        assert f"dispatch.algorithm=mine.py:Nothing is out of the running: {why}" in text
        assert "dispatch.algorithm=eta is best on every figure." in text
    assert "better" not in out


def test_a_lead_must_hold_with_the_waits_that_have_not_ended(building):
    # One in 31 is left on the top floor for 100 s, which is too few and too short for a flag.
    people = [*((20 * n, 1 + n % 2, 2 - n % 2) for n in range(30)), (650, 8, 1)]
    result = compare(building(people, duration=750), ["eta", SKIPS], figures=["wait.max"], **QUICK)
    assert result.table[1]["difference"] < 0
    assert rows_of(result, "wait.max")[1] == ("not comparable", "unfinished times")
    assert result.verdicts[0]["winner"] is None


@pytest.mark.parametrize(
    ("quick", "slow", "why"),
    [
        ({"violations": [BROKEN]}, {}, "violations"),
        ("it failed", {}, "failed runs"),
        ({"stalled": True, "people.riding": 1}, {}, "people stranded"),
        ({"people.delivered": 60}, {}, "more people unserved"),
        ({"people.turned_away": 1}, {"people.turned_away": 1}, None),
        ({"people.delivered": 60}, {}, None),  # on one seed in three, which may be luck
        ({"longest_unfinished_wait": 119}, {}, None),
        ({"longest_unfinished_wait": 200, "total_wait.max": 101}, {}, None),
        ({"longest_unfinished_wait": 200, "total_wait.max": 99}, {}, "people stranded"),
        ({"longest_unfinished_wait": 200, "saturated": True}, {}, None),
        ({"stalled": True}, {}, None),  # by a lamp that stayed lit
    ],
)
def test_what_takes_a_variant_out_of_the_running(monkeypatch, quick, slow, why):
    def figures(config, seed):
        count = config.elevators.count
        own = quick if count == 2 else slow
        usual = {"wait.mean": 10 - count, "people.arrived": 100, "people.delivered": 100}
        if seed > 1 and why != "more people unserved":  # one bad run is enough
            return usual
        return own if isinstance(own, str) else usual | own

    answer_with(monkeypatch, figures)
    config, vary = load_config("three_floor"), {"elevators.count": [1, 2]}
    result = compare(config, vary=vary, figures=["wait.mean"], seeds=3, jobs=1)
    assert result.table[1]["verdict"] == ("not comparable" if why else "better")
    assert result.verdicts[0]["excluded"] == ({"elevators.count=2": [why]} if why else {})
    assert result.verdicts[0]["winner"] == f"elevators.count={1 if why else 2}"


@pytest.mark.parametrize(
    ("name", "by_seed", "why"),
    [
        ("people.turned_away", [1, 0, 0], "people turned away"),
        ("people.delivered", [90], "more people unserved"),
        ("people.delivered", [94, 80], "more people unserved"),
    ],
)
def test_unserved_people_who_may_be_luck_make_no_winner(monkeypatch, name, by_seed, why):
    def figures(config, seed):
        count = config.elevators.count
        usual = {"wait.mean": 10 - count, "people.arrived": 100, "people.delivered": 100}
        return usual | {name: by_seed[seed - 1]} if count == 2 else usual

    answer_with(monkeypatch, figures)
    config, vary = load_config("three_floor"), {"elevators.count": [1, 2]}
    result = compare(config, vary=vary, figures=["wait.mean"], seeds=len(by_seed), jobs=1)
    assert (result.verdicts[0]["outcome"], result.verdicts[0]["excluded"]) == ("undecided", {})
    if len(by_seed) > 1:
        assert rows_of(result, "wait.mean")[1] == ("not comparable", why)


def test_a_run_that_ends_before_a_repair_strands_nobody(building):
    # The car is as good as sure to break down within 100 s, and to stay so for the next 200.
    breakdown = {"mean_time_between": 10, "mean_time_to_repair": 50_000}
    config = building([(100, 3, 1)], duration=300, faults__breakdown=breakdown)
    result = compare(config, ["eta", "etd"], figures=["longest_unfinished_wait"], **QUICK)
    assert [(row["mean"], row["flags"]) for row in result.table] == [(200, "")] * 2
    assert result.verdicts[0]["excluded"] == {}


def test_where_all_turn_people_away_the_one_that_turns_away_more_is_out(monkeypatch):
    def figures(config, seed):
        count = config.elevators.count
        people = {"people.arrived": 100, "people.delivered": 100, "people.turned_away": 3 - count}
        return {"energy_kwh": count, **people}

    answer_with(monkeypatch, figures)
    config, vary = load_config("three_floor"), {"elevators.count": [2, 1]}
    result = compare(config, vary=vary, figures=["energy_kwh"], **QUICK)
    assert result.verdicts[0]["excluded"] == {"elevators.count=1": ["people turned away"]}


def test_a_few_more_on_their_way_cost_no_win(monkeypatch):
    def figures(config, seed):
        count = config.elevators.count
        return {"energy_kwh": count, "people.arrived": 100, "people.delivered": 86 + 4 * count}

    answer_with(monkeypatch, figures)
    config, vary = load_config("three_floor"), {"elevators.count": [2, 1]}
    result = compare(config, vary=vary, figures=["energy_kwh"], **QUICK)
    assert result.verdicts[0]["winner"] == "elevators.count=1"


# The first waits 0 s and is delivered in 7 s. The second has waited 60 s when the run ends.
LEFT_WAITING = [(0, 1, 2), (40, 8, 1)]


@pytest.mark.parametrize(
    ("figure", "so_far"),
    [
        ("wait.max", 60),
        ("wait.mean", 30),
        ("wait.p95", 57),
        ("total_wait.mean", (0 + 60) / 2),
        ("squared_wait_to_board.mean", (1 + 60**2) / 2),
        ("time_to_destination.mean", (7 + 60) / 2),
        ("worst_5_minutes.wait", 30),
        ("banks.main.wait.mean", 30),
        ("banks.main.time_to_exit.max", 60),
        ("longest_unfinished_wait", 60),
    ],
)
def test_a_limit_must_hold_with_a_wait_that_has_not_ended(building, figure, so_far):
    def sized(limit):
        return size(building(LEFT_WAITING), SKIPS, limits={figure: limit}, max_cars=1, **QUICK)

    [row] = sized(so_far - 0.1).table
    assert (row["shortfalls"], row["with_unfinished"]) == (figure, so_far)
    assert row["longest_unfinished_wait"] == 60
    assert sized(so_far).cars == 1


def test_and_with_a_ride_that_has_not_ended(building):
    # The second is taken in at once, at 20 s, and rides for the last 10 s. The first took 7 s.
    config = building([(0, 1, 2), (20, 2, 8)], duration=30)
    answers = [size(config, limits={"transit.max": x}, max_cars=1, **QUICK).cars for x in (9, 10)]
    assert answers == [None, 1]


def test_somebody_who_has_only_just_come_makes_no_mean_better(building):
    config = building([(0, 6, 1), (100, 8, 1)], duration=100.5)
    [row] = size(config, limits={"wait.mean": 9}, max_cars=1, **QUICK).table
    assert (row["verdict"], row["with_unfinished"]) == ("fails", 10)


def test_a_tick_model_s_own_figures_count_them_too():
    config = load_config("rounds", {"building.floors": 30, "duration": 100})
    [row] = size(config, limits={"classic.avg_time": 1}, max_cars=1, **QUICK).table
    assert row["with_unfinished"] > row["mean"]


def test_no_other_run_makes_up_for_a_wait_beyond_a_limit_on_the_longest(monkeypatch):
    answer_with(
        monkeypatch,
        lambda config, seed: {"wait.max": 5, "longest_unfinished_wait": 22 if seed == 1 else None},
    )
    config = load_config("three_floor")
    limits = [{"wait.max": 21}, {"wait.max": 22}, {"longest_unfinished_wait": 21}]
    assert [size(config, limits=each, max_cars=1, jobs=1).cars for each in limits] == [None, 1, 1]


def test_size_reports_the_unfinished_wait_everywhere(building, in_process, tmp_path):
    building(LEFT_WAITING)
    words = f"size b.toml --set dispatch.algorithm={SKIPS} --limit wait.max=21 --max-cars 1"
    words = [*words.split(), "--runs=2", "--jobs=1"]
    out = in_process(*words, "--report=p.html", status=1).out
    assert re.search(r"\n1 +0\.00 +0\.00 +60\.00 .* fails: longest waiting time\n", out)
    assert "1 car: with those times, the longest waiting time is 60.00." in out
    assert "longest unfinished wait, s" in text_of(tmp_path / "p.html")
    [count] = json.loads(in_process(*words, "--json", status=1).out)["variants"][0]["counts"]
    assert count["longest_unfinished_wait"] == count["with_unfinished"]["wait.max"]["mean"] == 60
