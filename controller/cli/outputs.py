"""Output files: none may overwrite an input, and none is touched until all can be written."""

import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from controller.config.loading import config_path
from controller.config.schema import Config
from controller.dispatch.plugins import plugin_file
from controller.errors import InputError


def input_files(config: Config) -> list[Path | None]:
    """Call it once the algorithm has been loaded, as only then is a module's file known."""
    arrivals = Path(config.traffic.path) if config.traffic.path else None
    algorithm = config.dispatch.algorithm
    module = getattr(sys.modules.get(algorithm.rpartition(":")[0]), "__file__", None)
    code = Path(module) if module else plugin_file(algorithm)
    return [config_path(config._source), arrivals, code]


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = {_identity(path): "an input" for path in inputs if path}
    with suppress(AttributeError, OSError, ValueError):
        taken[_identity(sys.stdin.fileno())] = "the console's input"
    for path in filter(None, outputs):
        if (identity := _identity(path)) and identity in taken:
            raise InputError(f"{path} is {taken[identity]}; choose another name for the output")
        taken[identity] = "already an output"
        exists = os.path.exists(path)  # noqa: PTH110 (never raises)
        if os.path.isdir(path):  # noqa: PTH112
            raise InputError(f"{path}: cannot write it: it is a folder")
        if not exists and not os.path.isdir(path.parent):  # noqa: PTH112
            raise InputError(f"{path}: cannot write it: there is no folder {path.parent}")
        if not os.access(path if exists else path.parent, os.W_OK):
            raise InputError(f"{path}: cannot write it: permission denied")


def _identity(file: Path | int) -> object:
    """Equal for two names of one file. None for a device or a pipe, which anyone may share."""
    try:
        status = os.stat(file)  # noqa: PTH116 (takes a descriptor too)
    except OSError:
        return os.path.realpath(file) if isinstance(file, Path) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


class Output:
    """When a write fails, the run is asked to stop, so that the other outputs end properly."""

    def __init__(self, file: TextIO, name: str, stop: Callable[[], None]) -> None:
        self._file, self._name, self._stop = file, name, stop
        self.error: OSError | None = None

    def write(self, text: str) -> None:
        if self.error is None:
            try:
                self._file.write(text)
                self._file.flush()
            except OSError as error:
                self.error, error.filename = error, self._name
                self._stop()

    def close(self) -> None:
        with suppress(OSError):  # every write was flushed, so `error` already tells
            self._file.close()
