"""Studies of buildings with banks and unlike cars."""

import json
import shlex

import pytest

from controller import load_config, size
from controller.building.site import Site
from controller.config.loading import parse_setting
from controller.design.capacity import capacities
from controller.studies.size import LimitSearch
from controller.studies.variants import SizedBank, grid

ZONES = """
duration = 300
building = {floors = 8, population = {"4" = 100, "8" = 100}}
elevators = {count = 2, capacity = 4, floor_time = 2}
doors = {opening = [1, 1], closing = 1}
traffic = {mix = [100, 0, 0], demand = 10}
banks.low = {serves = ["1..4"], dispatch = {algorithm = "last.py:Last"}}
banks.high = {serves = [1, "5..8"]}
"""
SKY = """
building = {floors = 8}
elevators = {count = 1, capacity = 4, floor_time = 2}
doors = {opening = 1, closing = 1}
traffic = {path = "one.csv"}
banks.shuttle = {serves = [1, 3]}
banks.upper = {serves = ["3..8"], elevators = {start_floor = 8}}
"""
LAST = """
class Last:
    def assign(self, view):
        assert view.bank == "low"
        return {call: len(view.cars) for call in view.calls}
"""
QUICK = ("--runs", 2, "--jobs", 1)
CROWDED_HIGH = ("--set", "building.population={4=100,8=2000}", "--set", "banks.low.dispatch={}")


@pytest.fixture(autouse=True)
def zones(tmp_path):
    (tmp_path / "zones.toml").write_text(ZONES)
    (tmp_path / "last.py").write_text(LAST)
    return str(tmp_path / "zones.toml")


def last_row(text):
    return text.split("\n\n")[0].splitlines()[-1]


def test_compare_a_bank_s_counts_with_its_own_plug_in(in_process, tmp_path):
    names = "banks.low.capacity banks.low.capacity_percent banks.high.interval worst_5_minutes.wait"
    options = [word for name in names.split() for word in ("--figure", name)]
    options += ["--set", "doors.opening=1", *QUICK, "--report", "page.html"]
    vary = ("--vary", "banks.low.elevators.count=1,3")
    done = in_process("compare", "zones.toml", *vary, *options, "--json")
    _, three = json.loads(done.out)["variants"]
    verdicts = [figure["verdict"] for figure in three["figures"].values()]
    assert verdicts[:3] == ["better", "better", "identical"]
    assert three["figures"]["banks.low.capacity"]["mean"] == 150
    used = [car["people"] > 0 for car in three["runs"][0]["summary"]["cars"][:3]]
    assert used == [False, False, True]
    assert "worst_5_minutes.wait" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_compare_shows_the_bank_that_varies_and_names_one_that_saturates(in_process):
    vary = ("--vary", "banks.low.doors.dwell=1,2")
    text = in_process("compare", "zones.toml", *vary, *CROWDED_HIGH, *QUICK).out
    assert "\nbanks.low.wait.mean (mean waiting time in bank low, s)\n" in text
    assert "banks.high.wait" not in text
    assert "2 of 2 runs saturated, in bank high;" in text


def test_size_one_bank_for_a_capacity(in_process, tmp_path):
    options = ("--bank", "low", "--limit", "banks.low.capacity_percent=120", "--report", "p.html")
    [sized] = json.loads(in_process("size", "zones.toml", *options, *QUICK, "--json").out)[
        "variants"
    ]
    assert (sized["bank"], sized["cars"]) == ("low", 3)
    last = sized["counts"][-1]
    assert last["up_peak"] == {
        "stops": 1,
        "highest_floor": 1,
        "round_trip": 24,
        "interval": 8,
        "capacity": 150,
    }
    [_, *command], summary = shlex.split(last["runs"][0]["command"]), last["runs"][0]["summary"]
    assert len(summary["cars"]) == 3 + 2
    assert json.loads(in_process(*command, "--json").out) == summary
    page = (tmp_path / "p.html").read_text(encoding="utf-8")
    assert "(handling capacity in bank low at least 120% in 5 min): 3 in bank low." in page
    assert "size zones.toml --bank low" in page


@pytest.mark.parametrize(
    ("figure", "status", "verdict"),
    [("wait.mean", 0, "passes"), ("building.wait.mean", 1, "fails: high saturated")],
)
def test_another_bank_s_queue_fails_only_limits_beyond_the_bank(
    in_process, figure, status, verdict
):
    options = ("--bank", "low", "--limit", f"{figure}=9999", "--max-cars", 1, *CROWDED_HIGH)
    text = in_process("size", "zones.toml", *options, *QUICK, status=status).out
    assert last_row(text).endswith(f"  {verdict}")
    assert "At the last count, bank high saturated" in text


