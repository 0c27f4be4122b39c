"""A controller that is played by hand: each step is a time, and a signal or a console line."""

from controller import load_config
from controller.events import types as ev
from controller.kernel.time import microseconds
from controller.run.console import Console, Script
from controller.run.run import Run
from tests.bench import Trace


def _signal(car, word, *values):
    match word, values:
        case "connect" | "disconnect", _:
            return ev.OfCar(0, f"controller_{word}ed", car)
        case "motor", [way]:
            return ev.MotorSet(0, "motor_set", car, None if way == "off" else way)
        case "show", [floor]:
            return ev.CarAtFloor(0, "indicator_set", car, int(floor))
        case "door" | "stop", [state]:
            return ev.LampSet(0, "lamp_set", car, word, state == "on")
        case "read", [button, floor]:
            return ev.PanelButton(0, "button_read", car, button, int(floor))
        case "lamp", [button, floor, state]:
            return ev.ButtonLampSet(0, "button_lamp_set", car, button, int(floor), state == "on")
        case "lag", [seconds]:
            return ev.Delay(0, "hoistway_lagged", float(seconds))
        case "starved" | "silent", [seconds]:
            return ev.Delay(0, f"controller_{word}", float(seconds), car)
    raise ValueError(word)


def by_hand(script, rules=None, end=None, **keys):
    """Steps such as "2 > up 3" for the console, "2.1 motor up", or "2.1 #2 motor up" for car 2."""
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    keys = {"lab.start": "at_floor", "lab.rules": rules} | keys
    run, trace = Run(load_config("lab", keys), history=False, warn=None), Trace()
    run.sinks.append(trace.extend)
    console = Console(run, print)

    def steps():
        for car in run.site.cars:
            yield from run.signal(_signal(car, "connect"))
        for t, *words in sorted(map(str.split, script.split(";")), key=lambda step: float(step[0])):
            yield microseconds(float(t))
            if words[0] == ">":
                yield from Script(console).send(" ".join(words[1:]))
            else:
                car = int(words.pop(0)[1:]) if words[0][0] == "#" else 1
                yield from run.signal(_signal(car, *words))
        yield microseconds(end or run.now + 2)
        run.end("quit")

    run.drive(steps())
    trace.picture = console.picture.draw(run.now)
    trace.findings = run.audit.monitor.findings if rules else []
    trace.judgement = run.audit.judgement()
    trace.facts = run.audit.monitor.facts if rules else None
    return trace
