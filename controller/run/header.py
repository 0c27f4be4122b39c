"""The first line of a run's trace."""

from collections.abc import Sequence
from pathlib import Path

from controller.config.banks import with_algorithms_renamed
from controller.config.loading import config_table
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import without_folder
from controller.events.trace_file import header_line
from controller.kernel.time import SECOND
from controller.run.inputs import Inputs


def trace_header(inputs: Inputs, plugins: Sequence[Plugin], given: str | None, manual: bool) -> str:
    """Names lose their folders, so that equal input gives equal bytes anywhere.

    `given` names an algorithm that took the place of the config's.
    """

    def name_in_trace(algorithm: str) -> str:
        name = given or without_folder(algorithm)
        return f"<manual>:{name}" if manual else name

    config = inputs.config
    table = config_table(with_algorithms_renamed(config, name_in_trace))
    files, rows = {}, None
    if path := config.traffic.path:
        table["traffic"]["path"] = Path(path).name
    if inputs.arrivals_digest:
        files[table["traffic"]["path"]] = inputs.arrivals_digest
    if inputs.arrivals is not None:
        rows = [(time / SECOND, *floors) for time, *floors in inputs.arrivals]
    for plugin in plugins:
        if plugin.digest:
            files[plugin.name.rpartition(":")[0]] = plugin.digest
    return header_line(table, files, rows, inputs.open_ended, inputs.skipped_rows)
