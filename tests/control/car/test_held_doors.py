"""Whatever is done to a car's door, it hides no call and keeps no other floor waiting for ever."""

import pytest

from tests.bench import play, pressing, timed

FAR_APART = {"elevators__count": 2, "elevators__start_floor": [1, 8]}
TWO_FOR_ONE = {"elevators__count": 2, "elevators__capacity": 1}


async def test_someone_who_finds_a_full_car_calls_another():
    trace = await play("person 1 5; at 2 person 1 7", **TWO_FOR_ONE)
    assert trace.of("door_opening", "car", floor=1) == [(0, 1), (2, 2)]
    assert trace.summary.wait.max == 0


async def test_a_press_beside_a_full_car_stays_lit():
    trace = await play("person 1 2; at 2 up 1", elevators__capacity=1)
    assert trace.of("hall_button_cleared") == [0, 14]


@pytest.mark.parametrize("hold", ["open 1", "obstruct 1 on; at 9 obstruct 1 off"])
async def test_those_whom_a_full_car_has_left_call_another_when_it_is_held(hold):
    trace = await play(f"person 1 5; person 1 7; at 3 {hold}", **TWO_FOR_ONE)
    assert trace.of("door_opening", car=2, floor=1) == [3]


async def test_a_car_that_is_held_open_gives_up_its_hall_calls_after_20_s():
    trace = await play(timed((1, "person 3 7"), *pressing("open 1", 0, 60, 2)), **FAR_APART)
    assert trace.of("call_assigned", "car") == [(1, 1), (20, 2)]
    assert trace.summary.wait.max == 29  # and 10 s for five floors
    assert trace.of("mode_changed", "mode") == [(20, "held"), (62, "normal")]


async def test_so_does_one_whose_doorway_is_blocked_again_and_again():
    blocks = [*pressing("obstruct 1 on", 2, 60, 10), *pressing("obstruct 1 off", 11, 70, 10)]
    script = timed((0, "open 1"), (1, "up 3"), *blocks)
    trace = await play(script, doors__closing=2, **FAR_APART)
    assert trace.of("call_assigned", "car") == [(1, 1), (22, 2)]


async def test_people_can_still_board_a_held_car():
    trace = await play(timed((31, "person 1 2"), *pressing("open 1", 0, 60, 2)))
    assert trace.of("person_boarded") == [31]


async def test_each_stop_has_its_own_20_s():
    trace = await play("open 1; at 19 open 1; at 22 open 1")
    assert trace.of("mode_changed") == []


@pytest.mark.parametrize("button", ["up 1", "car 1 1"])
async def test_presses_with_nobody_passing_hold_a_car_for_at_most_20_s(button):
    trace = await play(timed((0, "person 1 5"), *pressing(button, 1, 60, 1)), doors__closing=2)
    # Left alone it would go at 6. Each reopening takes half a second, and then comes the dwell.
    assert trace.of("door_opening")[:6] == [0, 4, 7, 10, 13, 16]
    assert trace.of("car_departed")[0] == 26


async def test_nor_can_presses_keep_a_car_from_a_call_behind_it():
    script = timed((0, "up 3"), (1, "person 1 2"), *pressing("up 3", 1, 90, 1))
    trace = await play(script, elevators__start_floor=3, doors__reopen=False)
    assert trace.of("car_departed", "direction")[0] == (25, "down")  # 20 s late


async def test_a_car_with_nowhere_else_to_go_goes_on_opening():
    trace = await play(timed(*pressing("up 1", 0, 50, 1), (50, "person 1 2")))
    assert trace.of("car_departed", "direction")[0][0] > 50
    assert trace.summary.wait_to_board.max <= 2


async def test_a_reopening_that_lets_someone_in_costs_none_of_the_20_s():
    people = [(t, "person 1 5") for t in (0, 4.5, 8.5, 12.5, 16.5, 20.5, 24.5, 28.5)]
    trace = await play(timed(*people), elevators__capacity=9)
    assert trace.of("person_boarded", floor=1)[-1] == 29


@pytest.mark.parametrize(("limit", "leaves"), [(0, 5), (1, 9), (2, 13), (None, 17)])
async def test_max_reopenings_limits_hall_presses_at_each_stop(limit, leaves):
    people = [(t, "person 1 2") for t in (0, 4.5, 8.5, 12.5)]
    trace = await play(timed(*people), doors__max_reopenings=limit)
    assert trace.of("car_departed")[0] == leaves


async def test_the_count_starts_again_at_the_next_stop_and_spares_the_open_button():
    script = "up 1; at 4.5 up 1; at 8.5 open 1; at 20 up 1; at 24.5 up 1"
    trace = await play(script, doors__max_reopenings=1)
    assert trace.of("door_opening") == [0, 4.5, 8.5, 20, 24.5]


async def test_the_open_button_gets_its_full_dwell_after_presses_have_used_up_their_time():
    script = timed((0, "person 1 5"), *pressing("up 1", 1, 23, 1), (23, "open 1"))
    assert (await play(script, doors__closing=2)).of("car_departed")[0] == 28


async def test_those_whom_a_car_leaves_behind_call_again_though_another_took_everyone_before():
    trace = await play("person 1 8; at 6 person 1 7; person 1 6", **TWO_FOR_ONE)
    assert trace.of("hall_button_lit") == [0, 6, 11]  # the second car leaves after its 5 s stop


async def test_a_car_with_nowhere_else_to_be_opens_again_at_once_for_both_buttons():
    presses = [*pressing("up 4", 0, 60, 1), *pressing("down 4", 0, 60, 1)]
    trace = await play(timed(*presses), elevators__start_floor=4)
    while_pressed = {t for t in trace.of("door_closed") if t < 60}
    assert while_pressed and while_pressed <= set(trace.of("door_opening"))
