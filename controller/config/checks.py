"""What no key's own type or range can catch.

Keys that contradict each other are errors. What is legal but probably not meant, mostly a key that
has no effect, gets a warning.
"""

import json
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from operator import gt

from attrs import asdict

from controller.building.site import Site
from controller.config.banks import BankConfig, bank_configs
from controller.config.limits import MAX_TICKS
from controller.config.models import TRAFFIC_KEYS
from controller.config.populations import population_configs, traffic_by_key
from controller.config.ranges import is_range, key_that_counts_names
from controller.config.schema import Config, Matrix, Traffic, mix_and_demand, periods_of
from controller.errors import InputError, blaming, quoted

DECK_HEIGHTS_M = (2.5, 7)  # a person's headroom, and a tall lobby


def check(config: Config) -> list[str]:
    """Raise `InputError` for keys that do not fit together. Returns the warnings."""
    site = Site.of(config)  # which checks the floors, banks and cars
    duration = config.duration
    for key, traffic in traffic_by_key(config).items():
        _check_traffic(key, traffic, config)
    _check_populations(site)
    if len(delays := config.network.delays) != 2 or delays[0] > delays[1]:
        raise InputError("network.delay: expected [least, most], in seconds")
    if config.time_scale.is_discrete and duration and (duration % 1 or duration > MAX_TICKS):
        raise InputError(f"duration: expected a whole number of ticks, at most {MAX_TICKS:,}")
    if config.goal and not (config.goal.at_least or config.goal.at_most):
        raise InputError('goal: it needs a limit, such as at_most = {"wait.mean" = 20}')
    owners = {f"banks.{name}": asdict(bank) for name, bank in config.banks.items()}
    for key, values in {"dispatch.options": config.dispatch.options, **owners}.items():
        try:
            json.dumps(values, allow_nan=False)  # they go into the trace
        except (TypeError, ValueError):
            raise InputError(f"{key}: use finite numbers, text, lists and tables") from None
    banks = [bank.config for bank in site.banks]
    return [
        *_traffic_warnings(site),
        *_floor_warnings(config),
        *_misspelt_options(banks),
        *_early_openings(banks),
        *_unlikely_decks(site),
    ]


def _check_traffic(key: str, traffic: Traffic, config: Config) -> None:
    if traffic.kind not in (kinds := ("none", "file", *config.traits.generators)):
        raise InputError(f"{key}.kind: the {config.traits.name} takes {', '.join(kinds)}")
    if traffic.kind == "file" and traffic.path is None:
        raise InputError(f'{key}.path: kind = "file" needs the path of an arrivals file')
    if len(traffic.gap) != 2 or traffic.gap[0] > traffic.gap[1]:
        raise InputError(f"{key}.gap: expected [shortest, longest], in whole seconds")


def _check_populations(site: Site) -> None:
    for population in site.populations:
        own = population.site
        if population.keys.table.population is not None:
            homes = [floor for floor in own.floor_numbers if own.population[floor - 1]]
            entrances = [floor for floor in own.floor_numbers if own.entrances[floor - 1]]
            with blaming(population.key("building.population")):
                own.check_trips(entrances, homes)
    per_floor = [each for each in site.populations if each.site.config.traffic.kind == "per_floor"]
    if len(per_floor) > 1:
        raise InputError(
            f"{per_floor[1].key('traffic.kind')}: per_floor brings only one population; "
            f"give {per_floor[1].name} other traffic of its own"
        )


def _traffic_warnings(site: Site) -> Iterator[str]:
    config, own = site.config, [each for each in site.populations if each.keys.table.traffic]
    yield from _warnings_of_traffic(config)
    for each in own:
        warnings = _warnings_of_traffic(each.site.config)
        yield from (f"populations.{each.name}: {warning}" for warning in warnings)
    if len(own) == len(site.populations) and config.traffic.kind not in ("none", "file"):
        yield f"traffic has no effect, as every population has its own; set {own[0].key('traffic')}"


def _warnings_of_traffic(config: Config) -> Iterator[str]:
    yield from _idle_traffic_keys(config.traffic)
    if config.traffic.kind == "poisson":
        yield from _overruled_tables(config)
        yield from _shares_of_nobody(config.traffic)
        yield from _trips_to_the_same_floor(config.traffic)


def _floor_warnings(config: Config) -> Iterator[str]:
    names = config.building.floors if isinstance(config.building.floors, tuple) else ()
    if config.building.lobby is None and config.traits.uses("building.lobby") and "G" in names[1:]:
        yield f'the lobby is the bottom floor, {names[0]}; did you mean building.lobby = "G"?'
    for name in names:
        one_floor = f"building.floors: {quoted(name)} is one floor"
        if ".." in str(name) and not is_range(name):
            yield (
                f"{one_floor}, as a range runs between numbers, "
                'such as "1..10" or "B3..B1"; list the other names singly'
            )
        elif is_range(name) and (key := key_that_counts_names(config.building)):
            yield f"{one_floor}, as the list in {key} counts it so; for a range, make that a table"


