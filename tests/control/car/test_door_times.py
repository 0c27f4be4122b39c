"""The trade's door and run times. Without them a floor takes 2 s, and a stop 1 + 3 + 1 s."""

import pytest

from tests.bench import play


@pytest.mark.parametrize(("people", "closes"), [(1, 4), (2, 5), (4, 7)])
async def test_closing_waits_for_the_delay_after_the_last_person_has_passed(people, closes):
    trace = await play("person 1 2;" * people, doors__closing_delay=2)
    assert trace.of("door_closing")[0] == closes  # open at 1, and a second for each


async def test_the_delay_runs_within_the_dwell_and_is_not_added_to_it():
    trace = await play("person 1 2", doors__closing_delay=1.5)
    assert trace.of("door_closing")[0] == 4


async def test_with_nobody_passing_there_is_no_delay():
    trace = await play("up 1", doors__closing_delay=9)
    assert trace.of("door_closing") == [4]


async def test_the_close_button_cuts_the_dwell_short_but_not_the_delay():
    trace = await play("person 1 2; at 1.5 close 1", doors__dwell=8, doors__closing_delay=2)
    assert trace.of("door_closing")[0] == 4


async def test_somebody_who_comes_during_the_delay_boards_and_starts_it_again():
    trace = await play("person 1 2; at 3.5 person 1 2", doors__dwell=0, doors__closing_delay=2)
    assert trace.of("person_boarded") == [1, 3.5]
    assert trace.of("door_closing")[0] == 6.5


async def test_a_pre_opening_longer_than_the_opening_leaves_none_of_it():
    with pytest.warns(UserWarning, match="pre_opening is more than doors.opening"):
        trace = await play("car 1 3", doors__pre_opening=5)
    assert trace.of("door_opened") == [4]  # two floors of 2 s


async def test_pre_opening_shortens_only_the_opening_that_follows_a_run():
    trace = await play("person 1 3; at 30 up 3", doors__pre_opening=0.75)
    assert trace.of("car_stopped") == [9]
    assert trace.of("door_opening") == [0, 9, 30]
    assert trace.of("door_opened") == [1, 9.25, 31]


async def test_levelling_lengthens_every_run():
    trace = await play("car 1 3; car 1 4", elevators__levelling_delay=0.5)
    assert trace.stops == [(4.5, 3), (12, 4)]


async def test_levelling_gives_no_more_time_to_choose_a_stop():
    trace = await play("car 1 6; at 4.2 car 1 3", elevators__levelling_delay=0.5)
    assert [floor for _, floor in trace.stops] == [6, 3]


async def test_each_car_s_people_pass_in_its_own_time():
    keys = {"elevators__count": 2, "elevators__start_floor": [1, 8], "doors__transfer": [1, 2.5]}
    trace = await play("person 1 2;" * 2 + "person 8 7;" * 2, **keys)
    assert trace.of("person_boarded", car=1) == [1, 2]
    assert trace.of("person_boarded", car=2) == [1, 3.5]
