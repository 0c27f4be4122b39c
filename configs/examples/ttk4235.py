"""A lab controller for one car, by the rules ttk4235.

hoistway judge --rules ttk4235 --program ttk4235.py:Elevator
"""

UP, DOWN, CAB = 0, 1, 2  # the buttons
HALL_BUTTON = {1: UP, -1: DOWN}  # by direction
DOOR_TIME = 3.0


class Elevator:
    period = 0.02  # seconds between two scans

    def __init__(self, io):
        self.io = io
        self.buttons = [(button, floor) for floor in range(io.floors) for button in (UP, DOWN, CAB)]
        self.calls = set()
        # A floor, or halfway between two. None until the car has found a floor.
        self.position = None
        self.direction = -1  # of its present run, or else its last
        self.motor = 0
        self.leaving = False  # it is on a floor's sensor, and has chosen to go on
        self.door_open = False
        self.door_closes_at = 0.0

    def scan(self):
        floor = self.io.floor_sensor()
        self.track(floor)
        stopped = self.io.stop_button()
        if stopped:
            self.emergency_stop(floor)
        elif self.position is None:
            self.find_a_floor()
        else:
            self.take_calls()
            self.serve(floor)
        self.leaving = floor is not None and self.motor != 0
        self.io.set_stop_lamp(stopped)
        self.write_outputs()

    def track(self, floor):
        if floor is not None:
            self.position = floor
            self.io.set_floor_indicator(floor)
        elif isinstance(self.position, int):  # it has just left a floor
            self.position += self.direction / 2

    def find_a_floor(self):
        self.motor = -1

    def emergency_stop(self, floor):
        self.motor = 0
        self.calls.clear()
        if floor is not None:
            self.open_door()

    def take_calls(self):
        self.calls.update(button for button in self.buttons if self.io.button(*button))

    def serve(self, floor):
        # If it stopped as it was leaving, it might be off the sensor by the time the motor heard.
        if floor is not None and not self.leaving and self.stops_at(floor):
            self.motor = 0
            self.open_door()
            self.clear(floor)
        elif self.door_open:
            self.mind_the_door()
        else:
            self.move()

    def stops_at(self, floor):
        here = {button for button, called in self.calls if called == floor}
        if self.motor and self.has_calls_toward(self.direction):
            return bool(here & {CAB, HALL_BUTTON[self.direction]})
        return bool(here)

    def clear(self, floor):
        self.calls -= {(button, floor) for button in (UP, DOWN, CAB)}

    def open_door(self):
        self.door_open, self.door_closes_at = True, self.io.now + DOOR_TIME

    def mind_the_door(self):
        if self.io.obstruction():
            self.open_door()
        elif self.io.now >= self.door_closes_at:
            self.door_open = False

    def move(self):
        """On while there are calls ahead, and then back."""
        if not self.has_calls_toward(self.direction) and self.has_calls_toward(-self.direction):
            self.direction = -self.direction
        self.motor = self.direction if self.has_calls_toward(self.direction) else 0

    def has_calls_toward(self, direction):
        return any((floor - self.position) * direction > 0 for _, floor in self.calls)

    def write_outputs(self):
        self.io.set_motor(self.motor)
        self.io.set_door_lamp(self.door_open)
        for button in self.buttons:
            self.io.set_button_lamp(*button, button in self.calls)
