import statistics

import pytest

from controller import Rig, load_config, simulate
from tests.bench import building, play, read_trace
from tests.plug_ins import Parker


def test_the_summary_agrees_with_figures_worked_out_from_the_trace(tmp_path):
    config = load_config("hotel", {"duration": 2400})
    summary = simulate(config, trace=tmp_path / "t").summary
    _, events = read_trace(tmp_path / "t")

    def doors_began(index):
        began = None
        for event in reversed(events[:index]):
            if event.get("car") == events[index]["car"]:
                if event["event"] == "door_closed":
                    break
                began = event["t"] if event["event"] == "door_opening" else began
        return began

    where = {(e["event"], e["person"]): i for i, e in enumerate(events) if "person" in e}
    times = {"wait": [], "wait_to_board": [], "transit": [], "time_to_destination": []}
    for person in range(1, summary.people.arrived + 1):
        came = events[where["person_arrived", person]]["t"]
        if 900 <= came <= 2400 - 300:
            boarded, left = where["person_boarded", person], where["person_left", person]
            wait, whole = max(0, doors_began(boarded) - came), doors_began(left) - came
            row = (wait, events[boarded]["t"] - came, whole - wait, whole)
            for values, value in zip(times.values(), row, strict=True):
                values.append(value)
    for name, values in times.items():
        cuts = statistics.quantiles(values, n=20, method="inclusive")
        expected = [len(values), statistics.mean(values), cuts[9], cuts[18], max(values)]
        assert list(summary[name].values()) == pytest.approx(expected, abs=1e-6)
    long_share = statistics.mean(wait > 60 for wait in times["wait"])
    assert summary.long_waits.over_60 == pytest.approx(long_share, abs=1e-6)
    assert sum(floor.wait.count for floor in summary.floors) == len(times["wait"]) > 100


async def test_in_mid_run_the_waiting_are_counted_and_no_time_is_negative():
    async with Rig(building()) as rig:
        await rig.send("person 3 5\nperson 8 1\nat 6")
        assert list(rig.summary.people.values()) == [2, 0, 0, 1, 1, 0, 0]
        assert (rig.summary.wait.mean, rig.summary.wait_to_board.mean) == (4, 5)
        assert rig.summary.transit == {"count": 0, **dict.fromkeys(["mean", "p50", "p95", "max"])}
        assert "1 waiting, 1 riding" in await rig.send("stats")


def test_the_longest_unfinished_wait_is_reported_even_from_the_warm_up(in_process, tmp_path):
    (tmp_path / "a.csv").write_text("4,3,1\n9,2,1\n")
    keys = ["traffic.path=a.csv", "drain=false", "elevators.floor_time=99", "statistics.warm_up=5"]
    options = [f"--set={key}" for key in keys]
    out = in_process("three_floor", "--duration=64", "--quiet", "--report=r.html", *options).out
    assert "Longest unfinished wait: 60.0 s." in out
    assert "Longest unfinished wait: 60.0 s." in (tmp_path / "r.html").read_text(encoding="utf-8")


async def test_only_a_run_with_nobody_aboard_and_no_opening_is_empty():
    # It parks on 5, and later opens there. It takes somebody to 2 and parks again. Then it fetches
    # somebody from 7, takes them to 8, and parks a third time.
    script = "at 20 person 5 2; at 100 person 7 8"
    summary = (await play(script, Parker({1: 5}), duration=200)).summary
    assert (summary.starts, summary.empty_runs) == (6, 3)
    assert summary.floors_travelled == 4 + 3 + 3 + 2 + 1 + 3


async def test_starts_distance_and_energy_of_one_trip_down_empty():
    trace = await play("car 1 1", elevators__start_floor=5, elevators__capacity=16)
    [car] = trace.summary.cars
    # Rated 1,500 kg: the counterweight's 675 kg rise 14 m; one start; 13 s on standby.
    watt_hours = 675 * 9.81 * 14 / 0.75 / 3600 + 10 + 200 * 13 / 3600
    assert (car.starts, car.distance) == (1, 14)
    assert car.energy_kwh == pytest.approx(watt_hours / 1000, abs=1e-6)


@pytest.mark.parametrize(("cars", "saturated"), [(2, True), (6, False)])
def test_an_overloaded_building_is_saturated_and_breaks_no_rule(cars, saturated):
    summary = simulate(load_config("office", {"elevators.count": cars, "duration": 1800})).summary
    assert (summary.saturated, summary.violations) == (saturated, [])
    assert summary.people.delivered == summary.people.arrived


async def test_energy_goes_by_the_rated_load_of_all_decks():
    trace = await play("car 1 1", elevators__start_floor=5, elevators__capacity=16)
    cars = {"floor_time": 2, "start_floor": 5, "rated_load": 750, "decks": 2}
    double = await play("car 1 1", elevators=cars)
    assert double.summary.energy_kwh == trace.summary.energy_kwh
