"""A solution to each challenge. Each adds to an earlier one only what that challenge teaches."""


def useful_floors(view):
    has_room = view.occupancy < view.capacity
    return [*view.inside_requests, *(view.outside_requests if has_room else ())]


class NearestFloor:
    def pick_floor_to_stop_at(self, view):
        here = view.current_floor
        return min(useful_floors(view), key=lambda floor: abs(floor - here), default=here)


class Sweep:
    def __init__(self):
        self.step = 1

    def pick_floor_to_stop_at(self, view):
        here, floors = view.current_floor, useful_floors(view)
        if not any((floor - here) * self.step > 0 for floor in floors):
            self.step = -self.step
        ahead = [floor for floor in floors if (floor - here) * self.step > 0]
        return min(ahead, key=lambda floor: abs(floor - here), default=here)


class NearestCar:
    def assign(self, view):
        answer = {}
        for call in view.calls:
            cars = [car for car in view.cars if car.available and car.number in call.cars]
            if cars and self.needs_a_car(view, call):
                answer[call] = min(cars, key=lambda car: self.cost(view, car, call)).number
        return answer

    def needs_a_car(self, view, call):
        return call.car is None or not view.is_available(call.car)

    def cost(self, view, car, call):
        return abs(car.floor - call.floor)


class Soonest(NearestCar):
    def cost(self, view, car, call):
        return view.eta(car, call)


class SecondThoughts(Soonest):
    def needs_a_car(self, view, call):
        return True


class Thrifty(SecondThoughts):
    def cost(self, view, car, call):
        return view.eta(car, call) + (30 if car.direction is None else 0)


class BackToLobby(SecondThoughts):
    def park(self, view):
        return {car.number: view.lobby for car in view.idle_cars}


def middle_of_part(index, parts, view):
    return 1 + int((index + 0.5) * view.floors / parts)


class Posts(SecondThoughts):
    def park(self, view):
        idle = [car.number for car in view.idle_cars]
        return {number: middle_of_part(number - 1, len(view.cars), view) for number in idle}


class SpareTheRareCar(SecondThoughts):
    def cost(self, view, car, call):
        return view.eta(car, call) + (60 if car.number == 1 else 0)


class Sectors(BackToLobby):
    keypads = True

    def cost(self, view, car, call):
        sector = 1 + (call.destination - 2) * len(view.cars) // (view.floors - 1)
        return abs(car.number - sector)


class CloseTheRanks(SecondThoughts):
    def park(self, view):
        idle = sorted(view.idle_cars, key=lambda car: car.floor)
        return {car.number: middle_of_part(n, len(idle), view) for n, car in enumerate(idle)}


class Steady(SecondThoughts):
    def cost(self, view, car, call):
        return view.eta(car, call) - (15 if car.number == call.car else 0)


class Timetable(SecondThoughts):
    FLOORS, CLASS_S, EARLY_S = (12, 3, 9, 14, 5, 1), 200, 20

    def next_class(self, view):
        return int((view.now + self.EARLY_S) // self.CLASS_S)

    def park(self, view):
        floor = self.FLOORS[min(self.next_class(view), len(self.FLOORS) - 1)]
        return {car.number: floor for car in view.idle_cars}

    def wake_at(self, view):
        return (self.next_class(view) + 1) * self.CLASS_S - self.EARLY_S
