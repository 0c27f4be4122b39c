"""Times that a car cannot beat. They cost far less than a route, and rule out most cars."""

from controller import Call, Car, View


def shortest_stop(view: View, car: Car) -> float:
    """From coming to rest until it moves again."""
    timing = view.timing_of(car)
    door = timing.opening - timing.pre_opening + timing.dwell + timing.closing
    return door + timing.start_delay


def earliest(view: View, car: Car, call: Call, soonest: float) -> float:
    """Add to the car's `view.soonest` for the call the stops that its riders must make first."""
    if not (car.car_calls and car.direction):
        return soonest
    # Floors are counted ahead of the car, so that both directions read alike.
    sign, here = 1 if car.direction == "up" else -1, car.floor
    goal, nearest = sign * (call.floor - here), 0 if car.run else 1
    stops = [ahead for floor in car.car_calls if (ahead := sign * (floor - here)) >= nearest]
    on_its_way = call.direction == car.direction and goal >= 0
    if not stops or on_its_way or goal >= max(stops):
        before = len([ahead for ahead in stops if ahead < goal])
        return soonest + before * shortest_stop(view, car) if before else soonest
    turn = here + sign * max(stops)
    back = view.timing_of(car).flights(turn)[call.floor]
    return view.soonest(car, turn) + len(stops) * shortest_stop(view, car) + back
