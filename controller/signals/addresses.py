"""Where each actor is, and what the wires between them are like."""

from typing import Final

from controller.building.banks import Bank
from controller.config.limits import MAX_BANKS, MAX_CARS, MAX_FLOORS
from controller.config.schema import Config
from controller.kernel.actor import address
from controller.kernel.time import microseconds
from controller.kernel.wire import Wiring

# Within an instant the phases settle in this order. Console commands come last.
EQUIPMENT, SERVICES, ARRIVALS, DISPATCHING = range(4)
_HALLS: Final = MAX_BANKS * MAX_FLOORS  # each bank has its own hall on every floor that it serves

# Floors come first, so that a landing door's events precede what the car does next.
_FLOOR_0: Final = address(EQUIPMENT)
_CAR_0: Final = address(EQUIPMENT, _HALLS)
FLOOR: Final = range(_FLOOR_0, _CAR_0 + 1)
CAR: Final = range(_CAR_0, address(EQUIPMENT, _HALLS + MAX_CARS + 1))
SWITCHBOARD: Final = address(SERVICES)
SCHEDULER: Final = address(ARRIVALS)
# One for each bank, counted from 0.
GENERATOR: Final = range(address(SERVICES, 1), address(SERVICES, 1 + MAX_BANKS))
DISPATCHER: Final = range(address(DISPATCHING), address(DISPATCHING, MAX_BANKS))


def car_address(bank: Bank, local_number: int) -> int:
    return _CAR_0 + bank.cars[local_number - 1].number


def hall_address(bank: Bank, local_floor: int, deck: int) -> int:
    return _FLOOR_0 + bank.index * MAX_FLOORS + bank.places[local_floor - 1][deck]


def hall_addresses(bank: Bank) -> list[int]:
    return [hall_address(bank, floor, deck) for floor, deck in bank.local.values()]


def wiring_of(config: Config) -> Wiring:
    """Returns how the wires between a dispatcher and its cars and halls behave."""
    network = config.network
    least, most = map(microseconds, network.delays)
    return Wiring(network.loss, network.duplicate, (least, most), config.seed)
