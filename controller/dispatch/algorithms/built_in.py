"""The dispatch algorithms that a config can name."""

from controller.dispatch.algorithms.destination import Destination
from controller.dispatch.algorithms.eta import Eta
from controller.dispatch.algorithms.etd import Etd
from controller.dispatch.algorithms.lookahead.buttons import Lookahead
from controller.dispatch.algorithms.lookahead.keypads import DestinationLookahead
from controller.dispatch.algorithms.nearest_car import NearestCar

DISPATCHERS: dict[str, type] = {
    "nearest_car": NearestCar,
    "eta": Eta,
    "etd": Etd,
    "destination": Destination,
    "lookahead": Lookahead,
    "destination_lookahead": DestinationLookahead,
}
