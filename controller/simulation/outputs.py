"""Output files. None may overwrite an input, and a failure leaves the earlier file as it was.

A link is followed, and a file keeps its permissions. A device or a pipe is simply written to.
A write that fails names the output as the user gave it.
"""

import errno
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Literal, TextIO

from controller.config.schema import Config
from controller.config.sections import plugins_named
from controller.dispatch.recipes import plugin_file
from controller.errors import InputError

Write = Callable[[str | bytes], None]


def input_files(config: Config) -> list[Path | None]:
    """A plug-in that is named as a module is among them only once it has been loaded."""
    names = plugins_named(config).values()
    files = [module_file(name.rpartition(":")[0]) or plugin_file(name) for name in names]
    return files + [Path(name) for name in (config.traffic.path, config._file) if name]


def module_file(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else None


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Raises `InputError` unless all can be written. It changes no file."""
    taken = {identity(path): "an input" for path in inputs if path}
    for path in filter(None, outputs):
        if (file := identity(path)) and file in taken:
            raise InputError(f"{path} is {taken[file]}; choose another name for the output")
        taken[file] = "already an output"
        if obstacle := _obstacle(path):
            raise InputError(f"{path}: cannot write it: {obstacle}")


def identity(file: Path | int) -> object:
    """Equal for two names of one file. None for a device or a pipe, which anyone may share."""
    with suppress(OSError):
        status = os.stat(file)  # noqa: PTH116 (takes a descriptor too)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_ino:  # some network drives give every file the number 0
            return status.st_dev, status.st_ino
    return os.path.normcase(_target(file)) if isinstance(file, Path) else None


def descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]+)", str(path)):
        return int(numbered[1])
    return {"/dev/stdout": 1, "/dev/stderr": 2}.get(str(path))


def writer(file: TextIO, name: Path | str) -> Write:
    def write(content: str | bytes) -> None:
        with _naming(name):
            if isinstance(content, str):
                file.write(content)
            else:
                file.buffer.write(content)
            file.flush()

    return write


@contextmanager
def streamed(path: Path) -> Iterator[Write]:
    """Each write reaches the file at once, and stays there whatever happens next."""
    with _naming(path):
        # Opening /dev/stdout by its name would empty the file that it is redirected to.
        number = descriptor(path)
        file = _open(path if number is None else os.dup(number), "w")
    with _writing(file, path) as write:
        yield write


@contextmanager
def whole(path: Path) -> Iterator[Write]:
    """Writes go to a draft beside the file, which takes its place if the block ends well."""
    if _is_stream(path):
        with streamed(path) as write:
            yield write
        return
    target = _target(path)
    folder = target.parent if os.access(target.parent, os.W_OK) else Path(gettempdir())
    draft = folder / f".hoistway-{os.urandom(6).hex()}.part"
    try:
        with _naming(path):
            file = _open(draft, "x")
        with _writing(file, path) as write:
            _copy_permissions(target, draft)
            yield write
            with _naming(path):
                os.fsync(file.fileno())
        with _naming(path):
            _move(draft, target)
    finally:
        with suppress(OSError):
            draft.unlink()


def set_aside(path: Path) -> Path | None:
    """Rename the file, and leave an empty one in its place. None if there is nothing to keep."""
    if _is_stream(path) or not path.exists() or not path.stat().st_size:
        return None
    target = _target(path) if path.is_symlink() else path
    names = (target.with_stem(f"{target.stem}.old-{n}") for n in count(1))
    earlier = target.rename(next(name for name in names if not os.path.lexists(name)))
    target.touch()
    _copy_permissions(earlier, target)
    return earlier


def _obstacle(path: Path) -> str | None:
    """Found by trying, since permissions do not tell of a lock or of a name that is too long."""
    try:
        if path.is_dir():
            return "it is a folder"
        if _is_stream(path):
            path.stat()  # opening a pipe would wait for its reader, and closing it would end it
            return None
        try:
            os.close(os.open(path, os.O_WRONLY))
        except (FileNotFoundError, NotADirectoryError):
            folder = _target(path).parent if path.is_symlink() else path.parent
            if not folder.is_dir():
                return f"there is no folder {folder}"
            TemporaryFile(dir=folder).close()
    except OSError as error:
        return str(error.strerror).lower()
    return None


def _is_stream(path: Path) -> bool:
    return descriptor(path) is not None or identity(path) is None


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it does not raise on a loop of links


def _open(file: Path | int, mode: Literal["w", "x"]) -> TextIO:
    # A file's name need not be valid Unicode, and outputs quote such names.
    return open(file, mode, encoding="utf-8", errors="backslashreplace", newline="\n")  # noqa: PTH123


def _move(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EXDEV, errno.EBUSY):
            raise
        # The file may be written but not replaced: its folder is closed to us, or it is mounted.
        shutil.copyfile(draft, target)


def _copy_permissions(old: Path, new: Path) -> None:
    """As far as there is an old file, and the user and the drive allow it."""
    with suppress(OSError):
        shutil.copymode(old, new)
        if sys.platform != "win32":
            os.chown(new, -1, old.stat().st_gid)
            os.chown(new, old.stat().st_uid, -1)


@contextmanager
def _writing(file: TextIO, path: Path) -> Iterator[Write]:
    try:
        yield writer(file, path)
    except BaseException:
        with suppress(OSError):  # closing tries a failed write again
            file.close()
        raise
    with _naming(path):
        file.close()


@contextmanager
def _naming(name: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(name)) from None
