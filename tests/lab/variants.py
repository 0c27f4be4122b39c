"""The examples, each with one fault put in. `breaks` is the only rule that it may fail."""

import time
from runpy import run_path

from controller.config.files import shipped_examples

One = run_path(shipped_examples()["ttk4235.py"])["Elevator"]
_several = run_path(shipped_examples()["ttk4145.py"])
Several = _several["Elevator"]
UP, DOWN, CAB = range(3)


class Through:
    """A driver with some verbs replaced."""

    def __init__(self, io, **verbs):
        self._io = io
        vars(self).update(verbs)

    def __getattr__(self, name):
        return getattr(self._io, name)


# Faults that both examples can have.


class Overruns:
    breaks = "stays_in_shaft"

    def __init__(self, io):
        def below_the_top():
            return None if (floor := io.floor_sensor()) == io.floors - 1 else floor

        super().__init__(Through(io, floor_sensor=below_the_top))

    def write_outputs(self):
        """The indicator is right, though the rest of the program is blind up there."""
        super().write_outputs()
        if (floor := self.io._io.floor_sensor()) is not None:
            self.io.set_floor_indicator(floor)


class StaysLost:
    breaks = "finds_floor"

    def find_a_floor(self):
        pass


class OpensEarly:
    """It lights the door lamp on the way, for half a second."""

    breaks = "door_only_at_rest"
    left_at = 0

    def write_outputs(self):
        if self.io.floor_sensor() is not None or not self.motor:
            self.left_at = self.io.now
        was_open, self.door_open = (
            self.door_open,
            self.door_open or self.io.now > self.left_at + 1.5,
        )
        super().write_outputs()
        self.door_open = was_open


class DoorOf:
    breaks = "door_time"

    def open_door(self):
        super().open_door()
        self.door_closes_at = self.io.now + self.seconds


class ShortDoor(DoorOf):
    seconds = 2


class LongDoor(DoorOf):
    seconds = 4


class WholeSeconds:
    """Its door timer is C's `time(NULL)`."""

    breaks = "door_time"

    def open_door(self):
        super().open_door()
        self.door_closes_at = int(self.io.now) + 3


class InvertedObstruction:
    breaks = "obstruction"

    def __init__(self, io):
        super().__init__(Through(io, obstruction=lambda: not io.obstruction()))


class IgnoresObstruction:
    breaks = "obstruction"

    def __init__(self, io):
        super().__init__(Through(io, obstruction=lambda: False))


class DeadButton:
    breaks = "lamp_lights"

    def __init__(self, io):
        super().__init__(Through(io, button=lambda b, f: io.button(b, f) and (b, f) != (DOWN, 3)))


class NeverReadsTheTop:
    breaks = "lamp_lights"

    def __init__(self, io):
        super().__init__(Through(io, button=lambda b, f: f < 3 and io.button(b, f)))


class LightsTwo:
    """A cab call at the top also lights the hall lamp there."""

    breaks = "lamp_lights"

    def __init__(self, io):
        def button(b, f):
            return io.button(b, f) or ((b, f) == (DOWN, 3) and io.button(CAB, 3))

        super().__init__(Through(io, button=button))


class NoDoorLamp:
    breaks = "lamp_clears"

    def __init__(self, io):
        super().__init__(
            Through(io, set_door_lamp=lambda on: io.set_door_lamp(on and io.stop_button()))
        )


class CabLampsStay:
    breaks = "lamp_clears"

    def __init__(self, io):
        def set_button_lamp(button, floor, on):
            if on or button != CAB or io.stop_button():
                io.set_button_lamp(button, floor, on)

        super().__init__(Through(io, set_button_lamp=set_button_lamp))


class NeverMoves:
    breaks = "service"

    def move(self):
        self.motor = 0


class NoIndicator:
    breaks = "indicator"

    def __init__(self, io):
        super().__init__(Through(io, set_floor_indicator=lambda floor: None))


# Faults by the rules ttk4235.


class TakesPressesWhileLost(One):
    breaks = "finds_floor"

    def find_a_floor(self):
        super().find_a_floor()
        self.take_calls()


class HaltsWhenObstructed(One):
    breaks = "obstruction"

    def move(self):
        super().move()
        self.motor *= not self.io.obstruction()


class StopsAgainstItsDirection(One):
    breaks = "no_needless_stop"

    def stops_at(self, floor):
        return any(called == floor for _, called in self.calls)


class NeverCloses(One):
    breaks = "door_time"

    def mind_the_door(self):
        pass


