"""Output files. None may overwrite an input, and a failure leaves the earlier file as it was.

Call `check_outputs` before the work, and then write with `atomic_write` or `streamed`. A link is
followed, and a file keeps its permissions and owner. A device or a pipe is simply written to. An
`OSError` names the output as the user gave it.
"""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import TextIO

from controller.config.banks import plugins_named
from controller.config.populations import traffic_by_key
from controller.config.schema import Config
from controller.errors import InputError

Write = Callable[[str | bytes], None]

STDIN, STDOUT, STDERR = 0, 1, 2
# A file may be writable and yet not replaceable: its folder is closed, or it is mounted by itself.
_CANNOT_REPLACE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EXDEV, errno.EBUSY)


def input_files(config: Config) -> list[Path | None]:
    """Returns the files that a run reads. A plug-in's module counts once it has been imported."""
    places = [name.rpartition(":")[0] for name in plugins_named(config).values()]
    files = [Path(place) if place.endswith(".py") else module_file(place) for place in places]
    paths = [traffic.path for traffic in traffic_by_key(config).values()]
    return files + [Path(name) for name in (*paths, config.project.logo, config.file) if name]


def module_file(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else None


def check_inputs(*inputs: Path | None) -> None:
    """Refuse `> INPUT` and `>> INPUT`. Called before reading, it explains an emptied file."""
    if stdout := _identity(STDOUT):
        for path in filter(None, inputs):
            if _identity(path) == stdout:
                raise InputError(f"{path} is an input; redirect standard output to another file")
        if _identity(STDIN) == stdout:
            raise InputError("standard input and output are one file; redirect to another one")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that cannot be written, or whose file has another use. Changes no file."""
    inputs = list(inputs)
    check_inputs(*inputs)
    streams = {
        _identity(STDIN): "the console's input",
        _identity(STDERR): "where standard error goes",
        _identity(STDOUT): "where standard output goes",
    }
    taken = {_identity(path): "an input" for path in inputs if path}
    for path in filter(None, outputs):
        uses = taken if _descriptor(path) in (STDOUT, STDERR) else taken | streams
        if (file := _identity(path)) and file in uses:
            raise InputError(f"{path} is {uses[file]}; choose another name for the output")
        taken[file] = "already an output"
        if obstacle := _obstacle(path):
            raise InputError(f"{path}: cannot write it: {obstacle}")


def check_folder(option: str, folder: Path) -> None:
    """Refuse a folder for outputs whose name a file has. It need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{option}: {folder} is a file, not a folder")


@contextmanager
def atomic_write(path: Path) -> Iterator[Write]:
    """Write to a draft, which takes the file's place if the block ends well."""
    if _is_stream(path):
        with streamed(path) as write:
            yield write
        return
    target = _target(path)
    folder = target.parent if os.access(target.parent, os.W_OK) else Path(gettempdir())
    draft = folder / f".hoistway-{os.urandom(6).hex()}.part"
    try:
        with _opened(draft, path) as file:
            _copy_permissions(target, draft)
            yield writer(file, path)
            with _naming(path):
                os.fsync(file.fileno())
        with _naming(path):
            _replace(target, draft)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def streamed(path: Path) -> Iterator[Write]:
    """Write straight to the file, so that each write stays there whatever happens next."""
    # Opening /dev/stdout by its name would empty the file that it is redirected to.
    number = _descriptor(path)
    with _opened(path if number is None else os.dup(number), path) as file:
        yield writer(file, path)


def writer(file: TextIO, name: Path | str) -> Write:
    """Returns a function that writes text or bytes to an open file, and flushes it."""

    def write(content: str | bytes) -> None:
        with _naming(name):
            if isinstance(content, str):
                file.write(content)
            else:
                file.buffer.write(content)
            file.flush()

    return write


def keep_earlier(path: Path, tell: Callable[[str], None]) -> None:
    """Copy a file that is about to be replaced to NAME.old-1, or the next free number."""
    if _is_stream(path) or not path.exists() or not path.stat().st_size:
        return
    names = (path.with_stem(f"{path.stem}.old-{n}") for n in count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    try:
        shutil.copy2(path, copy)
    except OSError as error:
        with suppress(OSError):
            copy.unlink()  # half a copy must not pass for the earlier file
        raise InputError(f"{path}: cannot keep the earlier file: {error.strerror}") from None
    tell(f"The earlier {path} is kept as {copy}.")


class Output:
    """Holds back a write's error and asks the run to stop, so that other outputs end properly."""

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


def _copy_permissions(old: Path, new: Path) -> None:
    """Copy the mode and the owner, if there is an old file and the user and the drive allow it."""
    with suppress(OSError):
        shutil.copymode(old, new)
        if sys.platform != "win32":
            os.chown(new, -1, old.stat().st_gid)  # apart, as only root may give a file away
            os.chown(new, old.stat().st_uid, -1)


def _replace(target: Path, draft: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno not in _CANNOT_REPLACE or not target.exists():
            raise
        earlier = target.read_bytes()
        try:
            _overwrite(target, draft.read_bytes())
        except BaseException:
            _overwrite(target, earlier)
            raise


def _overwrite(path: Path, content: bytes) -> None:
    """Write in place, and cut off the rest last, so that a full drive has room to undo it."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _obstacle(path: Path) -> str | None:
    """Returns why a file cannot be written. It tries, as permissions do not tell of a lock."""
    try:
        if path.is_dir():
            return "it is a folder"
        if _is_stream(path):
            path.stat()  # opening a pipe would wait for its reader, and closing it would end it
            return None
        folder = _target(path).parent if path.is_symlink() else path.parent
        if not folder.is_dir():
            return f"there is no folder {folder}"
        try:
            os.close(os.open(path, os.O_WRONLY))
        except FileNotFoundError:
            TemporaryFile(dir=folder).close()
    except OSError as error:
        return str(error.strerror).lower()
    return None


def _identity(file: Path | int) -> object:
    """Returns what all names of one file share, or None for a device or a pipe: anyone's to use."""
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 (takes a descriptor too)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_ino:  # some network drives give every file the number 0
            return status.st_dev, status.st_ino
    return os.path.normcase(_target(file)) if isinstance(file, Path) else None


def _descriptor(path: Path) -> int | None:
    """Returns the open file that a name such as /dev/stdout stands for."""
    if path.parent == Path("/dev/fd") and path.name.isdecimal():
        return int(path.name)
    return {"/dev/stdout": STDOUT, "/dev/stderr": STDERR}.get(str(path))


def _is_stream(path: Path) -> bool:
    return _descriptor(path) is not None or _identity(path) is None


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it does not raise on a loop of links


@contextmanager
def _opened(place: Path | int, name: Path) -> Iterator[TextIO]:
    with _naming(name):
        # A file's name need not be valid Unicode, and outputs quote such names.
        file = open(place, "w", encoding="utf-8", errors="backslashreplace", newline="\n")  # noqa: PTH123, SIM115
    try:
        yield file
    except BaseException:
        with suppress(OSError):  # closing tries a failed write again
            file.close()
        raise
    with _naming(name):
        file.close()


@contextmanager
def _naming(name: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(name)) from None
