import pytest

from devices.door import Door
from devices.drive import Drive
from devices.errors import IllegalMoveError
from devices.keypad import Keypad
from devices.lamp import Lamp
from devices.lantern import Lantern
from devices.load_sensor import LoadSensor
from devices.motion import Profile
from devices.shaft import JerkLimitedShaft

RUCKIG = [
    ((35, 2.5, 1, 1.5), 17.1667),
    ((100, 6, 1.2, 1.8), 22.3333),
    ((10, 1, 0.81, 0.51), 12.8006),
    ((3.5, 2.5, 1, 1.5), 4.4673),
    ((7, 2.5, 1, 1.5), 6.0000),
    ((0.5, 2.5, 1, 1.5), 2.2013),
    ((2.8, 1, 0.81, 0.51), 5.6007),
]


@pytest.mark.parametrize(
    "move",
    [
        lambda: Keypad().collect(2),
        lambda: Lamp(on=True).switch(True),
        lambda: Lantern("up").show("up"),
        lambda: Door().move("open"),
        lambda: Door("opening").move("closing"),
        lambda: Door("closing", blocked=True).move("closed"),
        lambda: Drive(3, 1).move("running"),
        lambda: Drive(3, 1).reach(2),
        lambda: Drive(3, 1, "running").reach(4),
        lambda: Drive(3, 1, dead=True).move("starting"),
        lambda: LoadSensor(1, load=1).step_in(),
        lambda: LoadSensor(1).step_out(),
    ],
)
def test_an_illegal_move_is_refused(move):
    with pytest.raises(IllegalMoveError):
        move()


@pytest.mark.parametrize(("flight", "seconds"), RUCKIG)
def test_flight_times_agree_with_ruckig_and_cover_the_distance(flight, seconds):
    profile = Profile.plan(*flight)
    assert profile.duration == pytest.approx(seconds, abs=5e-5)
    assert profile.distance_at(profile.duration) == pytest.approx(flight[0])


@pytest.mark.parametrize("flight", [flight for flight, _ in RUCKIG])
def test_a_flight_parts_from_a_longer_one_exactly_when_it_says(flight):
    short, long = Profile.plan(*flight), Profile.plan(1000, *flight[1:])
    assert short.distance_at(short.parts_at) == pytest.approx(long.distance_at(short.parts_at))
    assert short.distance_at(short.parts_at + 0.1) < long.distance_at(short.parts_at + 0.1) - 1e-7


def test_uneven_floors():
    shaft = JerkLimitedShaft((0, 7, 10.5), 2.5, 1, 1.5)
    assert shaft.flight(1, 2).duration_us == 6_000_000
    assert shaft.flight(3, 2).duration_us == pytest.approx(4_467_300, abs=50)
    assert shaft.position(2, 1, 3_000_000) == pytest.approx(1.5)
