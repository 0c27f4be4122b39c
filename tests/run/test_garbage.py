"""Whatever a reader is fed, it gives a result or a clear refusal."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from controller import InputError, load_config, simulate
from controller.config.loading import config_from
from controller.config.structure import all_keys
from controller.events.trace_file import TraceFile
from controller.run.replay import Replay
from controller.run.words import WORDS
from controller.traffic.reader import read_arrivals
from tests.bench import building

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
seeded = settings(
    derandomize=True,
    max_examples=250,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
NAMES = ["1", "2", "G", "at", "demand", "eta", "file", "poisson", "rounds", "07:30", "", "\x00"]
scalars = st.one_of(
    st.sampled_from([0, 1, 2, 3, -1, 0.5, 10**30, float("nan"), float("inf"), True, *NAMES]),
    st.text(max_size=4),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=2)
    ),
    max_leaves=4,
)


def texts(pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=14).map("".join)


@seeded
@given(st.dictionaries(st.sampled_from(all_keys()), values, min_size=1, max_size=2))
def test_configs(keys):
    table = {"duration": 5, "traffic": {"pattern": "lunch"}}
    with suppress(InputError):
        assert simulate(config_from(table, keys, "garbage")).summary.violations == []


@seeded
@given(
    texts(
        [
            *',,;\t\n\n"12.-#\x00',
            "1,1,2\n",
            "time,",
            "origin,",
            "to",
            "07:30",
            "2025-01-01T08:00",
            "9" * 30,
        ]
    ),
    st.sampled_from(["collective", "rounds"]),
)
def test_arrivals(text, model):
    config = config_from({"model": model, "traffic": {"path": "a", "start": "07:00"}}, {}, "test")
    with suppress(InputError):
        for time, origin, destination in read_arrivals(text.encode(), Path("a"), config).arrivals:
            assert time >= 0 and 1 <= origin <= 10 and 1 <= destination <= 10


@seeded
@given(
    texts([*(f"\n{word} " for word in WORDS), *["1 ", "2 ", "on ", "off "] * 6, "'", "inf", "²"])
)
def test_console_lines(script):
    with suppress(InputError):
        assert simulate(building(), script=script).summary.violations == []


@pytest.fixture(scope="module")
def good_trace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("garbage")
    (folder / "a.csv").write_text("1,1,2\n")
    config = load_config("three_floor", {"traffic.path": folder / "a.csv", "duration": 2})
    simulate(config, script="stop 1 on\nstop 1 off", trace=folder / "t")
    return folder / "t"


@seeded
@given(st.data())
def test_traces(good_trace, data):
    lines = [json.loads(line) for line in good_trace.read_text().splitlines()]
    line = data.draw(st.sampled_from([lines[0]] * 9 + lines))
    line[data.draw(st.sampled_from(sorted(line)))] = data.draw(values | st.none())
    text = "\n".join(map(json.dumps, lines))
    garbled = good_trace.with_name("garbled")
    garbled.write_text(text[: data.draw(st.none() | st.integers(0, len(text)))])
    with suppress(InputError):
        replay = Replay(TraceFile.open(garbled), {})
        replay.run("inline")
        assert replay.matched < len(lines)
