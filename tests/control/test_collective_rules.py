"""Each rule of collective control, as a short scenario and what must happen."""

from tests.bench import play
from tests.plug_ins import Spy


async def test_one_press_from_start_to_end():
    trace = await play("up 3")
    assert [(e.t, e.event) for e in trace] == [
        (0, "command"),
        (0, "hall_button_lit"),
        (0, "call_assigned"),
        (0, "car_departed"),
        (4, "car_stopped"),
        (4, "door_opening"),
        (4, "light_on"),
        (4, "lantern_lit"),
        (4, "hall_button_cleared"),
        (5, "door_opened"),
        (5, "landing_door_opened"),
        (8, "door_closing"),
        (9, "door_closed"),
        (9, "landing_door_closed"),
        (9, "light_off"),
        (9, "run_ended"),
    ]


async def test_calls_are_served_in_floor_order():
    trace = await play("car 1 6; car 1 3; up 4")
    assert trace.stops == [(4, 3), (11, 4), (20, 6)]


async def test_a_call_for_the_other_direction_is_passed_and_served_on_the_way_back():
    trace = await play("car 1 5; down 3")
    assert trace.stops == [(8, 5), (17, 3)]
    assert trace.of("call_passed", "floor", "reason") == [(4, 3, "other_direction")]


async def test_the_car_turns_at_the_farthest_call():
    trace = await play("down 4; down 6")
    assert trace.stops == [(10, 6), (19, 4)]


async def test_a_farther_call_extends_the_run_until_the_last_moment():
    in_time = await play("down 4; at 5.999 down 6", elevators__run_overhead=1)
    too_late = await play("down 4; at 6 down 6", elevators__run_overhead=1)
    assert [floor for _, floor in in_time.stops] == [6, 4]
    assert [floor for _, floor in too_late.stops] == [
        4,
        6,
    ]  # it answers the call that it braked for


async def test_a_stop_can_be_added_only_until_the_last_moment():
    assert (await play("car 1 6; at 3.999 car 1 3")).stops == [(4, 3), (15, 6)]
    assert (await play("car 1 6; at 4 car 1 3")).stops == [(10, 6), (21, 3)]


async def test_a_car_call_behind_the_car_is_served_after_the_turn():
    trace = await play("car 1 6; car 1 7; at 5 car 1 2")
    assert trace.stops == [(10, 6), (17, 7), (32, 2)]


async def test_a_car_with_no_direction_heads_for_its_oldest_call():
    trace = await play("stop 1 on; up 7; at 1 up 3; stop 1 off", elevators__start_floor=4)
    assert trace.stops[0] == (7, 7)


async def test_a_stop_clears_one_direction_and_the_car_turns_and_opens_once_more():
    trace = await play("up 3; down 3")
    assert trace.of("hall_button_cleared", "direction") == [(4, "up"), (9, "down")]
    assert trace.of("door_opening") == [4, 9]
    assert trace.of("lantern_lit", "direction", "gongs") == [(4, "up", 1), (9, "down", 2)]


async def test_a_car_that_answered_a_call_keeps_its_direction_until_its_doors_have_closed():
    trace = await play("up 3; at 5 car 1 1; at 7 car 1 5")
    assert trace.stops == [(4, 3), (13, 5), (26, 1)]


async def test_a_press_at_an_open_car_is_answered_by_that_stop():
    trace = await play("up 3; at 6 up 3")
    assert trace.of("hall_button_cleared") == [4, 6]
    assert trace.of("door_closed") == [9]


async def test_nobody_boards_a_car_that_is_going_the_other_way():
    trace = await play("person 3 5; person 3 1")
    assert trace.of("person_boarded", "person") == [(5, 1), (23, 2)]


async def test_an_idle_car_stays_where_it_is():
    trace = await play("car 1 5; wait 1000")
    assert trace.of("car_departed") == [0]


