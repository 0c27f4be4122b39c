"""Nearest car: the textbook figure of suitability. It counts floors, not stops."""

from typing import ClassVar

from mypy_extensions import mypyc_attr

from controller import Call, Car, View


@mypyc_attr(allow_interpreted_subclasses=True)
class NearestCar:
    follows_runs_only: ClassVar[bool] = True

    def assign(self, view: View) -> dict[Call, int]:
        answer = {}
        for call in view.calls:
            needs_car = call.car is None or not view.is_available(call.car)
            if needs_car and (free := [car for car in view.cars if _can_take(car, call)]):
                answer[call] = max(free, key=lambda car: _score(car, call, view.floors)).number
        return answer


def _can_take(car: Car, call: Call) -> bool:
    return car.available and car.number in call.cars


def _score(car: Car, call: Call, floors: int) -> int:
    ahead = car.floor - call.floor if car.direction == "down" else call.floor - car.floor
    if car.direction and ahead < 0:
        return 1
    return floors - abs(ahead) + (car.direction == call.direction)
