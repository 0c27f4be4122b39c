"""What the judge tries, and the table of the rules. Every rule is watched in every scenario."""

from collections.abc import Callable, Generator
from functools import partial
from itertools import permutations
from typing import Literal

from attrs import Factory, frozen

from controller.config.schema import RuleSet
from controller.kernel.randomness import between, one_of
from controller.lab.car import keys_of
from controller.lab.rules.facts import CarFacts, LabCall
from controller.lab.tester import SkippedError, Tester
from controller.run.run import Steps

Play = Callable[[Tester], Steps]
FLOORS = 4  # the fewest that the scenarios need
RANDOM_S = 15  # for which things are done at random
HEARING_S = 5  # for another car to show that it knows of a hall call


@frozen
class LabScenario:
    play: Play  # its docstring is shown to the user
    seconds: int  # about how long it takes, so that the longest can be started first
    only_in: RuleSet | None = None
    needs: Literal["nothing", "several cars", "a network"] = "nothing"
    starts_between: bool = False
    name: str = Factory(lambda self: self.play.__name__, takes_self=True)

    @property
    def rules(self) -> list[str]:
        return [name for name, rule in RULES.items() if self.play in rule.tested_by]


@frozen
class LabRule:
    tested_by: list[Play]  # these are sure to put it to the test, so it passes if they end well
    only_in: RuleSet | None = None


def rules_of(course: RuleSet) -> list[str]:
    return [name for name, rule in RULES.items() if rule.only_in in (None, course)]


def start(t: Tester) -> Steps:
    """It starts between two floors."""
    yield from t.until_connected()
    if t.facts.ttk4235:
        yield from t.until(lambda: t.car.motor, "the motor to start")
        yield from t.do(f"hold 1 cab {t.name(t.top)}")
        yield from t.wait(0.3)
        yield from t.do(f"release 1 cab {t.name(t.top)}")
    yield from t.until_ready()
    yield from t.wait(2)
    yield from t.call("cab", 3)


def cab_calls(t: Tester) -> Steps:
    """To the top, to the bottom with a stop on the way, and a press where it stands."""
    yield from t.until_ready()
    yield from t.call("cab", t.top)
    yield from t.until_at_rest()
    yield from t.call("cab", 1)
    yield from t.call("cab", 2)
    yield from t.until_at_rest()
    yield from t.call("cab", 1)


def hall_calls(t: Tester) -> Steps:
    """Every hall button, on each panel in turn."""
    yield from t.until_ready()
    yield from _press_every_hall_button(t)


def _press_every_hall_button(t: Tester) -> Steps:
    for floor in range(t.top, 1, -1):
        yield from t.call("down", floor, t.cars[floor % len(t.cars)])
    for floor in range(t.top - 1, 0, -1):
        yield from t.call("up", floor, t.cars[floor % len(t.cars)])


def against(t: Tester) -> Steps:
    """On its way up it meets a down call and an up call; in the end it has none."""
    yield from t.until_ready()
    yield from t.call("cab", t.top)
    yield from t.call("down", 2)
    yield from t.call("up", 3)
    yield from t.until_at_rest()
    yield from t.wait(4)


def both_ways(t: Tester) -> Steps:
    """Both hall buttons of the floor for which it is bound: first with no call beyond it."""
    yield from t.until_ready()
    yield from t.bring(t.car, 1)
    yield from t.call("cab", 3)
    yield from t.until(lambda: t.car.last_floor == 2, "car 1 to come to the second floor")
    began = t.now
    yield from t.call("up", 3)
    yield from t.call("down", 3)
    yield from t.until_at_rest()
    if t.facts.others_at(t.car, 3, began):
        t.untested["one_direction"] = "a second car came, and each may have cleared one direction"
    yield from t.call("cab", 1)
    yield from t.call("down", 2)
    yield from t.call("up", 2)


