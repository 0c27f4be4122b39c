"""The rules door_time and obstruction."""

from collections.abc import Iterator

from controller.analysis.monitor.lab.check import Check, Doubt, Objection
from controller.analysis.monitor.lab.facts import CarFacts
from controller.trace import events as ev

SHORTEST_S, LONGEST_S = 2.8, 3.5
LATE_OBSTRUCTION_S = 0.15  # one that comes later than this before the door closes may be missed
WHOLE_SECONDS_S = 1.95  # a timer in whole seconds gives from here up to 3
SPREADING_S = 1  # for a press to reach another car
IDLE_S = 0.5


class Doors(Check):
    def on_lamp_set(self, event: ev.LampSet) -> None:
        facts, car = self.facts, self.facts.cars[event.car]
        if event.lamp != "door" or event.on or not facts.is_judged(car):
            return
        obstructed, changed_at = "obstruct" in car.faults, car.fault_changed_at
        if obstructed and changed_at["obstruct"] < event.t - LATE_OBSTRUCTION_S:
            expected = "an open door stays open while the obstruction switch is on"
            happened = "the door closed while it was obstructed"
            self.object_now(Objection("obstruction", car.number, expected, happened))
        if car.opened_at < car.ready_at or not car.door_floor:
            return
        starts = {("door_time", "it opened"): car.opened_at}
        if facts.ttk4235 and not obstructed:
            starts["door_time", "the obstruction cleared"] = changed_at["obstruct"]
        if facts.ttk4235 and "stop" not in car.faults:
            starts["stop_button", "the stop button was let go"] = changed_at["stop"]
        (rule, since), start = max(starts.items(), key=lambda pair: pair[1])
        if (length := event.t - start) < SHORTEST_S:
            hint = " (a timer that counts whole seconds gives 2 to 3 s)"
            happened = f"the door closed {length:.2f} s after {since}"
            happened += hint * (length >= WHOLE_SECONDS_S)
            expected = f"the door stays open for 3 s after {since}"
            symptom = "door_time" if rule == "stop_button" else None
            self.object_now(Objection(rule, car.number, expected, happened, symptom=symptom))

    def doubts(self) -> Iterator[Doubt]:
        facts = self.facts
        for car in facts.connected():
            # Late news of a press may hold the door, with no lamp to show for it.
            if car.door and car.door_floor and not (car.faults or facts.bad_network):
                yield self._open_too_long(car, car.door_floor)
            waits = any(call.floor != car.floor for call in car.lamps) and not (
                car.door or car.motor
            )
            if facts.ttk4235 and car.faults == {"obstruct"} and waits:
                expected = "with the door closed, the obstruction switch does nothing"
                happened = "the car stood still, with calls to serve, while the switch was on"
                objection = Objection(
                    "obstruction", car.number, expected, happened, True, "service"
                )
                yield Doubt(objection, IDLE_S, car.ready_at)

    def _open_too_long(self, car: CarFacts, floor: int) -> Doubt:
        facts = self.facts
        start = max(
            car.ready_at,
            facts.changed_at,
            facts.last_press_at(car, floor) + SPREADING_S * facts.several,
            *(
                facts.unlit_at[call] for call in car.calls_at(floor) if call.button != "cab"
            ),  # a turn
        )
        happened = (
            f"the door stayed open for over {LONGEST_S} s with nothing to hold it (if it waits "
            "for the obstruction to clear, that switch may be read the wrong way round)"
        )
        expected = "the door closes after 3 s"
        objection = Objection("door_time", car.number, expected, happened, symptom="obstruction")
        return Doubt(objection, LONGEST_S, start)
