"""The lab's hardware and people, against the figures of the course's simulator."""

import pytest

from controller import InputError, Run, load_config
from tests.lab.bench import lab
from tests.lab.by_hand import by_hand


def test_a_car_is_on_a_sensor_for_half_a_second_and_between_two_for_two():
    trace = by_hand("1 motor up; 6 motor off")
    assert trace.of("floor_left", "floor") == [(1.2525, 1), (3.7525, 2)]
    assert trace.of("floor_sensed", "floor") == [(0, 1), (3.25, 2), (5.75, 3)]
    assert trace.stops == [(6, 3)]


def test_half_of_the_seeds_start_between_floors():
    halts = [
        by_hand("0 motor off", seed=n, lab__start="random").of("car_halted") for n in range(40)
    ]
    assert 12 <= sum(map(len, halts)) <= 28


@pytest.mark.parametrize(("floor", "position"), [(1, 1.5), (3, 3.5), (4, 3.5)])
def test_a_start_between_floors_is_above_the_start_floor_but_inside_the_shaft(floor, position):
    trace = by_hand("0 motor off", lab__start="between", elevators__start_floor=floor)
    assert trace.of("car_halted", "position") == [(0, position)]


def test_neither_door_nor_stop_nor_obstruction_affects_the_motor():
    trace = by_hand("0 door on; 0 > stop 1 on; 0 > obstruct 1 on; 1 motor up", end=4)
    assert trace.of("floor_sensed")[1:] == [3.25]


def test_a_disconnect_stops_the_motor_and_keeps_the_lamps():
    trace = by_hand("0 lamp cab 3 on; 0 motor up; 1 disconnect; 2 connect", end=9)
    assert trace.of("car_halted", "position") == [(1, 1.4)]
    assert trace.of("car_button_cleared") == []


def test_a_dead_motor_takes_up_its_command_when_it_is_back():
    trace = by_hand("0 motor up; 1 > breakdown 1 on; 5 > breakdown 1 off", end=7)
    assert trace.of("floor_sensed")[1:] == [pytest.approx(2.25 + 4, abs=0.005)]


def test_a_car_that_is_out_of_the_shaft_obeys_no_more_until_it_is_put_back():
    trace = by_hand("0 motor down; 1 motor up; 5 > reset 1; 6 motor up", end=7)
    assert trace.of("floor_left") == [0.2525, 6.2525]
    assert trace.of("car_departed") == [0, 6]


def test_a_press_lasts_200_ms_and_a_hold_until_it_is_released():
    trace = by_hand("1 > up 2; 2 > hold 1 cab 4; 9 > release 1 cab 4")
    assert trace.of("button_released", "button") == [(1.2, "up"), (9, "cab")]


def test_under_rules_a_finger_waits_to_be_read_and_tries_three_times():
    trace = by_hand("1 > up 2; 4 read up 2; 5.1 read up 2; 6.3 read up 2", "ttk4145", end=30)
    assert trace.of("button_pressed") == [1, 5, 6.2]


def test_people_board_only_a_car_that_goes_their_way():
    script = (
        "0 > person 2 1; 0 > person 2 4; 0 lamp up 2 on; 0 lamp down 2 on; 0 motor up;"
        "2.5 motor off; 2.5 door on; 2.5 lamp up 2 off; 6 lamp down 2 off"
    )
    trace = by_hand(script)
    assert trace.of("person_boarded", "person") == [(2.8, 2), (6, 1)]
    assert (2.8, 4) in trace.of("button_pressed", "floor", button="cab")


def test_the_picture_has_each_car_s_own_panel():
    script = (
        "0 motor up; 0 lamp up 2 on; 0 #2 lamp cab 4 on; 0 #2 door on; 0 #2 show 1; 0 > person 3 1"
    )
    assert by_hand(script, end=1, elevators__count=2).picture.splitlines() == [
        "time 1.0",
        "4 |    | ...  |    | ..*",
        "  |    |      |    |",
        "3 |    | ...  |    | ...  o",
        "  |    |      |    |",
        "2 |    | ^..  |    | ...",
        "  |[ ]^|      |    |",
        "1 |    | ...  |] [ | ...",
        "car 1: motor up, door closed, indicator dark",
        "car 2: motor off, door open, indicator 1",
    ]


