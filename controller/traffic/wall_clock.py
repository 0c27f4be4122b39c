"""What the clock on the wall shows at each moment of a run."""

from datetime import timedelta, timezone

from attrs import frozen

from controller.errors import InputError
from controller.kernel.time import SECOND
from controller.traffic.dates import needs_an_order
from controller.traffic.times import DAY, EPOCH, MICROSECOND, TimeKind, parse_time, utc_offset


@frozen
class WallClock:
    zero: int  # the run's time 0, in microseconds since midnight or, if `dated`, since 1970
    dated: bool = False
    offset: timedelta | None = None  # from UTC

    @classmethod
    def like(cls, text: str, kind: TimeKind, zero: int, sure_of_date: bool) -> "WallClock":
        """One that shows times of the same kind as `text`, and in its time zone."""
        offset = utc_offset(text) if kind == "a date-time with a time zone" else None
        local = zero + (offset or timedelta()) // MICROSECOND
        if kind == "a clock time":
            return cls(zero)
        return cls(local, True, offset) if sure_of_date else cls(local % DAY)

    @classmethod
    def starting_at(cls, start: str | None) -> "WallClock | None":
        try:
            kind, zero = parse_time(start or "0")
        except InputError:
            return None  # `traffic.start` is checked only where the run needs it
        if start is None or kind == "seconds":
            return None
        return cls.like(start, kind, zero, sure_of_date=not needs_an_order(start))

    def text(self, time: int) -> str:
        """As an arrivals file would have it: 07:30:05, 24:10:00 or 2026-03-04 07:30:05."""
        time += self.zero
        if self.dated:
            zone = None if self.offset is None else timezone(self.offset)
            try:
                return str(EPOCH.replace(tzinfo=zone) + time * MICROSECOND)
            except OverflowError:  # past the year 9999
                return ""
        seconds, fraction = divmod(time % DAY if time < 0 else time, SECOND)
        clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{clock}.{fraction:06}".rstrip("0") if fraction else clock