def obstruction(t: Tester) -> Steps:
    """The open door is obstructed for 5 s, while another call waits."""
    yield from t.until_ready()
    yield from t.bring(t.car, 1)
    yield from t.call("cab", 2)
    yield from t.until_open(2, t.car)
    yield from t.do("obstruct 1 on")
    yield from t.wait(1)
    yield from t.press("cab", 4)  # some controllers read no button until the door has closed
    yield from t.wait(4)
    yield from t.do("obstruct 1 off")
    if t.facts.ttk4235:  # with the door closed, it must do nothing
        yield from t.until_under_way(t.car)
        yield from t.do("obstruct 1 on")
        yield from t.until_open(4, t.car)
        yield from t.wait(1.5)  # so that it clears within the door's own time
        yield from t.do("obstruct 1 off")


def stop_at_floor(t: Tester) -> Steps:
    """The stop button, at a floor with the door closed, and again with it open and calls lit."""
    yield from t.until_ready()
    yield from t.bring(t.car, 1)
    yield from t.call("cab", 2)
    yield from t.until_at_rest()
    yield from _hold_stop(t)
    yield from t.call("cab", 3)
    yield from t.call("down", t.top)
    yield from t.until_open(3, t.car)
    yield from _hold_stop(t)
    yield from t.call("up", 2)


def stop_between_floors(t: Tester) -> Steps:
    """The stop button between two floors, and then a call behind the car; and one ahead of it."""
    yield from t.until_ready()
    yield from t.bring(t.car, 1)
    for floor in (1, 2):
        yield from t.call("cab", t.top)
        yield from t.until_under_way(t.car)
        yield from t.wait(1)
        yield from _hold_stop(t)
        yield from t.call("cab", floor)
        yield from t.until_at_rest()


def stop_twice_going_up(t: Tester) -> Steps:
    """Stopped above the third floor, sent back, stopped again, and called to that floor."""
    yield from _stop_twice(t, floor=3, ahead=4, behind=1)


def stop_twice_going_down(t: Tester) -> Steps:
    """Stopped below the second floor, sent back, stopped again, and called to that floor."""
    yield from _stop_twice(t, floor=2, ahead=1, behind=4)


def _stop_twice(t: Tester, floor: int, ahead: int, behind: int) -> Steps:
    """A controller that places itself by its last floor and its last direction is lost by this."""
    yield from t.until_ready()
    yield from t.bring(t.car, floor)
    yield from t.call("cab", ahead)
    yield from t.until_under_way(t.car)
    yield from t.wait(1.3)
    yield from _tap_stop(t)
    yield from t.call("cab", behind)
    yield from t.until(lambda: t.car.motor, "the motor to start")
    yield from t.wait(0.5)
    yield from _tap_stop(t)
    yield from t.call("cab", floor)


def _tap_stop(t: Tester) -> Steps:
    yield from t.do("stop 1 on")
    yield from t.wait(0.6)
    yield from t.do("stop 1 off")
    yield from t.wait(0.6)


def _hold_stop(t: Tester) -> Steps:
    yield from t.do("stop 1 on")
    yield from t.wait(0.6)
    yield from t.do(f"hold 1 cab {t.name(t.top)}")
    yield from t.wait(0.5)
    yield from t.do(f"release 1 cab {t.name(t.top)}")
    yield from t.wait(0.5)
    yield from t.do("stop 1 off")
    yield from t.until_at_rest()
    yield from t.wait(1)


def dead_motor(t: Tester) -> Steps:
    """The motor dies between two floors, and is back after 8 s."""
    yield from t.until_ready()
    yield from t.bring(t.car, 1)
    yield from t.call("cab", 3)
    yield from t.until_under_way(t.car)
    yield from t.do("breakdown 1 on")
    yield from t.wait(8)
    yield from t.do("breakdown 1 off")


