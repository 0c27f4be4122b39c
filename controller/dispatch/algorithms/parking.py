"""Where idle cars wait."""

from collections.abc import Sequence

from controller import View

PARKING = ("auto", "none", "lobby", "spread")


def park(policy: str, view: View) -> dict[int, int]:
    count = len(view.idle_cars)
    if policy == "lobby":
        return send_to(view, [view.lobby] * count)
    # One car at the lobby, and the others each in the middle of an equal share of the floors.
    middles = [1 + int((index + 0.5) * view.floors / (count - 1)) for index in range(count - 1)]
    return send_to(view, [view.lobby, *middles])


def send_to(view: View, places: Sequence[int]) -> dict[int, int]:
    """Lowest car to lowest place. A car one floor from its place stays, unless it is the lobby."""
    answer = {}
    cars = sorted(view.idle_cars, key=lambda car: car.floor)
    for car, place in zip(cars, sorted(places), strict=True):
        stays = car.run is None and abs(car.floor - place) <= 1 and place != view.lobby
        answer[car.number] = car.floor if stays else place
    return answer
