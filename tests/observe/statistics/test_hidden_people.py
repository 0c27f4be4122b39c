"""No figure hides anyone: later waits, those turned away, and a queue beside idle cars."""

import pytest

from controller import load_config, simulate
from controller.events.trace_file import TraceFile
from controller.observe.summary_text import summary_text
from controller.report.run_facts import facts_of
from controller.run.replay import Replay
from tests.bench import play


def words(summary):
    return summary_text(summary, load_config("office", {"building.floors": len(summary.floors)}))


@pytest.mark.parametrize(("keys", "delivered"), [({}, 4), ({"duration": 2}, 1)])
def test_a_full_floor_turns_people_away_only_at_a_given_duration(tmp_path, keys, delivered):
    (tmp_path / "a.csv").write_text("0,1,5\n0,1,6\n0,1,7\n1,1,8\n")
    keys = keys | {"traffic.path": tmp_path / "a.csv", "building.floor_capacity": 1}
    summary = simulate(load_config("office", keys), trace=tmp_path / "t").summary
    assert (summary.people.delivered, summary.people.turned_away) == (delivered, 4 - delivered)
    assert ("Turned away: 3 of 4 people" in words(summary)) == (delivered == 1)
    assert facts_of(TraceFile.open(tmp_path / "t")).summary == summary
    replay = Replay(TraceFile.open(tmp_path / "t"), {})
    replay.run("inline")
    assert replay.difference is None


def test_those_who_came_and_those_turned_away_are_all_who_were_due():
    keys = {"duration": 300, "elevators.count": 2}
    due = simulate(load_config("office", keys)).summary.people.arrived
    people = simulate(load_config("office", keys | {"building.floor_capacity": 5})).summary.people
    assert people.arrived + people.turned_away == due > people.arrived


def test_an_announced_arrival_that_never_comes_is_turned_away(tmp_path):
    # One is due on each floor at 5 s and again at 10 s, when the car has cleared none.
    keys = {"traffic.gap": [5, 5], "duration": 12}
    people = simulate(load_config("three_floor", keys)).summary.people
    assert (people.arrived, people.turned_away) == (3, 3)


async def test_so_is_a_person_from_the_console():
    trace = await play("person 1 2; person 1 3", building__floor_capacity=1, duration=3)
    assert trace.summary.people.turned_away == 1


def test_size_approves_no_design_that_turns_people_away(hoistway):
    options = "--limit wait.mean=60 --runs 2 --duration 300 --max-cars 2 --jobs 1"
    done = hoistway("size", "office", "--set=building.floor_capacity=5", *options.split(), status=1)
    assert done.stdout.count("people turned away") == 2
    assert "raise building.floor_capacity" in done.stdout
    assert done.stdout.endswith("Even the last turned people away from a full floor.\n")


async def test_total_wait_has_the_wait_after_being_put_out():
    summary = (await play("person 1 5; at 2 breakdown 1 on; at 197 breakdown 1 off")).summary
    assert (summary.wait.mean, summary.total_wait.mean, summary.total_wait.count) == (0, 195, 1)


async def test_a_car_that_stands_open_out_of_service_does_not_end_that_wait():
    # Put out in the lobby at 2, they board when the generator has started, 10 s later.
    summary = (await play("person 1 5; at 2 outage on")).summary
    assert (summary.wait.mean, summary.total_wait.mean) == (0, 10)


async def test_nor_does_it_end_a_first_wait():
    summary = (await play("fire on; at 20 person 1 5; at 200 fire off")).summary
    assert (summary.wait.max, summary.time_to_destination.max > 180) == (180, True)


async def test_without_faults_the_total_wait_is_the_wait_even_in_mid_run():
    summary = (await play("person 3 8; person 5 1; at 12 quit")).summary
    assert summary.total_wait == summary.wait
    assert summary.wait.mean == 4


async def test_time_to_exit_ends_when_each_steps_out():
    summary = (await play("person 1 3; person 1 3")).summary
    assert (summary.time_to_destination.max, summary.time_to_exit.mean) == (9, 10.5)


def test_a_queue_that_grows_is_saturation_though_the_cars_could_hold_it():
    keys = {"duration": 900, "traffic.mix": [100, 0, 0], "traffic.demand": 30}
    keys |= {"elevators.count": 16, "dispatch.options.eta.parking": "none"}
    summary = simulate(load_config("office", keys)).summary
    assert summary.saturated
    assert "Cars stood idle while a long queue waited" in words(summary)
    assert 'parking = "auto"' in words(summary)


def test_the_queue_of_a_fire_is_no_saturation():
    config = load_config("office", {"duration": 1000, "traffic.demand": 2})
    summary = simulate(config, script="at 100 fire on\nat 800 fire off").summary
    assert (summary.wait.max > 600, summary.saturated) == (True, False)


async def test_nor_is_one_carload_that_waits_long_for_a_slow_car():
    keys = {"elevators__capacity": 16, "elevators__floor_time": 60}
    assert not (await play("person 8 1;" * 16, **keys)).summary.saturated


class FirstCar:
    def assign(self, view):
        return dict.fromkeys(view.calls, 1)


async def test_idle_time_counts_while_more_than_a_carload_have_waited_30_s():
    # Car 1 takes four every 38 s. More than ten wait until it has taken its second two, at 54 s.
    keys = {"elevators__count": 3, "elevators__start_floor": 8}
    trace = await play("person 1 8;" * 16, FirstCar(), **keys)
    long_until = trace.of("person_boarded")[5]
    assert trace.summary.idle_beside_queue == 2 * (long_until - 30) > 0


async def test_a_car_that_is_starting_or_out_of_service_is_not_idle():
    keys = {"elevators__count": 2, "elevators__start_delay": 2}
    trace = await play("withdraw 2 on;" + "person 1 8;" * 30, FirstCar(), **keys)
    assert (trace.summary.saturated, trace.summary.idle_beside_queue) == (True, 0)
