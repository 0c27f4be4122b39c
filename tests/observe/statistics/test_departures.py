from tests.bench import play


def lobby_figures(trace, bank="main"):
    figures = trace.summary.banks[bank]
    return figures.interval, figures.round_trip, figures.lobby_load


async def test_two_cars_that_take_turns_at_the_lobby_of_their_own_bank():
    script = "person 4 8; at 30 person 4 8; person 4 8; at 100 person 4 6; at 200 person 1 2"
    banks = {"low": {"serves": ["1..4"]}, "high": {"serves": ["4..8"], "elevators": {"count": 2}}}
    trace = await play(script, banks=banks)
    assert trace.of("car_departed", "car", floor=4) == [(5, 2), (35, 3), (113, 2)]
    assert lobby_figures(trace, "high") == (108 / 2, 108, 1.333333)
    assert lobby_figures(trace, "low") == (None, None, 1)


async def test_a_door_that_reopens_makes_no_trip():
    trace = await play("person 1 3; at 4.5 person 1 3; at 100 person 1 3")
    assert len(trace.of("door_closing", floor=1)) == 3
    first, second = trace.of("car_departed", floor=1)
    assert lobby_figures(trace) == (second - first, second - first, 1.5)


async def test_neither_does_an_empty_car_nor_one_that_starts_again_after_a_halt():
    script = "car 1 2; at 50 person 1 5; at 58 stop 1 on; at 60 stop 1 off; at 100 person 1 5"
    trace = await play(script)
    assert trace.of("car_departed", floor=1) == [0, 57, 60, 113]
    assert lobby_figures(trace) == (56, 56, 1)


async def test_only_departures_in_the_measured_time_count():
    script = "person 1 2; person 1 2; at 100 person 1 2; at 150 person 1 2; at 280 person 1 2"
    trace = await play(script, duration=300, statistics={"warm_up": 50, "cool_down": 50})
    assert lobby_figures(trace) == (50, 50, 1)


async def test_loading_is_taken_at_the_fullest_point_of_each_round_trip():
    # Three of four places going up, and one coming down; then two, on the way down alone.
    script = "person 1 3; person 1 5; person 2 5; person 5 1; at 200 person 4 1; person 3 1"
    trace = await play(script, elevators__capacity=4)
    assert trace.summary.banks.main.loading == {"mean": (3 / 4 + 2 / 4) / 2, "max": 3 / 4}
