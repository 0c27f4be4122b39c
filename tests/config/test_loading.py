import pytest

from controller import InputError, load_config, simulate
from controller.config.loading import config_from, config_table, parse_setting
from controller.config.shipped import shipped_configs
from controller.config.site import Site


def load(tmp_path, text, overrides=None):
    path = tmp_path / "b.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(path, overrides)


@pytest.mark.parametrize("name", shipped_configs())
def test_every_shipped_config_runs_and_survives_a_round_trip(name):
    config = load_config(name, {"duration": 100, "statistics": {}})
    assert config._warnings == ()
    assert config_from(config_table(config), {}, "again") == config
    summary = simulate(config).summary
    assert (summary.people.delivered > 0, summary.violations) == (True, [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = ", "not valid TOML.*line 1|end of document"),
        (b"seed = 1\n# caf\xe9", "line 2: not UTF-8"),
        ("sed = 1", "sed: unknown key; did you mean seed?"),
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
    assert (site.lobby, site.start_floors, site.population) == (3, (3,), (60, 60, 0, 60))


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
    [message] = load_config(name, keys)._warnings
    assert warning in message
