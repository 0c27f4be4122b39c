"""Pieces of script for `by_hand`, from which the tests of the rules build their cases.

A car that sets off at 5 s from floor 1 senses floor 2 at 7.25 s, and floor 3 at 9.75 s.
"""

from tests.lab.by_hand import by_hand

TWO, BOTH = {"elevators__count": 2}, (1, 2)


def press(t, button, floor, car=1):
    """Pressed and read, on that car's panel."""
    line = f"car {car} {floor}" if button == "cab" else f"{button} {floor} {car}"
    return f"{t} > {line}; {t} #{car} read {button} {floor};"


def call(t, button, floor, cars=(1,)):
    """Pressed on the first of these panels, and lit on them all."""
    lamps = "".join(f"{t} #{car} lamp {button} {floor} on;" for car in cars)
    return press(t, button, floor, cars[0]) + lamps


def to_floor_2(car=1):
    """It sets off at 5 s, and rests there from 7.5 s."""
    return f"5 #{car} motor up; 7.3 #{car} show 2; 7.5 #{car} motor off;"


def to_floor_3(car=1):
    """It sets off at 5 s, and rests there from 10 s."""
    return f"5 #{car} motor up; 7.3 #{car} show 2; 9.8 #{car} show 3; 10 #{car} motor off;"


def door(opens, length=3, car=1):
    return f"{opens} #{car} door on; {opens + length} #{car} door off;"


def out(t, button, floor, cars=(1,)):
    return "".join(f"{t} #{car} lamp {button} {floor} off;" for car in cars)


def switch(kind, on, off=None, car=1):
    return f"{on} > {kind} {car} on;" + (f"{off} > {kind} {car} off;" if off else "")


def stop_obeyed(on, off):
    """The stop button is held at a floor: its lamp follows it, and the door stays 3 s longer."""
    return switch("stop", on, off) + f"{on} stop on; {off} stop off;" + door(on, off - on + 3)


def restart(dies, returns, car=1):
    return f"{dies} #{car} disconnect; {returns} #{car} connect;"


def findings(script, rules, end=None, **keys):
    shown = "".join(f"0 #{n + 1} show 1;" for n in range(keys.get("elevators__count", 1)))
    return by_hand((shown + script).strip(";"), rules, end, **keys).findings


def failures(script, rules, end=None, **keys):
    """The rule and time of each."""
    found = findings(script, rules, end, **keys)
    return [(each.breach.rule, each.t) for each in found if each.fails]


def failed_rules(script, rules, end=None, **keys):
    return [rule for rule, _ in failures(script, rules, end, **keys)]


def warnings(script, rules, end=None, **keys):
    found = findings(script, rules, end, **keys)
    return [(each.breach.rule, each.t) for each in found if not each.breach.fails]
