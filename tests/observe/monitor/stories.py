"""Feeds the monitor a story: events with their fields in order, and `@9` to move the time."""

from controller.building.site import Site
from controller.events.types import EVENTS
from controller.run.model import model_of
from tests.bench import building

CONFIG = building(elevators__capacity=2, elevators__count=2)
OPEN = "door_opening 1 1; door_opened 1 1; landing_door_opened 1 1"
CLOSE = "door_closing 1 1; door_closed 1 1; landing_door_closed 1 1"
RIDER = f"person_arrived 1 1 3; {OPEN}; person_boarded 1 1 1; {CLOSE}"
FIRE, ALL_CLEAR = "fault_started fire - 1", "fault_ended fire - -"
OUTAGE = "fault_started outage - -"
# Every car of this one starts on floor 4, so that no number in a story need be a 1.
MIDWAY = {"elevators__count": 3, "elevators__capacity": 3, "elevators__start_floor": 4}


def opens(car, floor):
    at = f"{car} {floor}"
    return f"door_opening {at}; door_opened {at}; landing_door_opened {at}"


def closes(car, floor):
    at = f"{car} {floor}"
    return f"door_closing {at}; door_closed {at}; landing_door_closed {at}"


def boards(car, floor, *destinations):
    """People 1, 2, ... come and get in, and the doors close."""
    people = [
        f"person_arrived {n} {floor} {to}; person_boarded {n} {car} {floor}"
        for n, to in enumerate(destinations, 1)
    ]
    return ";".join([opens(car, floor), *people, closes(car, floor)])


def events_of(story, queues=True):
    """With `queues`, whoever arrives joins the queue for their one ride."""
    t, events = 0.0, []
    for name, *words in (part.split() for part in story.split(";")):
        if name.startswith("@"):
            t = float(name[1:])
        elif name == "command":
            events.append(EVENTS[name](t, name, " ".join(words)))
        else:
            values = [
                int(word) if word.isdigit() else None if word == "-" else word for word in words
            ]
            events.append(EVENTS[name](t, name, *values))
            if name == "person_arrived" and queues:
                events.append(EVENTS["person_queued"](t, "person_queued", *values[:3], "main"))
    return events


def audited(story, config=CONFIG):
    site = Site.of(config)
    audit = model_of(config).audit()
    audit.feed(events_of(story, queues=not site.has_legs))
    return audit


def violations(story, config=CONFIG):
    return audited(story, config).summary(0).violations


def broken(story, **keys):
    """The rule, time, car, person and message of each violation, in the MIDWAY building."""
    found = violations(story, building(**MIDWAY | keys))
    return [(each.rule, each.t, each.car, each.person, each.message) for each in found]
