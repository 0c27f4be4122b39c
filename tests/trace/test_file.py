import json
from math import inf, nan

import pytest

from controller import InputError, load_config, simulate
from controller.trace.file import TraceFile


@pytest.mark.parametrize("time", [inf, nan, 1e308, 10**400], ids=["inf", "nan", "float", "int"])
def test_an_arrival_at_an_impossible_time_is_refused(tmp_path, time):
    path = tmp_path / "run.jsonl"
    simulate(load_config("three_floor", {"duration": 1}), trace=path)
    header, events = path.read_text().split("\n", 1)
    path.write_text(json.dumps(json.loads(header) | {"arrivals": [[time, 1, 2]]}) + "\n" + events)
    with pytest.raises(InputError, match="line 1: an arrival cannot have the time"):
        list(TraceFile.open(path).arrival_times())


def test_in_version_1_people_queued_unrecorded_where_one_car_served_every_floor(tmp_path):
    path, keys = tmp_path / "run.jsonl", {"duration": 300, "elevators.count": 3}
    keys["elevators.serves"] = [["1..16"], ["1..9"], ["9..16"]]
    simulate(load_config("office", keys | {"traffic.demand": 2}), trace=path)
    events = list(TraceFile.open(path).events())
    header, *lines = path.read_text().splitlines(keepends=True)
    old = [line for line in lines if "person_queued" not in line]
    assert len(old) < len(lines)
    path.write_text("".join([json.dumps(json.loads(header) | {"version": "1.0.0"}), "\n", *old]))
    assert list(TraceFile.open(path).events()) == events
