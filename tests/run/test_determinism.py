import json
import os

import pytest

from controller import load_config, simulate
from controller.config.files import shipped_examples
from controller.dispatch.algorithms.built_in import DISPATCHERS
from controller.events.trace_file import TraceFile
from controller.run.replay import Replay

FAULTS = "at 9 stop 1 on\nat 12 crash on\nat 20 outage on\nat 30 stop 1 off\nat 50 fire on\n"
FAULTS += "at 70 crash off\nat 80 outage off\nat 90 fire off\n"
TICK_MODELS = ["state_machine", "request_queue", "operator", "rounds"]


def trace_bytes(tmp_path, config, **options):
    simulate(config, trace=tmp_path / "t", **options)
    return (tmp_path / "t").read_bytes()


@pytest.mark.parametrize(
    ("name", "keys", "script"),
    [(name, {}, "at 3 person 1 2") for name in ["three_floor", *TICK_MODELS]]
    + [("office", {"dispatch.algorithm": each, "duration": 100}, FAULTS) for each in DISPATCHERS],
)
def test_both_runners_give_the_same_bytes_and_the_trace_replays(tmp_path, name, keys, script):
    config = load_config(name, keys)
    inline = trace_bytes(tmp_path, config, script=script)
    assert trace_bytes(tmp_path, config, script=script, runner="trio") == inline
    events = inline.count(b"\n") - 1
    replay = Replay(TraceFile.open(tmp_path / "t"), {})
    replay.run("inline")
    assert (replay.matched, replay.difference) == (events, None)


@pytest.mark.slow
def test_200_runs_under_trio_s_random_scheduling(tmp_path):
    config = load_config("three_floor", {"elevators.count": 3, "duration": 25})
    script = "open 1\nopen 2\nopen 3\nperson 1 2\nperson 2 3\nfire on\nfire off"
    assert (
        len({trace_bytes(tmp_path, config, script=script, runner="trio") for _ in range(200)}) == 1
    )


@pytest.mark.parametrize("algorithm", ["destination", "lookahead"])
def test_the_hash_seed_does_not_matter(hoistway, tmp_path, algorithm):
    for seed in "12":
        arguments = ["--duration", 100, "--set", f"dispatch.algorithm={algorithm}", "--trace", seed]
        hoistway(
            "office", "--quiet", *arguments, stdin=FAULTS, env=os.environ | {"PYTHONHASHSEED": seed}
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_replay_needs_no_arrivals_file_and_names_the_first_difference(hoistway, tmp_path):
    (tmp_path / "a.csv").write_text("1,2,3\n2,2,1\n3,2,3\n")
    text = trace_bytes(
        tmp_path, load_config("three_floor", {"traffic.path": tmp_path / "a.csv", "duration": 20})
    ).decode()
    assert str(tmp_path) not in text
    (tmp_path / "a.csv").unlink()
    hoistway("replay", "t")

    lines = text.splitlines()
    number = next(n for n, line in enumerate(lines) if "car_stopped" in line)
    lines[number] = json.dumps(json.loads(lines[number]) | {"floor": 3})
    (tmp_path / "t").write_text("\n".join(lines))
    out = hoistway("replay", "t", status=1).stdout
    assert f"differs at line {number + 1}" in out
    assert 'replayed: {"t": 6.0, "event": "car_stopped", "car": 1, "floor": 2}' in out


def test_replay_reads_a_cut_trace_and_skips_what_it_does_not_know(hoistway, tmp_path):
    header, first, *rest = trace_bytes(tmp_path, load_config("three_floor")).splitlines(True)
    extras = [first.replace(b"}", b', "colour": 1}'), b'{"t": 0, "event": "new_kind"}\n']
    (tmp_path / "t").write_bytes(b"".join([header, *extras, *rest[:40]])[:-9])
    done = hoistway("replay", "t")
    assert "identical: 40 events" in done.stdout
    assert "no run_ended" in done.stderr


def test_replay_runs_a_plug_in_only_when_it_is_named_again(hoistway, tmp_path):
    (tmp_path / "p.py").write_text(shipped_examples()["sweep.py"].read_text() + "print('LOADED')")
    hoistway("rounds", "--set", "dispatch.algorithm=p.py:Sweep", "--trace", "t")
    refused = hoistway("replay", "t", status=2)
    assert "never runs code" in refused.stderr
    assert "LOADED" not in refused.stdout
    assert "identical" in hoistway("replay", "t", "--set", "dispatch.algorithm=p.py:Sweep").stdout
