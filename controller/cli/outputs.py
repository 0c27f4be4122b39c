"""What the command line adds to the guards on outputs: redirections, and notices."""

from collections.abc import Callable, Sequence
from pathlib import Path

from controller.cli.terminal import hint, warn
from controller.errors import InputError
from controller.simulation.outputs import Write, check_outputs, descriptor, identity, set_aside

STDIN, STDOUT, STDERR = 0, 1, 2


def check_inputs(*inputs: Path | None) -> None:
    """Refuse `> INPUT` and `>> INPUT`. Called before reading, it explains an emptied file."""
    if stdout := identity(STDOUT):
        for path in filter(None, inputs):
            if identity(path) == stdout:
                raise InputError(f"{path} is an input; redirect standard output to another file")
        if identity(STDIN) == stdout:
            raise InputError("standard input and output are one file; redirect to another one")


def check_files(
    texts: Sequence[Path | None], inputs: Sequence[Path | None], workbook: Path | None = None
) -> None:
    check_inputs(*inputs)
    if workbook and workbook.suffix.lower() != ".xlsx":
        raise InputError(f"--workbook {workbook}: end its name in .xlsx, or it will not open")
    outputs = [*texts, workbook]
    streams = {
        identity(STDIN): "the console's input",
        identity(STDERR): "where standard error goes",
        identity(STDOUT): "where standard output goes",
    }
    for path in filter(None, outputs):
        if (
            descriptor(path) not in (STDOUT, STDERR)
            and (file := identity(path))
            and file in streams
        ):
            raise InputError(f"{path} is {streams[file]}; choose another name for the output")
    check_outputs(outputs, inputs)
    for path in filter(None, texts):
        if path.suffix.lower() == ".xlsx":
            warn([f"{path} will be text, not a workbook; a table opens in Excel if named .csv"])


def keep_earlier(path: Path) -> None:
    try:
        earlier = set_aside(path)
    except OSError as error:
        raise InputError(f"{path}: cannot rename the earlier file: {error.strerror}") from None
    if earlier:
        hint(f"The earlier {path} is kept as {earlier}.")


class Output:
    """When a write fails, the run is asked to stop, so that the other outputs end properly."""

    def __init__(self, write: Write, stop: Callable[[], None]) -> None:
        self._write, self._stop = write, stop
        self._error: OSError | None = None

    def write(self, text: str | bytes) -> None:
        if self._error is None:
            try:
                self._write(text)
            except OSError as error:
                self._error = error
                self._stop()

    def raise_error(self) -> None:
        if self._error:
            raise self._error
