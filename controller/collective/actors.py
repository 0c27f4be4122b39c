"""Puts the built-in programs into the plant: the actors of the collective model."""

from collections.abc import Iterator, Sequence, Set

from controller.building.layout import Bank, Layout
from controller.building.site import Site
from controller.config.banks import SiteBank
from controller.config.schema import Config
from controller.control.car.program import CollectiveCar
from controller.control.floor import CollectiveFloor
from controller.control.group.dispatcher import Asks, Dispatcher
from controller.dispatch.plugins import Plugin
from controller.dispatch.protocol import Traits
from controller.dispatch.view import View
from controller.events.numbering import Numbering
from controller.kernel.actor import Actor
from controller.plant.elevator import Elevator
from controller.plant.generator import Generator
from controller.plant.hall import Hall
from controller.run.model import Manual, ManualBank
from controller.signals.io import Firmware


def bank_actors(
    config: Config,
    site: Site,
    layout: Layout,
    algorithms: Sequence[Plugin],
    manual: Manual,
    watched: Set[str],
    firmware: Firmware | None,
) -> list[Actor]:
    """Returns the actors of all banks. `watched` are those that people weigh against other ways."""
    firmware = firmware or Firmware(CollectiveCar, CollectiveFloor)
    actors: list[Actor] = []
    for bank, algorithm in zip(site.banks, algorithms, strict=True):
        own, asks = layout.banks[bank.name], _asks_outside(manual, bank.name)
        actors += _of_bank(config, site, bank, own, algorithm, asks, bank.name in watched, firmware)
    return actors


def _asks_outside(manual: Manual, bank: str) -> Asks | None:
    if isinstance(manual, ManualBank):
        return manual.wanted if manual.name == bank else None
    return _always if manual else None


def _always(view: View) -> bool:
    return True


def _of_bank(
    config: Config,
    site: Site,
    given: SiteBank,
    bank: Bank,
    algorithm: Plugin,
    asks: Asks | None,
    watched: bool,
    firmware: Firmware,
) -> Iterator[Actor]:
    traits, named = Traits.of(algorithm.instance), bool(config.banks)
    # Without [banks] and with one deck, the bank's numbers are the building's.
    renumbers = named or bank.decks > 1
    by_deck = [
        Numbering(site, given, named, n).renumber if renumbers else None for n in range(bank.decks)
    ]
    suffix = f" of {bank.name}" if len(site.banks) > 1 else ""
    for car, spec in zip(given.cars, bank.cars.values(), strict=True):
        yield Elevator(
            address=spec.address,
            name=f"car {car.number}",
            translate=by_deck[0],
            spec=spec,
            watched=watched,
            bank=bank,
            program=firmware.car(spec, bank, not traits.follows_runs_only),
        )
    keyed_floors = frozenset(bank.floors) if traits.keypads else bank.special_floors
    for floor, (number, deck, address) in bank.entry.items():
        yield Hall(
            address=address,
            name=f"floor {floor}{suffix}",
            translate=by_deck[deck],
            number=number,
            bank=bank,
            deck=deck,
            program=firmware.floor(number, deck, bank, traits.keypads),
            keyed_floors=keyed_floors,
            watched=watched,
            limited=config.building.floor_capacity is not None,
        )
    yield Dispatcher(
        address=bank.dispatcher,
        name=f"dispatcher{suffix}",
        translate=by_deck[0],
        bank=bank,
        algorithm=algorithm,
        asks_outside=asks,
    )
    yield Generator(address=bank.generator, name=f"generator{suffix}", cars=bank.cars)
