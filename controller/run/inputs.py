"""Everything that a run needs from outside, read before it begins, and its trace's header."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import evolve, field, frozen

from controller.config.banks import algorithms_named, with_algorithms_renamed
from controller.config.files import read_bytes
from controller.config.limits import MAX_ARRIVALS_BYTES
from controller.config.loading import config_table
from controller.config.populations import (
    population_configs,
    reads_a_file,
    traffic_by_key,
    without_own_traffic,
)
from controller.config.schema import Config, Traffic
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import Recipe, Recipes, recipe_named, without_folder
from controller.errors import InputError
from controller.events.trace_file import header_line
from controller.kernel.time import SECOND
from controller.signals.io import Firmware
from controller.text import listed
from controller.traffic.arrivals import IN_MEMORY, Arrivals, merged
from controller.traffic.times import DAY, WallClock

if TYPE_CHECKING:
    from controller.traffic.reader import ArrivalsFile


@frozen
class Inputs:
    config: Config  # its duration is set
    arrivals: Arrivals | None = None  # `Run` draws what a survey leaves open
    digests: Mapping[str, str] = field(factory=dict)  # of the arrivals files, by name
    warnings: tuple[str, ...] = ()
    open_ended: bool = False  # the file set the duration, so it ends only when all have come
    skipped_rows: int = 0  # of the arrivals file
    firmware: Firmware | None = None  # in place of the built-in programs of cars and floors
    recipes: Recipes = field(factory=dict)

    def own_recipes(self) -> dict[str, Recipe]:
        """Returns the recipe of each algorithm that is not built in, by config key."""
        names = algorithms_named(self.config)
        named = {key: recipe_named(name, {}) for key, name in names.items() if ":" in name}
        return named | dict(self.recipes)

    def packed(self) -> "Inputs":
        """Returns inputs that carry the plug-ins' files, for a machine that lacks them."""
        return evolve(self, recipes={key: x.packed() for key, x in self.own_recipes().items()})


def read_inputs(config: Config, rows: Iterable[Any] | None = None) -> Inputs:
    """Reads the config's arrivals file, or takes these `rows` in place of its traffic."""
    warnings = tuple(f"{config.source}: {warning}" for warning in config.warnings)
    inputs = Inputs(config, warnings=warnings)
    if rows is not None:
        from controller.traffic.reader import read_rows  # slow to import, and seldom needed

        traffic = Traffic(kind="file", path=IN_MEMORY, start=config.traffic.start)
        config = without_own_traffic(evolve(config, traffic=traffic), config.populations)
        inputs = _with_files(evolve(inputs, config=config), {"traffic": read_rows(rows, config)})
    elif reads_a_file(config):
        inputs = _read_files(inputs)
    elif config.populations:
        _check_one_clock(config, {})
    config = inputs.config
    unmeasured = config.statistics.warm_up + config.statistics.cool_down
    if unmeasured and unmeasured >= (config.duration or 0):
        warning = "statistics.warm_up and cool_down cover the whole run, so nobody is measured"
        return evolve(inputs, warnings=(*inputs.warnings, warning))
    return inputs


def _read_files(inputs: Inputs) -> Inputs:
    from controller.traffic.reader import read_arrivals

    config, files, warnings = inputs.config, {}, list(inputs.warnings)
    digests: dict[str, str] = {}
    keys = [each.key("traffic") for each in population_configs(config)]
    # To override a population's whole traffic, as a case of its criteria does, replaces its rows.
    replaced = [i for i, key in enumerate(keys) if key != "traffic" and key in config.overrides]
    tables = list(config.file_table.get("populations", {}).values())
    left_main = [i for i, table in enumerate(tables) if i in replaced and "traffic" not in table]
    for key, traffic in traffic_by_key(config).items():
        if traffic.kind != "file":
            continue
        data = read_bytes(path := Path(traffic.path or ""), MAX_ARRIVALS_BYTES)
        digest = sha256(data).hexdigest()
        if digests.setdefault(path.name, digest) != digest:  # a namesake, in another folder
            digests[f"{key}: {path.name}"] = digest
        takers = kept = [index for index, own in enumerate(keys) if own == key]
        if key == "traffic":
            takers = sorted(takers + left_main) or list(range(len(keys)))
            kept = [index for index in range(len(keys)) if index not in replaced]
        file = read_arrivals(data, path, evolve(config, traffic=traffic), takers)
        files[key] = evolve(file, arrivals=file.arrivals.of_populations(kept))
        if key != "traffic":
            warnings += _lost_or_doubled(config, key, file.arrivals, files)
    # Those whom the main file names are not made up as well, so a run's own table reads back.
    named = set(files["traffic"].arrivals.populations) if "traffic" in files else set()
    doubled = [
        name
        for index, (name, table) in enumerate(config.populations.items())
        if index in named and table.traffic
    ]
    warnings += [
        f"populations.{name}.traffic is not run, as those people are in "
        f"{Path(config.traffic.path or '').name}"
        for name in doubled
    ]
    config = without_own_traffic(config, doubled)
    files = {key: file for key, file in files.items() if key in traffic_by_key(config)}
    inputs = evolve(inputs, config=config, digests=digests, warnings=tuple(warnings))
    return _with_files(inputs, files)


