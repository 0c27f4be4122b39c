"""Which programs are installed in a plant. `tests/plant/bare.py` installs some of its own."""

from collections.abc import Callable
from typing import NamedTuple

from controller.building.layout import Bank, CarSpec
from controller.signals.car_io import CarProgram
from controller.signals.floor_io import FloorProgram


class Firmware(NamedTuple):
    """Makes a program for each car and each hall. The classes of the programs will do."""

    car: Callable[[CarSpec, Bank, bool], CarProgram]  # and whether it reports every change
    floor: Callable[[int, int, Bank, bool], FloorProgram]  # floor, deck, bank, keypads
