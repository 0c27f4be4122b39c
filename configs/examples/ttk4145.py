"""A lab controller for several cars that agree among themselves, by the rules ttk4145.

    hoistway judge --rules ttk4145 --program ttk4145.py:Elevator --cars 3

There is no master. Each car broadcasts all that it knows, all the time, so a lost packet costs
only a delay. From that, every car works out who should take which call, in the same way.
"""

UP, DOWN, CAB = 0, 1, 2  # the buttons
HALL_BUTTON = {1: UP, -1: DOWN}  # by direction
DOOR_TIME = 3.0
FLOOR_TIME = 2.5
STUCK_AFTER = 3.0  # seconds of running with no change of the floor sensor
BROADCAST_EVERY = 0.1
SILENT_AFTER = 1.5  # a car that has not been heard for this long is dead or cut off
OVERDUE_AFTER = 20.0  # every car goes for a call this old, in case they see things differently


class HallCalls:
    """For each button, how often it was pressed on each panel, and how many of those were served.

    The counts only grow, so to merge two views is to take the larger of each. Messages may then be
    late, doubled or lost, and a car that was cut off cannot undo a press that it has not seen.
    """

    def __init__(self, floors, cars):
        self.buttons = [(button, floor) for floor in range(floors) for button in (UP, DOWN)]
        self.places = {b: range(n * cars, (n + 1) * cars) for n, b in enumerate(self.buttons)}
        self.pressed = [0] * len(self.buttons) * cars
        self.served = [0] * len(self.buttons) * cars

    def waiting(self):
        if self.pressed == self.served:
            return []
        return [button for button in self.buttons if self.is_known_to(button, self.pressed)]

    def is_known_to(self, button, pressed):
        """Whether a car with these counts knows of a press that is still to be served."""
        return any(pressed[n] > self.served[n] for n in self.places[button])

    def press(self, button, car):
        own = self.places[button][car - 1]
        self.pressed[own] = self.served[own] + 1

    def serve(self, button):
        for n in self.places[button]:
            self.served[n] = self.pressed[n]

    def merge(self, view):
        self.pressed = list(map(max, self.pressed, view["pressed"]))
        self.served = list(map(max, self.served, view["served"]))


