"""What opens, reopens and closes a door, and what does not."""

import pytest

from tests.bench import play, pressing, timed
from tests.plug_ins import Parker, Spy


@pytest.mark.parametrize(
    ("script", "closing"),
    [
        ("open 1; at 0.5 close 1", [1]),  # as soon as it is open
        ("close 1; open 1", [4]),
        ("car 1 2; at 1 close 1", [6]),
        ("up 1; at 4.25 close 1; at 4.5 up 1", [4, 8]),
        ("open 1; at 0.25 close 1; at 0.5 open 1", [4]),
        ("up 1; at 2 close 1; at 2.5 up 1", [2, 6]),  # one press, one closing
        ("up 1; at 2 close 1; at 10 up 1", [2, 14]),
        ("person 1 2; at 1.5 close 1", [2, 9]),  # not on somebody in the doorway
    ],
)
async def test_the_close_button_ends_the_dwell_of_this_opening_only(script, closing):
    assert (await play(script)).of("door_closing") == closing


@pytest.mark.parametrize("t", [0.5, 2], ids=["starting", "running"])
async def test_the_open_button_is_forgotten_once_the_drive_has_started(t):
    trace = await play(f"at {t} open 1", Parker({1: 3}), elevators__start_delay=1)
    assert (trace.stops, trace.of("door_opening")) == ([(5, 3)], [])


async def test_the_open_button_of_a_halted_car_does_not_count_as_holding_it():
    trace = await play("car 1 5; at 1 stop 1 on; open 1; at 30 open 1; stop 1 off")
    assert [mode for _, mode in trace.of("mode_changed", "mode")] == [
        "emergency_stop",
        "releveling",
        "normal",
    ]


async def test_a_recall_closes_the_door_at_once_and_no_button_reopens_it():
    script = "open 1; at 2 fire on; at 2.5 open 1; car 1 4; down 4"
    trace = await play(script, elevators__start_floor=4)
    assert trace.of("door_closing") == [2]
    assert trace.of("door_opening", "floor") == [(0, 4), (9, 1)]


async def test_the_button_of_the_car_s_own_floor_opens_and_reopens_but_adds_no_dwell():
    trace = await play("car 1 1; at 2 car 1 1; at 4.5 car 1 1")
    assert trace.of("car_button_cleared") == trace.of("car_button_lit") == [0, 2, 4.5]
    assert trace.of("door_closing") == [4, 8]


@pytest.mark.parametrize(("way", "other", "to"), [("up", "down", 6), ("down", "up", 2)])
async def test_only_a_press_for_the_car_s_own_direction_reopens_it(way, other, to):
    start = f"{way} 4; car 1 {to}; at 4.5"
    same = await play(f"{start} {way} 4", elevators__start_floor=4)
    opposite = await play(f"{start} {other} 4", elevators__start_floor=4)
    assert same.of("door_opening", floor=4) == [0, 4.5]
    assert opposite.of("door_opening", floor=4) == [0, 18]  # 5 + 4 there, a stop of 5, 4 back


@pytest.mark.parametrize("way", ["up", "down"])
async def test_a_car_with_no_direction_answers_either_button_though_the_call_is_not_its_own(way):
    keys = {"elevators__count": 2, "elevators__start_floor": [4, 8]}
    for t in (0.5, 2, 4.5):  # opening, open, closing
        trace = await play(f"open 1; at {t} {way} 4", Spy(car=2), **keys)
        assert trace.of("lantern_lit", "car", "direction") == [(t, 1, way)]
        assert trace.of("car_departed") == []


@pytest.mark.parametrize(("first", "second"), [("up", "down"), ("down", "up")])
async def test_a_car_that_opens_with_no_direction_takes_that_of_the_oldest_button(first, second):
    script = f"{first} 4; at 1 {second} 4; at 2 open 1; at 6 quit"
    trace = await play(script, Spy(car=None), elevators__start_floor=4)
    assert trace.of("lantern_lit", "direction") == [(2, first)]