GREETER = """
class Greeter:
    period = 1

    def __init__(self, driver):
        self.driver = driver

    def scan(self):
        if self.driver.now == 2:
            self.driver.broadcast("hello")
        for sender, _ in self.driver.receive():
            self.driver.set_button_lamp(2, sender - 1, True)  # the cab lamp with its number
"""


@pytest.mark.parametrize(
    ("script", "heard"),
    [
        ("", [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)]),
        ("unplug 2 on", [(1, 3), (3, 1)]),
    ],
)
def test_a_broadcast_goes_between_any_two_cars_that_are_plugged_in(tmp_path, script, heard):
    (program := tmp_path / "greeter.py").write_text(GREETER)
    run = Run(lab(None, f"{program}:Greeter", cars=3))
    run.send(script)
    run.advance(5)
    assert sorted((e.car, e.floor) for e in run.events if e.event == "car_button_lit") == heard


def test_a_program_s_run_can_be_forked():
    run = Run(lab("ttk4145", cars=2, duration=10, network__loss=0.3))
    run.send("person 4 1\nat 3 kill 1\nat 5 restart 1")
    other = run.fork()
    assert run.finish().people.delivered == 1
    other.finish()
    assert other.events == run.events


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("zoned_office", {}, "serve every floor"),
        ("lab", {"elevators.count": 2, "lab.rules": "ttk4235"}, "for one car"),
        ("lab", {"elevators.count": 10}, "up to 64 floors and 9 cars"),
        ("lab", {"faults.fire": {"mean_time_between": 9, "mean_time_to_repair": 9}}, "faults.fire"),
    ],
)
def test_what_the_lab_cannot_hold_is_refused(source, keys, message):
    with pytest.raises(InputError, match=message):
        Run(load_config(source, {"lab.start": "random"} | keys))


def test_somebody_whose_finger_is_on_the_button_does_not_press_another_panel_too():
    trace = by_hand("1 > person 3 1", "ttk4145", end=9, elevators__count=2)
    assert trace.of("button_pressed", "car") == [(1, 1)]


@pytest.mark.parametrize(
    ("lamp", "presses"), [("", 2), ("1.05 lamp up 3 on; 1.1 lamp up 3 off", 1)]
)
def test_a_lamp_that_only_blinks_is_answer_enough_for_a_finger(lamp, presses):
    script = "; ".join(filter(None, ["1 > up 3", "1.02 read up 3", lamp]))
    assert len(by_hand(script, "ttk4235", end=3).of("button_pressed")) == presses


@pytest.mark.parametrize(
    ("script", "rules", "released"),
    [
        ("1 > stop 1 on; 2 > car 1 3; 3 > stop 1 off", "ttk4235", [2.2]),
        ("1 > car 1 3; 2 > stop 1 on; 3 > stop 1 off", "ttk4235", [2]),
        ("1 > stop 1 on; 2 > car 1 3; 3 > stop 1 off", "ttk4145", []),  # it waits to be read
    ],
)
def test_a_press_that_the_rules_say_to_ignore_is_let_go(script, rules, released):
    trace = by_hand(script, rules, end=10)
    assert (len(trace.of("button_pressed")), trace.of("button_released")) == (1, released)


def test_people_press_again_every_2_s_while_their_lamp_is_dark():
    script = "1 > person 1 3; 4 door on; 7 door off"
    trace = by_hand(script, end=10)
    assert trace.of("button_pressed", button="up") == [1, 3]
    assert trace.of("button_pressed", button="cab") == [4.3, 5, 7, 9]  # from when they board


def test_people_of_one_instant_press_floor_by_floor_whatever_their_order_in_the_file():
    """Stored traces depend on this, as does which panel each of them presses."""
    run = Run(lab("ttk4145", cars=2), arrivals=[(5, 4, 1), (5, 2, 3)])
    run.advance(5)
    assert [(e.floor, e.car) for e in run.events if e.event == "button_pressed"] == [(2, 1), (4, 2)]
