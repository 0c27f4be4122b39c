"""Checks lamp_lights, lamps_agree, lamp_clears, one_direction and clears_all.

It also finds the calls that a fault has lost, which break recovery or network.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from math import inf

from controller.events import types as ev
from controller.lab.rules import AT_ONCE_S, Breach, Check, PendingBreach
from controller.lab.rules.facts import MEETING_S, RESTART_S, SPREADING_S, CarFacts, LabCall
from controller.lab.rules.motion import SHORTEST_S

TRIES, TRIES_WITH_LOSS = 3, 12
MOST_LOSS = 0.6  # with more, a hall press need not get through
LIGHTING_S = 1
SILENCE_S = 19  # no sound controller goes so long without reading a button
DISAGREEING_S = 1
ECHO_S = 2  # a lamp may still flash up this long after its call was served

_IGNORED = {
    "finds_floor": "presses are ignored until the car has found a floor",
    "stop_button": "no call is taken while the stop button is held",
}

SLACK_S = 0.5  # a lamp may go out this long before the door opens, or after it closes
TOGETHER_S = 1  # two lamps that go out within this were cleared by one decision


@dataclass(eq=False)
class LightingCheck(Check):
    """A press lights its lamp on the right panels, and nothing else does."""

    _pressed_since: dict[tuple[int, LabCall], float] = field(default_factory=dict)  # by panel
    _unanswered: Counter[tuple[int, LabCall]] = field(default_factory=Counter)

    def on_button_pressed(self, event: ev.PanelButton) -> None:
        self._pressed_since[event.car, LabCall.of(event)] = event.t

    def on_button_read(self, event: ev.PanelButton) -> None:
        facts, car, call = self.facts, self.facts.cars[event.car], LabCall.of(event)
        since = self._pressed_since.get((car.number, call), event.t)
        is_late = (
            event.t - since > LIGHTING_S and car.connected_at + MEETING_S < since
        )  # some start slowly
        if is_late and self._must_take(car, call, since):
            expected = "a press of 0.2 s is seen"
            happened = f"the {call.button} button of floor {facts.name(call.floor)} had to be held"
            happened += f" for {event.t - since:.1f} s before it was read"
            self.report(Breach("lamp_lights", car.number, expected, happened, fails=False))

    def on_button_released(self, event: ev.PanelButton) -> None:
        facts, car, call = self.facts, self.facts.cars[event.car], LabCall.of(event)
        since = self._pressed_since.pop((car.number, call), event.t)
        seen = max(facts.unlit_at[call], facts.last_open(call.floor, call.car))
        if facts.is_lit(call) or seen >= since or not self._must_take(car, call, since):
            self._unanswered.pop((car.number, call), None)
        elif event.t - since < SILENCE_S:
            self._unanswered[car.number, call] += 1
        elif not car.faults and facts.changed_at <= since:
            happened = f"the {call.button} button of floor {facts.name(call.floor)} was held"
            happened += f" for {event.t - since:.0f} s, and its lamp stayed dark; is it ever read?"
            self.report(Breach("lamp_lights", car.number, "a press lights its lamp", happened))

    def _must_take(self, car: CarFacts, call: LabCall, since: float) -> bool:
        facts = self.facts
        if since < car.ready_at or facts.stop_is_on(car, facts.now - since):
            return False
        if car.restarted and since < car.connected_at + RESTART_S:
            return False
        if call.car or not facts.several:
            return True
        others_settled = since >= facts.changed_at + MEETING_S
        reachable = "unplug" not in car.faults and facts.loss <= MOST_LOSS
        return facts.is_healthy(car) and reachable and others_settled

    def on_lamp_set(self, event: ev.LampSet) -> None:
        for panel, call in list(self._unanswered):
            if self.facts.last_open(call.floor, call.car) == event.t:
                del self._unanswered[panel, call]

    def on_button_lamp_set(self, event: ev.ButtonLampSet) -> None:
        if not event.on:
            return
        facts, car, call = self.facts, self.facts.cars[event.car], LabCall.of(event)
        self._unanswered.pop((car.number, call), None)
        lamp, rule = facts.lamp_text(call), facts.ignored.get(call)
        if facts.ignores_presses(car) == "finds_floor" and call in facts.pressed_at:
            rule = "finds_floor"
        elif self._has_a_reason(car, call):
            return
        if rule:
            happened = f"{lamp} was lit by one"
            self.report(Breach(rule, car.number, _IGNORED[rule], happened, minor=True))
        elif call.car and any(facts.is_asked(call._replace(car=n)) for n in facts.cars):
            expected = "cab lamps are not shared"
            happened = f"{lamp} was lit for a press in another car"
            self.report(Breach("lamps_agree", car.number, expected, happened))
        else:
            expected, happened = "only a press lights a lamp", f"{lamp} was lit, but not pressed"
            self.report(Breach("lamp_lights", car.number, expected, happened, minor=True))

    def _has_a_reason(self, car: CarFacts, call: LabCall) -> bool:
        facts = self.facts
        if facts.is_asked(call) or not (facts.is_judged(car) or call in facts.ignored):
            return True
        from_its_store = facts.now < car.connected_at + (RESTART_S if car.restarted else MEETING_S)
        old_news = facts.disrupted or facts.now < facts.served_at[call] + ECHO_S
        return (from_its_store and not facts.ttk4235) or (call in facts.pressed_at and old_news)

    def pending(self) -> Iterator[PendingBreach]:
        facts = self.facts
        for (panel, call), presses in self._unanswered.items():
            lossy = facts.bad_network and not call.car
            if presses >= (TRIES_WITH_LOSS if lossy else TRIES) and facts.cars[panel].connected:
                rule = "network" if facts.bad_network else "lamp_lights"
                happened = f"{facts.lamp_text(call)} stayed dark through {presses} presses"
                expected = "a press lights its lamp"
                symptom = "lamp_lights"
                if facts.cars[panel].floor == call.floor:
                    expected += ", or opens the door of a car that stands there"
                    symptom = "lamp_clears"  # as by a door lamp that is never lit
                breach = Breach(rule, panel, expected, happened, symptom=symptom)
                yield PendingBreach(breach, LIGHTING_S)
        if facts.several and (agree_from := facts.agree_from) < inf:
            for one, other in permutations(facts.cars.values(), 2):
                for call in (c for c in one.lamps if not c.car and c not in other.lamps):
                    happened = (
                        f"{facts.lamp_text(call)} was lit on panel {one.number} "
                        f"and dark on panel {other.number} for over {DISAGREEING_S} s"
                    )
                    expected = "hall lamps are the same on all panels"
                    breach = Breach("lamps_agree", other.number, expected, happened, minor=True)
                    start = max(agree_from, one.ready_at, other.ready_at)
                    yield PendingBreach(breach, DISAGREEING_S, start, tells_time=True)


@dataclass(eq=False)
class ClearingCheck(Check):
    """A lamp goes out when its call is served, and no sooner."""

    # By panel: since when each lit lamp's call has been known, and when each hall lamp went out.
    _called_at: dict[tuple[int, LabCall], float] = field(default_factory=dict)
    _cleared_at: dict[tuple[int, LabCall], float] = field(default_factory=dict)
    # The calls whose lamps went out with no door open, or too soon after the other direction's.
    _lost: dict[LabCall, PendingBreach] = field(default_factory=dict)
    _too_soon: dict[tuple[int, LabCall], Breach] = field(default_factory=dict)

    def on_lamp_set(self, event: ev.LampSet) -> None:
        for call in list(self._lost):
            if self.facts.last_open(call.floor, call.car) == event.t:
                del self._lost[call]

    def on_button_lamp_set(self, event: ev.ButtonLampSet) -> None:
        facts, car, call = self.facts, self.facts.cars[event.car], LabCall.of(event)
        if event.on:
            self._called_at[car.number, call] = min(event.t, facts.pressed_at.get(call, inf))
            self._lost.pop(call, None)
            self._too_soon.pop((car.number, call), None)
            return
        called_at = self._called_at.pop((car.number, call), event.t)
        restarting = car.restarted and event.t < car.connected_at + RESTART_S
        if restarting and not facts.several:  # a lone car is never killed: this is a fresh start
            return
        if facts.stop_is_on(car, SLACK_S) or not (restarting or facts.is_judged(car)):
            return
        shared = facts.several and not call.car
        # In trouble, news of the car that served it may take any time to come.
        since = event.t - SLACK_S - (SPREADING_S if shared else 0)
        if shared and facts.disrupted:
            since = min(since, called_at - RESTART_S if facts.bad_network else called_at)
        if facts.last_open(call.floor, call.car) < since:
            # A panel that is only slow to hear of the service breaks lamps_agree.
            if not (
                shared and facts.served_at[call] > max(called_at, facts.pressed_at.get(call, 0))
            ):
                self._lost[call] = self._loss_of(car, call, restarting)
        elif not (call.car or facts.ttk4235 or facts.disrupted or restarting):
            self._check_one_direction(car, call, called_at)

    def _loss_of(self, car: CarFacts, call: LabCall, restarting: bool) -> PendingBreach:
        facts, rule, timeout = self.facts, "lamp_clears", SLACK_S
        happened = f"{facts.lamp_text(call)} went out, but no door opened there"
        if restarting:
            rule, timeout = "recovery", RESTART_S
            happened = f"{facts.lamp_text(call)} went out at a restart, and the call was forgotten"
        elif facts.disrupted and not call.car:
            rule, timeout = "network" if facts.bad_network else "lamp_clears", RESTART_S
        elif car.opened_at == -inf:
            happened += " (the door lamp has never been lit, and it is the door)"
        expected = "a lamp stays lit until its call is served"
        return PendingBreach(
            Breach(rule, car.number, expected, happened, True, "lamp_clears"), timeout
        )

    def _check_one_direction(self, car: CarFacts, call: LabCall, called_at: float) -> None:
        facts, now = self.facts, self.facts.now
        other = call._replace(button="up" if call.button == "down" else "down")
        self._warn_of_wrong_direction(car, call)
        first = self._cleared_at.get((car.number, other), -inf)
        self._cleared_at[car.number, call] = now
        if now - first >= SHORTEST_S or called_at > first - AT_ONCE_S or other in car.lamps:
            return
        if not facts.others_at(car, call.floor, first - SLACK_S - SPREADING_S):
            rule = "one_direction" if now - first < TOGETHER_S else "door_time"
            expected = "a stop clears one hall direction; to turn, it clears the other 3 s later"
            happened = (
                f"both hall lamps of floor {facts.name(call.floor)} went out "
                f"within {now - first:.2f} s"
            )
            breach = Breach(rule, car.number, expected, happened, minor=True)
            self._too_soon[car.number, call] = breach

    def _warn_of_wrong_direction(self, car: CarFacts, call: LabCall) -> None:
        facts = self.facts
        goes_on = car.last_floor == call.floor and any(each.car for each in car.calls_ahead())
        alone = not facts.others_at(car, call.floor, facts.now - SLACK_S - SPREADING_S)
        if goes_on and alone and car.came not in (None, call.button):
            expected = "a stop clears the hall direction in which the car goes on"
            happened = f"with cab calls further {car.came}, it cleared {facts.lamp_text(call)}"
            self.report(Breach("one_direction", car.number, expected, happened, fails=False))

    def pending(self) -> Iterator[PendingBreach]:
        facts = self.facts
        for call, loss in self._lost.items():
            # A program that is dead or out of reach may still have it.
            keepers = [facts.cars[call.car]] if call.car else facts.cars.values()
            in_reach = all(c.connected and (call.car or "unplug" not in c.faults) for c in keepers)
            if in_reach and not facts.is_lit(call):
                yield loss
        yield from (PendingBreach(breach, AT_ONCE_S) for breach in self._too_soon.values())
        for car in facts.connected():
            if not car.door and car.door_floor and car.ready_at <= car.opened_at:
                yield from self._left_lit(car, car.door_floor)

    def _left_lit(self, car: CarFacts, floor: int) -> Iterator[PendingBreach]:
        facts, closed_at, here = self.facts, car.closed_at[floor], car.calls_at(floor)
        left = [call for call in here if car.lamps.get(call, inf) < closed_at - SLACK_S]
        cleared = any(facts.unlit_at[call] >= car.opened_at - SLACK_S for call in here)
        # One hall lamp may stay, but then the stop must have been for something else.
        had_a_reason = (
            cleared
            or car.lost_its_call
            or facts.last_press_at(car, floor) >= car.opened_at - 2 * SPREADING_S
            or (facts.several and facts.agree_from > car.opened_at)
            or car.fault_changed_at["obstruct"] >= car.opened_at - SLACK_S
        )
        for call in left:
            happened = f"{facts.lamp_text(call)} was still lit after the door had closed there"
            if facts.ttk4235 and cleared and not call.car:
                expected = "a stop clears every call at that floor"
                breach = Breach("clears_all", car.number, expected, happened, minor=True)
                yield PendingBreach(breach, SLACK_S)
            elif facts.ttk4235 or call.car or not had_a_reason:
                expected = "a lamp goes out when its call is served"
                symptom = None if facts.ttk4235 or call.car else "no_needless_stop"
                breach = Breach("lamp_clears", car.number, expected, happened, True, symptom)
                yield PendingBreach(breach, SLACK_S)
