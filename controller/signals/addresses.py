"""Who is where. Within an instant the phases settle in this order; console commands come last."""

from controller.config.limits import MAX_BANKS, MAX_CARS, MAX_FLOORS
from controller.kernel.actor import address

EQUIPMENT, SERVICES, ARRIVALS, DISPATCHING = range(4)
_HALLS = MAX_BANKS * MAX_FLOORS  # each bank has its own hall on every floor that it serves

# Floors come first, so that a landing door's events precede what the car does next.
FLOOR = range(address(EQUIPMENT), address(EQUIPMENT, _HALLS + 1))
CAR = range(address(EQUIPMENT, _HALLS), address(EQUIPMENT, _HALLS + MAX_CARS + 1))
SWITCHBOARD = address(SERVICES)
SCHEDULER = address(ARRIVALS)
# One for each bank, counted from 0.
GENERATOR = range(address(SERVICES, 1), address(SERVICES, 1 + MAX_BANKS))
DISPATCHER = range(address(DISPATCHING), address(DISPATCHING, MAX_BANKS))
