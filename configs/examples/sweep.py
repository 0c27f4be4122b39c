"""An example moving algorithm, for the rounds model.

hoistway rounds --quiet --set dispatch.algorithm=sweep.py:Sweep
"""


class Sweep:
    """Each car goes from the bottom to the top and back, whoever is waiting."""

    # A constructor that takes `random` is given a seeded stream, so that runs still repeat.
    def __init__(self, random):
        self.random = random
        self.steps = {}

    def move_elevators(self, elevators, waiting):
        """Answer 1, -1 or 0 for each car. `waiting` maps every floor to its people."""
        for index, elevator in enumerate(elevators):
            if elevator.floor == len(waiting):
                self.steps[index] = -1
            elif elevator.floor == 1:
                # Sometimes wait a round, so that the cars spread out.
                self.steps[index] = 1 if self.random.random() < 0.7 else 0
        return [self.steps[index] for index in range(len(elevators))]