class ClosesAsTheObstructionClears(One):
    """It waits 3 s more only for an obstruction that outlasts the door's own time."""

    breaks = "door_time"
    was_held = False

    def mind_the_door(self):
        self.was_held |= self.io.now >= self.door_closes_at
        if self.was_held:
            super().mind_the_door()
            self.was_held = self.door_open


class GoesHome(One):
    breaks = "no_needless_stop"

    def has_calls_toward(self, direction):
        return super().has_calls_toward(direction) if self.calls else direction < 0 < self.position


class LeavesTheOtherDirection(One):
    breaks = "clears_all"

    def clear(self, floor):
        other = (DOWN if self.direction > 0 else UP, floor)
        keeps = other in self.calls and self.has_calls_toward(self.direction)
        super().clear(floor)
        self.calls |= {other} if keeps else set()

    def stops_at(self, floor):
        here = {button for button, called in self.calls if called == floor}
        ahead = self.has_calls_toward(self.direction)
        return bool(here & {CAB, UP if self.direction > 0 else DOWN} if ahead else here)


class KeepsCallsAtStop(One):
    breaks = "stop_button"

    def emergency_stop(self, floor):
        calls = set(self.calls)
        super().emergency_stop(floor)
        self.calls = calls


class MovesOnAfterStop(One):
    breaks = "stop_button"

    def emergency_stop(self, floor):
        super().emergency_stop(floor)
        if floor is None:
            self.position = None


class LosesItsPlace(One):
    """Between floors, it takes itself to be beside the last one, on the side it last moved to."""

    last_floor = None

    def track(self, floor):
        super().track(floor)
        if floor is not None:
            self.last_floor = floor

    def emergency_stop(self, floor):
        if floor is None and self.motor and self.last_floor is not None:
            self.position = self.last_floor + self.motor / 2
        super().emergency_stop(floor)


class LosesItsPlaceForGood(LosesItsPlace):
    """It also runs on until it comes to a call."""

    breaks = "stays_in_shaft"

    def move(self):
        if not (self.motor and self.calls):
            super().move()


class GoesToTheFarthestFirst(One):
    breaks = "service"

    def stops_at(self, floor):
        is_on_its_way = self.motor < 0 and self.has_calls_toward(-1)
        return super().stops_at(floor) and not (is_on_its_way and (DOWN, floor) not in self.calls)


class HasThreeFaults(WholeSeconds, NoIndicator, IgnoresObstruction, One):
    pass


class NapsOnItsWay(One):
    """Over TCP: it sleeps past the next floor's sensor."""

    def scan(self):
        super().scan()
        if self.motor > 0 and self.position % 1:
            time.sleep(2.8)
            self.position += 1


class StuckAfterStop(One):
    breaks = "stop_button"
    stuck = False

    def emergency_stop(self, floor):
        super().emergency_stop(floor)
        self.stuck |= floor is None

    def move(self):
        super().move()
        self.motor *= not self.stuck


class NoStopLamp(One):
    breaks = "stop_button"

    def __init__(self, io):
        super().__init__(Through(io, set_stop_lamp=lambda on: None))


# Faults by the rules ttk4145.


class OpensEverywhere(Several):
    breaks = "no_needless_stop"

    def stops_here(self):
        arrives = self.motor and self.io.now == self.progress_at and self.floor != self.opened_at
        if stops := bool(arrives) or super().stops_here():
            self.opened_at = self.floor
        return stops

    opened_at = None


class ClearsBoth(Several):
    breaks = "one_direction"

    def clear(self):
        super().clear()
        if (other := self.hall_here(-self.direction)) in self.lit:
            self.halls.serve(other)
            del self.lit[other]


class GivesUp(Several):
    breaks = "recovery"
    has_given_up = False

    def serve(self):
        self.has_given_up |= self.io.now > self.progress_at + 4
        super().serve()
        self.motor *= not self.has_given_up

    def whereabouts(self):
        view = super().whereabouts()
        return view | {"able": view["able"] and not self.has_given_up}


class GivesUpAndPassesACall(GivesUp):
    def stops_here(self):
        is_on_its_way = self.motor < 0 and self.floor == 1 and self.has_calls_toward(-1)
        return not is_on_its_way and super().stops_here()


class Forgets(Several):
    breaks = "recovery"
    cars = 3

    def restore(self):
        pass


