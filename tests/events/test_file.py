import json
from dataclasses import make_dataclass
from math import inf, nan

import pytest

from controller import InputError, load_config, simulate
from controller.events.trace_file import TraceFile
from controller.events.types import EVENTS, Event
from tests.bench import patches_the_core, read_trace


@pytest.mark.parametrize("time", [inf, nan, 1e308, 10**400], ids=["inf", "nan", "float", "int"])
def test_an_arrival_at_an_impossible_time_is_refused(tmp_path, time):
    path = tmp_path / "run.jsonl"
    simulate(load_config("three_floor", {"duration": 1}), trace=path)
    header, events = path.read_text().split("\n", 1)
    path.write_text(json.dumps(json.loads(header) | {"arrivals": [[time, 1, 2]]}) + "\n" + events)
    with pytest.raises(InputError, match="line 1: its arrivals do not fit the building"):
        list(TraceFile.open(path).arrivals())


def test_the_header_holds_the_whole_config(tmp_path):
    simulate(load_config("three_floor", {"duration": 1}), trace=tmp_path / "run.jsonl")
    config = read_trace(tmp_path / "run.jsonl")[0]["config"]
    assert (config["network"]["loss"], config["elevators"]["decks"]) == (0, 1)


def test_the_header_may_hold_a_file_name_that_is_not_valid_unicode(tmp_path):
    keys = {"duration": 1, "dispatch.options.Mine.weights": "caf\udce9.npy"}
    simulate(load_config("three_floor", keys), trace=tmp_path / "run.jsonl")
    options = TraceFile.open(tmp_path / "run.jsonl").config.dispatch.options
    assert options["Mine"] == {"weights": "caf\udce9.npy"}


def with_line(tmp_path, event, **keys):
    path = tmp_path / "run.jsonl"
    simulate(load_config("three_floor", {"duration": 0} | keys), trace=path)
    header = path.read_text().splitlines()[0]
    first = {"t": 2, "event": "command", "text": "up 1"}
    path.write_text(f"{header}\n{json.dumps(first)}\n{json.dumps({'t': 2} | event)}\n")
    return TraceFile.open(path)


@pytest.mark.parametrize(
    ("name", "fields", "wrong"),
    [
        ("car_stopped", {"car": 1, "floor": 4}, "floor"),
        ("car_stopped", {"car": True, "floor": 1}, "car"),
        ("car_stopped", {"floor": 1}, "car"),
        ("car_stopped", {"t": 1, "car": 1, "floor": 1}, "t"),
        ("door_opened", {"car": 1, "floor": 1, "deck": 2}, "deck"),
        ("car_halted", {"car": 1, "position": 3.5}, "position"),
        ("hall_button_lit", {"floor": 1, "direction": None}, "direction"),
        ("hall_button_lit", {"floor": 1, "direction": "up", "bank": "low"}, "bank"),
        ("mode_changed", {"car": 1, "mode": "asleep"}, "mode"),
        ("fault_started", {"kind": ["fire"]}, "kind"),
        ("person_left", {"person": 1, "car": 1, "floor": 1, "reason": "full"}, "reason"),
        ("lamp_set", {"car": 1, "lamp": "door", "on": 1}, "on"),
        ("operator_log", {"car": 1, "action": "", "floor": 1, "goal": 1, "inside": [9]}, "inside"),
        ("command", {"text": "\x1b[2J"}, "text"),
        ("command", {"text": 5}, "text"),
        ("mode_changed", {"car": 1, "mode": 5}, "mode"),
    ],
)
def test_a_value_that_its_field_cannot_have_is_refused(tmp_path, name, fields, wrong):
    with pytest.raises(InputError, match=f"line 3: {name} cannot have {wrong} = "):
        list(with_line(tmp_path, {"event": name} | fields).events())


def test_with_banks_a_hall_s_event_must_name_one(tmp_path):
    lit = {"event": "hall_button_lit", "floor": 1, "direction": "up"}
    with pytest.raises(InputError, match="cannot have bank = None"):
        list(with_line(tmp_path, lit, banks={"a": {}}).events())


def test_unknown_events_and_fields_are_skipped(tmp_path):
    assert len(list(with_line(tmp_path, {"event": "remark"}).events())) == 1
    *_, held = with_line(tmp_path, {"event": "car_held", "car": 1, "remark": "why?"}).events()
    assert tuple(held) == (2, "car_held", 1)


@patches_the_core
def test_a_new_event_s_own_fields_need_no_rule(tmp_path, monkeypatch):
    weighed = make_dataclass("Weighed", ["car", "kg", "unit"], bases=(Event,))
    monkeypatch.setitem(EVENTS, "car_weighed", weighed)
    line = {"event": "car_weighed", "car": 1, "kg": 75.5, "unit": "kg"}
    *_, last = with_line(tmp_path, line).events()
    assert last == weighed(2, "car_weighed", 1, 75.5, "kg")