def _misspelt_options(banks: list[BankConfig]) -> Iterator[str]:
    """Warn only of a near miss: options for other algorithms are normal in a comparison."""
    in_use = [bank.dispatch.algorithm.rpartition(":")[2] for bank in banks]
    slips = {
        f"{bank.key('dispatch.options')}.{other} has no effect; did you mean {name}?": None
        for bank, name in zip(banks, in_use, strict=True)
        for other in bank.dispatch.options
        if name not in bank.dispatch.options and other not in in_use
        if get_close_matches(other.lower(), [name.lower()], cutoff=0.8)
    }
    yield from slips


def _early_openings(banks: list[BankConfig]) -> Iterator[str]:
    for bank in banks:
        early, opening = bank.for_each_car("doors.pre_opening"), bank.for_each_car("doors.opening")
        if any(map(gt, early, opening)):
            yield f"{bank.key('doors.pre_opening')} is more than doors.opening, and counts as that"


def _unlikely_decks(site: Site) -> Iterator[str]:
    for bank in site.banks:
        lower, upper = bank.places[0][0], bank.places[0][-1]
        height = site.levels[upper - 1] - site.levels[lower - 1]
        if bank.decks > 1 and not DECK_HEIGHTS_M[0] <= height <= DECK_HEIGHTS_M[1]:
            yield (
                f"bank {bank.name} pairs floors {site.floors.name(lower)} and "
                f"{site.floors.name(upper)}, so its decks are {height:g} m apart; "
                "check its serves and building.floor_height"
            )


def overruled(config: Config, overrides: Iterable[str]) -> Iterator[str]:
    """Warn of an overridden top-level key that is only a default, which no bank takes."""
    banks = bank_configs(config)
    for key in overrides:
        own = [bank.key(key) for bank in banks] if key.count(".") == 1 else [key]
        if key not in own and key != "dispatch.options":
            yield f"{key} has no effect, as every bank has its own; set {own[0]}"
        if key in ("building.population", "building.entrances"):
            own = [each.key(key) for each in population_configs(config)]
            if key not in own:
                yield f"{key} has no effect, as every population has its own; set {own[0]}"


def _idle_traffic_keys(traffic: Traffic) -> Iterator[str]:
    if traffic.kind == "none":  # switched off on purpose
        return
    default = Traffic()
    remedy = "remove traffic.path" if traffic.kind == "file" else "set traffic.kind"
    foreign = [key for kind, keys in TRAFFIC_KEYS.items() if kind != traffic.kind for key in keys]
    for key in foreign:
        if getattr(traffic, key) != getattr(default, key):
            yield f"traffic.{key} has no effect on {traffic.kind} traffic; remove it, or {remedy}"
    for key in ("demand", "mix") if traffic.kind == "poisson" and traffic.profile else ():
        own = [period.pattern or getattr(period, key) is not None for period in traffic.profile]
        if all(own) and (traffic.pattern or getattr(traffic, key) is not None):
            yield f"each period of traffic.profile has its own {key}, which overrules this one"


def _overruled_tables(config: Config) -> Iterator[str]:
    periods = periods_of(config.traffic)
    for name in ("attractions", "matrix"):
        if getattr(config.traffic, name) and all(getattr(p, name) is not None for p in periods):
            yield f"traffic.{name} has no effect, as each period has its own; remove it"
    if config.building.entrances and all(period.entrances for period in periods):
        yield "the shares in building.entrances have no effect, as each period has its own"


def _shares_of_nobody(traffic: Traffic) -> Iterator[str]:
    why = "has no effect, as no demand comes in or goes out; set a pattern, or a demand and a mix"
    usual_in_use = []
    for period in periods_of(traffic):
        mix, demand = mix_and_demand(traffic, period)
        in_or_out = bool(demand and any(mix[:2]))
        if period.attractions is None:
            usual_in_use.append(in_or_out)
        elif period.attractions and not in_or_out:
            yield f"{period.key('attractions')}, {why}"
        if period.entrances and not (in_or_out or traffic.rates):
            yield f"{period.key('entrances')}, {why}"
        has_matrix = period.matrix is not None or traffic.matrix is not None
        if has_matrix and not (demand or traffic.rates):
            key = period.key("mix") + "," if period.mix else "traffic.mix"
            if period.mix or (traffic.mix and not traffic.profile):
                yield f"{key} has no effect on a matrix; remove it, or add a demand"
    if traffic.attractions and usual_in_use and not any(usual_in_use):
        yield f"traffic.attractions {why}"


def _trips_to_the_same_floor(traffic: Traffic) -> Iterator[str]:
    """Warn only of single floors: `"1..9" = {"1..9" = 1}` is plainly meant."""
    matrices: dict[str, Matrix | None] = {"traffic.matrix": traffic.matrix}
    matrices |= {period.key("matrix"): period.matrix for period in traffic.profile}
    for key, matrix in matrices.items():
        if floors := [n for n, row in (matrix or {}).items() if row.get(n) and ".." not in n]:
            yield f"{key}: nobody travels from floor {floors[0]} to itself; remove that entry"
