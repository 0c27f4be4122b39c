"""Each challenge is possible, and needs what it teaches."""

import json
import re
from pathlib import Path

import pytest

from controller import load_config
from controller.cli.main import COMMANDS
from controller.config.files import shipped_challenges, shipped_configs

SOLUTIONS = Path(__file__).with_name("solutions.py")
# A solution that passes; and the best that a student has before this lesson, which must not.
LADDER = {
    "first_ride": ("NearestFloor", None),
    "short_trips": ("NearestFloor", None),
    "sweep": ("Sweep", "NearestFloor"),
    "two_cars": ("NearestCar", None),
    "soonest": ("Soonest", "NearestCar"),
    "second_thoughts": ("SecondThoughts", "Soonest"),
    "energy": ("Thrifty", "SecondThoughts"),
    "morning_rush": ("BackToLobby", "SecondThoughts"),
    "quiet_night": ("Posts", "BackToLobby"),
    "basement": ("SpareTheRareCar", "SecondThoughts"),
    "keypads": ("Sectors", "BackToLobby"),
    "breakdowns": ("CloseTheRanks", "Posts"),
    "lost_packets": ("Steady", "SecondThoughts"),
    "timetable": ("Timetable", "CloseTheRanks"),
}
RUNGS = [
    pytest.param(name, marks=[pytest.mark.slow] if place > 3 else [])
    for place, name in enumerate(LADDER)
]


def judged(in_process, name, algorithm, passes):
    done = in_process("challenge", name, "--algorithm", algorithm, "--json", status=int(not passes))
    verdict = json.loads(done.out)
    assert (verdict["passes"], verdict["problems"], done.err) == (passes, [], "")
    return verdict


def test_the_list_is_in_order_and_each_lesson_is_short(in_process):
    listed = json.loads(in_process("challenge", "--json").out)
    assert [each["name"] for each in listed] == list(LADDER)
    for each in listed:
        config = load_config(each["name"])
        assert each["title"] == config.project.title and len(config.goal.seeds) >= 3
        assert len(re.findall(r"[.?](?: |$)", config.project.notes)) in (2, 3)


def test_no_challenge_is_named_like_a_command_or_a_config():
    assert not shipped_challenges().keys() & {*COMMANDS, *shipped_configs()}


@pytest.mark.parametrize("name", RUNGS)
def test_a_rung(in_process, name):
    solution, before = LADDER[name]
    in_process("challenge", name, "--start", "mine.py")
    judged(in_process, name, "mine.py:Mine", passes=name == "first_ride")
    if before:
        judged(in_process, name, f"{SOLUTIONS}:{before}", passes=False)
    judged(in_process, name, f"{SOLUTIONS}:{solution}", passes=True)


@pytest.mark.slow
def test_the_last_goal_is_half_of_the_wait_with_lookahead(in_process):
    [goal] = judged(in_process, "timetable", "lookahead", passes=False)["goals"]
    assert goal["limit"] == pytest.approx(goal["value"] / 2, rel=0.1)


def test_the_student_s_guide_shows_real_output(in_process):
    guide = (Path(__file__).parents[2] / "docs/guides/student.md").read_text("utf-8")
    [shown] = re.findall(r"challenge sweep --algorithm .*\n((?:[^`].*\n)+)", guide)
    algorithm = f"{SOLUTIONS}:NearestFloor"
    assert shown in in_process("challenge", "sweep", "--algorithm", algorithm, status=1).out
