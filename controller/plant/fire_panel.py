"""The fire panel chooses each car's refuge: the first of its choices that has no alarm."""

from dataclasses import dataclass, field

from controller.building.layout import Layout
from controller.building.site import Site
from controller.config.banks import Place, SiteCar
from controller.signals.addresses import CAR
from controller.signals.messages import Switch


@dataclass(eq=False)
class FirePanel:
    site: Site
    layout: Layout
    _refuges: dict[int, Place] = field(default_factory=dict)  # by car
    _alarms: set[int | None] = field(default_factory=set)  # each counts until the panel is reset

    def hear(self, fire: Switch) -> bool:
        """Whether any refuge has changed."""
        before = self._refuges
        if fire.on:
            self._alarms.add(fire.floor)
            self._refuges = {number: self._choose(car) for number, car in self.site.cars.items()}
        else:
            self._refuges, self._alarms = {}, set()
        return before != self._refuges

    @property
    def refuges(self) -> dict[int, int]:
        """By a car's address, in its bank's floors."""
        cars, banks = self.site.cars, self.layout.banks
        return {
            CAR[number]: banks[cars[number].bank].entry[place[0]].floor
            for number, place in self._refuges.items()
        }

    @property
    def main_refuge(self) -> int:
        """The one floor that the trace names: the building's own, if a car goes there."""
        floors = [floor for place in self._refuges.values() for floor in place]
        own = (self.site.recall_floor, self.site.alternate_floor)
        return next((floor for floor in own if floor in floors), floors[0])

    def _choose(self, car: SiteCar) -> Place:
        site, places = self.site, car.places
        first = site.recall_floor if site.recall_floor in places else car.lobby
        above = [floor for floor in places if floor > first]
        for floor in (first, site.alternate_floor, car.lobby, *above, *reversed(list(places))):
            if floor in places and self._alarms.isdisjoint(places[floor]):
                return places[floor]
        return self._refuges[car.number]  # all of them burn, so to move again gains nothing
