"""The limits of docs/config.md can be reached."""

from tests.bench import play


async def test_the_highest_floor_and_the_last_car_that_a_config_may_have():
    presses = ";".join(f"car {n} 499" for n in range(1, 201))
    keys = {"building__floors": 500, "elevators__count": 200, "elevators__start_floor": 500}
    trace = await play(f"{presses}; at 10 down 500", **keys)
    assert trace.of("car_stopped", "car", floor=499) == [(2, n) for n in range(1, 201)]
    assert trace.of("hall_button_cleared", "floor") == [(12, 500)]
