import shlex
from collections import Counter
from pathlib import Path

import pytest

from controller import load_config
from controller.building.site import Site
from controller.traffic.generators import PoissonSource
from tests.elevate.files import CAR, LEVELS, NAMES, tower

ALGORITHM = "AnalysisData/Dispatcher/Algorithm"
PASSENGERS = "PassengerData/Standard"
KEYPADS = {f"{ALGORITHM}@AlgorithmName": "Mixed Control (Enhanced ACA)"}
SIMULATION = "AnalysisData/SimulationParameters"
TOP = "BuildingData/Floor[31]"


@pytest.fixture
def imported(in_process):
    """Gives the config and what the terminal showed, on one line."""

    def run(changes=()):
        Path("tower.elvx").write_text(tower(changes), encoding="utf-8")
        shown = in_process("import", "tower.elvx", "--out", "tower.toml").err
        return load_config("tower.toml"), " ".join(shown.split())

    return run


def people(seconds):
    config = load_config("tower.toml", {"duration": seconds})
    return list(iter(PoissonSource(Site.of(config)).take, None))


def test_the_live_blocks_carry_over_and_the_stale_ones_do_not(imported):
    config, _ = imported()
    site, cars, doors, job = Site.of(config), config.elevators, config.doors, config.project
    assert list(site.floors.names) == NAMES
    assert site.levels == pytest.approx(LEVELS)
    assert (config.seed, config.duration, site.lobby, config.warnings) == (7, 45 * 60, 4, ())
    assert (cars.count, cars.rated_load, site.cars[2].capacity) == (2, 1050, 11)
    assert (cars.speed, cars.acceleration, cars.jerk) == (2, 0.8, 1.1)
    assert (cars.start_delay, cars.levelling_delay, cars.serves) == (0.6, 0.2, None)
    assert (doors.opening, doors.closing, doors.pre_opening) == (2.2, 3.4, 0.3)
    assert (doors.dwell, doors.closing_delay, doors.transfer) == (3.5, 1.5, 1.3)
    assert (config.traffic.demand, config.traffic.mix) == (1, (50, 50, 0))
    assert (config.dispatch.algorithm, doors.max_reopenings) == ("eta", None)
    assert (job.title, job.number, job.notes) == ("Riverside tower", "J-104", "Stage 2")
    assert (job.author, job.checked_by, job.company) == ("The author", "The checker", "The firm")
    text = Path("tower.toml").read_text()
    assert 'floors = ["Level -3..Level -1", "Level 1..Level 28"]\n' in text
    assert '"Level 2..Level 28" = 14}' in text


def test_each_floor_has_elevate_s_arrival_rate(imported):
    """Elevate's own rates for this tower. Without dropped trips, Level 1 would have 1.442."""
    imported()
    periods = 25_000  # of 5 minutes
    counts = Counter(origin for _, origin, _ in people(300 * periods))
    for floor, rate in enumerate([0.196] * 3 + [1.344] + [0.070] * 27, 1):
        expected = rate * periods
        assert counts[floor] == pytest.approx(expected, abs=3.5 * expected**0.5), floor
    assert counts.total() / periods == pytest.approx(3.822, rel=0.01)
    basements = counts[1] + counts[2] + counts[3]
    assert basements / periods == pytest.approx(3 * 0.196, rel=0.02)


def test_the_population_is_less_the_absent(imported):
    changes = {f"{TOP}@NoOfPeople": 50, f"{TOP}@Area": 504, f"{TOP}@AreaPerPerson": 10}
    changes["BuildingData@AbsenteeismPercent"] = 20
    config, shown = imported(changes | {"BuildingData/Floor[30]@AreaPerPerson": 10})  # no area
    assert Site.of(config).population[-2:] == (11.2, 40)
    assert "Of 428 people, the 20% absent" in shown


def test_a_share_left_on_a_floor_that_is_no_entrance_is_stale(imported):
    config, _ = imported({f"{PASSENGERS}/Floor[9]@EntranceBias": 40})
    assert Site.of(config).entrances[8] == 0


def test_unlike_cars_get_lists(imported):
    second = {"Speed": 1.6, "FloorAreaM2": 1.68, "HomeFloor": 3, "MaxDoorReOpenings": 2}
    changes = {f"{CAR}[2]@{name}": value for name, value in second.items()}
    config, shown = imported(changes | {f"{CAR}[2]/FloorServed[1]": None})
    cars = config.elevators
    assert (cars.speed, cars.jerk, cars.capacity) == ((2, 1.6), 1.1, (11, 8))
    assert cars.serves == (("Level -3..Level 28",), ("Level -2..Level 28",))
    assert (cars.start_floor, config.doors.max_reopenings[1]) == (("Level 1", "Level -1"), 2)
    assert "11 in 1050 kg and 8 in 1050 kg" in shown
    assert "The home floor, Level 1, becomes the lobby" in shown
    assert "another home floor only starts there" in shown


