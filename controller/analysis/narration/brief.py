"""Takes the events an instant at a time to those who merge them, and those who say why."""

from collections.abc import Iterable, Iterator
from copy import deepcopy

from controller.analysis.narration.boarding import LeftBehind
from controller.analysis.narration.held_doors import HeldDoors
from controller.analysis.narration.lines import Draft, Line
from controller.analysis.narration.merging import Merger
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.config.site import Site
from controller.trace.events import Event
from controller.trace.observer import Router


class BriefNarrator:
    """It must be told every event, in order. To join a run that has begun, give it a `scene`."""

    def __init__(self, config: Config, site: Site, scene: Scene | None = None) -> None:
        self.scene = deepcopy(scene) if scene else Scene(site)
        self._update_scene = Router(self.scene, site=site)
        self._merger = Merger(config, site, self.scene)
        self._left_behind = LeftBehind(config, site, self.scene)
        self._held_doors = HeldDoors(config, self.scene)

    def tell(self, events: Iterable[Event]) -> list[Line]:
        """A batch should hold whole instants, as a run's do: only those can be merged."""
        return [line for instant in _instants(events) for line in self._tell_instant(instant)]

    def _tell_instant(self, events: list[Event]) -> list[Line]:
        draft = Draft()
        for event in events:
            # These two see the scene as it was just before the event.
            self._left_behind.before(event, draft)
            self._merger.tell(event, draft)
            self._update_scene((event,))
            self._left_behind.after(event)
        self._held_doors.conclude(events, draft)
        self._left_behind.conclude(events, draft)
        return draft.lines


def _instants(events: Iterable[Event]) -> Iterator[list[Event]]:
    """All has settled before a command and before the run's end, so each begins a new one."""
    instant: list[Event] = []
    for event in events:
        if instant and (event.t != instant[0].t or event.event in ("command", "run_ended")):
            yield instant
            instant = []
        instant.append(event)
    if instant:
        yield instant
