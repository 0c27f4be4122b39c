from controller.learning.backlog import MOST_KEPT, Backlog
from controller.trace.events import CarAtFloor, RunEnded


def test_every_event_is_handed_on_in_order_and_only_so_many_are_kept():
    events = [CarAtFloor(t, "car_stopped", 1, 1) for t in range(2 * MOST_KEPT + 100)]
    backlog = Backlog((heard := []).extend)
    for start in range(0, len(events), 7):
        backlog(events[start : start + 7])
        assert start + 7 - len(heard) < MOST_KEPT
    assert len(heard) < len(events)
    backlog([ended := RunEnded(9999, "run_ended", "finished")])
    assert heard == [*events, ended]
