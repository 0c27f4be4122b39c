"""Reads a trace of format 1 as one of format 2.

Format 2 added events for what had to be inferred before. Each step here infers one kind, and puts
it where a run would now emit it, under the line number of the event that shows it.
"""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from controller.building.site import Site
from controller.config.schema import Config
from controller.events import types as ev
from controller.kernel.time import SECOND
from controller.signals.rules import toward
from controller.traffic.arrivals import Arrival
from controller.traffic.generators import PoissonSource

Numbered = tuple[int, ev.Event]  # with its line in the file


def upgrade_config(table: dict[str, Any]) -> dict[str, Any]:
    """Returns a header's config with the delay that was ideal when it was left out."""
    if isinstance(doors := table.get("doors"), dict):
        return table | {"doors": {"closing_delay": 0} | doors}
    return table


def upgrade_events(
    events: Iterable[Numbered], config: Config, site: Site, listed: Iterable[Arrival]
) -> Iterator[Numbered]:
    """Yields the events with those of format 2 among them. `listed` are the header's arrivals."""
    events = _add_cleared_calls(_add_keypads(_add_queues(events, site), site), site)
    if config.building.floor_capacity is None:
        return events
    if config.traffic.kind == "poisson":  # the seed brings the same people again
        listed = iter(PoissonSource(config, site).take, None)
    return _add_turned_away(events, site, listed)


def comparable(event: ev.Event) -> ev.Event | None:
    """Returns what a replay can compare of an event: what format 1 recorded, or tells for sure."""
    if event.event in ("keypads_fitted", "destination_cleared", "person_turned_away"):
        return None
    return replace(event, row=None) if isinstance(event, ev.PersonArrived) else event


def _add_queues(events: Iterable[Numbered], site: Site) -> Iterator[Numbered]:
    """Where one car could take anyone anywhere, `person_arrived` stood for `person_queued` too."""
    bank, *other_banks = site.banks
    through = bank.decks == 1 and any(len(car.places) == len(site.floors) for car in bank.cars)
    queues_at_once = through and not (other_banks or site.walks)
    unqueued: Numbered | None = None
    for line, event in events:
        if unqueued and event.event != "person_queued":
            yield unqueued
        yield line, event
        unqueued = None
        if queues_at_once and isinstance(event, ev.PersonArrived):
            ride = event.person, event.floor, event.destination, bank.name
            unqueued = line, ev.PersonQueued(event.t, "person_queued", *ride)
    if unqueued:
        yield unqueued


def _add_keypads(events: Iterable[Numbered], site: Site) -> Iterator[Numbered]:
    """Without keypads, only a floor that some cars miss is keyed in, and that lights no lamp."""
    special = {bank.name: bank.special_floors for bank in site.banks}
    fitted: set[str] = set()
    pressed: set[str] = set()  # the banks in which a button may have lit a lamp
    for t, group in groupby(events, lambda numbered: numbered[1].t):
        instant = list(group)
        for (line, before), (_, event) in pairwise(instant):
            if isinstance(event, ev.PersonQueued) and event.destination not in special[event.bank]:
                pressed.add(event.bank)
            elif isinstance(event, ev.DestinationKeyed):
                bank = event.bank or site.banks[0].name
                way = toward(event.floor, event.destination)
                lamp = ev.HallButton(t, "hall_button_lit", event.floor, way, event.bank)
                lit_lamp = before == lamp and bank not in pressed
                if bank not in fitted and (lit_lamp or event.destination not in special[bank]):
                    fitted.add(bank)
                    yield line, ev.KeypadsFitted(t, "keypads_fitted", event.bank)
        yield from instant


def _add_cleared_calls(events: Iterable[Numbered], site: Site) -> Iterator[Numbered]:
    """A keyed-in call ends with its lamp, at a fire alarm, or when a car takes people for it."""
    keypads: set[str | None] = set()
    lit: dict[int, ev.DestinationKeyed] = {}  # by call
    cars: dict[int, int] = {}  # by call
    lanterns: dict[int, ev.Direction] = {}  # by car

    def ends(call: ev.DestinationKeyed, event: ev.Event) -> bool:
        place = call.bank, call.floor, toward(call.floor, call.destination)
        if isinstance(event, ev.HallButton) and event.event == "hall_button_cleared":
            return call.bank in keypads and place == (event.bank, event.floor, event.direction)
        if isinstance(event, ev.LanternLit | ev.PersonBoarded):
            car = site.cars[event.car]
            is_here = place == (call.bank and car.bank, event.floor, lanterns.get(event.car))
            if call.bank in keypads:
                return is_here and cars.get(call.call) == event.car
            return is_here and call.destination in car.places
        return isinstance(event, ev.Fault) and (event.event, event.kind) == (
            "fault_started",
            "fire",
        )

    for line, event in events:
        yield line, event
        if isinstance(event, ev.KeypadsFitted):
            keypads.add(event.bank)
        elif isinstance(event, ev.DestinationKeyed):
            lit[event.call] = event
        elif isinstance(event, ev.CallAssigned) and event.call in lit:
            cars[event.call] = event.car
        elif isinstance(event, ev.LanternLit):
            lanterns[event.car] = event.direction
        for call in [call for call in lit.values() if ends(call, event)]:
            del lit[call.call]
            yield line, replace(call, t=event.t, event="destination_cleared")


def _add_turned_away(
    events: Iterable[Numbered], site: Site, arrivals: Iterable[Arrival]
) -> Iterator[Numbered]:
    """They are those who were due by the end of the run, less those who came."""
    announced: list[tuple[float, int]] = []  # when, and on which floor
    missing: Counter[int] = Counter()  # by floor
    for line, event in events:
        if isinstance(event, ev.PersonArrived):
            missing[event.floor] -= 1
        elif isinstance(event, ev.ArrivalDue) and event.event == "arrival_scheduled":
            announced.append((event.until, event.floor))
        elif isinstance(event, ev.CommandGiven) and event.text.startswith("person "):
            missing[site.floors.number(shlex.split(event.text)[1])] += 1
        elif isinstance(event, ev.RunEnded):
            announced += [(time / SECOND, floor) for time, floor, _ in arrivals]
            missing.update(floor for t, floor in announced if t <= event.t)
            for floor in missing.elements():
                yield line, ev.PersonTurnedAway(event.t, "person_turned_away", floor)
        yield line, event
