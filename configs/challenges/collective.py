class Mine:
    def assign(self, view):
        """Answer {call: car number}. A call that is left out keeps the car that it has.

        view   now, floors, lobby, calls, cars, idle_cars, eta(car, call)
        call   floor, direction, since, car (a number, or None), cars (those that can serve it)
        car    number, floor, direction (None when idle), load, capacity, serves, available
        """
        answer = {}
        for call in view.calls:
            needs_a_car = call.car is None or not view.is_available(call.car)
            cars = [car for car in view.cars if car.available and car.number in call.cars]
            if needs_a_car and cars:
                best = min(cars, key=lambda car: self.cost(view, car, call))
                answer[call] = best.number
        return answer

    def cost(self, view, car, call):
        """The call goes to the car for which this is least."""
        return car.number
