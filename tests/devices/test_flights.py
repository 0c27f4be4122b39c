"""Where a car is during a flight, worked out by hand."""

import pytest
from pytest import approx

from devices.motion import Profile
from devices.shaft import JerkLimitedShaft, TimedShaft

# Speed 30, acceleration 6 and jerk 2: a ramp takes 3 s, and full speed 3 + 2 + 3 s and 120 m.
LIMITS = (30, 6, 2)


@pytest.mark.parametrize(
    ("distance", "ramp", "push", "cruise", "parts_at"),
    [
        (4, 1, 0, 0, 1),  # four ramps of r seconds cover 2 * jerk * r^3
        (62.5, 2.5, 0, 0, 2.5),
        (4 * 2.99**3, 2.99, 0, 0, 2.99),
        (108, 3, 0, 0, 3),
        (6 * 3.01 * 6.01, 3, 0.01, 0, 3.01),  # with a push p: 6 * (3 + p) * (6 + p)
        (168, 3, 1, 0, 4),
        (6 * 4.99 * 7.99, 3, 1.99, 0, 4.99),
        (240, 3, 2, 0, 5),
        (243, 3, 2, 0.1, 8.1),
        (450, 3, 2, 7, 15),
    ],
)
def test_the_stages_of_a_flight(distance, ramp, push, cruise, parts_at):
    profile = Profile.plan(distance, *LIMITS)
    assert (profile.ramp, profile.push, profile.cruise) == approx((ramp, push, cruise))
    assert profile.parts_at == approx(parts_at)
    assert profile.duration == approx(4 * ramp + 2 * push + cruise)


def test_a_slow_car_never_reaches_its_full_acceleration():
    # Two ramps of 3 s at jerk 2 already make 18 m/s. Starting and stopping cover 108 m.
    profile = Profile.plan(180, 18, 50, 2)
    assert (profile.ramp, profile.push, profile.cruise) == approx((3, 0, 4))


@pytest.mark.parametrize(
    ("elapsed", "metres"),
    [
        (0, 0),
        (1.5, 1.125),  # 2 t^3 / 6
        (3, 9),  # at 9 m/s
        (4.5, 29.25),  # 9 + 9 t + 6 t^2 / 2
        (5, 39),  # at 21 m/s
        (6.5, 76.125),  # 39 + 21 t + 6 t^2 / 2 - 2 t^3 / 6
        (8, 120),
        (11.5, 225),
    ],
)
def test_the_distance_flown_and_its_mirror_image_while_braking(elapsed, metres):
    profile = Profile.plan(450, *LIMITS)
    assert profile.distance_at(elapsed) == approx(metres)
    assert profile.distance_at(23 - elapsed) == approx(450 - metres)


UNEVEN = JerkLimitedShaft((0, 18, 48, 150, 330, 450), *LIMITS)


@pytest.mark.parametrize(
    ("origin", "target", "seconds", "position"),
    [
        (1, 6, 0, 1),
        (1, 6, 3, 1.5),  # 9 m
        (1, 6, 5, 2.7),  # 39 m: 21 of the 30 above floor 2
        (1, 6, 11.5, 4 + 75 / 180),
        (1, 6, 23, 6),
        (6, 1, 0, 6),
        (6, 1, 3, 6 - 9 / 120),
        (6, 1, 8, 5),
        (6, 1, 23, 1),
        (2.5, 6, 3, 2.8),  # from 33 m to 42 m
        (5.25, 1, 3, 5.175),  # from 360 m to 351 m
    ],
)
def test_a_position_among_uneven_floors(origin, target, seconds, position):
    assert UNEVEN.position(origin, target, round(seconds * 1e6)) == approx(position, abs=1e-9)


def test_a_flight_from_between_floors():
    # From 90 m below floor 5 to floor 1 is 240 m: full speed, and no cruise.
    assert UNEVEN.flight(4.5, 1) == (16_000_000, 5_000_000)


TIMED = TimedShaft((0, 3, 6, 9, 12), floor_time=4, run_overhead=3)


def test_the_timetable_of_a_landing():
    flights = [(d / 1e6, c / 1e6) for d, c in TIMED.flights_from(2)]
    assert flights == [(0, 0), (7, 4), (3, 0), (7, 4), (11, 8), (15, 12)]  # there is no floor 0


@pytest.mark.parametrize(("seconds", "floors"), [(0, 0), (1.5, 0), (2.5, 0.25), (9.5, 2), (14, 3)])
def test_a_timed_car_spends_half_of_its_overhead_at_each_end(seconds, floors):
    elapsed = round(seconds * 1e6)
    assert TIMED.position(2, 5, elapsed) == 2 + floors
    assert TIMED.position(4, 1, elapsed) == 4 - floors


def test_a_floor_can_be_chosen_until_the_car_would_have_to_brake_for_it():
    times = (0, 3_999_999, 4_000_000, 11_999_999, 12_000_000)
    assert [TIMED.first_stop(1, 4, t) for t in times] == [2, 2, 3, 4, None]
    assert [TIMED.first_stop(5, 2, t) for t in times] == [4, 4, 3, 2, None]


def test_rounding_may_take_a_flight_a_hair_past_the_end_of_the_shaft():
    shaft = JerkLimitedShaft((0, 3.5, 7), 2.5, 1, 1.5)
    for origin, target in [(2, 1), (3, 1), (1, 3), (2, 3)]:
        last_moment = shaft.flight(origin, target).duration_us - 1
        assert shaft.position(origin, target, last_moment) == approx(target)
