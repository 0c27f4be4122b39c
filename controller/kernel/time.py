"""Time is whole microseconds inside, so that sums are exact, and seconds outside."""

from typing import Final

SECOND: Final = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * SECOND)


def seconds_text(seconds: float) -> str:
    """Writes seconds in the fewest digits that read back as the same microsecond."""
    return f"{seconds:.6f}".rstrip("0").rstrip(".")