@pytest.fixture
def sky(tmp_path):
    """The shuttle stands open for the one person, who then waits 10 s for a car from the top."""
    (tmp_path / "one.csv").write_text("0,1,4\n")
    (tmp_path / "sky.toml").write_text(SKY)
    return tmp_path / "sky.toml"


@pytest.mark.parametrize(
    ("given", "figure", "mean"),
    [
        ("wait.mean", "banks.upper.wait.mean", 10),
        ("wait_to_board.max", "banks.upper.wait_to_board.max", 11),
        ("worst_5_minutes.wait", "banks.upper.worst_5_minutes.wait", 10),
        ("floors_travelled", "banks.upper.floors_travelled", 5 + 1),
        ("building.wait.mean", "wait.mean", 0),
        ("banks.shuttle.wait.mean", "banks.shuttle.wait.mean", 0),
        ("people.waiting", "people.waiting", 0),
    ],
)
def test_with_a_bank_a_bare_limit_is_that_bank_s(sky, given, figure, mean):
    sized = size(load_config(sky), limits={given: 5}, bank="upper", max_cars=1, seeds=1, jobs=1)
    assert [(row["figure"], row["mean"]) for row in sized.table] == [(figure, mean)]
    assert sized.cars == (None if mean > 5 else 1)


def test_the_report_s_command_has_the_limits_as_they_were_given(sky, in_process, tmp_path):
    limits = "--bank upper --limit building.wait.mean=1.0 --limit wait.mean=10.0"
    in_process("size", sky, *limits.split(), *QUICK, "--report", "p.html")
    assert limits in (tmp_path / "p.html").read_text(encoding="utf-8")


def test_a_bank_does_not_pass_on_the_few_whom_a_saturated_shuttle_brings(sky, in_process, tmp_path):
    (tmp_path / "one.csv").write_text("0,1,4\n" * 60)
    options = ("--bank", "upper", "--limit", "wait.mean=999", "--max-cars", 1, *QUICK)
    text = in_process(
        "size", sky, *options, "--set=banks.upper.elevators.capacity=16", status=1
    ).out
    assert last_row(text).endswith("fails: shuttle saturated")
    assert "Size bank shuttle first" in text


def test_but_a_shuttle_can_be_sized_before_the_bank_behind_it(sky, tmp_path):
    (tmp_path / "one.csv").write_text("".join(f"{4 * n},1,8\n" for n in range(60)))
    config = load_config(sky, {"banks.upper.elevators.capacity": 1})
    sized = size(config, limits={"wait.mean": 999}, bank="shuttle", min_cars=2, seeds=1, jobs=1)
    assert (sized.cars, sized.rows[0]["saturated"]) == (2, True)


def test_the_bank_s_own_queue_always_fails_it(in_process):
    options = ("--bank", "high", "--limit", "banks.high.wait.mean=9999", "--max-cars", 1)
    text = in_process("size", "zones.toml", *options, *CROWDED_HIGH, *QUICK, status=1).out
    assert last_row(text).endswith("fails: saturated")


@pytest.mark.parametrize("goal", ["--limit=wait.mean=9", "--criteria=iso_hotel"])
def test_size_says_why_a_bank_that_nobody_uses_has_no_answer(in_process, goal):
    options = ("--bank=high", "--set=building.population={4=100}", "--max-cars=2", "--duration=200")
    text = in_process("size", "zones.toml", goal, *options, *QUICK, status=1).out
    assert "Nobody rode in bank high while the runs were measured" in text


ONE_TO_THE_ROOF = 'elevators.serves=[["B..18"],["G..18"],["B..R"]]'


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("zones.toml", "name one of low, high"),
        ("zones.toml --bank hihg", "did you mean high?"),
        (
            "zones.toml --bank low --vary banks.low.elevators.count=2",
            "--vary: size varies banks.low.elevators.count itself",
        ),
        (
            f"residential --max-cars 2 --set {ONE_TO_THE_ROOF}",
            "no way leads from floor G to floor R",
        ),
    ],
)
def test_what_size_refuses(in_process, words, message):
    assert message in in_process("size", *words.split(), "--limit", "wait.mean=9", status=2).err


def test_every_list_is_fitted_and_no_count_cuts_a_floor_off():
    search = LimitSearch.over(
        range(1, 5), *grid("residential", dict([parse_setting(ONE_TO_THE_ROOF)]), [])
    )
    assert list(search.candidates) == [3, 4]
    cars = Site.of(search.candidates[4].inputs.config).cars
    assert [(car.doors.closing, len(car.places)) for car in cars.values()][2:] == [(4, 21)] * 2


def test_a_bank_grows_no_further_than_the_others_leave_room(zones):
    [variant] = grid(zones, {"banks.high.elevators.count": 195, "doors.opening": 1}, [])
    bank = SizedBank.of(variant, "low")
    assert bank.most_cars == 5
    assert len(capacities(bank.with_cars(5).inputs.config)["low"].cars) == 5