def test_mass_limits_a_car_too(imported):
    config, _ = imported({f"{PASSENGERS}@CapacityFactorByMass": 60})
    assert config.elevators.capacity == 8  # 1050 * 0.6 / 75 = 8.4


def test_people_who_just_fit_are_counted(imported):
    config, _ = imported({f"{CAR}@FloorAreaM2": 1.4, f"{PASSENGERS}@PassengerAreaM2": 0.2})
    assert config.elevators.capacity == 7


def test_a_stale_block_is_not_checked(imported):
    stale = {"ElevatorData/Standard@CarType": "Double", "PassengerData/Advanced/Period@Odd": 1}
    assert imported(stale)[0] == imported()[0]


def test_keypads_on_every_floor_are_destination_control(imported):
    config, _ = imported(KEYPADS | {"ElevatorData/XDispatch/Floor@DestinationButtons": True})
    assert config.dispatch.options == {config.dispatch.algorithm: {"parking": "lobby"}}
    assert config.dispatch.algorithm == "destination"


def test_what_is_left_out_is_said_only_of_a_file_that_has_it(imported):
    notes = {
        f"{PASSENGERS}@StairFactor": (10, "stair factor"),
        f"{PASSENGERS}@UnloadingTime": (0.7, "take 1.3 and 0.7 s"),
        f"{CAR}@HomeDoorDwell1": (5, "home floor's own dwell"),
        f"{CAR}@MGRestartTime": (4, "motor generators"),
        f"{SIMULATION}@NoOfLearningRuns": (2, "learning runs"),
        f"{SIMULATION}@PassengerLoadingTime": (900, "simulation parameters"),
        "BuildingData/SpeedFill@AntiBunching": (True, "Anti-bunching"),
        "Results@StartTime": (900, "some times or one run"),
        "Results/FilterPassengersInPeriod/InPeriod@Value": (0, "some periods' people"),
        "AnalysisData/Energy@EnergyModel": ("On", "drive data"),
        "AnalysisData/RoundTripTime@Losses": (5, "round trip losses"),
        "Results@WaitingTimeOption": (1, "filters"),
        "JobData@LogoFile": (r"C:\art\mark.png", "'mark.png'"),
    }
    _, plain = imported()
    config, shown = imported({place: value for place, (value, _) in notes.items()})
    comments = " ".join(Path("tower.toml").read_text().replace("#", "").split())
    for _, words in notes.values():
        assert (words in plain, words in shown, words in comments) == (False, True, True), words
    assert config.doors.transfer == 1