def at_random(t: Tester) -> Steps:
    """Presses and faults in an order that is drawn from the seed."""
    yield from t.until_ready()
    end = t.now + RANDOM_S
    while t.now < end:
        yield from t.wait(between(t.random, 3, 18) / 10)
        car, disturbs = one_of(t.random, t.cars), t.random.random() < 0.35
        # Nothing is done in a moment where a few milliseconds would decide what is right.
        has_just_opened = car.door and t.now < car.opened_at + 2
        if disturbs and t.facts.ttk4235 and t.is_midway(car):
            yield from _tap_stop(t)
        elif disturbs and (has_just_opened or t.is_midway(car)):
            fault = "obstruct" if has_just_opened else "breakdown"
            yield from t.do(f"{fault} {car.number} on")
            yield from t.wait(between(t.random, 5, 30) / 10)
            yield from t.do(f"{fault} {car.number} off")
        else:
            taken = [] if t.facts.is_calm else [each.floor for each in t.cars]
            if keys := [key for key in keys_of(t.top) if key.floor not in taken]:
                yield from t.press(*one_of(t.random, keys), car)


def sharing(t: Tester) -> Steps:
    """Hall calls to idle cars that stand apart: one at a time, and then two."""
    yield from _spread_out(t)
    for count in (1, 1, 2):
        places = [car.floor or 1 for car in t.cars]
        free = [floor for floor in range(1, t.top + 1) if floor not in places]
        # Where it matters most which car goes.
        free.sort(key=lambda f: min(abs(f - p) for p in places) - max(abs(f - p) for p in places))
        floors, began = free[:count], t.now
        for floor in floors:
            yield from t.press("up" if floor < t.top else "down", floor, t.cars[-1])
        waits: dict[int, float] = {}
        while len(waits) < len(floors):
            left = [floor for floor in floors if floor not in waits]
            yield from t.until(partial(_opened, t, left, began), "a car to come")
            waits |= dict.fromkeys(_opened(t, left, began), t.now - began)
        best = min(sum(map(t.travel_s, cars, floors)) for cars in permutations(places, len(floors)))
        t.shared_waits.append((sum(waits.values()), best))
        yield from t.until_at_rest()


def _opened(t: Tester, floors: list[int], since: float) -> list[int]:
    return [floor for floor in floors if t.facts.last_open(floor) >= since]


def takeover_motor(t: Tester) -> Steps:
    """The motor dies in the car that sets off for a hall call."""
    victim = yield from _send_a_car(t)
    yield from t.do(f"breakdown {victim.number} on")
    yield from _until_taken_over(t)
    yield from t.do(f"breakdown {victim.number} off")


def takeover_door(t: Tester) -> Steps:
    """The door is blocked in the car that is nearest to a hall call."""
    yield from _spread_out(t)
    yield from t.call("cab", t.top)
    yield from t.call("down", t.top - 1)
    yield from t.do("obstruct 1 on")
    yield from _until_taken_over(t)
    yield from t.do("obstruct 1 off")


def kill_and_restart(t: Tester) -> Steps:
    """The program is killed in the car that sets off for a hall call, with a cab call lit."""
    victim = yield from _send_a_car(t)
    yield from t.call("cab", 2, victim)
    yield from t.wait(0.5)
    yield from t.do(f"kill {victim.number}")
    yield from _until_taken_over(t)
    yield from t.do(f"restart {victim.number}")
    yield from t.until_connected()


def cut_off(t: Tester) -> Steps:
    """A car is cut off with a hall call lit, and is given a cab call."""
    yield from _skip_unless_heard(t)
    victim = yield from _send_a_car(t)
    yield from t.do(f"unplug {victim.number} on")
    yield from t.wait(3)
    yield from t.call("cab", 2, victim)
    yield from t.until_at_rest()
    yield from t.do(f"unplug {victim.number} off")
    yield from t.until(lambda: not t.facts.disrupted, "the cars to meet again")
    yield from t.call("up", 1, victim)


def packet_loss(t: Tester) -> Steps:
    """Every hall button, while 20% and then 60% of the packets are lost."""
    yield from _skip_unless_heard(t)
    for share in (0.2, 0.6):
        yield from t.do(f"loss {share}")
        yield from _press_every_hall_button(t)
        yield from t.until_at_rest()
    yield from t.do("loss 0")
    yield from t.until(lambda: not t.facts.disrupted, "the cars to meet again")