async def test_leavers_go_first_one_at_a_time_and_transfers_hold_the_doors():
    trace = await play("person 1 3; person 1 3; person 3 4; person 3 4", doors__transfer=2)
    # Open at 1, two board until 5, closed at 6, floor 3 at 10, open at 11.
    assert trace.of("person_left", floor=3) == [11, 13]
    assert trace.of("person_boarded", floor=3) == [15, 17]
    assert trace.of("door_closing", floor=3) == [19]


async def test_door_buttons():
    assert (await play("open 1; at 3 open 1")).of("door_closing") == [6]
    assert (await play("open 1; at 2 close 1")).of("door_closing") == [2]
    assert (await play("car 1 3; at 1 open 1")).of("door_opening") == [4]


async def test_closing_doors_reopen_from_where_they_are():
    trace = await play("up 1; at 4.25 up 1")
    assert trace.of("door_opened") == [1, 4.5]
    assert trace.of("door_closed") == [8.5]


async def test_without_reopening_the_car_leaves_and_comes_back():
    trace = await play("up 1; car 1 2; at 4.25 up 1", doors__reopen=False)
    assert trace.stops == [(7, 2), (14, 1)]


async def test_start_delay_and_turn_time():
    keys = {"elevators__start_delay": 0.5, "elevators__turn_time": 2}
    trace = await play("car 1 2; car 1 3; at 1 car 1 1", **keys)
    assert trace.of("car_departed") == [0.5, 8, 17.5]


async def test_a_loaded_car_passes_hall_calls_which_stay_lit():
    trace = await play("person 1 5; person 1 5; at 2 up 3", elevators__bypass_load=0.5)
    assert [floor for _, floor in trace.stops] == [5, 3]
    assert trace.of("hall_button_lit", floor=3) == [2]
    assert trace.of("call_passed", "reason") == [(9, "full")]


async def test_cars_of_unequal_capacity():
    keys = {"elevators__count": 2, "elevators__capacity": [1, 3]}
    trace = await play("person 1 5;" * 4, **keys)
    assert [car.max_load for car in trace.summary.cars] == [1, 3]


async def test_a_car_that_has_braked_for_its_own_call_answers_it():
    # It is bound to stop at floor 4 from 6 s on, and comes to rest at 7 s.
    for farther in ("person 8 1", "car 1 8"):
        trace = await play(f"person 4 1; at 6.5 {farther}", elevators__run_overhead=1)
        assert trace.of("door_opening", "floor")[0] == (7, 4)
        assert trace.of("lantern_lit", "direction")[0] == (7, "down")
        assert [floor for _, floor in trace.stops][:3] == [4, 1, 8]


async def test_a_car_that_stops_for_its_riders_does_not_turn_while_a_call_lies_ahead():
    trace = await play("person 1 4; at 5 down 4; down 8")
    assert [floor for _, floor in trace.stops] == [4, 8, 4]


async def test_an_empty_car_with_both_calls_of_a_floor_answers_the_one_that_goes_its_way():
    trace = await play("down 4; up 4")
    assert trace.of("hall_button_cleared", "direction") == [(6, "up"), (11, "down")]


async def test_people_board_in_the_order_in_which_they_came():
    trace = await play("person 3 8; at 1 person 3 7; at 2 person 3 6", elevators__capacity=2)
    assert trace.of("person_boarded", "person") == [(5, 1), (6, 2), (40, 3)]


async def test_at_a_keypad_too_the_first_to_come_boards_first():
    script = "person 3 8; at 1 person 3 7; at 2 person 3 8"
    trace = await play(script, dispatch__algorithm="destination")
    assert trace.of("person_boarded", "person") == [(5, 1), (6, 2), (7, 3)]


async def test_riders_for_one_floor_leave_in_the_order_in_which_they_boarded():
    assert (await play("person 1 2; person 1 2")).of("person_left", "person") == [(8, 1), (9, 2)]


async def test_a_full_car_passes_a_call_that_its_dispatcher_leaves_with_it():
    trace = await play("person 1 8; up 4", Spy(car=1), elevators__capacity=1)
    assert [floor for _, floor in trace.stops] == [8, 4]