def test_results_are_quoted_and_the_command_gives_the_same_figures(imported, in_process):
    assert "It has no results." in imported()[1]
    _, shown = imported({"Results/Configs/Config@AWT": 21.44, "Results/Configs/Config@LWT": 95})
    assert "wait.mean 21.4 s wait.max 95.0 s To repeat" in shown
    assert "for 382 people: hoistway assess tower.toml --criteria iso_residential" in shown
    [line] = [x for x in Path("tower.toml").read_text().splitlines() if "hoistway compare" in x]
    study = in_process(*shlex.split(line)[2:], "--jobs", 1).out
    assert all(words in study for words in ("wait.mean", "wait.max", "Seeds 7 to 8"))
    assert "nothing is compared" not in study and "dispatch.algorithm=eta,destination" in line


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"AnalysisData/Analysis@MeasurementSystem": "US"}, "System is 'US'; only 'Metric' is"),
        ({"BuildingData@Express": 1, f"{CAR}@CarType": "Double"}, "Express is '1'; only '0' is"),
        ({"BuildingData@Express": 1, f"{CAR}@CarType": "Double"}, "CarType is 'Double'"),
        ({f"{CAR}/FloorServed[2]@Doors": "Rear Doors"}, "Doors is 'Rear Doors'"),
        ({f"{CAR}@Twin": 1}, f"'Twin' in {CAR} is unknown"),
        ({f"{PASSENGERS}/Template": "Step profile"}, "Template is 'Step profile'"),
        ({f"{ALGORITHM}@AlgorithmName": "Other"}, "AlgorithmName is 'Other'"),
        ({"PassengerData@PassengerDataMode": "File"}, "PassengerDataMode is 'File'"),
        ({"PassengerData@PassengerDataMode": "Advanced"}, "PassengerDataMode is 'Advanced'"),
        ({"ElevatorData@ElevatorDataMode": "Standard"}, "ElevatorDataMode is 'Standard'"),
        ({"ElevatorData@ElevatorDataMode": "Standard"}, "Do not change a mode"),
        ({"AnalysisData/Analysis@MeasurementSystem": None}, "MeasurementSystem is missing"),
        ({"AnalysisData/Analysis": None}, "AnalysisData/Analysis is missing"),
        ({f"{PASSENGERS}/Template": None}, "Template is missing"),
        ({f"{SIMULATION}@WarmUp": 300}, f"'WarmUp' in {SIMULATION} is unknown"),
        ({f"{TOP}@Area": 500, f"{TOP}@AreaPerPerson": 10}, "it is 14, but the area gives 50"),
        ({f"{TOP}@FloorName": "level 1"}, "BuildingData/Floor: two floors are called"),
        (KEYPADS, "needs keypads on every floor"),
        ({"ElevatorData/XDispatch/Floor[4]@DestinationButtons": True}, "keypads on no floor"),
        ({f"{CAR}[2]@Speed": "2,5"}, "Car[2]/Speed: expected a number"),
        ({f"{CAR}[2]@Speed": "nan"}, "Car[2]/Speed: expected a number"),
        ({f"{CAR}[2]@Speed": 0}, "as a config: elevators.speed"),
        ({f"{CAR}[1]@Jerk": None}, "Car[1]/Jerk: it is missing"),
        ({f"{CAR}[2]": None}, "expected 2 of these, but there are 1"),
        ({f"{CAR}@HomeFloor": 32}, "HomeFloor: expected a number from 1 to 31"),
        ({f"{CAR}/FloorServed[31]": None}, "no way leads from floor"),
        ({"BuildingData/Floor[5]@FloorLevel": 1}, "must be above the one before"),
        ({"BuildingData/Floor[5]@FloorName": "1..3"}, "rename the floor"),
        ({"BuildingData/Floor@NoOfPeople": 0}, "nobody needs a lift"),
        ({f"{PASSENGERS}/Incoming": 40}, "add up to 90%"),
        ({f"{PASSENGERS}/Floor[1]@EntranceBias": 0}, "add up to 90%"),
        ({f"{PASSENGERS}@EndTimeHours": 7}, "must end after it starts"),
    ],
)
def test_what_cannot_be_imported_is_named_and_costs_no_file(in_process, changes, message):
    Path("tower.elvx").write_text(tower(changes))
    Path("tower.toml").write_text("mine")
    assert message in in_process("import", "tower.elvx", "--out", "tower.toml", status=2).err
    assert Path("tower.toml").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: tower()[:5000], "not a whole .elvx file"),
        (lambda: "", "not a whole .elvx file"),
        (lambda: '<?xml version="1.0" encoding="nonsense"?><a/>', "not a whole .elvx file"),
        (lambda: "<html/>", "it holds 'html'"),
        (lambda: '<!DOCTYPE a [<!ENTITY b "c">]>' + tower(), "DOCTYPE"),
        (lambda: " " * 20_000_001, "limit of 20,000,000 bytes"),
    ],
)
def test_a_file_that_is_no_project_is_refused(in_process, text, message):
    Path("tower.elvx").write_text(text())
    assert message in in_process("import", "tower.elvx", status=2).err


@pytest.mark.parametrize("form", ["{}", "{}.", "L{}, flats", "0{}", "{}.5", "Этаж {}", "a.{}'"])
def test_floors_keep_their_names_and_their_people(imported, form):
    names = [form.format(n) for n in range(-3, 28)]
    changes = {f"BuildingData/Floor[{n}]@FloorName": name for n, name in enumerate(names, 1)}
    site = Site.of(imported(changes)[0])
    assert (list(site.floors.names), site.lobby) == (names, 4)
    assert site.population == (0, 0, 0, 4.2, *[14] * 27)
    assert site.levels == pytest.approx(LEVELS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_stays_text(in_process, encoding):
    title, name = 'Башня "A" \\ \n[faults]\x9b', '"G" = 1 #\\'
    changes = {"JobData@JobTitle": title, "BuildingData/Floor[4]@FloorName": name}
    changes["JobData@LogoFile"] = "a\npace = 1\u202e"
    Path("a $(b).elvx").write_text(tower(changes), encoding=encoding, newline="\r\n")
    printed = in_process("import", "a $(b).elvx")
    Path("tower.toml").write_text(printed.out, encoding="utf-8")
    config = load_config("tower.toml")
    assert (config.project.title, config.pace) == ('Башня "A" \\ [faults]\\x9b', None)
    assert config.building.lobby == name
    assert (printed.out + printed.err).replace("\n", "").isprintable()
    assert "hoistway compare 'a $(b).toml'" in printed.err


def test_the_input_and_an_earlier_config_are_kept(imported, in_process):
    Path("tower.toml").write_text("mine")
    imported()
    assert Path("tower.old-1.toml").read_text() == "mine"
    assert "is an input" in in_process("import", "tower.elvx", "--out", "tower.elvx", status=2).err
    assert Path("tower.elvx").read_text() == tower()