def _skip_unless_heard(t: Tester) -> Steps:
    yield from t.until_ready()
    yield from t.press("up", 2)
    if not (yield from t.within(HEARING_S, lambda: any(c.lamps or c.motor for c in t.cars[1:]))):
        raise SkippedError(
            "as hosts of their own, the cars do not hear each other even on a sound network; "
            "they must find each other by broadcast, and not at fixed ports of localhost"
        )


def _until_taken_over(t: Tester) -> Steps:
    call = LabCall("down", t.top - 1, None)
    yield from t.until_open(call.floor)
    yield from t.within(1, lambda: t.facts.unlit_at[call] > t.facts.changed_at)
    yield from t.wait(0.1)  # the fault outlasts the call, so that a finding has the true time


def _spread_out(t: Tester) -> Steps:
    """Bring car 1 to the top, and the others to the bottom."""
    yield from t.until_ready()
    for car in t.cars:
        yield from t.bring(car, t.top if car is t.car else 1)


def _send_a_car(t: Tester) -> Generator[int, None, CarFacts]:
    """Returns the car that has set off for a hall call, of which all have had word."""
    yield from _spread_out(t)
    call = LabCall("down", t.top - 1, None)
    yield from t.call(call.button, call.floor)
    yield from t.within(2, lambda: all(call in car.lamps for car in t.cars))
    yield from t.until(lambda: any(car.floor is None for car in t.cars), "a car to set off")
    return next(car for car in t.cars if car.floor is None)


SCENARIOS = (
    LabScenario(start, 13, starts_between=True),
    LabScenario(cab_calls, 30),
    LabScenario(hall_calls, 30),
    LabScenario(against, 30),
    LabScenario(both_ways, 30),
    LabScenario(obstruction, 22),
    LabScenario(stop_at_floor, 30, "ttk4235"),
    LabScenario(stop_between_floors, 22, "ttk4235"),
    LabScenario(stop_twice_going_up, 22, "ttk4235"),
    LabScenario(stop_twice_going_down, 18, "ttk4235"),
    LabScenario(dead_motor, 20, "ttk4145"),
    *(LabScenario(at_random, 35, name=f"random_{number}") for number in (1, 2, 3)),
    LabScenario(sharing, 28, "ttk4145", "several cars"),
    LabScenario(takeover_motor, 20, "ttk4145", "several cars"),
    LabScenario(takeover_door, 18, "ttk4145", "several cars"),
    LabScenario(kill_and_restart, 22, "ttk4145", "several cars"),
    LabScenario(cut_off, 42, "ttk4145", "a network"),
    LabScenario(packet_loss, 45, "ttk4145", "a network"),
)
# In the order of a verdict. The checks are in `rules/`. The two courses contradict each other.
RULES = {
    "stays_in_shaft": LabRule([cab_calls]),
    "finds_floor": LabRule([start]),
    "door_only_at_rest": LabRule([cab_calls, hall_calls]),
    "door_time": LabRule([cab_calls, hall_calls]),
    "obstruction": LabRule([obstruction]),
    "lamp_lights": LabRule([cab_calls, hall_calls]),
    "lamp_clears": LabRule([cab_calls, hall_calls]),
    "service": LabRule([cab_calls, hall_calls]),
    "no_needless_stop": LabRule([against]),
    "one_direction": LabRule([both_ways], "ttk4145"),
    "clears_all": LabRule([both_ways], "ttk4235"),
    "indicator": LabRule([cab_calls]),
    "stop_button": LabRule(  # by ttk4145 it is always not tested
        [stop_at_floor, stop_between_floors, stop_twice_going_up, stop_twice_going_down]
    ),
    "lamps_agree": LabRule([sharing], "ttk4145"),
    "takeover": LabRule([takeover_motor, takeover_door, kill_and_restart], "ttk4145"),
    "recovery": LabRule([dead_motor, kill_and_restart], "ttk4145"),
    "network": LabRule([cut_off, packet_loss], "ttk4145"),
}
