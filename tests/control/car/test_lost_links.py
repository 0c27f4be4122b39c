"""Cars and a dispatcher that cannot hear each other."""

import pytest

from tests.bench import play
from tests.plug_ins import Parker, Spy

TWO_CARS = {"elevators__count": 2, "elevators__start_floor": [1, 8]}


async def test_a_cut_off_car_leaves_the_buttons_to_a_connected_one():
    trace = await play("unplug 1 on; at 10 up 2", **TWO_CARS)
    assert trace.of("car_stopped", "car") == [(22, 2)]


async def test_it_answers_them_while_the_connected_one_is_out_of_service_and_no_longer():
    script = "unplug 1 on; withdraw 2 on; at 10 up 2; at 30 withdraw 2 off; up 3"
    assert (await play(script, **TWO_CARS)).of("car_stopped", "car") == [(12, 1), (40, 2)]


async def test_it_drops_a_button_that_it_was_heading_for_when_a_connected_car_returns():
    script = "unplug 1 on; withdraw 2 on; at 10 down 7; at 11 withdraw 2 off"
    trace = await play(script, elevators__count=2)
    assert trace.of("car_stopped", "car", "floor") == [(12, 1, 2), (23, 2, 7)]


async def test_it_takes_over_the_buttons_that_were_lit_before():
    script = "unplug 1 on; at 10 up 2; at 11 breakdown 2 on"
    assert (await play(script, **TWO_CARS)).of("car_stopped", "car") == [(13, 1)]


@pytest.mark.parametrize("fault", ["unplug 1", "crash"])
async def test_once_it_is_connected_again_a_car_answers_only_what_it_is_given(fault):
    script = f"{fault} on; at 10 {fault} off; up 3; at 20 quit"
    assert (await play(script, Spy(car=None))).of("car_departed") == []


@pytest.mark.parametrize("fault", ["unplug 1", "crash"])
async def test_and_a_later_silence_brings_back_no_button_that_has_gone_dark(fault):
    script = f"{fault} on; at 5 up 3; at 6 {fault} off; at 20 car 1 6; at 40 {fault} on"
    assert (await play(script)).stops == [(9, 3), (26, 6)]


async def test_after_a_crash_a_car_that_is_still_cut_off_leaves_the_buttons_again():
    script = "unplug 1 on; crash on; at 10 crash off; at 20 up 2"
    assert (await play(script, **TWO_CARS)).of("car_stopped", "car") == [(32, 2)]


async def test_but_answers_them_if_it_is_the_only_one():
    assert (await play("unplug 1 on; crash on; at 10 crash off; at 20 up 2")).stops == [(22, 2)]


async def test_a_car_that_is_plugged_in_during_a_crash_stays_alone_until_the_restart():
    trace = await play("unplug 1 on; at 4 crash on; at 5 unplug 1 off; at 20 crash off")
    assert trace.of("mode_changed", "mode") == [(3, "isolated"), (20, "normal")]


async def test_a_restart_does_not_reach_a_car_that_is_cut_off():
    trace = await play("unplug 1 on; crash on; at 10 crash off; at 20 unplug 1 off")
    assert trace.of("mode_changed", "mode") == [(3, "isolated"), (20, "normal")]


async def test_a_crashed_dispatcher_is_asked_nothing_and_a_restarted_one_hears_of_old_calls():
    spy = Spy(car=None)
    await play("up 5; down 6; at 0.5 crash on; at 2.5 crash off; at 4 quit", spy)
    assert spy.times == [0, 0, 2.5, 3.5]
    assert [(call.floor, call.since) for call in spy.at(2.5).calls] == [(5, 0), (6, 0)]


async def test_a_restarted_dispatcher_takes_back_the_orders_that_it_does_not_give_again():
    spy = Spy(lambda view, call: 1 if view.now < 1 else 2)
    trace = await play("down 7; at 1 crash on; crash off", spy, **TWO_CARS)
    assert trace.of("car_stopped", "car", "floor") == [(2, 1, 2), (3, 2, 7)]


@pytest.mark.parametrize("fault", ["unplug 1", "crash"])
async def test_a_car_that_is_released_in_silence_waits_for_no_orders(fault):
    script = f"stop 1 on; car 1 3; {fault} on; at 10 stop 1 off"
    assert (await play(script)).of("car_departed") == [10]


async def test_one_released_just_after_a_crash_waits_until_it_knows_of_it():
    script = "stop 1 on; car 1 3; crash on; at 1 stop 1 off"
    assert (await play(script)).of("car_departed") == [3]


async def test_one_released_just_after_its_cable_is_pulled_does_not():
    script = "stop 1 on; car 1 3; unplug 1 on; at 1 stop 1 off"
    assert (await play(script)).of("car_departed") == [1]


async def test_a_cut_off_car_gives_up_its_way_to_a_parking_place():
    assert (await play("unplug 1 on", Parker({1: 8}))).stops == [(4, 3)]


async def test_the_dispatcher_sees_a_cut_off_car_as_it_last_heard_of_it():
    spy = Spy(car=None)
    await play("car 1 2; unplug 1 on; up 5; at 3 quit", spy, **TWO_CARS)
    seen = [spy.at(t).cars[0] for t in (2, 3)]
    assert [(car.mode, car.in_service, car.available, car.door) for car in seen] == [
        ("normal", True, True, "closed"),
        ("isolated", False, False, "closed"),
    ]


async def test_a_restarted_dispatcher_knows_only_the_size_of_a_car_that_is_cut_off():
    spy, keys = Spy(car=2), {"building__lobby": 2, "elevators__capacity": [3, 5]}
    await play("unplug 1 on; crash on; crash off; up 5; quit", spy, **TWO_CARS, **keys)
    car = spy.at(0).cars[0]
    assert (car.number, car.floor, car.load, car.capacity) == (1, 2, 0, 3)
    assert (car.mode, car.in_service, car.available) == ("isolated", False, False)
