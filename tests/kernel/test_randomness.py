from itertools import accumulate
from random import Random

from controller.kernel.randomness import by_weight


def test_a_draw_by_weight_is_the_one_that_choices_makes():
    weights, ours, theirs = [0.0, 3.0, 0.0, 0.5, 1.5, 0.0], Random(1), Random(1)
    drawn = [by_weight(ours, list(accumulate(weights))) for _ in range(200)]
    assert drawn == theirs.choices(range(1, 7), weights, k=200)
    assert set(drawn) == {2, 4, 5}