def _lost_or_doubled(
    config: Config, key: str, read: Arrivals, kept: Mapping[str, "ArrivalsFile"]
) -> Iterator[str]:
    """Warns if rows of a population's own file are run by nobody, or have been `kept` twice."""
    traffic, populations = traffic_by_key(config), population_configs(config)
    name, path = Path(traffic[key].path or "").name, traffic[key].path
    if any(populations[n].config.traffic.path != path for n in set(read.populations)):
        yield f"{key} leaves out the rows of {name} that name others"
    alike = [other for other in kept if traffic[other] == traffic[key]]
    if sum(len(kept[other].arrivals) for other in alike) > len(read):
        yield (
            f"the people in {name} come once for each of {listed(alike)}; to share them out, "
            "name each row's in a column called population"
        )


def _with_files(inputs: Inputs, files: Mapping[str, "ArrivalsFile"]) -> Inputs:
    """`files` are by the key of their traffic."""
    config, each = inputs.config, files.values()
    _check_one_clock(config, {key: file.arrivals.wall_clock for key, file in files.items()})
    return evolve(
        inputs,
        config=evolve(config, duration=max(file.duration for file in each)),
        arrivals=merged([file.arrivals for file in each]),
        warnings=(*inputs.warnings, *(text for file in each for text in file.warnings)),
        open_ended=config.duration is None,
        skipped_rows=sum(file.skipped_rows for file in each),
    )


def _check_one_clock(config: Config, of_files: Mapping[str, WallClock | None]) -> None:
    """Refuses populations whose times of day would not meet, as each begins at its own first."""
    starts = {}
    for each in population_configs(config):
        key, traffic = each.key("traffic"), each.config.traffic
        first = next((period.at for period in traffic.profile if isinstance(period.at, str)), None)
        if clock := of_files.get(key) or WallClock.starting_at(first and (traffic.start or first)):
            starts[key] = WallClock(clock.zero % DAY).text(0)
    if len(set(starts.values())) > 1:
        found = ", ".join(f"{key} at {start}" for key, start in starts.items())
        raise InputError(
            f"{config.source}: the populations begin at different times of day ({found}); "
            f'give each the same start, such as start = "{min(starts.values())}"'
        )


def trace_header(inputs: Inputs, plugins: Sequence[Plugin], given: str | None, manual: bool) -> str:
    """Returns a trace's first line. `given` names an algorithm that replaced the config's.

    Names lose their folders, so that equal input gives equal bytes anywhere.
    """

    def name_in_trace(algorithm: str) -> str:
        name = given or without_folder(algorithm)
        return f"<manual>:{name}" if manual else name

    config = inputs.config
    table = config_table(with_algorithms_renamed(config, name_in_trace))
    for owner in (table, *table.get("populations", {}).values()):
        for section in (owner, owner.get("traffic", {}), owner.get("project", {})):
            for key in {"path", "criteria", "logo"} & section.keys():
                section[key] = Path(section[key]).name
    files = dict(inputs.digests)
    rows: list[list[object]] | None = None
    if inputs.arrivals is not None:
        rows = [[time / SECOND, *floors] for time, *floors in inputs.arrivals]
        names = list(config.populations)
        for row, index in zip(rows, inputs.arrivals.populations, strict=False):
            row.append(names[index])
    for plugin in plugins:
        if plugin.digest:
            files[plugin.name.rpartition(":")[0]] = plugin.digest
    return header_line(table, files, rows, inputs.open_ended, inputs.skipped_rows)
