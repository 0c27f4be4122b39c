"""What the queue says of a run: whether it was saturated, and whether cars stood idle beside it."""

from math import fsum, inf

from attrs import define

from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.config.site import UNLIMITED
from controller.kernel.time import SECOND
from controller.trace import events as ev

FEWEST = 10  # no more people than this make a long queue, however small the cars
SATURATED_FOR_S = 300
SATURATED_MEAN_WAIT_S = 120
LONG_MEAN_WAIT_S = 30


@define(eq=False)
class _Car:
    starting_s: float
    load: int = 0
    mode: str = "normal"
    at_rest: bool = True  # at a landing, with its door closed
    idle_from: float | None = 0.0  # on the clock that runs only while the queue is long


class Queue:
    """Everyone who waits for one bank, on whichever floor."""

    def __init__(self, config: Config, bank: SiteBank) -> None:
        self._joined_us: dict[int, int] = {}  # by person
        self._sum_joined_us = 0
        self._now = 0.0
        sizes = [c.size.capacity * c.decks for c in bank.cars if c.size.capacity != UNLIMITED]
        self._carload, self._all_carloads = max([*sizes, FEWEST]), max(sum(sizes), FEWEST)
        self._ticks = config.ticks
        self._patience = min(SATURATED_FOR_S, max((config.duration or 0) / 2, 30))
        self._overlong_since: float | None = None
        self._was_saturated = False
        self._serving = True  # in a fire or a power cut, long waits say nothing of the traffic
        self._long_s = self._idle_s = 0.0
        self._cars = {c.number: _Car(c.motion.start_delay + c.motion.turn_time) for c in bank.cars}

    def saturated(self, now: float) -> bool:
        """For long on end, more waited than all cars hold, or a carload had waited two minutes."""
        since = self._overlong_from()
        return self._was_saturated or now - since >= self._patience

    def idle_beside_queue(self, now: float) -> float:
        """The seconds for which cars stood idle while a carload of people had waited 30 s each."""
        long_s = self._long_until(now)
        return round(self._idle_s + fsum(self._idle(car, long_s) for car in self._cars.values()), 6)

    def on_person_queued(self, event: ev.Queued | ev.PersonLeft) -> None:
        self._pass_time(t := event.t)
        joined = self._joined_us[event.person] = round(t * SECOND)
        self._sum_joined_us += joined

    def on_person_boarded(self, event: ev.PersonBoarded) -> None:
        self._pass_time(event.t)
        self._sum_joined_us -= self._joined_us.pop(event.person, 0)
        self._cars[event.car].load += 1

    def on_person_left(self, event: ev.PersonLeft) -> None:
        self._cars[event.car].load -= 1
        if event.reason == "put_out":
            self.on_person_queued(event)

    def on_door_closed(self, event: ev.CarAtFloor) -> None:
        car = self._cars[event.car]
        car.at_rest = True
        if not car.load:
            self._look_at(car, event.t)

    def on_door_opening(self, event: ev.CarAtFloor | ev.CarDeparted) -> None:
        car = self._cars[event.car]
        car.at_rest = False
        if car.idle_from is not None:
            self._look_at(car, event.t)

    on_car_stopped, on_car_departed = on_door_closed, on_door_opening

    def on_mode_changed(self, event: ev.ModeChanged) -> None:
        self._pass_time(event.t)
        self._cars[event.car].mode = event.mode
        self._serving = any(car.mode in ("normal", "isolated") for car in self._cars.values())
        self._look_at(self._cars[event.car], event.t)

    def _look_at(self, car: _Car, now: float) -> None:
        long_s = self._long_until(now)
        if long_s:
            self._idle_s += self._idle(car, long_s)
        car.idle_from = long_s if car.at_rest and not car.load and car.mode == "normal" else None

    def _idle(self, car: _Car, long_s: float) -> float:
        """A car that is about to start looks idle too, so that much time does not count."""
        return 0 if car.idle_from is None else max(0, long_s - car.idle_from - car.starting_s)

    # The queue has not changed since `_now`. These tell what follows from that.

    def _pass_time(self, now: float) -> None:
        """To be called before the queue or a mode changes."""
        if len(self._joined_us) > self._carload:
            self._was_saturated, self._long_s = self.saturated(now), self._long_until(now)
            since = self._overlong_from()
            self._overlong_since = since if since <= now else None
        else:
            self._overlong_since = None
        self._now = now

    def _long_until(self, now: float) -> float:
        """The seconds up to `now` for which the queue has been long."""
        if len(self._joined_us) <= self._carload:
            return self._long_s
        return self._long_s + max(0, now - self._mean_wait_reaches(LONG_MEAN_WAIT_S))

    def _overlong_from(self) -> float:
        """From when on, without a break, the queue is one that points to saturation."""
        since = inf
        if len(self._joined_us) > self._all_carloads:
            since = self._now
        elif len(self._joined_us) > self._carload and self._serving and not self._ticks:
            since = self._mean_wait_reaches(SATURATED_MEAN_WAIT_S)
        if since == self._now and self._overlong_since is not None:
            return self._overlong_since
        return since

    def _mean_wait_reaches(self, seconds: float) -> float:
        return max(self._now, self._sum_joined_us / len(self._joined_us) / SECOND + seconds)
