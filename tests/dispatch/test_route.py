from random import Random

import pytest

from controller import Car, Rig, load_config, simulate
from controller.building.site import Site
from controller.dispatch.route import predict
from tests.bench import Trace, building, play
from tests.plug_ins import Spy


class Forecaster:
    """Gives every call to car 1, and keeps each forecast of when its doors will open."""

    def __init__(self):
        self.forecasts = []

    def assign(self, view):
        route = view.route(view.cars[0], view.calls)
        self.forecasts.append(
            (view.now, [(s.at, s.floor) for s in route if s.at > view.now + 1e-6])
        )
        return dict.fromkeys(view.calls, 1)


ONE_BANK = {"banks": {}, "populations": {}}
TRADE_TIMES = {"doors.pre_opening": 0.7, "doors.closing_delay": 2, "elevators.levelling_delay": 0.4}


@pytest.mark.parametrize(
    ("name", "times"),
    [("office", TRADE_TIMES), ("crites_barto", {}), ("three_floor", {}), ("hotel", ONE_BANK)],
)
async def test_with_no_new_calls_every_forecast_is_right_to_the_millisecond(name, times):
    keys = {"traffic.kind": "none", "duration": 0, "elevators.count": 1, "elevators.capacity": 9}
    config = load_config(name, keys | times | {"statistics": {}})
    floors = config.building.floors
    names = list(range(1, floors + 1) if isinstance(floors, int) else floors)
    checked = 0
    for seed in range(40):
        random, forecaster = Random(seed), Forecaster()
        async with Rig(config, forecaster) as rig:
            for _ in range(random.randint(1, 8)):
                await rig.send(f"wait {random.choice([0, 0.3, 1.7, 4.1])}")
                up, down = random.choice(names[:-1]), random.choice(names[1:])
                forecaster.forecasts.clear()
                await rig.send(random.choice([f"up {up}", f"down {down}", f"car 1 {up}"]))
            await rig.finish()
        openings = Trace(rig.events).of("door_opening", "floor")
        for now, forecast in forecaster.forecasts:
            actual = [
                (pytest.approx(t, abs=1e-3), floor) for t, floor in openings if t > now + 1e-6
            ]
            assert forecast == actual, (seed, now, forecast, openings)
            checked += len(forecast)
    assert checked > 100


@pytest.mark.parametrize(
    ("keys", "stops"),
    [
        ({}, [(4, 14), (18, 28)]),
        ({"doors__closing_delay": 2, "doors__pre_opening": 0.5}, [(4, 15.5), (19.5, 31)]),
    ],
)
async def test_the_forecast_counts_the_time_that_people_take_to_pass(keys, stops):
    class Expects(Forecaster):
        def assign(self, view):
            route = view.route(view.cars[0], view.calls, lambda call, at: (4, (5,)))
            self.forecasts.append([(stop.at, stop.until) for stop in route])
            return dict.fromkeys(view.calls, 1)

    trace = await play("person 3 5;" * 4, forecaster := Expects(), doors__transfer=2, **keys)
    actual = list(zip(trace.of("door_opening"), trace.of("door_closed"), strict=True))
    assert forecaster.forecasts[0] == actual == stops


async def test_a_closing_delay_is_not_foreseen_at_a_stop_where_nobody_is_expected():
    trace = await play("up 3; up 5", forecaster := Forecaster(), doors__closing_delay=9)
    assert forecaster.forecasts[1][1] == trace.of("door_opening", "floor") == [(4, 3), (13, 5)]


async def test_the_forecast_knows_that_a_braking_car_turns_for_its_call():
    await play("down 4; at 6.5 down 6", forecaster := Forecaster(), elevators__run_overhead=1)
    assert dict(forecaster.forecasts)[6.5] == [(7, 4), (17, 6)]


async def test_and_the_time_of_those_who_have_keyed_in_and_are_about_to_board():
    class Keypads(Forecaster):
        keypads = True

    # Four board from 1 to 9, and the door has closed at 10.
    await play("person 1 3;" * 4 + "at 1 down 8", forecaster := Keypads(), doors__transfer=2)
    assert dict(forecaster.forecasts)[1][0] == (12, 3)  # who is in the doorway, it cannot know


async def test_with_no_direction_the_forecast_heads_for_the_oldest_car_call_as_the_car_does():
    site = Site.of(building())
    timing = site.cars[1].timing
    car = Car(4, False, number=1, capacity=4, bypass_load=4, serves=(), car_calls=(2, 7))
    trace = await play("stop 1 on; car 1 2; car 1 7; stop 1 off", elevators__start_floor=4)
    assert [(stop.at, stop.floor) for stop in predict(car, [], 0, timing)] == trace.stops


@pytest.mark.parametrize("name", ["office", "crites_barto"])
def test_the_short_cuts_of_eta_give_the_time_that_the_whole_route_does(name):
    def expect(call, at):
        return 2, (1 if call.direction == "down" else 10,)

    spy, states = Spy(lambda view, call: call.floor % 3 + 1), set()
    simulate(load_config(name, {"duration": 400, "statistics": {}}), spy)
    for view in spy.views[::3]:
        for car in view.cars:
            for call in view.calls:
                its_others = [other for other in view.calls_of(car) if other != call]
                for others in (its_others, []):
                    route = view.route(car, [*others, call], expect)
                    [at] = [stop.at for stop in route if call in stop.calls]
                    assert view.eta(car, call, expect, others=others) == at - view.now
                assert view.eta(car, call, expect) == view.eta(car, call, expect, others=its_others)
                states.add(("moving" if car.run else car.door, bool(car.car_calls)))
    assert states >= {("moving", False), ("closed", False), ("closing", False), ("open", True)}
