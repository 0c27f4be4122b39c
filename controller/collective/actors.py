"""Puts the built-in programs into the plant: the actors of the collective model."""

from collections.abc import Iterator, Sequence, Set
from functools import partial

from controller.building.banks import Bank
from controller.building.site import Site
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
from controller.signals.addresses import CAR, DISPATCHER, GENERATOR, hall_address, wiring_of
from controller.signals.io import Firmware


def bank_actors(
    site: Site,
    algorithms: Sequence[Plugin],
    manual: Manual,
    watched: Set[str],
    firmware: Firmware | None,
) -> list[Actor]:
    """Returns the actors of all banks. `watched` are those that people weigh against other ways."""
    wiring = wiring_of(site.config)
    firmware = firmware or Firmware(
        partial(CollectiveCar, wiring=wiring), partial(CollectiveFloor, wiring=wiring)
    )
    actors: list[Actor] = []
    for bank, algorithm in zip(site.banks, algorithms, strict=True):
        asks = _asks_outside(manual, bank.name)
        actors += _of_bank(site, bank, algorithm, asks, bank.name in watched, firmware)
    return actors


def _asks_outside(manual: Manual, bank: str) -> Asks | None:
    if isinstance(manual, ManualBank):
        return manual.wanted if manual.name == bank else None
    return _always if manual else None


def _always(view: View) -> bool:
    return True


def _of_bank(
    site: Site,
    bank: Bank,
    algorithm: Plugin,
    asks: Asks | None,
    watched: bool,
    firmware: Firmware,
) -> Iterator[Actor]:
    traits, named = Traits.of(algorithm.instance), bool(site.config.banks)
    # Without [banks] and with one deck, the bank's numbers are the building's.
    renumbers = named or bank.decks > 1
    by_deck = [
        Numbering(site, bank, named, n).renumber if renumbers else None for n in range(bank.decks)
    ]
    suffix = f" of {bank.name}" if len(site.banks) > 1 else ""
    for spec in bank.cars:
        yield Elevator(
            address=CAR[spec.number],
            name=f"car {spec.number}",
            translate=by_deck[0],
            spec=spec,
            watched=watched,
            bank=bank,
            program=firmware.car(spec, bank, not traits.follows_runs_only),
        )
    keyed_floors = frozenset(bank.local_floors) if traits.keypads else bank.local_special_floors
    for floor, (number, deck) in bank.local.items():
        yield Hall(
            address=hall_address(bank, number, deck),
            name=f"floor {floor}{suffix}",
            translate=by_deck[deck],
            number=number,
            bank=bank,
            deck=deck,
            program=firmware.floor(number, deck, bank, traits.keypads),
            keyed_floors=keyed_floors,
            watched=watched,
            limited=site.config.building.floor_capacity is not None,
        )
    yield Dispatcher(
        address=DISPATCHER[bank.index],
        name=f"dispatcher{suffix}",
        translate=by_deck[0],
        bank=bank,
        algorithm=algorithm,
        wiring=wiring_of(site.config),
        asks_outside=asks,
    )
    yield Generator(address=GENERATOR[bank.index], name=f"generator{suffix}", cars=bank.local_cars)
