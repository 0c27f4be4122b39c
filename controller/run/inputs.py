"""Everything that a run needs from outside, read before it begins, and its trace's header."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from controller.config.banks import algorithms_named, with_algorithms_renamed
from controller.config.files import read_bytes
from controller.config.limits import MAX_ARRIVALS_BYTES
from controller.config.loading import config_table
from controller.config.schema import Config, Traffic
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import Recipe, Recipes, recipe_named, without_folder
from controller.events.trace_file import header_line
from controller.kernel.time import SECOND
from controller.signals.io import Firmware
from controller.traffic.arrivals import IN_MEMORY, Arrivals


@frozen
class Inputs:
    config: Config  # its duration is set
    arrivals: Arrivals | None = None  # `Run` draws what a survey leaves open
    arrivals_digest: str | None = None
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
    file = digest = None
    # The reader is slow to import, and generated traffic does without it.
    if rows is not None:
        from controller.traffic.reader import read_rows

        traffic = Traffic(kind="file", path=IN_MEMORY, start=config.traffic.start)
        config = evolve(config, traffic=traffic)
        file = read_rows(rows, config)
    elif config.traffic.kind == "file":
        from controller.traffic.reader import read_arrivals

        path = Path(config.traffic.path or "")
        data = read_bytes(path, MAX_ARRIVALS_BYTES)
        file = read_arrivals(data, path, config)
        digest = sha256(data).hexdigest()
    inputs = Inputs(config, warnings=warnings)
    if file:
        open_ended, config = config.duration is None, evolve(config, duration=file.duration)
        warnings += file.warnings
        inputs = Inputs(config, file.arrivals, digest, warnings, open_ended, file.skipped_rows)
    unmeasured = config.statistics.warm_up + config.statistics.cool_down
    if unmeasured and unmeasured >= (config.duration or 0):
        warning = "statistics.warm_up and cool_down cover the whole run, so nobody is measured"
        return evolve(inputs, warnings=(*inputs.warnings, warning))
    return inputs


def trace_header(inputs: Inputs, plugins: Sequence[Plugin], given: str | None, manual: bool) -> str:
    """Returns a trace's first line. `given` names an algorithm that replaced the config's.

    Names lose their folders, so that equal input gives equal bytes anywhere.
    """

    def name_in_trace(algorithm: str) -> str:
        name = given or without_folder(algorithm)
        return f"<manual>:{name}" if manual else name

    config = inputs.config
    table = config_table(with_algorithms_renamed(config, name_in_trace))
    files, rows = {}, None
    if path := config.traffic.path:
        table["traffic"]["path"] = Path(path).name
    if logo := config.project.logo:
        table["project"]["logo"] = Path(logo).name
    if inputs.arrivals_digest:
        files[table["traffic"]["path"]] = inputs.arrivals_digest
    if inputs.arrivals is not None:
        rows = [(time / SECOND, *floors) for time, *floors in inputs.arrivals]
    for plugin in plugins:
        if plugin.digest:
            files[plugin.name.rpartition(":")[0]] = plugin.digest
    return header_line(table, files, rows, inputs.open_ended, inputs.skipped_rows)
