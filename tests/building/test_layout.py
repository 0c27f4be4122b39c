from controller import Run
from tests.bench import Trace, building


def test_each_car_moves_and_is_foreseen_by_its_own_timing():
    unlike = {"elevators__floor_time": [2, 0.5], "doors__opening": [1, 3]}
    run = Run(building(elevators__count=2, elevators__start_floor=[5, 1], **unlike), manual=True)
    run.send("down 7\ncar 1 6")
    view = run.next_decision()
    [call] = view.calls
    assert [view.eta(car, call) for car in view.cars] == [4, 3]  # 2 floors at 2 s; 6 at 0.5 s
    while view := run.next_decision():
        run.answer(dict.fromkeys(view.calls, 2))
    assert Trace(run.events).of("door_opened", "car") == [(3, 1), (6, 2)]
