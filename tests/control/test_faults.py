from itertools import permutations

import pytest

from controller import load_config, simulate
from controller.signals.modes import MODES, combine
from tests.bench import play

TWO_CARS = {"elevators__count": 2, "elevators__start_floor": [1, 8]}


async def test_an_obstruction_reopens_closing_doors():
    trace = await play("open 1; at 4.5 obstruct 1 on; at 10 obstruct 1 off")
    assert trace.of("door_opening") == [0, 4.5]
    assert trace.of("door_closed") == [11]


async def test_blocked_doors_nudge_after_20_s_and_close_slowly_once_clear():
    trace = await play("open 1; at 2 obstruct 1 on; up 3; at 60 obstruct 1 off", **TWO_CARS)
    assert trace.of("door_nudging") == [22]
    assert trace.of("mode_changed", "mode") == [(22, "nudging"), (60, "normal")]
    assert trace.of("door_closed", car=1) == [62]
    assert trace.of("call_assigned", "car") == [(2, 1), (22, 2)]


async def test_an_overloaded_car_holds_its_doors_open_and_does_not_start():
    trace = await play("person 1 3; at 4.5 overload 1 on; at 30 overload 1 off")
    assert trace.of("door_closed", floor=1) == trace.of("car_departed") == [31]


async def test_an_emergency_stop_halts_between_floors_and_the_car_goes_to_a_landing():
    trace = await play("person 1 6; at 8 stop 1 on; open 1; at 20 stop 1 off")
    assert trace.of("car_halted", "position") == [(8, 2.5)]
    assert trace.stops == [(21, 3), (32, 6)]
    assert trace.of("door_opening") == [0, 21, 32]


async def test_a_broken_car_hands_over_its_call_at_once():
    trace = await play("up 3; at 1 breakdown 1 on; at 100 breakdown 1 off", **TWO_CARS)
    assert trace.of("call_assigned", "car") == [(0, 1), (1, 2)]


async def test_riders_of_a_car_that_breaks_at_a_landing_call_again():
    trace = await play("person 1 5; at 2 breakdown 1 on; at 99 breakdown 1 off", **TWO_CARS)
    assert trace.of("person_left", "car", "reason") == [(2, 1, "put_out"), (30, 2, "delivered")]


async def test_a_silent_car_loses_its_call_after_3_s_and_serves_its_riders():
    trace = await play("car 1 2; up 4; unplug 1 on; at 99 unplug 1 off", **TWO_CARS)
    assert trace.of("call_assigned", "car") == [(0, 1), (3, 2)]
    assert trace.of("car_stopped", "floor", car=1) == [(2, 2)]


async def test_the_only_car_answers_buttons_by_itself_when_cut_off():
    assert (await play("unplug 1 on; up 3")).stops == [(7, 3)]


@pytest.mark.parametrize("algorithm", ["eta", "destination"])
async def test_without_a_dispatcher_the_cars_serve_every_button(algorithm):
    script = "crash on; person 3 5; person 7 2; down 4"
    trace = await play(script, dispatch__algorithm=algorithm, **TWO_CARS)
    assert trace.of("call_assigned") == []
    assert trace.of("car_departed")[0] == 3
    assert trace.of("run_ended", "reason")[0][1] == "finished"


async def test_a_restarted_dispatcher_rebuilds_its_picture():
    trace = await play("crash on; down 7; at 2 crash off", **TWO_CARS)
    assert trace.of("call_assigned", "floor", "car") == [(2, 7, 2)]


async def test_a_withdrawn_car_finishes_its_car_calls_and_takes_no_more():
    trace = await play("car 1 3; withdraw 1 on; car 1 5; up 2", **TWO_CARS)
    assert trace.of("car_stopped", "car", "floor") == [(4, 1, 3), (12, 2, 2)]


async def test_an_independent_car_waits_open_and_obeys_its_own_buttons_only():
    trace = await play("independent 1 on; person 1 2; at 50 car 1 4", **TWO_CARS)
    assert trace.of("door_opening", "floor", car=1) == [(0, 1), (57, 4)]
    assert trace.of("door_closed", car=1) == [51]
    assert trace.of("person_boarded", "car") == [(15, 2)]


