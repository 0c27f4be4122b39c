"""The dispatch algorithms that a config can name."""

from controller.dispatch.algorithms.destination import Destination, DestinationLookahead
from controller.dispatch.algorithms.greedy import Eta, Etd
from controller.dispatch.algorithms.lookahead import Lookahead
from controller.dispatch.algorithms.nearest_car import NearestCar

DISPATCHERS: dict[str, type] = {
    "nearest_car": NearestCar,
    "eta": Eta,
    "etd": Etd,
    "destination": Destination,
    "lookahead": Lookahead,
    "destination_lookahead": DestinationLookahead,
}
# How a report for a client describes each.
DESCRIPTIONS = {
    "nearest_car": "conventional control (nearest car)",
    "eta": "conventional control (by arrival time)",
    "etd": "conventional control (by time to destination)",
    "lookahead": "conventional control (with forecasts)",
    "destination": "destination control",
    "destination_lookahead": "destination control (with forecasts)",
}
