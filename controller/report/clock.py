"""How a report writes the time: on the clock if the config says when time 0 is."""

from attrs import frozen

from controller.config.models import TimeScale
from controller.config.schema import Config
from controller.errors import blaming
from controller.kernel.time import SECOND
from controller.traffic.times import DAY, parse_time


@frozen
class Clock:
    scale: TimeScale
    zero: float | None  # seconds after midnight

    @classmethod
    def of(cls, config: Config) -> "Clock":
        if config.time_scale.is_discrete or config.traffic.start is None:
            return cls(config.time_scale, None)
        with blaming("traffic.start"):
            kind, start = parse_time(config.traffic.start)
        local = kind in ("a clock time", "a date-time")
        return cls(config.time_scale, start % DAY / SECOND if local else None)

    @property
    def unit(self) -> str:
        return self.scale.unit

    @property
    def axis_title(self) -> str:
        return f"time ({self.unit})" if self.zero is None else "time of day"

    def instant(self, t: float) -> str:
        """As the playback writes it."""
        if self.zero is None:
            return self.scale.moment(t)
        minutes, seconds = divmod(int(self.zero + t), 60)
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}:{seconds:02}"

    def label(self, t: float) -> str:
        return f"{t:,.0f}" if self.zero is None else self.instant(t).removesuffix(":00")