async def test_fire_recall_cancels_calls_turns_the_car_and_evacuates():
    trace = await play("person 1 8; at 6 person 6 7; at 8 fire on; up 4; car 1 5; at 60 fire off")
    assert trace.stops[:2] == [(9, 3), (13, 1)]
    assert trace.of("door_opening")[:2] == [0, 13]
    assert trace.of("hall_button_lit", "floor") == [(0, 1), (6, 6), (60, 6)]
    assert trace.of("door_closing")[1] == 60
    assert (trace.summary.people.evacuated, trace.summary.people.delivered) == (1, 1)


async def test_an_alarm_on_the_recall_floor_selects_the_alternate():
    assert (await play("fire on 1", building__alternate_floor=3)).stops == [(4, 3)]
    assert (await play("fire on 5", elevators__start_floor=4)).stops == [(6, 1)]


@pytest.mark.parametrize("fault", ["stop", "breakdown", "overload"])
async def test_recall_never_overrides_a_safety_device(fault):
    trace = await play(f"{fault} 1 on; fire on; at 50 {fault} 1 off", elevators__start_floor=4)
    assert trace.of("car_departed")[0] >= 50


async def test_a_recall_that_ends_early_still_takes_its_riders_down():
    trace = await play("person 1 8; at 8 fire on; at 10 fire off")
    assert trace.of("person_left", "floor", "reason")[0] == (14, 1, "put_out")
    assert trace.summary.people.delivered == 1


async def test_on_emergency_power_cars_return_one_at_a_time_and_then_one_serves():
    trace = await play("outage on; up 3", elevators__count=3, elevators__start_floor=[4, 1, 6])
    assert trace.of("car_departed", "car") == [(10, 1), (16, 3), (27, 1)]
    assert trace.stops == [(16, 1), (26, 1), (31, 3)]


async def test_a_run_that_cannot_be_drained_still_ends():
    trace = await play("breakdown 1 on; person 3 4")
    assert trace[-1].reason == "stalled"
    assert (trace.summary.people.waiting, trace.summary.stalled) == (1, True)


def test_the_first_mode_names_a_combination_and_restrictions_add_up():
    for one, other in permutations(MODES, 2):
        mode = combine(frozenset([one.name, other.name]))
        assert mode.name == min(one, other, key=MODES.index).name
        assert mode.stands == (one.stands or other.stands)


def test_random_faults_cost_time_but_bring_the_same_people():
    keys = {"duration": 900, "elevators.count": 3, "traffic.demand": 5}
    faults = {"faults.breakdown": {"mean_time_between": 200, "mean_time_to_repair": 200}}
    sound, unreliable = (simulate(load_config("office", k)).summary for k in (keys, keys | faults))
    assert unreliable.people == sound.people
    assert unreliable.time_to_destination.mean > 1.2 * sound.time_to_destination.mean
    assert unreliable.violations == []


async def test_a_car_that_returns_to_service_does_not_close_on_those_waiting():
    trace = await play("fire on; person 1 3; at 30 fire off", doors__reopen=False)
    assert trace.of("person_boarded") == [30]


async def test_a_later_alarm_does_not_send_the_cars_to_the_burning_floor():
    assert (await play("fire on 1; at 15 fire on 5")).stops == [(2, 2)]


async def test_a_car_back_in_service_hears_of_a_call_at_its_landing_before_it_leaves():
    trace = await play("stop 1 on; car 1 8; person 1 7; at 10 stop 1 off")
    assert trace.of("person_boarded") == [11]


async def test_the_car_on_the_generator_resumes_after_a_moment_s_overload():
    trace = await play("outage on; at 11 person 5 8; at 22 overload 1 on; at 23 overload 1 off")
    assert trace.of("person_left", "floor") == [(31, 8)]


