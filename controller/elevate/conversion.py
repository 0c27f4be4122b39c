"""An Elevate project as the text of a config, under comments that say how to check it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from textwrap import fill
from typing import Any

from controller.building.site import Site
from controller.config.files import parse_table, toml_value
from controller.config.limits import MAX_CONFIG_BYTES
from controller.config.loading import TomlTable, config_from
from controller.dispatch.algorithms.built_in import DESCRIPTIONS
from controller.elevate.document import SIMULATION, read_document
from controller.elevate.translation import PARKING, Translation
from controller.errors import InputError, blaming, printable, quoted
from controller.shell import join
from controller.traffic.generators import PoissonSource

WIDTH = 96
_CRITERIA = {"1": "iso_office", "2": "iso_hotel", "3": "iso_residential"}
_RESULTS = "Results/Configs/Config"
_MEANS = {"AWT": "wait.mean", "ATT": "transit.mean", "AJT": "time_to_destination.mean"}
_FIGURES = _MEANS | {"LWT": "wait.max", "LTT": "transit.max", "LJT": "time_to_destination.max"}
_REMARKS = {
    "duration": "s",
    "floor_height": "m, up to the next",
    "entrances": "shares",
    "rated_load": "kg",
    "capacity": "people",
    "speed": "m/s",
    "dwell": "Elevate's dwell 1",
    "closing_delay": "Elevate's dwell 2",
    "transfer": "s a person",
    "demand": "% of the population in 5 minutes",
    "mix": "incoming, outgoing, between floors",
}


def convert(path: Path, saved_as: Path) -> tuple[str, str]:
    """Returns a config that is known to load, and the account with which it opens."""
    root = read_document(path)
    with blaming(str(path)):
        project = Translation(root)
        keys = "\n".join(_lines(_tidy(project.table)))
        config = config_from(parse_table(keys), {}, "as a config")
        site = Site.of(config)
        PoissonSource(site)  # which checks that the cars can carry the traffic
        notes = [*project.notes, *config.warnings]
        account = [f"Imported from {quoted(path.name)}. Left out or approximated:"]
        account += [
            fill(note, WIDTH, initial_indent="- ", subsequent_indent="  ") for note in notes
        ]
        account += _study(project, saved_as, sum(site.population))
        lines = printable("\n".join(account)).split("\n")
        text = "".join(f"# {line}".rstrip() + "\n" for line in lines) + f"\n{keys}\n"
        if len(text.encode()) > MAX_CONFIG_BYTES:
            raise InputError(f"its config would pass the limit of {MAX_CONFIG_BYTES:,} bytes")
    return text, "\n".join(lines)


def _study(project: Translation, config: Path, people: float) -> Iterator[str]:
    """Yields the file's results, and the commands with which to check them."""
    root, results = project.root, {}
    if root.all(_RESULTS):
        found = root.one(_RESULTS)
        times = {f: found.number(name, -1) for name, f in _FIGURES.items() if found.text(name)}
        results = {figure: seconds for figure, seconds in times.items() if seconds >= 0}
    yield (
        "\nIts results, which may be older than its inputs:" if results else "\nIt has no results."
    )
    yield from (f"  {figure:26}{seconds:6.1f} s" for figure, seconds in results.items())
    name = f"./{config}" if str(config).startswith("-") else str(config)
    runs = root.one(SIMULATION).number("NoOfSimulationsToRunForEachConfiguration", 1)
    figures = [word for figure in results or _MEANS.values() for word in ("--figure", figure)]
    own = project.table["dispatch"]["algorithm"]
    other = "eta" if own == "destination" else "destination"
    both = ["--vary", f"dispatch.algorithm={own},{other}"]
    both += ["--set", f"dispatch.options.{other}.parking={PARKING}"]
    yield f"To repeat its study with {own}, and set {DESCRIPTIONS[other]} beside it:"
    yield "  " + join(["hoistway", "compare", name, *both, "--runs", f"{runs:.0f}", *figures])
    if criteria := _CRITERIA.get(root.one("BuildingData").text("BuildingType")):
        yield f"To judge it by the usual criteria, with their traffic for {people:,.0f} people:"
        yield "  " + join(["hoistway", "assess", name, "--criteria", criteria])


def _tidy(value: Any) -> Any:
    """Drop the keys that are None, a float's noise, and a whole number's decimal point."""
    if isinstance(value, Mapping):
        return {key: _tidy(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return list(map(_tidy, value))
    if isinstance(value, float):
        return int(value) if (value := float(f"{value:.6g}")).is_integer() else value
    return value


def _lines(table: TomlTable, path: str = "") -> Iterator[str]:
    """Yields a line for each key. A section, or a table too long for one, gets a heading."""
    below: list[str] = []
    for key, value in table.items():
        line = toml_value({key: value})[1:-1]
        name = path + line.removesuffix(f" = {toml_value(value)}")
        remark = f"  # {_REMARKS[key]}" if key in _REMARKS else ""
        if isinstance(value, dict) and (not path or len(line) > WIDTH):
            below += ["", f"[{name}]{remark}", *_lines(value, f"{name}.")]
        else:
            yield line + remark
    yield from below
