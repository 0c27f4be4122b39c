"""Who is about to get in or out when a trace ends.

A wait or a ride ends as the door begins to open, but the event that shows it comes seconds later,
when that person steps through. So where a door is open at the end, the steps are played out.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from controller.analysis.explain.calls import CallBook, CallBooks, refuses_people
from controller.analysis.explain.decks import Load
from controller.analysis.scene import Scene
from controller.analysis.statistics.journey import Journey
from controller.analysis.statistics.times import Statistics
from controller.config.banks import SiteCar
from controller.config.site import Site
from controller.trace import events as ev
from controller.trace.file import TraceFile
from controller.trace.observer import Router


def with_open_doors(trace: TraceFile, journeys: Sequence[Journey], end: float) -> Sequence[Journey]:
    """These journeys, with the end of each wait or ride for which a door has begun to open."""
    if trace.config.ticks or all(each.left is not None for each in journeys):
        return journeys
    site, statistics, scene = trace.site, Statistics(trace.config, trace.site), Scene(trace.site)
    played: dict[int, Journey] = {}
    statistics.recorders.append(lambda journey: played.setdefault(journey.person, journey))
    feed, books = Router(statistics, scene, site=site), CallBooks(site, scene)
    for event in trace.events():
        feed([event])
        books.update([event])
    for car, floor in _open_doors(site, scene):
        now, calls = scene.cars[car.number], books.of_bank[car.bank]
        for person, ride in list(now.riders.items()):
            if ride.destination == floor:
                last = person in played and played[person].destination == floor
                reason: ev.Leaving = "delivered" if last else "transfer"
                feed([ev.PersonLeft(end, "person_left", person, car.number, floor, reason)])
        invited = [
            person
            for person, ride in scene.waiting[floor].items()
            if ride.bank in (None, car.bank)
            and _invites(car, floor, ride.destination, scene, calls, bool(trace.config.lab))
        ]
        for person in invited[: car.size.capacity - Load.of(car, now, floor).theirs]:
            boards = ev.PersonBoarded(end, "person_boarded", person, car.number, floor)
            statistics.on_person_boarded(boards)
            del scene.waiting[floor][person]
    return [_with_ends(each, played[each.person]) for each in journeys]


def _open_doors(site: Site, scene: Scene) -> Iterator[tuple[SiteCar, int]]:
    """Each car with the floor of each of its decks. Doors that are fully open come first."""
    for door in ("open", "opening"):
        for number, now in scene.cars.items():
            if now.door == door:
                car = site.cars[number]
                yield from ((car, floor) for floor in car.places.get(int(now.position), ()))


def _invites(
    car: SiteCar, floor: int, destination: int, scene: Scene, calls: CallBook, lab: bool
) -> bool:
    """Whether the signs tell somebody on that trip to get in. The lab has only its lamps."""
    now, request = scene.cars[car.number], calls.request_of(floor, destination)
    if lab:
        return not calls.stands(request)
    if refuses_people(now.mode) or now.lantern != request.direction:
        return False
    if calls.keypads:
        return any(each.car == car.number for each in calls.holders.get(request, {}).values())
    return destination in car.places


def _with_ends(journey: Journey, played: Journey) -> Journey:
    """They have not stepped through the door yet, so `boarded` and `left` stay as they are."""
    waits = [
        evolve(ended, boarded=wait.boarded)
        for wait, ended in zip(journey.waits, played.waits, strict=False)
    ]
    return evolve(journey, waits=waits, reached=played.reached)
