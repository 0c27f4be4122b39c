"""Read an arrivals file from memory. `traffic__start="07:30"` sets traffic.start."""

from pathlib import Path

import pytest

from controller import InputError
from controller.config.loading import config_from
from controller.traffic.reader import read_arrivals

CLEAN = [(0, 1, 4), (1.5, 5, 3), (1.5, 2, 1), (60, 1, 2)]


def read(content, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    config = config_from({"traffic": {"path": "a.csv"}}, keys, "test")
    if isinstance(content, str):
        return read_arrivals(content.encode(), Path("a.csv"), config)
    return read_arrivals(content, Path("a.xlsx"), config)


def rows(content, **keys):
    return [(time / 1e6, *floors) for time, *floors in read(content, **keys).arrivals]


def lines(text):
    """Lets a short file stand on one line of a test."""
    return text.replace(" / ", "\n")


def warning(content, **keys):
    [only] = read(content, **keys).warnings
    return only


def refusal(content, **keys):
    with pytest.raises(InputError) as raised:
        read(content, **keys)
    return str(raised.value)
