"""Times that a car cannot beat. They cost far less than a route, and rule out most cars."""

from controller import Call, Car, View


def shortest_stop(view: View, car: Car) -> float:
    """From coming to rest until it moves again."""
    timing = view.timing_of(car)
    door = timing.opening - timing.pre_opening + timing.dwell + timing.closing
    return door + timing.start_delay


def earliest(view: View, car: Car, call: Call, soonest: float) -> float:
    """Add to the car's `view.soonest` for the call the stops that its riders must make first."""
    stops, direction, here, goal = car.car_calls, car.direction, car.floor, call.floor
    if not (stops and direction):
        return soonest
    # Floors are counted ahead of the car, so that both directions read alike.
    sign = 1 if direction == "up" else -1
    to_goal, nearest = sign * (goal - here), 0 if car.run else 1
    ahead = [sign * (floor - here) for floor in stops if sign * (floor - here) >= nearest]
    farthest = max(ahead, default=0)
    on_its_way = call.direction == direction and to_goal >= 0
    if not ahead or on_its_way or to_goal >= farthest:
        return soonest + sum(floors < to_goal for floors in ahead) * shortest_stop(view, car)
    turn = here + sign * farthest
    back = view.timing_of(car).flights(turn)[goal]
    return view.soonest(car, turn) + len(ahead) * shortest_stop(view, car) + back
