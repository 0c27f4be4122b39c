"""Who is where. Within an instant the phases settle in this order; console commands come last."""

from controller.config.limits import MAX_CARS, MAX_FLOORS
from controller.kernel.actor import address

EQUIPMENT, PLANT, ARRIVALS, DISPATCHING = range(4)

# Floors come first, so that a landing door's events precede what the car does next.
FLOOR = tuple(address(EQUIPMENT, number) for number in range(MAX_FLOORS + 1))
CAR = tuple(address(EQUIPMENT, MAX_FLOORS + number) for number in range(MAX_CARS + 1))
SWITCHBOARD = address(PLANT)
GENERATOR = address(PLANT, 1)
SCHEDULER = address(ARRIVALS)
DISPATCHER = address(DISPATCHING)
