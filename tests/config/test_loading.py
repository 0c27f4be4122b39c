import pytest

from controller import InputError, load_config, simulate
from controller.building.site import Site
from controller.config.files import shipped_configs
from controller.config.loading import config_from, config_table, parse_setting
from controller.events.trace_file import TraceFile


def load(tmp_path, text, overrides=None):
    path = tmp_path / "b.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(path, overrides)


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_config_runs_and_survives_a_round_trip(name):
    config = load_config(name, {"duration": 100, "statistics": {}})
    assert config.warnings == ()
    assert config_from(config_table(config), {}, "again") == config
    summary = simulate(config).summary
    assert (summary.people.delivered > 0, summary.violations) == (name != "lab", [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = ", "not valid TOML.*line 1|end of document"),
        (b"seed = 1\n# caf\xe9", "line 2: not UTF-8"),
        (b"\xef\xbb\xbfseed = 1\n\n# \xe9", "line 3: not UTF-8"),  # after a byte order mark
        ("seed =\u00a01", r"column 7\): 'seed =\\xa01'"),  # as pasted from a web page
        ("sed = 1", "sed: unknown key; did you mean seed?"),
        ("source = 'a'", "source: unknown key"),
        ("floors = 3", "did you mean building.floors?"),
        ("[doors]\ndwel = 1", "doors.dwel: unknown key; did you mean dwell?"),
        ("doors = 3", "doors: expected a table"),
        ("doors.dwell = nan", "doors.dwell: must be from 0 to 600, got nan"),
        ("duration = inf", "duration: must be from 0"),
        ("doors.dwell = '3'", "expected a number, got '3'"),
        ("doors.reopen = 'no'", "expected true or false"),
        ("elevators.count = 2.5", "expected a whole number"),
        ("elevators.count = true", "expected a whole number"),
        ("elevators.count = 201", "from 1 to 200"),
        ("elevators.capacity = [1, 2]", r"one value, or 1 \(one per car\), got 2"),
        ("elevators = {speed = 1, floor_time = 2}", "not both"),
        ("elevators.run_overhead = 2", "goes with floor_time"),
        ("elevators.start_floor = 11", "start_floor: there is no floor 11"),
        ("building.floors = 1", "from 2 to 500 floors"),
        ("building.floors = 1000000000000", "from 2 to 500 floors"),
        ("building.floors = ['G', 'g']", "two floors are called"),
        ('building.floors = ["G", "\\u001b[2J"]', "printable"),
        ("building.entrances = {1 = 0}", "above 0"),
        ("model = 'round'", "did you mean rounds?"),
        ("model = 'rounds'\nduration = 2.5", "whole number of ticks"),
        ("model = 'rounds'\ntraffic.kind = 'poisson'", "takes none, file, random"),
        ("traffic.kind = 'file'", "needs the path"),
        (
            "faults.stop = {mean_time_between = 9}",
            "faults.stop.mean_time_to_repair: this key is needed",
        ),
    ],
)
def test_a_bad_config_gets_a_message_with_the_file_the_key_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as raised:
        load(tmp_path, text)
    assert "b.toml" in str(raised.value)


def test_an_empty_file_and_one_saved_on_windows_load(tmp_path):
    assert load(tmp_path, "").model == "collective"
    assert load(tmp_path, b"\xef\xbb\xbfseed = 7\r\n[doors]\r\ndwell = 2\r\n").seed == 7


def test_where_floors_have_names_a_number_is_a_name(tmp_path):
    site = Site.of(load(tmp_path, "[building]\nfloors = ['B', 'G', 1, 2]\nlobby = 1"))
    assert (site.lobby, site.cars[1].start_floor, site.population) == (3, 3, (60, 60, 0, 60))


def test_a_path_in_a_config_is_relative_to_it_and_an_override_to_the_working_folder(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path.parent)
    assert load(tmp_path, "traffic.path = 'a.csv'").traffic.path == str(tmp_path / "a.csv")
    assert load(tmp_path, "", {"traffic.path": "a.csv"}).traffic.path == str(
        tmp_path.parent / "a.csv"
    )


def test_a_key_that_means_nothing_in_the_model_gets_a_warning():
    with pytest.warns(UserWarning, match="doors.dwell has no effect in the rounds model"):
        simulate(load_config("rounds", {"doors.dwell": 1, "duration": 1}))


