"""A summary's dotted names in the trade's words, with their units."""

from controller.config.floors import Floors

_TIMES = {
    "wait": "waiting time",
    "wait_to_board": "waiting time until boarding",
    "total_wait": "total waiting time",
    "transit": "transit time",
    "time_to_destination": "time to destination",
    "time_to_exit": "time until stepping out",
}
_STATISTICS = {
    "mean": ("mean {}", "s"),
    "p50": ("median {}", "s"),
    "p95": ("95th percentile of {}", "s"),
    "max": ("longest {}", "s"),
    "count": ("people whose {} was measured", ""),
}
_WORDS = {
    f"{time}.{statistic}": (form.format(words), unit)
    for time, words in _TIMES.items()
    for statistic, (form, unit) in _STATISTICS.items()
} | {
    "worst_5_minutes.wait": ("mean waiting time in the worst 5 minutes", "s"),
    "worst_5_minutes.time_to_destination": ("mean time to destination in the worst 5 minutes", "s"),
    "long_waits.over_60": ("share of waits over 60 s", ""),
    "long_waits.over_90": ("share of waits over 90 s", ""),
    "squared_wait_to_board.mean": ("mean squared waiting time until boarding", "s²"),
    "longest_unfinished_wait": ("longest unfinished wait", "s"),
    "idle_beside_queue": ("idle time beside a long queue", "s"),
    "energy_kwh": ("energy", "kWh"),
    "interval": ("interval between departures", "s"),
    "round_trip": ("round trip time", "s"),
    "lobby_load": ("mean load from the lobby", "people"),
    "capacity": ("handling capacity", "people in 5 min"),
    "capacity_percent": ("handling capacity", "% in 5 min"),
    "distance": ("distance", "m"),
}


def figure_words(name: str, floors: Floors) -> tuple[str, str]:
    """`banks.low.wait.mean` is the "mean waiting time in bank low", in "s"."""
    group, _, rest = name.partition(".")
    where = ""
    if group in ("banks", "floors", "cars"):
        which, _, name = rest.partition(".")
        which = floors.name(int(which)) if group == "floors" else which
        where = {"banks": " in bank", "floors": " on floor", "cars": " of car"}[group] + f" {which}"
    if name.startswith("only_cars."):
        _, cars, name = name.split(".", 2)
        where += f" on trips for car{'s' if '+' in cars else ''} {cars.replace('+', ', ')} only"
    plain = name.removeprefix("classic.").replace(".", " ").replace("_", " ")
    words, unit = _WORDS.get(name, (plain, ""))
    return words + where, unit


def figure_title(name: str, floors: Floors) -> str:
    """For a column or a chart: "mean waiting time, s"."""
    return ", ".join(filter(None, figure_words(name, floors)))


def time_words(time: str) -> str:
    return _WORDS[f"{time}.mean"][0]
