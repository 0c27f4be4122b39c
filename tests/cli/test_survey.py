import json
import re
from collections import Counter
from pathlib import Path

import pytest

from controller import load_config
from controller.building.site import Site
from controller.traffic.generators import PoissonSource

BUILDING = 'seed = 3\n[building]\nfloors = ["B 1", "G", "1..5"]\nlobby = "G"\npopulation = 100\n'
SIX_FLOORS = ("--set", "building.floors=6", "--set", "building.population=100")  # 500 people


@pytest.fixture
def survey(in_process, tmp_path):
    def run(text, *arguments):
        (tmp_path / "a.csv").write_text(text.replace(" / ", "\n"))
        return json.loads(in_process("survey", "a.csv", *arguments, "--json").out)

    return run


def column(document, *names):
    return [tuple(period[name] for name in names) for period in document["periods"]]


def test_counts_keep_their_own_periods_or_are_shared_out(survey):
    text = "time,in,out / 08:00,120,30 / 08:15,15,60"
    # 150 people in 15 minutes are 50 in 5, which is 10% of 500.
    assert column(survey(text, *SIX_FLOORS), "at", "people", "demand", "mix") == [
        ("08:00", 150, 10, [80, 20, 0]),
        ("08:15", 75, 5, [20, 80, 0]),
    ]
    assert column(survey(text, "--period", 600), "at", "people") == [
        ("08:00", 100),
        ("08:10", 50 + 25),
        ("08:20", 50),
    ]


def test_trips_are_counted_in_periods_that_start_at_round_times(survey):
    text = "07:58:10,1,4 / 07:59:59,3,1 / 08:05:00,2,5"
    assert column(survey(text), "at", "incoming", "outgoing", "between") == [
        ("07:55", 1, 1, 0),
        ("08:00", 0, 0, 0),
        ("08:05", 0, 0, 1),
    ]
    assert column(survey("10,1,4 / 310,1,4"), "at", "people") == [(0, 1), (300, 1)]


def test_only_the_command_line_cuts_the_file(survey):
    text = "time,in / 06:00,60 / 12:00,60 / 18:00,60"
    assert survey(text, "office_day")["people"] == 180  # which runs from 07:00 to 19:00
    cut = survey(text, "--set", "traffic.start=09:00", "--duration", 4 * 3600, "--period", 10800)
    assert column(cut, "at", "people") == [("09:00", 30), ("12:00", 10)]


def test_the_peaks_are_named(survey):
    busy = {8: "90,5", 9: "50,5", 10: "1,1", 12: "40,45", 15: "9,9", 17: "5,70", 20: "20,20"}
    text = " / ".join(["time,in,out", *(f"{h}:00,{busy.get(h, '2,2')}" for h in range(7, 22))])
    assert [(peak["name"], peak["at"]) for peak in survey(text)["peaks"]] == [
        ("up-peak", "08:00"),
        ("lunch peak", "12:00"),
        ("down-peak", "17:00"),
        ("two-way peak", "20:00"),
    ]


def test_a_later_day_is_shown_by_its_date_and_its_profile_loads(in_process, tmp_path):
    text = "time,in\n2026-03-02 08:00,20\n2026-03-02 09:00,9\n2026-03-06 08:00,22"
    (tmp_path / "a.csv").write_text(text)
    shown = in_process("survey", "a.csv", "office").out
    assert "Up-peak at 2026-03-06 08:00" in shown and '{at = "4 days 08:00"' in shown
    (tmp_path / "c.toml").write_text(shown[shown.index("# Paste") :])
    config = load_config(tmp_path / "c.toml")
    hours = {time // 3_600_000_000 for time, *_ in iter(PoissonSource(Site.of(config)).take, None)}
    assert hours == {0, 1, 96}


def test_the_pasted_profile_brings_the_same_people_on_average(survey, tmp_path):
    (tmp_path / "b.toml").write_text(BUILDING)
    text = "period,entrance,in,out / 23:50-23:55,G,150,0 / 23:50-23:55,B 1,50,0"
    text += " / 23:55-24:00,G,0,0 / 24:00-24:05,G,20,100"
    (tmp_path / "c.toml").write_text(survey(text, "b.toml")["config"] + BUILDING)
    people, seeds = Counter(), 30
    for seed in range(seeds):
        config = load_config(tmp_path / "c.toml", {"seed": seed})
        source = PoissonSource(Site.of(config))
        while arrival := source.take():
            time, origin, destination = arrival
            way = f"in at {origin}" if origin <= 2 else f"out at {destination}"
            people[time // 300_000_000, way] += 1 / seeds
    assert (config.duration, config.warnings) == (900, ())
    expected = {(0, "in at 2"): 150, (0, "in at 1"): 50, (2, "in at 2"): 20, (2, "out at 2"): 100}
    # Within four standard errors of a Poisson count.
    assert people == {k: pytest.approx(n, abs=4 * (n / seeds) ** 0.5) for k, n in expected.items()}


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("time,in,out", (), "nobody to count"),
        ("0,1,2\n2000000,1,2", (), "the limit is 5,000; give a longer --period"),
        ("0,1,2", ("--set", "building.population=0"), "building.population"),
        ("0,2,3", ("--set", "building.population={2 = 9}"), "two populated"),
        ("0,1,2", ("--set", "model=rounds"), "has no population"),
    ],
)
def test_refusals(in_process, tmp_path, text, arguments, message):
    (tmp_path / "a.csv").write_text(text)
    assert message in in_process("survey", "a.csv", *arguments, status=2).err


def test_the_manual_shows_real_output(in_process, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/survey.md").read_text("utf-8")
    [counts] = re.findall(r'```text title="counts.csv"\n(.*?)```', manual, re.DOTALL)
    (tmp_path / "counts.csv").write_text(counts)
    assert in_process("survey", "counts.csv", "office").out in manual


def test_demand_is_a_share_of_the_population_that_is_counted(survey):
    text = "time,origin,destination,population / 0,B,20,residents / 9,G,3,offices / 20,21,G,"
    residents = survey(text, "mixed_use", "--population", "residents")
    assert (residents["people"], residents["population"]) == (2, 15 * 24)
    assert column(residents, "incoming", "outgoing") == [(1, 1)]  # B is an entrance of theirs
    assert survey("0,G,3", "hotel")["population"] == 400  # its staff have no headcount


def test_of_several_populations_one_must_be_named(in_process, tmp_path):
    (tmp_path / "a.csv").write_text("0,G,3\n")
    error = in_process("survey", "a.csv", "mixed_use", status=2).err
    assert "--population" in error and "offices, residents" in error


def test_a_populations_profile_pastes_into_its_table(survey, tmp_path):
    path, table = tmp_path / "c.toml", BUILDING + "[populations.a]\npopulation = {2 = 40}\n"
    path.write_text(table + 'traffic = {path = "old.csv", columns = {origin = "von"}}\n')
    text = survey("time,von,destination / 0,G,2 / 9,G,2", "c.toml")["config"]
    path.write_text("duration = 300\n" + table + text)
    assert load_config(path).populations["a"].traffic.profile[0].demand == 5