async def test_doors_reopen_from_where_they_are_while_closing_slowly():
    trace = await play("obstruct 1 on; open 1; at 25 obstruct 1 off; at 26 open 1")
    assert trace.of("door_opened") == [1, 26.5]


async def test_no_gong_sounds_at_closing_doors():
    assert (await play("open 1; at 4.5 car 1 3")).of("lantern_lit") == []


async def test_a_run_waits_for_a_repair_only_if_somebody_needs_it():
    slow = {"mean_time_between": 10, "mean_time_to_repair": 20_000}
    needed = await play("at 90 person 3 5", duration=100, faults__breakdown=slow)
    assert needed.of("person_left")[0] > needed.of("fault_ended")[0] > 1000
    needless = await play("at 50 person 1 2", duration=100, faults__unplug=slow)
    assert needless.of("run_ended", "reason") == [(100, "finished")]


async def test_a_fire_recall_cancels_the_car_calls_at_once():
    trace = await play("car 1 6; car 1 8; at 3 fire on; at 40 fire off")
    assert trace.of("car_button_cleared", "floor") == [(3, 6), (3, 8)]
    assert [floor for _, floor in trace.stops] == [3, 1]


@pytest.mark.parametrize("script", ["fire on 1; outage on", "outage on; at 5 fire on 1"])
async def test_on_emergency_power_too_the_cars_keep_away_from_the_burning_lobby(script):
    trace = await play(script, elevators__count=2, elevators__start_floor=[4, 6])
    assert trace.of("door_opening", "car", "floor") == [(14, 1, 2), (22, 2, 2)]


async def test_the_generator_takes_the_power_from_one_car_before_it_gives_it_to_another():
    # Car 1 serves while car 2 is stopped. Once released, car 2 waits for car 1 to be home.
    script = "stop 2 on; outage on; at 20 car 1 3; at 22 stop 2 off"
    trace = await play(script, **TWO_CARS)
    assert trace.of("car_departed", "car")[:3] == [(20, 1), (24, 1), (28, 2)]
    assert trace.of("mode_changed", "mode", car=1)[-1] == (42, "emergency_power")


async def test_a_car_that_cannot_move_has_lost_the_power_when_it_is_released():
    script = "outage on; at 11 stop 1 on; at 13 stop 1 off"
    trace = await play(script, elevators__count=2, elevators__start_floor=[4, 6])
    assert trace.of("car_departed", "car")[:3] == [(10, 1), (11, 2), (21, 1)]


async def test_the_timer_of_a_closing_that_was_reversed_does_not_end_the_opening():
    # The closing would have ended at 7; the door, three quarters shut, needs until 9.5.
    trace = await play("open 1; at 6.5 open 1", doors__opening=4, doors__closing=2, doors__dwell=1)
    assert trace.of("door_opened") == [4, 9.5]


async def test_each_break_in_a_link_gets_its_own_3_s():
    cut_twice = "{0} on; at 1 {0} off; at 2 {0} on; at 9 {0} off"
    for fault in ("unplug 1", "crash"):
        trace = await play(cut_twice.format(fault))
        assert trace.of("mode_changed", "mode") == [(5, "isolated"), (9, "normal")]


class FirstCar:
    def __init__(self):
        self.asked = []

    def assign(self, view):
        self.asked.append(view.now)
        return dict.fromkeys(view.calls, 1)


async def test_a_car_that_is_out_of_service_is_given_no_call():
    trace = await play("withdraw 1 on; up 3; at 10 withdraw 1 off", FirstCar(), **TWO_CARS)
    assert trace.of("call_assigned", "car") == [(10, 1)]


async def test_an_unassigned_call_is_asked_about_each_second_but_only_while_a_car_is_in_service():
    polled, spared = FirstCar(), FirstCar()
    await play("breakdown 1 on; person 2 1; wait 3.5; quit", polled, **TWO_CARS)
    await play("breakdown 1 on; person 2 1; wait 86400; quit", spared)
    assert (polled.asked, spared.asked) == ([0, 1, 2, 3], [0])
