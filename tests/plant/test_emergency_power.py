"""Who has the generator, and what the others do meanwhile."""

import pytest

from controller.plant.generator import Generator
from controller.signals.messages import PowerReport
from tests.bench import patches_the_core, play

THREE_HOME = {"elevators__count": 3}


async def test_the_modes_of_an_outage_from_start_to_end():
    keys = {"elevators__count": 2, "elevators__start_floor": [3, 4]}
    trace = await play("at 5 outage on; at 60 outage off", **keys)
    assert trace.of("mode_changed", "car", "mode") == [
        (5, 1, "no_power"),
        (5, 2, "no_power"),
        (15, 1, "power_return"),
        (19, 2, "power_return"),  # car 1 has come two floors
        (25, 1, "emergency_power"),  # and car 2 three
        (60, 1, "normal"),
        (60, 2, "normal"),
    ]
    assert trace.of("door_opening", "car") == [(19, 1), (25, 2)]
    assert trace.of("door_closing", "car") == [(25, 1), (60, 2)]


@pytest.mark.parametrize("fault", ["stop", "breakdown", "overload", "withdraw", "independent"])
async def test_the_lowest_car_that_is_fit_serves(fault):
    trace = await play(f"{fault} 1 on; outage on; up 3", **THREE_HOME)
    assert trace.of("mode_changed", "car", mode="emergency_power") == [(10, 2)]
    assert trace.of("car_stopped", "car", "floor") == [(15, 2, 3)]


@pytest.mark.parametrize("fault", ["stop 1 on", "breakdown 1 on", "overload 1 on"])
async def test_a_car_that_cannot_move_does_not_keep_the_others_from_home(fault):
    trace = await play(f"{fault}; outage on", elevators__count=2, elevators__start_floor=3)
    assert trace.of("car_departed", "car") == [(10, 2)]


async def test_a_car_with_a_blocked_door_loses_its_turn_when_it_nudges():
    script = "obstruct 1 on; open 1; outage on"
    trace = await play(script, elevators__count=2, elevators__start_floor=3)
    assert trace.of("car_departed", "car") == [(21, 2)]


async def test_no_car_serves_under_an_alarm():
    trace = await play("fire on; outage on; at 30 fire off", **THREE_HOME)
    assert trace.of("mode_changed", "car", mode="emergency_power") == [(30, 1)]


async def test_the_power_passes_on_only_when_the_riders_are_out():
    script = "person 3 8; person 3 8; at 4.5 outage on"
    trace = await play(script, elevators__count=2, elevators__start_floor=3)
    # Home at 14.5 + 4, open a second later.
    assert trace.of("person_left", "reason")[:2] == [(19.5, "put_out"), (20.5, "put_out")]
    assert trace.of("car_departed", car=2) == [20.5]


async def test_a_cut_shorter_than_the_generator_s_start_recalls_nobody():
    trace = await play("person 1 6; at 8 outage on; at 17.5 outage off")
    assert trace.of("car_halted", "position") == [(8, 2.5)]
    assert trace.stops == [(18.5, 3), (29.5, 6)]


@patches_the_core
async def test_a_car_tells_the_generator_only_what_has_changed(monkeypatch):
    mail, read = [], Generator.read

    def note(generator, message):
        mail.append(message)
        read(generator, message)

    monkeypatch.setattr(Generator, "read", note)
    await play("outage on", elevators__start_floor=3)
    homes = [each.home for each in mail if isinstance(each, PowerReport)]
    assert homes == [False, True, False]  # away, at the lobby, and in service


async def test_each_outage_has_its_own_10_s():
    script = "outage on; at 3 outage off; at 6 outage on"
    assert (await play(script, elevators__start_floor=3)).of("car_departed") == [16]


async def test_a_return_is_finished_for_riders_though_the_mains_are_back():
    script = "person 6 8; at 4.5 outage on; at 16 outage off"
    trace = await play(script, elevators__start_floor=6)
    assert trace.of("person_left", "floor", "reason")[0] == (25.5, 1, "put_out")
    assert trace.summary.people.delivered == 1


async def test_but_not_for_an_empty_car():
    trace = await play("outage on; at 13 outage off", elevators__start_floor=6)
    assert trace.stops == [(14, 4)]


async def test_a_return_keeps_the_car_calls_but_does_not_stop_for_them():
    script = "stop 1 on; car 1 3; outage on; stop 1 off"
    trace = await play(script, elevators__start_floor=6)
    assert [floor for _, floor in trace.stops] == [1, 3]


async def test_the_serving_car_keeps_the_power_all_along_its_round():
    trace = await play("outage on; at 20 person 3 6", **THREE_HOME)
    assert trace.of("person_left", "car", "floor") == [(36, 1, 6)]  # 20 + 4 + 5 + 6 + 1
    assert trace.of("mode_changed", "mode", car=1) == [(0, "power_return"), (10, "emergency_power")]


async def test_a_serving_car_that_is_withdrawn_goes_home_before_the_next_serves():
    trace = await play("outage on; at 20 car 1 4; at 40 withdraw 1 on", **THREE_HOME)
    assert trace.stops == [(26, 4), (46, 1)]
    assert trace.of("mode_changed", "car", mode="emergency_power") == [(10, 1), (46, 2)]


async def test_a_serving_car_that_stops_loses_the_power_to_a_higher_or_a_lower_one():
    script = "withdraw 1 on; outage on; at 20 stop 2 on; at 30 withdraw 1 off; at 40 stop 3 on"
    trace = await play(f"{script}; at 50 stop 2 off; stop 3 off", **THREE_HOME)
    assert trace.of("mode_changed", "car", mode="emergency_power") == [(10, 2), (20, 3), (40, 1)]
    assert trace.of("mode_changed", "car", "mode")[-2:] == [(50, n, "power_return") for n in (2, 3)]


async def test_a_second_outage_brings_home_the_car_that_served_in_the_first():
    script = "outage on; at 20 car 1 4; at 40 outage off; at 50 outage on"
    assert (await play(script)).stops == [(26, 4), (66, 1)]
