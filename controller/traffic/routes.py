"""Where the people of one flow come from and go to."""

from attrs import frozen

Weights = tuple[float, ...]  # one per floor


@frozen
class Route:
    """Nobody is bound for their own floor: that weight is left out of their draw."""

    origins: Weights
    destinations: Weights


def route_between(origins: Weights, destinations: Weights) -> Route | None:
    """None where nobody can travel, such as between floors when only one is populated."""
    targets = used(destinations)
    if len(targets) == 1:  # nobody starts from the only possible destination
        origins = without(origins, targets[0])
    return Route(origins, destinations) if targets and any(origins) else None


def used(weights: Weights) -> list[int]:
    return [floor for floor, weight in enumerate(weights, 1) if weight]


def without(weights: Weights, floor: int) -> Weights:
    return (*weights[: floor - 1], 0.0, *weights[floor:])
