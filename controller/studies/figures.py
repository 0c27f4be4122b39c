"""A summary's figures by dotted name, such as `wait.mean`: their values, and which exist."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from controller.errors import ArgumentError, InputError, quoted, suggestion
from controller.observe.figures import Summary, meaning
from controller.observe.statistics.times import TIMES
from controller.studies.variants import Variant

_LISTS = ("floors.", "cars.")
_OF_RIDES = (*TIMES, "squared_wait_to_board", "long_waits", "worst_5_minutes")


def figure(summary: Summary, name: str) -> float | None:
    """Returns a figure, if the run has it. Floors and cars go by number: `cars.2.starts`."""
    value: Any = summary
    for part in name.split("."):
        value = (value if isinstance(value, dict) else dict(_parts(value))).get(part)
    if value is None and name.endswith("longest_unfinished_wait"):
        return 0  # nobody was left waiting, which is the best result and must count
    # The rounds model gives its times as -1 when nobody has finished.
    return None if value is None or value < 0 else value


def figure_with_unfinished(summary: Summary, cut_off: Summary | None, name: str) -> float | None:
    """Returns a figure, but with the times that had not ended, where those make it worse."""
    value = figure(summary, name)
    if cut_off and meaning(name).better == "less" and (so_far := figure(cut_off, name)):
        return max(so_far, value or 0)
    return value


def path_of(name: str) -> str:
    """In a set of criteria, a bare time means its mean."""
    return f"{name}.mean" if name in TIMES else name


def is_minimum(name: str) -> bool:
    """Whether a limit on this figure is the least that it may be."""
    return meaning(name).better == "more"


def is_of_rides(name: str) -> bool:
    """Whether a bank's figure is made of people's times. The others are of all its cars."""
    return name.partition(".")[0] in _OF_RIDES


def general_figures(variants: Sequence[Variant]) -> list[str]:
    """Returns every name but those of single floors and cars."""
    return [name for name in all_figures(variants) if not name.startswith(_LISTS)]


def default_figures(variants: Sequence[Variant]) -> list[str]:
    """Returns those that `compare` shows if none is asked for."""
    names = ["wait.mean", "wait.p95", "time_to_destination.mean"]
    if not all(variant.inputs.config.drain for variant in variants):
        names.append("people.delivered")  # the times leave out everyone else
    if any(variant.blank.energy_kwh is not None for variant in variants):
        names.append("energy_kwh")
    if any(each.patience for v in variants for each in v.inputs.config.populations.values()):
        names.insert(1, "people.gave_up")
    # A change to one bank or population is diluted in the figures of the whole building.
    varied = {tuple(key.split(".")[:2]) for key in variants[0].settings}
    for group in ("banks", "populations"):
        if len(parts := variants[0].blank[group]) > 1:
            names += [f"{group}.{name}.wait.mean" for name in parts if (group, name) in varied]
    classic = [name for name in all_figures(variants) if name.startswith("classic.")]
    return names + [name for name in classic if meaning(name).better]


def check_figures(argument: str, names: Sequence[str], variants: Sequence[Variant]) -> None:
    known = all_figures(variants)
    for name in names:
        check_figure(argument, name, known)


def check_figure(argument: str, name: str, known: Sequence[str]) -> None:
    if name not in known:
        close = [each for each in known if name.startswith(_LISTS) or not each.startswith(_LISTS)]
        hint = suggestion(f"{name}.mean" if f"{name}.mean" in known else name, close)
        raise ArgumentError(argument, f"the summary has no figure {quoted(name)}; {hint}")


def check_bank_figure(name: str, blank: Summary) -> None:
    """Refuses a name that is not a figure of every bank."""
    paths = figure_names(next(iter(blank.banks.values())))
    known = [*TIMES, *(path for path in paths if not path.startswith("only_cars."))]
    if name not in known:
        # A whole group, such as "queue", is nearest to its first figure.
        close = next((path for path in known if path.startswith(f"{name}.")), name)
        raise InputError(f"limits: a bank has no figure {quoted(name)}; {suggestion(close, known)}")


def all_figures(variants: Sequence[Variant]) -> list[str]:
    return list(dict.fromkeys(name for each in variants for name in figure_names(each.blank)))


def figure_names(value: object, prefix: str = "") -> Iterator[str]:
    for part, inner in _parts(value):
        if isinstance(inner, Mapping | list):
            yield from figure_names(inner, f"{prefix}{part}.")
        elif not isinstance(inner, bool) and part not in ("floor", "car"):
            yield f"{prefix}{part}"


def _parts(value: object) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list):
        yield from ((str(number), inner) for number, inner in enumerate(value, 1))
