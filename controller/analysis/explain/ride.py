"""The ride that somebody waits for, and the cars that can give it."""

from attrs import frozen

from controller.config.site import Site
from controller.trace.events import Queued


@frozen
class Ride:
    bank: str
    named: bool  # whether the config names its banks
    origin: int
    destination: int
    stop: int  # where a car is when it serves the origin: the lower floor of a double deck's pair
    cars: tuple[int, ...]  # those of the bank that serve both floors
    every_car: bool  # whether that is all of them

    @classmethod
    def of(cls, site: Site, named: bool, queued: Queued, origin: int) -> "Ride":
        """The origin is not where they queued, if they have been put out since."""
        bank = next((each for each in site.banks if each.name == queued.bank), site.banks[0])
        ends = {origin, queued.destination}
        cars = [car for car in bank.cars if ends <= car.places.keys()]
        return cls(
            bank=bank.name,
            named=named,
            origin=origin,
            destination=queued.destination,
            stop=cars[0].stop_for(origin) if cars else origin,
            cars=tuple(car.number for car in cars),
            every_car=len(cars) == len(bank.cars),
        )
