from controller.dispatch.destination import Destination
from controller.dispatch.eta import Eta
from controller.dispatch.etd import Etd
from controller.dispatch.lookahead.search import Lookahead
from controller.dispatch.nearest_car import NearestCar

DISPATCHERS: dict[str, type] = {
    "nearest_car": NearestCar,
    "eta": Eta,
    "etd": Etd,
    "destination": Destination,
    "lookahead": Lookahead,
}
