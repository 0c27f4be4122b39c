"""Jerk-limited motion from rest to rest, in metres and seconds."""

from dataclasses import dataclass
from math import sqrt


@dataclass(frozen=True)
class Profile:
    """Speeding up is ramp, push, ramp; then a cruise; slowing down mirrors speeding up."""

    jerk: float
    ramp: float  # seconds of changing acceleration
    push: float  # seconds of constant acceleration
    cruise: float  # seconds at full speed

    @classmethod
    def plan(cls, distance: float, speed: float, acceleration: float, jerk: float) -> "Profile":
        acceleration = min(acceleration, sqrt(speed * jerk))
        ramp = acceleration / jerk
        to_full_speed = speed / acceleration + ramp
        if distance >= speed * to_full_speed:
            return cls(jerk, ramp, to_full_speed - 2 * ramp, distance / speed - to_full_speed)
        if distance >= 2 * acceleration * ramp**2:
            half = (ramp + sqrt(ramp**2 + 4 * distance / acceleration)) / 2
            return cls(jerk, ramp, half - 2 * ramp, 0)
        return cls(jerk, (distance / (2 * jerk)) ** (1 / 3), 0, 0)

    @property
    def duration(self) -> float:
        return 4 * self.ramp + 2 * self.push + self.cruise

    @property
    def parts_at(self) -> float:
        """When this flight stops being the same as every longer one."""
        easing_off = self.ramp + self.push
        return easing_off + self.ramp + self.cruise if self.cruise else easing_off

    def distance_at(self, elapsed: float) -> float:
        jerk, ramp, push = self.jerk, self.ramp, self.push
        stages = [(ramp, jerk), (push, 0), (ramp, -jerk), (self.cruise, 0)]
        stages += [(ramp, -jerk), (push, 0), (ramp, jerk)]
        distance = speed = acceleration = 0.0
        for length, rate in stages:
            t = min(length, elapsed)
            distance += speed * t + acceleration * t**2 / 2 + rate * t**3 / 6
            speed += acceleration * t + rate * t**2 / 2
            acceleration += rate * t
            elapsed -= t
        return distance