def test_a_setting_is_toml_or_else_a_string():
    assert parse_setting("a.b=[1, 2]") == ("a.b", [1, 2])
    assert parse_setting("a=x.py:Name") == ("a", "x.py:Name")


@pytest.mark.parametrize(
    ("name", "keys", "warning"),
    [
        ("three_floor", {"traffic.demand": 5}, "traffic.demand has no effect on per_floor"),
        ("office_day", {"traffic.demand": 5}, "has its own demand"),
        ("office", {"dispatch.options.ETA.parking": "lobby"}, "did you mean eta?"),
    ],
)
def test_a_key_that_others_overrule_gets_a_warning(name, keys, warning):
    [message] = load_config(name, keys).warnings
    assert warning in message


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("traffic = {path = 'a', demand = 5}", "traffic.demand has no effect on file traffic"),
        ("model = 'rounds'\ntraffic = {path = 'a', people = 2}", "traffic.people has no effect"),
        ("traffic = {kind = 'poisson', path = 'a'}", "traffic.path has no effect on poisson"),
    ],
)
def test_a_key_of_another_kind_of_traffic_gets_a_warning(tmp_path, text, warning):
    [message] = load(tmp_path, text).warnings
    assert warning in message


def test_a_file_on_the_command_line_replaces_the_config_s_traffic_without_a_warning():
    assert load_config("office", {"traffic.path": "a"}).warnings == ()
    [message] = load_config("office", {"traffic.path": "a", "traffic.demand": 5}).warnings
    assert (
        "traffic.demand has no effect on file traffic; remove it, or remove traffic.path" in message
    )


def test_numpy_s_numbers_are_numbers():
    np = pytest.importorskip("numpy")
    keys = {
        "elevators.count": (np.int64(2), 2),
        "elevators.capacity": (np.array([4, 6]), [4, 6]),
        "doors.dwell": (np.float32(2.5), 2.5),
        "doors.reopen": (np.False_, False),
        "traffic.mix": ([np.float64(1), np.uint8(2), 3], [1.0, 2, 3]),
        "dispatch.options.Mine": ({np.str_("k"): np.int32(3)}, {"k": 3}),
    }
    theirs, ours = ({key: pair[side] for key, pair in keys.items()} for side in (0, 1))
    assert repr(load_config("office", theirs)) == repr(load_config("office", ours))
    with pytest.raises(InputError, match=r"expected a whole number, got 2\.5"):
        load_config("office", {"elevators.count": np.float64(2.5)})


@pytest.mark.parametrize("time", ["07:30", "07:30:00", "2026-03-04 07:30"])
def test_a_time_on_the_command_line_stays_as_it_was_typed(time):
    assert parse_setting(f"traffic.start={time}") == ("traffic.start", time)


def test_every_python_reads_toml_1_1(tmp_path):
    traffic = load(tmp_path, "traffic = {start = 07:30,\nprofile = [{at = 08:00}],}").traffic
    assert (traffic.start, traffic.profile[0].at) == ("07:30:00", "08:00:00")


@pytest.mark.parametrize(
    "line",
    [
        r'traffic.path = "C:\Users\me\a.csv"',
        r'traffic.path = "data\"',
        r'traffic.path = "data\today.csv"',
        r'traffic.path = "data\export\new.csv"',
        r'dispatch.algorithm = "code\best.py:Best"',
        r'lab.program = "code\best.py:Best"',
    ],
)
def test_a_backslash_in_a_path_gets_a_hint(tmp_path, line):
    with pytest.raises(InputError, match=r"write a path with / or in single quotes"):
        simulate(load(tmp_path, f"seed = 1\n{line}\n"))
    load(tmp_path, line.replace('"', "'"))


@pytest.mark.parametrize("depth", [300, 900, 3000])
def test_a_key_that_is_nested_too_deep_is_refused(tmp_path, depth):
    key = "dispatch.options" + ".a" * depth
    options = '{"a": ' * depth + "1" + "}" * depth
    trace = tmp_path / "trace"
    trace.write_text(f'{{"format": 1, "config": {{"dispatch": {{"options": {options}}}}}}}')
    for attempt in [
        lambda: load(tmp_path, f"{key} = 1"),
        lambda: load_config("office", {key: 1}),
        lambda: TraceFile.open(trace),
    ]:
        with pytest.raises(InputError, match=r"nested deeper|not valid TOML|not a hoistway trace"):
            attempt()
