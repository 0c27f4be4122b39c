import pickle
from dataclasses import make_dataclass

from controller import Run, load_config
from controller.building.site import Site
from controller.events.numbering import Numbering
from controller.events.types import Event, Fault, HallButton
from tests.bench import building, patches_the_core, play


def test_only_an_optional_field_is_left_out_when_it_is_none():
    lit = HallButton(1.0, "hall_button_lit", 2, "up")
    assert lit._asdict() == {"t": 1.0, "event": "hall_button_lit", "floor": 2, "direction": "up"}
    assert tuple(lit) == (1.0, "hall_button_lit", 2, "up")
    assert tuple(HallButton(*lit, "low")) == (1.0, "hall_button_lit", 2, "up", "low")
    assert tuple(Fault(1.0, "fault_started", "crash", None, None))[3:] == (None, None)
    assert pickle.loads(pickle.dumps(lit)) == lit


def test_an_arrival_names_its_row_though_it_was_put_off():
    config = load_config("three_floor", {"duration": 60})
    run = Run(config, arrivals=[(0, 2, 1), (0, 2, 3), (1, 3, 1)])
    run.send("at 2 person 1 2")
    run.finish()
    arrivals = [event for event in run.events if event.event == "person_arrived"]
    assert [event.row for event in arrivals] == [1, 3, None, 2]
    assert tuple(arrivals[0]) == (0, "person_arrived", 1, 2, 1)  # as stored tests expect it


async def test_everyone_queues_even_for_the_only_ride():
    trace = await play("at 2 person 3 1")
    assert trace.of("person_queued", "person", "floor", "destination", "bank") == [
        (2, 1, 3, 1, "main")
    ]


async def test_a_keyed_in_call_is_cleared_by_its_car_or_by_a_fire_alarm():
    script = "person 3 5; at 30 person 8 1; at 31 fire on; at 32 quit"
    trace = await play(script, dispatch__algorithm="destination")
    assert trace.of("keypads_fitted") == [0]
    [(_, first), (_, second)] = trace.of("destination_keyed", "call")
    assert trace.of("destination_cleared", "call", "floor", "destination") == [
        (4, first, 3, 5),
        (31, second, 8, 1),
    ]


async def test_people_are_turned_away_when_arrivals_stop_or_when_the_run_ends():
    crowd, keys = "person 8 1; person 8 2; person 8 3", {"building__floor_capacity": 1}
    trace = await play(crowd, duration=3, **keys)
    assert trace.of("person_turned_away", "floor") == [(3, 8), (3, 8)]
    trace = await play(f"{crowd}; at 1.5 quit", duration=3, **keys)
    assert trace.of("person_turned_away", "floor") == [(1.5, 8), (1.5, 8)]


@patches_the_core
def test_a_new_class_of_event_gets_the_building_s_numbers_by_the_names_of_its_fields():
    site = Site.of(building(banks={"low": {"serves": ["1..4"]}, "high": {"serves": [1, "5..8"]}}))
    fields = ["car", "floor", "destination", "people", "bank"]
    booked, events = make_dataclass("Booked", fields, bases=(Event,)), []
    high = Numbering(site, site.banks[1], named=True)
    high.renumber(events, booked(0, "booked", 1, 2, 3, 4, None))
    assert events == [booked(0, "booked", 2, 5, 6, 4, "high")]
