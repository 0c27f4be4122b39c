"""The rules lamp_lights and lamps_agree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from math import inf

from controller.events import types as ev
from controller.lab.rules import Breach, Check, PendingBreach
from controller.lab.rules.facts import MEETING_S, RESTART_S, CarFacts, LabCall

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


@dataclass(eq=False)
class LightingCheck(Check):
    _pressed_since: dict[tuple[int, LabCall], float] = field(default_factory=dict)  # by panel
    _unanswered: Counter[tuple[int, LabCall]] = field(default_factory=Counter)

    def on_button_pressed(self, event: ev.PanelButton) -> None:
        self._pressed_since[event.car, LabCall.of(event)] = event.t

    def on_button_released(self, event: ev.PanelButton) -> None:
        facts, car, call = self.facts, self.facts.cars[event.car], LabCall.of(event)
        since = self._pressed_since.pop((car.number, call), event.t)
        seen = max(facts.unlit_at[call], facts.last_open(call.floor, call.car))
        if call in car.lamps or seen >= since or not self._must_take(car, call, since):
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
            self.report(Breach(rule, car.number, _IGNORED[rule], f"{lamp} was lit by one"))
        elif call.car and any(facts.is_asked(call._replace(car=n)) for n in facts.cars):
            expected = "cab lamps are not shared"
            happened = f"{lamp} was lit for a press in another car"
            self.report(Breach("lamps_agree", car.number, expected, happened))
        else:
            expected, happened = "only a press lights a lamp", f"{lamp} was lit, but not pressed"
            self.report(Breach("lamp_lights", car.number, expected, happened))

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
                    breach = Breach("lamps_agree", other.number, expected, happened)
                    start = max(agree_from, one.ready_at, other.ready_at)
                    yield PendingBreach(breach, DISAGREEING_S, start)
