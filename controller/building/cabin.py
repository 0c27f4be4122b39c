"""The people in a car. They are the world outside the control program, which only weighs them."""

from typing import NamedTuple

from attrs import define, field

from controller.building.addresses import FLOOR
from controller.building.machinery import Machinery
from controller.building.messages import Person, PutOut
from controller.building.supervisor import Supervisor
from controller.trace.events import Leaving, PersonBoarded, PersonLeft


class TransferDone(NamedTuple):
    pass


@define
class Cabin:
    car: Machinery
    supervisor: Supervisor
    _riders: list[Person] = field(factory=list)  # in boarding order

    def take_in(self, person: Person) -> None:
        car = self.car
        car.scale.step_in()
        self._riders.append(person)
        car.emit(
            PersonBoarded(car.actor.t, "person_boarded", person.number, car.number, car.drive.floor)
        )
        car.press(person.destination)
        self.fill_doorway(person.boarding_us)

    def let_one_out(self) -> None:
        """Called while the door is open and nobody is passing."""
        floor = self.car.drive.floor
        for rider in self._riders:
            if rider.destination == floor:
                self._let_out(rider, "delivered")
                return
        at_refuge = self.supervisor.at_refuge
        if self._riders and (at_refuge or self.supervisor.mode.empties):
            fleeing = at_refuge and self.car.fire_recall
            self._let_out(self._riders[0], "evacuated" if fleeing else "put_out")

    def _let_out(self, rider: Person, reason: Leaving) -> None:
        car, floor = self.car, self.car.drive.floor
        self._riders.remove(rider)
        car.scale.step_out()
        car.emit(PersonLeft(car.actor.t, "person_left", rider.number, car.number, floor, reason))
        if reason == "put_out":
            car.actor.send(FLOOR[floor], PutOut(rider))
        self.fill_doorway(rider.leaving_us)

    def fill_doorway(self, microseconds: int) -> None:
        self.car.passing = True
        self.car.actor.after(microseconds, TransferDone())
