"""A car favours no direction and no time of day: the image of a script gives that of its run."""

from collections import Counter
from random import Random

import pytest

from tests.bench import play

MIRROR = {"up": "down", "down": "up"}
FAULTS = ("obstruct 1", "overload 1", "stop 1", "breakdown 1", "unplug 1", "fire", "outage")


def script(seed):
    """Forty lines as (milliseconds, words). The numbers among the words are floors."""
    random, t = Random(seed), 0
    fault = FAULTS[seed % len(FAULTS)]
    for _ in range(40):
        low, high = sorted(random.sample(range(1, 9), 2))
        choices = [("person", low, high), ("person", high, low), ("up", low), ("down", high)]
        choices += [("car 1", low), ("car 1", high), ("open 1",), ("close 1",)]
        yield t, random.choice([*choices, (f"{fault} on",), (f"{fault} off",), (f"{fault} off",)])
        t += random.randrange(10, 8000, 10)  # so that no halt's position needs rounding
    yield t, (f"{fault} off",)


def flipped(value):
    return 9 - value if isinstance(value, int) else MIRROR.get(value, value)


async def run(seed, image, later_ms):
    lines = [
        f"at {(t + later_ms) / 1000} {' '.join(str(image(word)) for word in words)}"
        for t, words in script(seed)
    ]
    keys = {"building__lobby": image(3), "building__alternate_floor": image(4)}
    keys |= {"elevators__capacity": 2, "elevators__start_delay": 0.5, "elevators__turn_time": 0.25}
    return Counter(
        (
            round(e.t * 1000) - later_ms,
            e.event,
            *(image(getattr(e, name, None)) for name in ("floor", "direction")),
            *(getattr(e, name, None) for name in ("person", "mode", "reason")),
        )
        for e in await play(";".join(lines), **keys)
    )


@pytest.mark.parametrize("seed", range(14))
async def test_upside_down_and_an_hour_later(seed):
    assert await run(seed, flipped, 3_600_007) == await run(seed, lambda value: value, 0)
