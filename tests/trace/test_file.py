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
