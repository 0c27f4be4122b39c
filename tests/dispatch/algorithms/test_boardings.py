"""The memory of boardings, against the plain rule: each person fades as exp(-age / 150 s)."""

from math import exp, fsum
from random import Random

import pytest

from controller.dispatch.algorithms.peaks import Boardings

LOBBY, CANTEEN = (1, "up"), (5, "down")
DAY = 86_400


def test_it_follows_the_rule_through_days_of_traffic():
    random, boardings, past, now, peaks = Random(1), Boardings(), [], 0, set()
    buttons = [LOBBY] * 6 + [CANTEEN] * 3 + [(floor, "down") for floor in range(6, 12)]
    while now < 3 * DAY:
        now += random.choice([5, 20, 60, 60, 900])
        past = [*past[-100:], (now, button := random.choice(buttons), random.randint(1, 9))]
        boardings.add(now, button, past[-1][2])
        left = {
            each: fsum(n * exp((t - now) / 150) for t, where, n in past if where == each)
            for each in buttons
        }
        assert {each: boardings.remembered(each, now) for each in left} == pytest.approx(left)
        total = fsum(left.values())
        busy = [each for each in left if left[each] > max(4 - 1e-9, 0.12 * total)]
        is_peak = fsum(map(left.get, busy)) > max(8 - 1e-9, 0.6 * total)
        if all(abs(people - whole) > 1e-6 for people in left.values() for whole in (4, 8)):
            assert boardings.peak(now) == sorted(busy, key=left.get, reverse=True) * is_peak
            peaks.add(len(busy) * is_peak)
    assert peaks >= {0, 1, 2, 3}


@pytest.mark.parametrize("pause", [DAY / 2, 2 * DAY, 365 * DAY])
def test_after_a_long_pause_all_is_forgotten_and_it_learns_afresh(pause):
    boardings = Boardings()
    boardings.add(0, LOBBY, 20)
    assert boardings.peak(0) == [LOBBY]
    assert boardings.peak(pause) == []
    assert boardings.rate(LOBBY, pause) == pytest.approx(0)
    boardings.add(pause, CANTEEN, 9)
    assert boardings.peak(pause) == [CANTEEN]
    assert boardings.remembered(CANTEEN, pause + 150) == pytest.approx(9 / exp(1))