async def test_a_car_at_its_bypass_load_does_not_reopen_though_it_has_room():
    trace = await play("person 1 2; at 4.5 person 1 2", elevators__bypass_load=0.25)
    assert trace.of("door_opening", floor=1) == [0, 14]


async def test_a_door_that_shuts_in_no_time_opens_in_its_full_time():
    trace = await play("open 1; at 4 open 1", doors__closing=0)
    assert trace.of("door_opened") == [1, 5]


async def test_a_door_reopens_by_the_share_that_it_had_closed():
    # A quarter of the closing, so a quarter of the opening.
    trace = await play("open 1; at 7 open 1", doors__opening=3, doors__closing=4)
    assert trace.of("door_opened") == [3, 7.75]


async def test_the_20_s_of_an_obstruction_count_from_when_the_door_is_open():
    trace = await play("obstruct 1 on; at 5 open 1; at 40 obstruct 1 off", doors__closing=3)
    assert trace.of("door_nudging") == [26]
    assert trace.of("door_closed") == [46]  # at half speed


async def test_each_obstruction_has_its_own_20_s_before_the_door_nudges():
    script = "open 1; at 2 obstruct 1 on; at 3 obstruct 1 off; at 3.5 obstruct 1 on"
    assert (await play(f"{script}; at 40 obstruct 1 off")).of("door_nudging") == [23.5]


async def test_a_nudging_door_obeys_the_open_button_and_then_closes_as_usual():
    script = "obstruct 1 on; open 1; at 25 open 1; at 26 obstruct 1 off"
    trace = await play(script)
    # It had not moved, so it is open at once; then the dwell, and 1 s.
    assert trace.of("door_closed") == [trace.of("door_opened")[1] + 4]


async def test_an_obstruction_that_comes_and_goes_at_an_open_door_changes_nothing():
    trace = await play("open 1; at 1.5 obstruct 1 on; at 2 obstruct 1 off")
    assert (trace.of("door_closing"), trace.of("door_closed")) == ([4], [5])


@pytest.mark.parametrize(("last", "modes"), [(26.999, []), (27, ["held", "normal"])])
async def test_a_car_is_held_from_20_s_after_the_first_press_of_the_open_button(last, modes):
    trace = await play(timed(*pressing("open 1", 7, 26, 2), (last, "open 1")))
    assert [mode for _, mode in trace.of("mode_changed", "mode")] == modes


async def test_a_press_that_could_not_open_the_door_within_the_20_s_is_refused():
    # The first closing, at 15, is in vain. So the door must start to close by 35, and needs 2 s
    # to open. The second closing starts at 31 and takes 4 s.
    doors = {"doors__opening": 2, "doors__dwell": 13, "doors__closing": 4}
    for t, reopenings in [(32.999, [17, 32.999]), (33, [17])]:
        trace = await play(f"up 1; car 1 5; at 17 up 1; at {t} up 1; at 45 quit", **doors)
        assert trace.of("door_opening", floor=1)[1:] == reopenings


async def test_the_next_floor_has_20_s_of_its_own():
    script = "up 1; car 1 2; car 1 8; at 4.5 up 1; at 33.5 up 2"
    # Floor 1 keeps the car until 9. With 20 s a floor, its door closes on floor 2 from 33 to 34.
    trace = await play(script, elevators__floor_time=20)
    assert trace.of("door_opening", floor=2) == [29, 33.5]


async def test_the_light_and_the_lantern_come_on_once_a_stop_whatever_the_door_does():
    trace = await play("up 1; at 4.5 up 1; at 20 up 1")
    assert trace.of("light_on") == trace.of("lantern_lit") == [0, 20]
    assert trace.of("landing_door_opened") == [1, 5, 21]
    assert trace.of("light_off") == trace.of("landing_door_closed") == [9, 25]