class Elevator:
    period = 0.05  # seconds between two scans

    def __init__(self, io):
        self.io = io
        self.halls = HallCalls(io.floors, io.cars)
        self.cab = set()
        self.lit = {}  # the hall calls that are promised, each since when
        self.mine = set()  # those of them that this car is to take
        self.peers = {}  # by car: when it was last heard, and what it said
        self.floor = None  # the last that it was at
        self.sensor = None
        self.progress_at = io.now
        self.direction = -1  # of its present run, or else its last
        self.motor = 0
        self.leaving = False  # it is on a floor's sensor, and has chosen to go on
        self.door_open = io.floor_sensor() is not None and io.obstruction()
        self.door_closes_at = 0.0
        self.announced = False  # people at this stop have been told its direction
        self.broadcast_at = io.now
        self.saved = None
        self.restore()

    def scan(self):
        self.listen()
        self.read_buttons()
        self.track()
        self.promise()
        if self.floor is None:
            self.find_a_floor()
        else:
            self.mine = {button for button in self.lit if self.should_take(button)}
            self.serve()
        self.leaving = self.sensor is not None and self.motor != 0
        self.save()  # before a lamp promises anything
        self.write_outputs()
        self.tell()

    # Agreeing.

    def listen(self):
        for car, view in self.io.receive():
            self.halls.merge(view)
            self.peers[car] = self.io.now, view
        for car, (heard_at, _) in list(self.peers.items()):
            if self.io.now > heard_at + SILENT_AFTER:
                del self.peers[car]

    def tell(self):
        if self.io.cars > 1 and self.io.now >= self.broadcast_at:
            self.broadcast_at = self.io.now + BROADCAST_EVERY
            self.io.broadcast(self.calls() | self.whereabouts())

    def promise(self):
        """A lamp is lit once every car in reach knows of its call, so none can die with it."""
        views = [view for _, view in self.peers.values()]
        self.lit = {
            button: self.lit.get(button, self.io.now)
            for button in self.halls.waiting()
            if button in self.lit
            or all(self.halls.is_known_to(button, v["pressed"]) for v in views)
        }

    def should_take(self, button):
        if self.io.now > self.lit[button] + OVERDUE_AFTER:
            return True
        cars = {car: view for car, (_, view) in self.peers.items()}
        cars[self.io.car] = self.whereabouts() | {"cab": self.cab}
        return self.io.car == min(cars, key=lambda car: (self.cost(cars[car], *button), car))

    def cost(self, view, button, floor):
        """Roughly the seconds until that car could be there."""
        if not view["able"]:
            return float("inf")
        position, direction = view["position"], view["direction"]
        end = max([position, *view["cab"]], key=lambda each: each * direction)
        on_the_way = (floor - position) * direction >= 0 and button == HALL_BUTTON[direction]
        floors = abs(floor - position) if on_the_way else abs(end - position) + abs(floor - end)
        return floors * FLOOR_TIME + len(view["cab"]) * DOOR_TIME

    def whereabouts(self):
        stuck = self.io.now > self.progress_at + STUCK_AFTER
        blocked = self.door_open and self.io.obstruction()
        return {
            "able": self.floor is not None and not (stuck or blocked),
            "position": (self.floor or 0) + (self.direction / 2 if self.sensor is None else 0),
            "direction": self.direction,
        }

    # Remembering.

    def calls(self):
        halls = self.halls
        return {
            "pressed": list(halls.pressed),
            "served": list(halls.served),
            "cab": sorted(self.cab),
        }

    def save(self):
        if (calls := self.calls()) != self.saved:
            self.saved = calls
            self.io.save(calls)

    def restore(self):
        if (calls := self.io.load()) and len(calls["pressed"]) == len(self.halls.pressed):
            self.halls.merge(calls)
            self.cab = set(calls["cab"])
            self.lit = dict.fromkeys(self.halls.waiting(), self.io.now)

    # Driving.

    def read_buttons(self):
        for floor in range(self.io.floors):
            if self.io.button(CAB, floor):
                self.cab.add(floor)
        for button in self.halls.buttons:
            if self.io.button(*button):
                self.halls.press(button, self.io.car)

    def track(self):
        sensor = self.io.floor_sensor()
        if sensor != self.sensor or not self.motor:
            self.progress_at = self.io.now
        self.sensor = sensor
        if sensor is not None:
            self.floor = sensor
            self.io.set_floor_indicator(sensor)

    def find_a_floor(self):
        self.motor = -1

    def serve(self):
        # It runs on to the next floor, and decides there. If it stopped as it was leaving one,
        # it might be off the sensor by the time that the motor heard.
        if self.sensor is None or self.leaving:
            return
        if self.door_open:
            self.mind_the_door()
        elif self.stops_here():
            self.motor, self.announced = 0, False
            self.open_door()
            self.clear()
        else:
            self.move()

    def stops_here(self):
        ahead, behind = self.hall_here(self.direction), self.hall_here(-self.direction)
        turns = behind in self.mine and not self.has_calls_toward(self.direction)
        return self.floor in self.cab or ahead in self.mine or turns

    def clear(self):
        """The cab call, and the hall call in the direction that the car will go."""
        if self.floor in self.cab:
            self.cab.remove(self.floor)
            self.open_door()
        if not self.announced and self.wants_to_turn():
            self.direction = -self.direction
        if (button := self.hall_here(self.direction)) in self.lit:
            self.halls.serve(button)
            del self.lit[button]
            self.announced = True
            self.open_door()

    def wants_to_turn(self):
        goes_on = self.hall_here(self.direction) in self.lit or self.has_calls_toward(
            self.direction
        )
        behind = self.hall_here(-self.direction) in self.lit
        return not goes_on and (behind or self.has_calls_toward(-self.direction))

    def open_door(self):
        self.door_open, self.door_closes_at = True, self.io.now + DOOR_TIME

    def mind_the_door(self):
        if self.io.obstruction():
            self.open_door()
        if self.io.now >= self.door_closes_at:
            self.announced = False  # now it may turn, which keeps the door open
        self.clear()
        self.door_open = self.io.now < self.door_closes_at

    def move(self):
        if not self.has_calls_toward(self.direction) and self.has_calls_toward(-self.direction):
            self.direction = -self.direction
        self.motor = self.direction if self.has_calls_toward(self.direction) else 0

    def hall_here(self, direction):
        return HALL_BUTTON[direction], self.floor

    def has_calls_toward(self, direction):
        floors = [*self.cab, *(floor for _, floor in self.mine)]
        return any((floor - self.floor) * direction > 0 for floor in floors)

    def write_outputs(self):
        io = self.io
        io.set_motor(self.motor)
        io.set_door_lamp(self.door_open)
        for floor in range(io.floors):
            io.set_button_lamp(CAB, floor, floor in self.cab)
        for button in self.halls.buttons:
            io.set_button_lamp(*button, button in self.lit)
