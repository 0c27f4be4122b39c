"""The people in a car. They are the world outside the control program, which only weighs them."""

from attrs import define, field

from controller.building.addresses import FLOOR
from controller.building.machinery import Machinery
from controller.building.messages import Person, PutOut
from controller.building.supervisor import Supervisor
from controller.trace.events import Leaving, PersonBoarded, PersonLeft


@define
class Cabin:
    car: Machinery
    supervisor: Supervisor
    _riders: dict[int, list[Person]] = field(factory=dict)  # by destination, in boarding order

    def take_in(self, person: Person) -> None:
        car, actor = self.car, self.car.actor
        car.scale.step_in()
        self._riders.setdefault(person.destination, []).append(person)
        actor.events.append(
            PersonBoarded(actor.t, "person_boarded", person.number, car.number, car.drive.floor)
        )
        car.press(person.destination)
        car.passing_until_us = actor.now + person.boarding_us

    def let_out(self) -> bool:
        """With the door open: one at a time, as the doorway is free. Whether any have yet to go."""
        car, floor = self.car, self.car.drive.floor
        everyone = self.supervisor.puts_everyone_out
        while floor in self._riders or (everyone and self._riders):
            if car.actor.now < car.passing_until_us:
                return True
            if floor in self._riders:
                self._let_one_out(floor, "delivered")
            else:
                fleeing = car.fire_recall and self.supervisor.at_refuge
                self._let_one_out(next(iter(self._riders)), "evacuated" if fleeing else "put_out")
        return False

    def _let_one_out(self, destination: int, reason: Leaving) -> None:
        car, actor, floor = self.car, self.car.actor, self.car.drive.floor
        rider = self._riders[destination].pop(0)
        if not self._riders[destination]:
            del self._riders[destination]
        car.scale.step_out()
        actor.events.append(
            PersonLeft(actor.t, "person_left", rider.number, car.number, floor, reason)
        )
        if reason == "put_out":
            actor.send(FLOOR[floor], PutOut(rider))
        car.passing_until_us = actor.now + rider.leaving_us
