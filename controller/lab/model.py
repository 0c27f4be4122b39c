"""The teaching lab as a model: its actors, its monitor, and when a run of it is over."""

from collections.abc import Sequence

from attrs import asdict, evolve

from controller.building.site import Site
from controller.config.limits import MAX_LAB_CARS, MAX_LAB_FLOORS
from controller.config.schema import Config, Lab
from controller.dispatch.plugins import Plugin
from controller.dispatch.recipes import Recipes
from controller.errors import InputError, blaming
from controller.events.types import Event
from controller.kernel.actor import Actor
from controller.kernel.time import SECOND
from controller.lab.console import LabParser
from controller.lab.explain import LabExplainer
from controller.lab.picture import LabPicture
from controller.lab.plant import LAB, Forwarder, LabPlant, Signal
from controller.lab.programs import load_program
from controller.lab.rules.delays import HINDSIGHT_S
from controller.lab.rules.monitor import UNTOLD, LabMonitor
from controller.observe.audit import Audit
from controller.observe.figures import Violation
from controller.observe.scene import Scene
from controller.plant.scheduler import Scheduler
from controller.plant.switchboard import Switchboard
from controller.run.inputs import Inputs
from controller.run.model import Model, World
from controller.run.run import Run
from controller.signals.addresses import CAR, FLOOR, SWITCHBOARD

LAB_FAULTS = ("obstruct", "stop", "breakdown", "unplug")
TIMEOUT_US_PER_FLOOR = 20 * SECOND  # more than the rules allow, so that they speak first


class LabModel(Model):
    explainer = LabExplainer()

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        assert config.lab is not None
        self.table = config.lab  # the config's [lab]
        with blaming(config.source):
            _check_building(self.site, config.lab)

    def load_plugins(self, given: object = None, recipes: Recipes | None = None) -> list[Plugin]:
        if given is not None:
            raise InputError("the lab takes no algorithm; its controller is lab.program")
        with blaming("lab.program"):
            return [load_program(self.table.program)] if self.table.program else []

    def world(self, inputs: Inputs, plugins: Sequence[Plugin]) -> "LabWorld":
        config, site = self.config, self.site
        [bank] = site.banks
        program = plugins[0] if plugins else None
        plant = LabPlant(address=LAB, name="lab", config=config, bank=bank, program=program)
        actors = [
            self._scheduler(inputs, bank.door_kinds),
            Switchboard(address=SWITCHBOARD, name="switchboard", site=site),
            *(Forwarder(address=FLOOR[n], name=f"floor {n}") for n in site.floor_numbers),
            *(Forwarder(address=CAR[n], name=f"car {n}") for n in site.cars),
        ]
        return LabWorld(config, plant, actors)

    def config_for_replay(self) -> Config:
        return evolve(self.config, lab=evolve(self.table, program=None))

    def audit(self, skipped_rows: int = 0) -> "LabAudit":
        return LabAudit(self, skipped_rows)

    @property
    def untold(self) -> frozenset[str]:
        return super().untold | UNTOLD

    def description(self) -> list[str]:
        program, rules = self.table.program, self.table.rules
        name = f"the lab, with {program or 'a controller over TCP'}"
        return [name, f"rules {rules}" if rules else "no rules checked"]

    def parser(self) -> LabParser:
        return LabParser(self.site)

    def picture(self, scene: Scene) -> LabPicture:
        return LabPicture(self.site, scene)


def _check_building(site: Site, table: Lab) -> None:
    config = site.config
    every_floor = all(len(car.places) == len(site.floors) for car in site.cars.values())
    if config.banks or site.has_legs or not every_floor or site.banks[0].decks > 1:
        raise InputError(
            "the lab's cars have one deck and serve every floor, with no banks or walks; "
            "start from the config lab"
        )
    if len(site.floors) > MAX_LAB_FLOORS or len(site.cars) > MAX_LAB_CARS:
        raise InputError(f"the lab takes up to {MAX_LAB_FLOORS} floors and {MAX_LAB_CARS} cars")
    if table.rules == "ttk4235" and len(site.cars) > 1:
        raise InputError("the rules ttk4235 are for one car; those for several are ttk4145")
    for kind, rates in asdict(config.faults).items():
        if rates and kind not in LAB_FAULTS:
            raise InputError(f"faults.{kind}: the lab has only {', '.join(LAB_FAULTS)}")


class LabWorld(World):
    """After `duration` it serves those who are left, until nothing is achieved for too long."""

    def __init__(self, config: Config, plant: LabPlant, others: list[Actor]) -> None:
        super().__init__(config, [plant, *others])
        self.plant, self._drains = plant, config.drain
        self._movers = [each for each in others if isinstance(each, Scheduler | Switchboard)]
        self._timeout_us = TIMEOUT_US_PER_FLOOR * max(4, len(plant.bank.local_floors))
        self._disturbed_us = 0

    def goes_on_until(self) -> int | None:
        """Goes on a second at a time after `duration`, as a controller never falls silent."""
        now = self.clock.now
        if now < self.duration_us:
            return self.duration_us
        progress = [self.plant.last_progress_us, *(each.last_progress_us for each in self._movers)]
        gives_up_at_us = max(self.duration_us, self._disturbed_us, *progress) + self._timeout_us
        return (now // SECOND + 1) * SECOND if self.stalled and now < gives_up_at_us else None

    @property
    def stalled(self) -> bool:
        return self._drains and self.plant.has_work

    def disturb(self, to: int, message: object) -> None:
        super().disturb(to, message)
        self._disturbed_us = self.clock.now

    def signal(self, event: Event) -> None:
        self.clock.inject(LAB, Signal(event))

    def positions(self) -> dict[int, float]:
        return {number: car.position_at(self.clock.now) for number, car in self.plant.cars.items()}


def plant_of(run: Run) -> LabPlant:
    assert isinstance(run.world, LabWorld)
    return run.world.plant


class LabAudit(Audit):
    """Checks the course's rules, or none."""

    MEANINGLESS = ("empty_runs", "idle_beside_queue")

    def __init__(self, model: LabModel, skipped_rows: int) -> None:
        super().__init__(model.site, model.capacities, skipped_rows)
        self.monitor = LabMonitor(model.site) if model.table.rules else None
        self._told = 0  # findings
        self._wait_s = 0 if model.table.program else HINDSIGHT_S  # an excuse may yet come

    def feed(self, events: list[Event]) -> None:
        super().feed(events)
        if self.monitor:
            self.monitor.feed(events)

    def advance(self, now: float) -> list[str]:
        if self.monitor is None:
            return []
        self.monitor.advance(now)  # a controller also breaks rules by doing nothing
        news = [
            each for each in self.monitor.findings[self._told :] if each.t <= now - self._wait_s
        ]
        self._told += len(news)
        return [finding.text for finding in news]

    def violations(self) -> list[Violation]:
        return self.monitor.violations() if self.monitor else []

    def all_clear(self) -> str:
        if self.monitor is None:
            return "No rules were checked; see --rules."
        if any(each.excuse for each in self.monitor.findings):
            return "A possible breach was not judged because of a delay; run it again."
        return super().all_clear()

    def judgement(self) -> list[str]:
        if self.monitor is None:
            return []
        findings = self.monitor.findings
        is_clean = all(each.excuse for each in findings)
        return [*(each.text for each in findings), *([self.all_clear()] if is_clean else [])]
