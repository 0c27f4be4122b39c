import re

import pytest

PICTURE_AT_TICK_30 = """\
10: |   |   | 9
 9: |   |   |
 8: |   |   | 1 7
 7: |   |   | 2 5
 6: |   |   |
 5: |   |   |
 4: | X |   |
 3: |   |   |
 2: |   |   |
 1: |   | X |
Elevator 1 - Floor 4 - DOORS_CLOSING - MOVING_UP - Passengers [8, 7, 8, 6, 9, 9]
Elevator 2 - Floor 1 - IDLE_STATE - NOT_MOVING - Passengers []
"""


def test_the_picture_of_the_state_machine_s_description(hoistway):
    variant = ("--set", "rules.variant=course")
    done = hoistway("classic", "state_machine", *variant, stdin="1\n10\n2\n10\n20\n0\n")
    assert done.stdout.endswith(PICTURE_AT_TICK_30)
    assert done.stdout.count("Elevator 1 - ") == 1 + 30 + 1


def test_the_worked_example_of_the_request_queue(hoistway, tmp_path):
    (tmp_path / "a.csv").write_text("1,2,5\n3,4,1\n4,5,1\n9,1,3\n10,4,3\n")
    settings = ("--set", "traffic.path=a.csv", "--set", "rules.trace=true")
    out = hoistway("classic", "request_queue", *settings, stdin="0.3\n5\n2\n11\n").stdout
    assert out.endswith("Total Wait Time: 4\nTotal Requests: 4\nAverage Wait Time: 1.00\n")
    assert (
        "Step 4: A request arrives from Floor 5 to Floor 1\n"
        "Requests: (5, 1, 4)\n"
        "Elevators: [Floor 5, IDLE, ---], [Floor 3, TO_SOURCE, (4, 1, 3)]\n"
        "Step 5: Nothing arrives\n"
        "Total Wait Time = 4, Total Requests = 3\n"
    ) in out


def test_a_wrong_answer_is_asked_again_and_a_drawn_seed_repeats(hoistway):
    answers = "1.5\nnan\n0.9\n1\nten\n10\n0\n2\n0\n300\n"
    first = hoistway("classic", "request_queue", stdin=answers)
    assert first.stdout.count("Try again") == 6
    [seed] = re.findall(r"--seed (\d+)", first.stderr)
    assert (
        hoistway("classic", "request_queue", "--seed", seed, stdin=answers).stdout == first.stdout
    )


def test_three_floor_narrates_every_second(hoistway):
    out = hoistway("classic", "three_floor", stdin="1\n30\n").stdout
    assert re.findall(r"time = (\d+)", out) == list(map(str, range(30)))
    assert "time = 1\nElevator is waiting on Floor 1\n" in out


@pytest.mark.parametrize(
    ("model", "answers", "expected"),
    [
        ("operator", "5\n1\n2\n1\n5\n20\n", "People: 4 arrived"),
        ("rounds", "5\n2\n1\n2\n10\nbest\npushy_passenger\n", "total_people: 20"),
    ],
)
def test_the_other_dialogs(hoistway, model, answers, expected):
    assert expected in hoistway("classic", model, stdin=answers).stdout


def test_the_end_of_input_ends_a_dialog(hoistway):
    assert hoistway("classic", "state_machine", stdin="1\n").stdout.endswith("floors: \n")
