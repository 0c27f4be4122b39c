"""What `stayed_shut` and `door_held` name, and what excuses a car from them."""

import pytest

from tests.observe.monitor.stories import boards, broken, closes, opens

ARRIVES, LEAVES = "car_departed 2 4 up; car_stopped 2 6", "@9; car_departed 2 6 up"
REOPEN = "door_closing 2 4; door_opening 2 4"
HELD = f"@4; {REOPEN}"


def shut(direction):
    message = f"car 2 stopped for its {direction} call on floor 6 and left without opening"
    return [("stayed_shut", 9, 2, None, message)]


def held(t):
    return [("door_held", t, 2, None, "presses kept car 2 for over 20 s, with nobody boarding")]


@pytest.mark.parametrize(
    ("riders", "direction", "owed"),
    [(0, "down", True), (1, "down", False), (1, "up", True), (2, "up", False), (3, "up", False)],
)
def test_a_car_with_riders_owes_only_a_call_that_it_can_take_along(riders, direction, owed):
    story = f"{boards(2, 4, *[8] * riders)}; call_assigned 6 6 {direction} 2; {ARRIVES}; {LEAVES}"
    assert broken(story, elevators__bypass_load=0.6) == (shut(direction) if owed else [])


def test_nor_does_it_owe_an_up_call_on_its_way_down():
    story = f"{boards(2, 4, 1)}; call_assigned 3 3 up 2; car_departed 2 4 down; car_stopped 2 3"
    assert broken(f"{story}; car_departed 2 3 down") == []


def test_a_car_whose_riders_have_left_is_empty():
    emptied = f"{boards(2, 4, 4)}; {opens(2, 4)}; person_left 1 2 4 delivered; {closes(2, 4)}"
    assert broken(f"{emptied}; call_assigned 6 6 down 2; {ARRIVES}; {LEAVES}") == shut("down")


@pytest.mark.parametrize(
    ("news", "owed"),
    [
        ("call_assigned 6 6 {way} 1", False),
        ("call_assigned 6 6 {way} 3", False),
        ("hall_button_cleared 6 {way}", False),
        ("hall_button_cleared 6 {other}", True),
        ("hall_button_cleared 5 {way}", True),
        # Another car answers a button whose lamp stays lit for a keyed-in call.
        ("lantern_lit 3 6 {way} 1", False),
        ("lantern_lit 3 6 {other} 1", True),
        ("lantern_lit 3 5 {way} 1", True),
        ("destination_keyed 6 6 8; lantern_lit 3 6 {way} 1", True),
        ("command open 2", False),
        ("command open 1; command close 2; mode_changed 2 held", True),
        ("fault_started crash - -; fault_ended crash - -", False),
        ("fault_started stop 1 -; fault_started stop 3 -; call_assigned 6 6 {way} 2", True),
        ("fault_started unplug 2 -; call_assigned 6 6 {way} 2", False),
        ("fault_started unplug 2 -; fault_ended unplug 2 -; call_assigned 6 6 {way} 2", True),
        # Another car's stop there may have ended a keyed-in call.
        (f"car_stopped 3 6; {opens(3, 6)}; {closes(3, 6)}", False),
        (f"car_stopped 3 6; {opens(3, 6)}; person_arrived 1 6 8; person_boarded 1 3 6", False),
    ],
)
@pytest.mark.parametrize(("way", "other"), [("up", "down"), ("down", "up")])
def test_a_car_owes_only_a_call_that_it_surely_still_has(news, owed, way, other):
    story = f"call_assigned 6 6 {way} 2; {news.format(way=way, other=other)}; {ARRIVES}; {LEAVES}"
    assert broken(story) == (shut(way) if owed else [])


@pytest.mark.parametrize("then", [f"{opens(2, 6)}; {closes(2, 6)}", "fault_started unplug 2 -"])
def test_an_opening_or_a_fault_settles_the_debt(then):
    assert broken(f"call_assigned 6 6 up 2; {ARRIVES}; {then}; {LEAVES}") == []


def test_the_20_s_count_from_the_first_closing_in_vain_and_anew_after_a_violation():
    story = "@4; door_closing 2 4; @5; door_opening 2 4"
    later = ";".join(f"@{t}; {REOPEN}" for t in (24, 24.5, 25, 45, 45.5))
    assert broken(f"{story}; {later}") == held(24.5) + held(45.5)


@pytest.mark.parametrize(
    ("news", "excused"),
    [
        (closes(2, 4).replace("door_closing", f"{opens(2, 4)}; door_closing"), True),
        ("fault_started obstruct 2 -; fault_ended obstruct 2 -", True),
        ("fault_started crash - -; fault_ended crash - -", True),
        ("fault_started obstruct 3 -", False),
        ("@30; command open 2", True),
        ("@29; command open 2", False),
        ("@30; command open 3", False),
        ("@30; command close 2", False),
    ],
)
def test_what_starts_the_20_s_again(news, excused):
    assert broken(f"{HELD}; {news}; @30; {REOPEN}") == ([] if excused else held(30))


def test_the_first_opening_of_a_stop_is_no_reopening():
    story = f"{opens(2, 4)}; {closes(2, 4)}; @1; door_opening 2 4; @30; {REOPEN}"
    assert broken(story) == []


@pytest.mark.parametrize(("call", "owed"), [(6, False), (14, True)])
def test_a_keyed_in_call_is_owed_until_it_is_cleared(call, owed):
    story = f"call_assigned 6 6 down 2; destination_cleared {call} 6 1; {ARRIVES}; {LEAVES}"
    assert broken(story) == (shut("down") if owed else [])