class ShowsOnlyItsOwn(Several):
    breaks = "lamps_agree"
    cars = 3

    def __init__(self, io):
        def set_button_lamp(button, floor, on):
            io.set_button_lamp(button, floor, on and (io.car, button, floor) != (3, DOWN, 3))

        super().__init__(Through(io, set_button_lamp=set_button_lamp))


class NeverTakesOver(Several):
    breaks = "takeover"
    cars = 3

    def whereabouts(self):
        return super().whereabouts() | {"able": self.floor is not None}

    def should_take(self, button):
        self.lit[button] = self.io.now
        return super().should_take(button)


class TakesOverLate(Several):
    """It goes for another car's call only when that is overdue, after 20 s."""

    def whereabouts(self):
        return super().whereabouts() | {"able": self.floor is not None}


class HearsOfServiceLate(Several):
    breaks = "lamps_agree"
    cars = 2

    def __init__(self, io):
        lit_at = {}

        def set_button_lamp(button, floor, on):
            if on and button != CAB and io.car == 2:
                lit_at[button, floor] = io.now
            is_late = io.floor_sensor() != floor and io.now < lit_at.get((button, floor), -9) + 6
            io.set_button_lamp(button, floor, on or is_late)

        super().__init__(Through(io, set_button_lamp=set_button_lamp))


class NeverResends(Several):
    """It tells of each count once, as it changes, and of them all only to a car that is new."""

    breaks = "network"
    cars = 3
    told = None

    def listen(self):
        heard = set(self.peers)
        known = {car: view["pressed"] for car, (_, view) in self.peers.items()}
        for car, view in self.io.receive():
            self.halls.merge(view)
            known[car] = list(map(max, view["pressed"], known.get(car, view["pressed"])))
            if car in self.peers and view["born"] != self.peers[car][1]["born"]:
                self.told = None
            self.peers[car] = self.io.now, view | {"pressed": known[car]}
        self.peers = {car: it for car, it in self.peers.items() if self.io.now < it[0] + 1.5}
        if self.peers.keys() - heard:
            self.told = None

    def tell(self):
        if self.io.now >= self.broadcast_at:
            self.broadcast_at = self.io.now + 0.1
            news = calls = self.calls()
            if self.told:
                news = calls | {
                    key: [
                        now * (now != was)
                        for now, was in zip(calls[key], self.told[key], strict=True)
                    ]
                    for key in ("pressed", "served")
                }
            self.told = calls
            self.io.broadcast(news | self.whereabouts() | {"born": self.born})

    def restore(self):
        self.born = time.monotonic()  # only ever compared for equality
        super().restore()


class FreezesAlone(Several):
    breaks = "network"
    cars = 3

    def serve(self):
        if self.peers or self.door_open:
            super().serve()
        elif self.sensor is not None:
            self.motor = 0


class LosesCallsWhenItRejoins(Several):
    """It takes the word of a car that it hears again, and so forgets what it promised meanwhile."""

    def listen(self):
        heard = set(self.peers)
        super().listen()
        for car in sorted(self.peers.keys() - heard):
            self.halls.pressed = list(self.peers[car][1]["pressed"])


# Unusual, but within the rules.


class ReadsNoButtonWhileOpen(One):
    def take_calls(self):
        if not self.door_open:
            super().take_calls()


class OpensWhenItsCallIsGone(Several):
    """As the course's own algorithm: with nothing left ahead, it stops and opens."""

    def should_take(self, button):
        return True

    def stops_here(self):
        return super().stops_here() or (self.motor and not self.has_calls_toward(self.direction))


class StartsSlowly(One):
    def scan(self):
        if self.io.now > 2:
            super().scan()


_COMMON = [
    NeverReadsTheTop,
    *(Overruns, StaysLost, OpensEarly, ShortDoor, LongDoor, WholeSeconds, InvertedObstruction),
    *(IgnoresObstruction, DeadButton, LightsTwo, NoDoorLamp, CabLampsStay, NeverMoves, NoIndicator),
]
for _fault in _COMMON:
    for _example, _suffix in ((One, "4235"), (Several, "4145")):
        _name = _fault.__name__ + _suffix
        globals()[_name] = type(_name, (_fault, _example), {})

VARIANTS = {
    name: "ttk4235" if issubclass(cls, One) else "ttk4145"
    for name, cls in list(globals().items())
    if isinstance(cls, type) and hasattr(cls, "breaks") and hasattr(cls, "scan")
}
del VARIANTS["NoIndicator4145"]  # there it is only a warning
del VARIANTS["HasThreeFaults"], VARIANTS["GivesUpAndPassesACall"]
