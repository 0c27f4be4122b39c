"""How a report writes the time: on the clock if the config says when time 0 is."""

from attrs import frozen

from controller.config.schema import Config
from controller.errors import blaming
from controller.kernel.time import SECOND
from controller.traffic.times import DAY, parse_time


@frozen
class Clock:
    ticks: bool
    zero: float | None  # seconds after midnight

    @classmethod
    def of(cls, config: Config) -> "Clock":
        if config.ticks or config.traffic.start is None:
            return cls(config.ticks, None)
        with blaming("traffic.start"):
            kind, start = parse_time(config.traffic.start)
        local = kind in ("a clock time", "a date-time")
        return cls(False, start % DAY / SECOND if local else None)

    @property
    def unit(self) -> str:
        return "ticks" if self.ticks else "s"

    @property
    def axis_title(self) -> str:
        return f"time ({self.unit})" if self.zero is None else "time of day"

    def instant(self, t: float) -> str:
        """As the playback writes it."""
        if self.zero is None:
            return f"tick {t:.0f}" if self.ticks else f"{t:.1f} s"
        minutes, seconds = divmod(int(self.zero + t), 60)
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}"

    def label(self, t: float) -> str:
        return f"{t:,.0f}" if self.zero is None else self.instant(t).removesuffix(":00")
