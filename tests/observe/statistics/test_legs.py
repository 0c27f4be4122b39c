"""The times of journeys with several legs, and of people who only walk."""

import csv
import json
from collections import defaultdict
from statistics import fmean

import pytest

from controller import Run, load_config
from controller.config.loading import config_table
from controller.observe.statistics.times import TIMES
from tests.bench import building

SKY_LOBBY = {
    "building__transfer_time": 10,
    "building__walks": [{"between": [1, 2], "seconds": 20}, {"between": [7, 8], "seconds": 5}],
    "banks__a": {"serves": ["2..4"], "elevators": {"start_floor": 3}},
    "banks__b": {"serves": ["4..7"], "elevators": {"start_floor": 7}},
}
# Person 1 reaches the hall at 20. Car 1 opens at 22, takes them at 23, opens again at 31, and lets
# them out at 32. They reach the next hall at 42. For car 2 those times are 48, 49, 59 and 60, and
# the stairs end at 65. Person 2 only walks.
ARRIVALS = [(0, 1, 8), (5, 1, 2)]
ROWS = [
    [1, 0, 1, 8, 1, 23, 65, 2, 3, 43, 65, "delivered"],
    [2, 5, 1, 2, None, None, 25, None, None, None, 20, "delivered"],
]


def started():
    return Run(building(**SKY_LOBBY, duration=5), arrivals=ARRIVALS)


def test_the_summary():
    summary = started().finish()
    assert {name: (summary[name].count, summary[name].mean) for name in TIMES} == {
        "wait": (1, 2),
        "wait_to_board": (1, 3),
        "total_wait": (1, 2 + 6),
        "transit": (1, 65 - 22),
        "time_to_destination": (2, (65 + 20) / 2),
        "time_to_exit": (2, (65 + 20) / 2),
    }
    assert [floor.floor for floor in summary.floors if floor.wait.count] == [2]
    legs = [
        (bank.wait.mean, bank.transit.mean, bank.time_to_destination.mean)
        for bank in summary.banks.values()
    ]
    assert legs == [(2, 9, 11), (6, 11, 17)]
    b = summary.banks.b
    assert (b.wait_to_board.mean, b.total_wait.mean, b.time_to_exit.mean) == (7, 6, 18)
    assert (b.worst_5_minutes.wait, b.starts, b.floors_travelled) == (6, 2, 3 + 3)
    assert (summary.starts, summary.floors_travelled) == (4, 1 + 2 + 6)


def test_an_unfinished_wait_is_that_of_one_hall_and_its_bank():
    run, seen = started(), []
    for time in (19, 21, 30, 45):
        run.advance(time)
        parts = (run.summary, *run.summary.banks.values())
        seen.append([each.longest_unfinished_wait for each in parts])
    assert seen == [[None] * 3, [1, 1, None], [None] * 3, [3, None, 3]]


def test_the_totals_leave_out_all_walking():
    run, seen = started(), []
    for time in (19, 22, 30, 40, 45, 70):
        run.advance(time)
        people = run.summary.people
        seen.append((run.totals.waited, run.totals.ridden, people.waiting, people.riding))
    assert seen[:3] == [(0, 0, 2, 0), (2, 0, 2, 0), (3, 7, 0, 1)]
    assert seen[3:] == [(3, 9, 1, 0), (6, 9, 1, 0), (10, 20, 0, 0)]


def test_the_rows_of_run_passengers():
    run = started()
    run.advance(45)
    assert list(run.passengers[0].values())[6:] == [None, 2, 3, None, None, "waiting"]
    run.finish()
    assert [list(row.values()) for row in run.passengers] == ROWS


def test_the_rows_of_the_passengers_file(in_process, tmp_path):
    (tmp_path / "in.csv").write_text("".join("{},{},{}\n".format(*row) for row in ARRIVALS))
    (tmp_path / "b.toml").write_text(
        "".join(
            f"{key} = {json.dumps(value, separators=(',', '='))}\n"
            for key, value in config_table(building(**SKY_LOBBY, duration=5)).items()
        )
    )
    in_process("b.toml", "--set", "traffic.path=in.csv", "--quiet", "--passengers", "out.csv")
    _, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert rows == [["" if cell is None else str(cell) for cell in row] for row in ROWS]


@pytest.mark.slow
def test_a_tower_s_figures_agree_with_those_worked_out_from_its_events():
    keys = {"duration": 700, "statistics": {"warm_up": 100}, "traffic.pattern": "lunch"}
    run = Run(load_config("supertall", keys | {"traffic.demand": 3}))
    summary, times = run.finish(), defaultdict(list)
    came, queued, rode, opened, waits, periods = {}, {}, {}, {}, defaultdict(list), {}
    for e in run.events:
        if e.event == "door_opening":
            opened.setdefault(e.car, e.t)
        elif e.event == "door_closed":
            opened.pop(e.car, None)
        elif e.event == "person_arrived" and e.t >= 100:
            came[e.person] = e.t
        elif getattr(e, "person", None) not in came:
            continue
        elif e.event == "person_queued":
            queued[e.person] = e
        elif e.event == "person_boarded":
            hall = queued[e.person]
            rode[e.person] = max(hall.t, opened[e.car])
            waits[e.person].append(rode[e.person] - hall.t)
            times[hall.bank, "wait"].append(waits[e.person][-1])
        elif e.event == "person_left":
            hall = queued[e.person]
            times[hall.bank, "transit"].append(opened[e.car] - rode[e.person])
            times[hall.bank, "time_to_destination"].append(opened[e.car] - hall.t)
        if getattr(e, "reason", None) == "delivered" and e.person in came:
            whole = (opened[e.car] if e.event == "person_left" else e.t) - came[e.person]
            times[None, "time_to_destination"].append(whole)
            times[None, "time_to_exit"].append(e.t - came[e.person])
            times[None, "wait"] += waits[e.person][:1]
            times[None, "total_wait"] += [sum(waits[e.person])] * bool(waits[e.person])
            periods.setdefault(came[e.person] // 300, []).append(whole)
    assert len(times) == 3 * 8 + 4
    for (bank, name), values in times.items():
        own = (summary.banks[bank] if bank else summary)[name]
        expected = len(values), fmean(values), max(values)
        assert (own.count, own.mean, own.max) == pytest.approx(expected, abs=1e-6)
    worst = max(map(fmean, periods.values()))
    assert summary.worst_5_minutes.time_to_destination == pytest.approx(worst, abs=1e-6)
