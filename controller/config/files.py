"""Reading a user's text file, with every failure turned into one clear message."""

from pathlib import Path

from controller.errors import InputError


def read_text(path: Path, max_bytes: int) -> str:
    return decode(read_bytes(path, max_bytes), path)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        if (size := path.stat().st_size) <= max_bytes:
            with path.open("rb") as file:
                data = file.read(size or max_bytes + 1)  # a pipe has no size
            size = len(data)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot read it: {getattr(error, 'strerror', error)}") from None
    if size > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes")
    return data


def decode(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1  # `start` skips a byte order mark
        raise InputError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
