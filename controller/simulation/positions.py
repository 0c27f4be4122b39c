"""Where each car is at this moment, in the building's floors."""

from controller.model.addresses import CAR
from controller.plant.elevator import Elevator
from controller.simulation.lab_world import LabWorld
from controller.simulation.simulation import Simulation
from devices.express_shaft import FloorMap


def positions(simulation: Simulation) -> dict[int, float]:
    """Nothing for a tick model, whose cars are always where their last event left them."""
    world, now = simulation.world, simulation.clock.now
    if isinstance(world, LabWorld):
        return {number: car.position_at(now) for number, car in world.lab.cars.items()}
    found = {}
    for bank in simulation.site.banks:
        floors = FloorMap(tuple(place[0] for place in bank.places))
        for car in bank.cars:
            if isinstance(actor := world.clock.actors.get(CAR[car.number]), Elevator):
                found[car.number] = floors.in_building(actor.position_at(now))
    return found
