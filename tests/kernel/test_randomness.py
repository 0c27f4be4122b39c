from copy import deepcopy
from functools import partial
from itertools import accumulate
from random import Random

from controller.kernel.randomness import DRAWN_AHEAD, Stock, by_weight


def test_a_draw_by_weight_is_the_one_that_choices_makes():
    weights, ours, theirs = [0.0, 3.0, 0.0, 0.5, 1.5, 0.0], Random(1), Random(1)
    drawn = [by_weight(ours, list(accumulate(weights))) for _ in range(200)]
    assert drawn == theirs.choices(range(1, 7), weights, k=200)
    assert set(drawn) == {2, 4, 5}


def test_a_stock_and_its_copy_give_the_draws_of_the_stream_in_order():
    stock, direct = Stock(partial(Random.random, Random(1))), Random(1)
    assert [stock.take() for _ in range(5)] == [direct.random() for _ in range(5)]
    copy, rest = deepcopy(stock), [direct.random() for _ in range(3 * DRAWN_AHEAD)]
    assert [stock.take() for _ in rest] == rest == [copy.take() for _ in rest]
