"""The teaching lab as a model: its actors, its monitor, and when a run of it is over."""

from collections.abc import Sequence

from controller.analysis.audit import Audit
from controller.analysis.scene import Scene
from controller.config.schema import Config
from controller.dispatch.plugins import Plugin, load_program
from controller.errors import InputError, blaming
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.lab.console import LabParser
from controller.lab.picture import LabPicture
from controller.model.addresses import CAR, FLOOR, LAB, SWITCHBOARD
from controller.model.lab import Signal
from controller.model.layout import Layout
from controller.plant.lab.lab import Forwarder, Lab
from controller.plant.scheduler import Scheduler
from controller.plant.switchboard import Switchboard
from controller.run.model import Model
from controller.run.world import World
from controller.simulation.inputs import Inputs
from controller.trace.events import Event

TIMEOUT_US_PER_FLOOR = 20 * SECOND  # more than the rules allow, so that they speak first


class LabModel(Model):
    def load_plugins(self, given: object = None) -> list[Plugin]:
        if given is not None:
            raise InputError("the lab takes no algorithm; its controller is lab.program")
        assert self.config.lab is not None
        with blaming("lab.program"):
            return [load_program(self.config.lab.program)] if self.config.lab.program else []

    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> "LabWorld":
        config, site = self.config, self.site
        layout = Layout.of(config, site)
        [bank] = layout.banks.values()
        program = plugins[0] if plugins else None
        return LabWorld(
            config,
            Lab(address=LAB, name="lab", config=config, bank=bank, program=program),
            self._scheduler(inputs, bank.door_kinds),
            Switchboard(
                address=SWITCHBOARD, name="switchboard", config=config, site=site, layout=layout
            ),
        )

    def audit(self, file_times_us: Sequence[int] = (), skipped_rows: int = 0) -> "LabAudit":
        return LabAudit(self.config, self.site, file_times_us, skipped_rows)

    def parser(self) -> LabParser:
        return LabParser(self.config, self.site)

    def picture(self, scene: Scene) -> LabPicture:
        return LabPicture(self.site, scene)


class LabWorld(World):
    """After `duration` it serves those who are left, until nothing is achieved for too long."""

    def __init__(
        self, config: Config, lab: Lab, scheduler: Scheduler, switchboard: Switchboard
    ) -> None:
        forwarders: list[Actor] = [
            *(Forwarder(address=FLOOR[n], name=f"floor {n}") for n in lab.bank.floors),
            *(Forwarder(address=CAR[n], name=f"car {n}") for n in lab.bank.cars),
        ]
        super().__init__(config, [lab, scheduler, switchboard, *forwarders])
        self.lab, self._movers, self._drains = lab, (lab, scheduler, switchboard), config.drain
        self._timeout_us = TIMEOUT_US_PER_FLOOR * max(4, len(lab.bank.floors))
        self._disturbed_us = 0

    def goes_on_until(self) -> int | None:
        """A controller never falls silent, so the end is looked for at every whole second."""
        now = self.clock.now
        if now < self.duration_us:
            return self.duration_us
        progress = (mover.last_progress_us for mover in self._movers)
        gives_up_at_us = max(self.duration_us, self._disturbed_us, *progress) + self._timeout_us
        return (now // SECOND + 1) * SECOND if self.stalled and now < gives_up_at_us else None

    @property
    def stalled(self) -> bool:
        return self._drains and self.lab.has_work

    def disturb(self, to: int, message: object) -> None:
        super().disturb(to, message)
        self._disturbed_us = self.clock.now

    def signal(self, event: Event) -> None:
        self.clock.inject(LAB, Signal(event))

    def positions(self) -> dict[int, float]:
        return {number: car.position_at(self.clock.now) for number, car in self.lab.cars.items()}


class LabAudit(Audit):
    _told = 0

    def advance(self, now: float) -> list[str]:
        if not self.lab:
            return []
        self.lab.advance(now)  # a controller also breaks rules by doing nothing
        news, self._told = self.lab.findings[self._told :], len(self.lab.findings)
        return [finding.text for finding in news]
