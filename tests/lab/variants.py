"""The examples, each with one fault put in. `breaks` is the only rule that it may fail."""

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


class StartsSlowly(One):
    def scan(self):
        if self.io.now > 2:
            super().scan()


_COMMON = [
    NeverReadsTheTop,
    *(Overruns, StaysLost, OpensEarly, ShortDoor, LongDoor, InvertedObstruction),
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
del VARIANTS["InvertedObstruction4145"]  # its door opens at the start, so it never meets the switch
