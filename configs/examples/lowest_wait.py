"""An example dispatcher, for the collective model.

hoistway office --quiet --set dispatch.algorithm=lowest_wait.py:LowestWait
"""


class LowestWait:
    # Keywords come from the config: [dispatch] options.LowestWait = {per_rider = 2}
    def __init__(self, per_rider=1.0):
        self.per_rider = per_rider

    def assign(self, view):
        """Answer {call: car number}. A call that is left out keeps the car it has."""
        cars = [car for car in view.cars if car.available]
        answer = {}
        for call in view.calls:
            if cars and (call.car is None or not view.is_available(call.car)):
                # view.eta follows the car's route; every rider would be held up by the stop.
                costs = {
                    car.number: view.eta(car, call) + self.per_rider * car.load for car in cars
                }
                answer[call] = min(costs, key=costs.get)
        return answer

    def park(self, view):
        """Optional. Answer {car number: floor} for cars with nothing to do."""
        return {car.number: view.lobby for car in view.idle_cars}
