"""How cars that serve different floors share a bank's rides.

People take the first car that goes their way, so a ride falls to the least busy of the teams that
can make it. How much a team can carry depends in turn on its rides, so the two are worked out in
rounds until they agree. Then the busiest teams have only rides that no other can take from them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import fsum

from controller.analysis.calculation.demand import Rides
from controller.analysis.calculation.team import RidersIn, Team
from controller.config.banks import SiteCar

TOLERANCE = 1e-8  # of the bank's people
MAX_ROUNDS = 100

Choice = tuple[int, ...]  # the teams that can make a ride, by index
Split = dict[tuple[Choice, int], float]  # how many of the people with a choice take each team


def share_out(
    cars: Sequence[SiteCar], rides: Rides, levels: tuple[float, ...], riders_in: RidersIn
) -> list[Team]:
    """The bank's teams, each with its part of the rides. Cars that nobody needs are left out."""
    groups = _by_floors_served(cars, rides)
    choices = {
        ends: tuple(n for n, group in enumerate(groups) if group[0].can_make(*ends))
        for ends in rides
    }
    people: defaultdict[Choice, float] = defaultdict(float)
    for ends, count in rides.items():
        people[choices[ends]] += count

    def team(index: int, split: Split) -> Team:
        own = {
            ends: rides[ends] * taken / people[choice]
            for ends, choice in choices.items()
            if (taken := split.get((choice, index)))
        }
        return Team.of(groups[index], own, levels, riders_in)

    split = {
        (choice, n): count * len(groups[n]) / sum(len(groups[each]) for each in choice)
        for choice, count in people.items()
        for n in choice
    }
    step, last_move = 1.0, dict.fromkeys(split, 0.0)
    for _ in range(MAX_ROUNDS):
        teams = [team(index, split) for index in range(len(groups))]
        evened = _evened(split, people, [each.capacity for each in teams])
        move = {key: evened[key] - split[key] for key in split}
        if max(map(abs, move.values())) <= TOLERANCE * fsum(people.values()):
            break
        # A few long rides can slow all of a team's trips, and people would swing to and fro.
        if _dot(move, last_move) < -_dot(last_move, last_move) / 2:
            step /= 2
        split, last_move = {key: split[key] + step * move[key] for key in split}, move
    return teams


def _by_floors_served(cars: Sequence[SiteCar], rides: Rides) -> list[list[SiteCar]]:
    groups: defaultdict[tuple[int, ...], list[SiteCar]] = defaultdict(list)
    for car in cars:
        if any(car.can_make(*ends) for ends in rides):
            groups[tuple(car.places)].append(car)
    return list(groups.values())


def _evened(split: Split, people: Mapping[Choice, float], capacities: Sequence[float]) -> Split:
    """Lets the people of each choice in turn choose anew. Those with the fewest teams go first."""
    split, loads = dict(split), [0.0] * len(capacities)
    for (_, n), taken in split.items():
        loads[n] += taken
    for choice in sorted(people, key=lambda choice: (len(choice), choice)):
        others = {n: loads[n] - split[choice, n] for n in choice}
        for n, taken in _poured(people[choice], others, capacities).items():
            split[choice, n], loads[n] = taken, others[n] + taken
    return split


def _poured(
    people: float, loads: Mapping[int, float], capacities: Sequence[float]
) -> dict[int, float]:
    """How many go to each of these teams, if they fill the least busy up to one level."""
    takers = sorted(loads, key=lambda n: loads[n] / capacities[n])
    level = min(
        (people + fsum(loads[n] for n in takers[:count]))
        / fsum(capacities[n] for n in takers[:count])
        for count in range(1, len(takers) + 1)
    )
    return {n: max(0, level * capacities[n] - load) for n, load in loads.items()}


def _dot(one: Split, other: Split) -> float:
    return fsum(one[key] * other[key] for key in one)
