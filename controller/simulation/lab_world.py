"""The world of the teaching lab: the actors of its plant, and when a run of it is over."""

from controller.config.schema import Config
from controller.config.site import Site
from controller.dispatch.plugins import Plugin
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.model.addresses import CAR, FLOOR, LAB
from controller.model.layout import Layout
from controller.plant.lab.lab import Forwarder, Lab
from controller.simulation.world import World

PATIENCE_US_PER_FLOOR = 20 * SECOND  # more than the rules allow, so that they have had their say


def lab_actors(config: Config, site: Site, layout: Layout, program: Plugin | None) -> list[Actor]:
    [bank] = layout.banks.values()
    return [
        *(Forwarder(address=FLOOR[n], name=f"floor {n}") for n in site.floor_numbers),
        *(Forwarder(address=CAR[n], name=f"car {n}") for n in site.cars),
        Lab(address=LAB, name="lab", config=config, bank=bank, program=program),
    ]


class LabWorld(World):
    def __init__(self, config: Config, actors: list[Actor]) -> None:
        [self.lab] = [each for each in actors if isinstance(each, Lab)]
        super().__init__(config, actors, PATIENCE_US_PER_FLOOR * max(4, len(self.lab.bank.floors)))

    @property
    def stalled(self) -> bool:
        return self._drains and self.lab.has_work

    def goes_on_until(self) -> int | None:
        """A controller never falls silent, so the end is looked for at every whole second."""
        now = self.clock.now
        if now < self.duration_us:
            return self.duration_us
        self._note_progress(
            max(self.lab.last_progress_us, *(m.last_progress_us for m in self._movers))
        )
        if self.stalled and now < self._gives_up_at_us:
            return (now // SECOND + 1) * SECOND
        return None
