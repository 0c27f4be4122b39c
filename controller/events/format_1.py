"""Reads a trace of format 1 as one of format 2. Only `trace_file.py` knows that there are two.

Format 2 added events for what had to be inferred before. Each step here infers one kind, and puts
it where a run would now emit it.
"""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any

from controller.building.site import Site
from controller.errors import InputError
from controller.events import types as ev
from controller.kernel.time import SECOND
from controller.signals.rules import toward
from controller.traffic.arrivals import Arrival
from controller.traffic.generators import PoissonSource

ADDED = frozenset(("keypads_fitted", "destination_cleared", "person_turned_away"))


def upgrade_config(table: dict[str, Any]) -> dict[str, Any]:
    """Returns a header's config with the delay that was ideal when it was left out."""
    if isinstance(doors := table.get("doors"), dict):
        return table | {"doors": {"closing_delay": 0} | doors}
    return table


def upgrade_events(
    events: Iterable[ev.Event], site: Site, listed: Iterable[Arrival]
) -> Iterator[ev.Event]:
    """Yields the events with those of format 2 among them. `listed` are the header's arrivals."""
    config = site.config
    if _lacks_queues(site):
        events = _add_queues(events, site.banks[0].name)
    events = _add_cleared_calls(_add_keypads(events, site), site)
    if config.building.floor_capacity is None:
        return events
    if config.traffic.kind == "poisson":  # the seed brings the same people again
        listed = iter(PoissonSource(site).take, None)
    return _add_turned_away(events, site, listed)


def downgrade(event: ev.Event, site: Site) -> ev.Event | None:
    """Returns what format 1 holds of an event, if anything."""
    if event.event in ADDED or (isinstance(event, ev.PersonQueued) and _lacks_queues(site)):
        return None
    return replace(event, row=None) if isinstance(event, ev.PersonArrived) else event


def _lacks_queues(site: Site) -> bool:
    """Where one car could take anyone anywhere, `person_arrived` stood for `person_queued` too."""
    bank, *other_banks = site.banks
    through = bank.decks == 1 and any(len(car.places) == len(site.floors) for car in bank.cars)
    return through and not (other_banks or site.walks)


def _add_queues(events: Iterable[ev.Event], bank: str) -> Iterator[ev.Event]:
    for event in events:
        yield event
        if isinstance(event, ev.PersonArrived):
            ride = event.person, event.floor, event.destination, bank
            yield ev.PersonQueued(event.t, "person_queued", *ride)


def _add_keypads(events: Iterable[ev.Event], site: Site) -> Iterator[ev.Event]:
    """Without keypads, only a floor that some cars miss is keyed in, and that lights no lamp."""
    special = {bank.name: bank.special_floors for bank in site.banks}
    fitted: set[str] = set()
    pressed: set[str] = set()  # the banks in which a button may have lit a lamp
    for t, group in groupby(events, attrgetter("t")):
        instant = list(group)
        for before, event in pairwise(instant):
            if isinstance(event, ev.PersonQueued) and event.destination not in special[event.bank]:
                pressed.add(event.bank)
            elif isinstance(event, ev.DestinationKeyed):
                bank = event.bank or site.banks[0].name
                way = toward(event.floor, event.destination)
                lamp = ev.HallButton(t, "hall_button_lit", event.floor, way, event.bank)
                lit_lamp = before == lamp and bank not in pressed
                if bank not in fitted and (lit_lamp or event.destination not in special[bank]):
                    fitted.add(bank)
                    yield ev.KeypadsFitted(t, "keypads_fitted", event.bank)
        yield from instant


def _add_cleared_calls(events: Iterable[ev.Event], site: Site) -> Iterator[ev.Event]:
    """A keyed-in call ends with its lamp, at a fire alarm, or when a car stands open for it."""
    config = site.config
    keypads: set[str | None] = set()
    lit: dict[int, ev.DestinationKeyed] = {}  # by call
    cars: dict[int, int] = {}  # by call
    lanterns: dict[tuple[int, int], ev.Direction] = {}  # by car and floor
    doors: dict[int, str] = {}  # each car's last door event
    wires_are_sound = not (config.network.loss or any(config.network.delays))

    def ends(call: ev.DestinationKeyed, event: ev.Event) -> bool:
        way, has_keypads = toward(call.floor, call.destination), call.bank in keypads
        if isinstance(event, ev.Fault):
            return event.event == "fault_started" and event.kind == "fire"
        if isinstance(event, ev.HallButton):
            lamp = ev.HallButton(event.t, "hall_button_cleared", call.floor, way, call.bank)
            return has_keypads and event == lamp
        if not isinstance(event, (ev.LanternLit, ev.PersonBoarded, ev.CallAssigned)):
            return False
        if event.floor != call.floor or lanterns.get((event.car, call.floor)) != way:
            return False
        if has_keypads:
            obeys_at_once = wires_are_sound and doors.get(event.car) != "door_closing"
            is_taken = obeys_at_once or not isinstance(event, ev.CallAssigned)
            return is_taken and cars.get(call.call) == event.car
        car = site.cars[event.car]
        can_take = call.bank in (None, car.bank) and call.destination in car.places
        return can_take and isinstance(event, ev.LanternLit)

    for event in events:
        yield event
        if isinstance(event, ev.KeypadsFitted):
            keypads.add(event.bank)
        elif isinstance(event, ev.DestinationKeyed):
            lit[event.call] = event
        elif isinstance(event, ev.CallAssigned) and event.call in lit:
            cars[event.call] = event.car
        elif isinstance(event, ev.LanternLit):
            lanterns[event.car, event.floor] = event.direction
        elif isinstance(event, ev.CarAtFloor):
            if event.event.startswith("door_"):
                doors[event.car] = event.event
            elif event.event == "light_off":
                lanterns.pop((event.car, event.floor), None)
            continue  # most events are of this class, and none of them ends a call
        for call in [call for call in lit.values() if ends(call, event)]:
            del lit[call.call]
            yield replace(call, t=event.t, event="destination_cleared")


def _add_turned_away(
    events: Iterable[ev.Event], site: Site, arrivals: Iterable[Arrival]
) -> Iterator[ev.Event]:
    """They are those who were due by the end of the run, less those who came."""
    announced: list[tuple[float, int]] = []  # when, and on which floor
    missing: Counter[int] = Counter()  # by floor
    for event in events:
        if isinstance(event, ev.PersonArrived):
            missing[event.floor] -= 1
        elif isinstance(event, ev.ArrivalDue) and event.event == "arrival_scheduled":
            announced.append((event.until, event.floor))
        elif isinstance(event, ev.CommandGiven) and event.text.startswith("person "):
            with suppress(ValueError, IndexError, InputError):  # a garbled line brought nobody
                missing[site.floors.number(shlex.split(event.text)[1])] += 1
        elif isinstance(event, ev.RunEnded):
            announced += [(time / SECOND, floor) for time, floor, _ in arrivals]
            missing.update(floor for t, floor in announced if t <= event.t)
            for floor in missing.elements():
                yield ev.PersonTurnedAway(event.t, "person_turned_away", floor)
        yield event
