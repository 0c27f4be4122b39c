"""A bank is a small building of its own."""

from random import Random

import pytest

from controller import InputError, Run, load_config
from controller.dispatch.algorithms.built_in import DISPATCHERS
from tests.bench import Trace, building, play, read_trace

LOW, HIGH = {"serves": ["1..4"]}, {"serves": [1, "5..8"]}
ZONES = {"banks": {"low": LOW, "high": HIGH}}
REAL = {
    "duration": 200,
    "elevators": {"count": 2, "capacity": 5, "speed": 2},
    "doors": {"transfer_sd": 0.4, "closing_delay": 1},
}


def trips(floors, seed):
    """On whole seconds, so that the two banks often act in one instant."""
    random = Random(seed)
    return sorted((random.randrange(200), *random.sample(floors, 2)) for _ in range(45))


def times(arrivals, **keys):
    run = Run(building(**REAL | keys), arrivals=arrivals)
    assert run.finish().violations == []
    fields = ("time", "origin", "destination", "boarded", "left", "wait", "time_to_destination")
    return sorted(tuple(row[field] for field in fields) for row in run.passengers)


@pytest.mark.parametrize("algorithm", DISPATCHERS)
def test_two_banks_that_share_only_the_lobby_give_the_times_of_two_separate_runs(algorithm):
    low, high = trips([1, 2, 3, 4], 1), trips([1, 5, 6, 7, 8], 2)
    keys = {"dispatch__algorithm": algorithm}
    alone = times(low, building__floors=4, **keys)
    # The other is a plain building too, in which the express zone is one tall gap.
    plain = {"building__floors": [1, 5, 6, 7, 8], "building__floor_height": [14, 3.5, 3.5, 3.5]}
    alone += times(high, **plain, **keys)
    assert times(low + high, **ZONES, **keys) == sorted(alone)


@pytest.mark.parametrize("algorithm", DISPATCHERS)
def test_one_named_bank_gives_the_events_of_the_same_building_without_banks(algorithm):
    def events(**keys):
        run = Run(building(**REAL, **keys), arrivals=trips(range(1, 9), 3))
        run.send("at 30 fire on 1\nat 60 fire off\nat 90 stop 2 on\nwait 5\nstop 2 off")
        run.finish()
        return [event._asdict() for event in run.events]

    plain = events(dispatch__algorithm=algorithm)
    named = events(banks={"all": {"dispatch": {"algorithm": algorithm}}})
    with_bank = {event["event"] for event in named if event.pop("bank", None) == "all"}
    assert {event.pop("bank") for event in plain if event["event"] == "person_queued"} == {"main"}
    assert named == plain
    assert {"hall_button_lit", "hall_button_cleared", "call_assigned"} <= with_bank


async def test_on_a_shared_floor_each_bank_has_its_own_buttons_and_calls():
    starts = {"banks__low__elevators__start_floor": 3, "banks__high__elevators__start_floor": 6}
    trace = await play("person 1 7; person 1 2", **ZONES, **starts)
    assert trace.of("hall_button_lit", "bank") == [(0, "high"), (0, "low")]
    assert trace.of("call_assigned", "bank", "car") == [(0, "high", 2), (0, "low", 1)]
    assert len({call for _, call in trace.of("call_assigned", "call")}) == 2
    assert trace.of("hall_button_cleared", "bank") == [(4, "low"), (10, "high")]
    assert trace.of("person_boarded", "person", "car") == [(5, 2, 1), (11, 1, 2)]


@pytest.mark.parametrize("parking", ["auto", "lobby", "spread"])
async def test_no_car_opens_or_moves_for_the_people_of_another_bank(parking):
    keys = {"dispatch__algorithm": "eta", "dispatch__options__eta__parking": parking}
    trace = await play("person 1 7;" * 12 + "wait 300", **ZONES, **keys)
    assert trace.summary.people.delivered == 12
    assert trace.of("door_opening", car=1) == trace.of("car_departed", car=1) == []


async def test_the_console_presses_the_button_of_the_bank_that_it_names():
    trace = await play("up 1 HIGH; up 3; down 6", **ZONES)
    assert trace.of("hall_button_lit", "floor", "bank") == [
        (0, 1, "high"),
        (0, 3, "low"),
        (0, 6, "high"),
    ]
    assert trace.of("command", "text")[0] == (0, "up 1 high")


async def test_a_press_that_names_no_bank_is_for_the_one_called_main():
    trace = await play("up 2; up 3 goods", banks={"goods": {}, "main": {}})
    assert trace.of("hall_button_lit", "floor", "bank") == [(0, 2, "main"), (0, 3, "goods")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("up 1", "floor 1 has up buttons for the banks low, high; name one, as in: up 1 low"),
        ("up 1 hihg", "there is no bank 'hihg'; did you mean high"),
        ("up 3 high", "floor 3 has no up button for bank high"),
        ("up 4", "floor 4 has no up button"),
        ("car 2 3", "car 2 has no button for floor 3; it serves 1, 5..8"),
    ],
)
def test_a_press_that_is_not_there_is_refused(line, message):
    with pytest.raises(InputError, match=message):
        Run(building(**ZONES)).send(line)


async def test_events_have_the_building_s_floors_in_an_express_zone():
    trace = await play("car 2 6; at 3 stop 2 on; at 10 stop 2 off", **ZONES)
    assert trace.of("car_halted", "car", "position") == [(3, 2, 2.5)]
    assert trace.stops == [(15, 5), (22, 6)]


SKY = {"banks": {"low": LOW, "shuttle": {"serves": [1, 6]}, "sky": {"serves": ["6..8"]}}}
AWAY = "car 1 3; car 2 6; car 3 8; at 30"


@pytest.mark.parametrize(
    ("alarms", "refuges"),
    [
        ("fire on", [1, 1, 6]),  # the sky bank does not serve the recall floor
        ("fire on 1", [2, 6, 6]),  # the alternate floor; the shuttle has only one other
        ("fire on 6", [1, 1, 7]),
        ("fire on 1; at 60 fire on 6", [2, 6, 7]),  # both of the shuttle's floors burn
        ("fire on 6; at 60 fire on 1", [2, 1, 7]),  # so it stays where it is
        ("fire on 2; at 31 fire on 1", [3, 6, 6]),  # the alternate floor burns too
    ],
)
async def test_each_bank_recalls_to_a_floor_that_it_serves_and_not_to_the_alarm(alarms, refuges):
    trace = await play(f"{AWAY} {alarms}", **SKY)
    assert [trace.of("door_opening", "floor", car=car)[-1][1] for car in (1, 2, 3)] == refuges


@pytest.mark.parametrize(
    ("script", "first_stop"),
    [
        ("car 2 6; at 2 outage on", (14, 1)),  # one floor up; the generator takes 10 s
        ("car 2 6; at 2 stop 2 on; at 12 stop 2 off", (20, 6)),  # no recall, so it goes on
        ("car 2 6; at 2 stop 2 on; fire on 1; at 12 stop 2 off", (20, 6)),  # the refuge is ahead
    ],
)
async def test_a_recalled_car_does_not_cross_an_express_zone_to_come_back(script, first_stop):
    trace = await play(script, **SKY)
    assert trace.of("car_stopped", "floor", car=2)[0] == first_stop


async def test_the_trace_names_a_floor_to_which_a_car_goes():
    trace = await play("fire on 2", elevators__decks=2)  # an alarm on either floor bars the pair
    assert trace.of("fault_started", "floor") == [(0, 3)]


async def test_the_generator_keeps_the_car_that_serves_the_most_floors():
    keys = {"elevators__count": 2, "elevators__serves": [["1..7"], ["1..8"]]}
    trace = await play("outage on; at 30 person 1 8", **keys)
    assert [car for _, car in trace.of("person_left", "car")] == [2]


async def test_a_rider_who_had_further_to_go_is_evacuated_at_the_refuge():
    trace = await play("person 6 3; at 17 fire on", **SKY)
    assert trace.of("person_left", "floor", "reason") == [(26, 1, "evacuated")]
    assert trace.summary.people.waiting == 0


async def test_the_generator_powers_one_car_of_each_bank_at_a_time():
    script = "car 1 4; car 2 4; car 3 5; car 4 5; at 30 outage on"
    trace = await play(script, **ZONES, elevators__count=2)
    returns = [(t, car) for t, car in trace.of("car_departed", "car") if t > 30]
    assert returns == [(40, 1), (40, 3), (46, 2), (48, 4)]


async def test_a_crash_befalls_every_bank_and_each_falls_back_on_its_own_buttons():
    trace = await play("crash on; at 10 person 3 1; person 7 1", **ZONES)
    assert trace.of("person_boarded", "car", "floor") == [(15, 1, 3), (23, 2, 7)]


PLUG_IN = """
seen = []

class Mine:
    def assign(self, view):
        seen.append((view.bank, view.floors, len(view.cars)))
        assert len(set(seen)) == 1, seen
        return {call: 1 + len(seen) % len(view.cars) for call in view.calls if call.car is None}
"""


def with_plug_in(tmp_path, key):
    (tmp_path / "mine.py").write_text(PLUG_IN)
    return building(**REAL, **ZONES, **{key: f"{tmp_path / 'mine.py'}:Mine"})


def test_each_bank_has_its_own_module_of_a_plug_in_and_a_fork_copies_them_all(tmp_path):
    run = Run(with_plug_in(tmp_path, "dispatch__algorithm"), arrivals=trips(range(1, 9), 4))
    run.advance(80)
    fork = run.fork()
    assert fork.finish() == run.finish()
    assert fork.events == run.events
    assert (run.summary.people.delivered, run.summary.violations) == (45, [])


def test_an_algorithm_that_is_given_as_an_object_is_copied_for_each_further_bank():
    class Remembers:
        def __init__(self):
            self.banks = set()

        def assign(self, view):
            self.banks.add(view.bank)
            return dict.fromkeys(view.calls, 1)

    run = Run(building(**ZONES), algorithm := Remembers(), arrivals=[(0, 2, 1), (0, 7, 1)])
    assert run.finish().people.delivered == 2
    assert algorithm.banks == {"low"}


def test_a_manual_run_asks_for_each_bank_in_its_own_numbers():
    run = Run(building(**ZONES), arrivals=[(0, 3, 1), (0, 7, 1)], manual=True)
    asked = []
    while view := run.next_decision():
        asked.append((view.bank, view.floors, view.calls[0].floor))
        run.answer(dict.fromkeys(view.calls, 1))
    assert asked[:2] == [("low", 4, 3), ("high", 5, 4)]
    assert Trace(run.events).of("call_assigned", "floor", "car") == [(0, 3, 1), (0, 7, 2)]


def test_a_bank_s_plug_in_is_named_without_its_folder_and_must_be_named_to_replay(
    tmp_path, in_process
):
    config = with_plug_in(tmp_path, "banks__high__dispatch__algorithm")
    Run(config, arrivals=[(0, 3, 7)], trace=tmp_path / "t.jsonl").finish()
    header, _ = read_trace(tmp_path / "t.jsonl")
    assert header["config"]["banks"]["high"]["dispatch"] == {"algorithm": "mine.py:Mine"}
    assert list(header["files"]) == ["mine.py"]
    refusal = in_process("replay", "t.jsonl", status=2).err
    assert "--set banks.high.dispatch.algorithm=FILE.py:Name" in refusal
    in_process("replay", "t.jsonl", "--set", "banks.high.dispatch.algorithm=mine.py:Mine")


@pytest.mark.parametrize("name", ["residential", "zoned_office", "supertall"])
def test_the_shipped_buildings_replay_under_trio_with_faults_on_failing_wires(
    name, tmp_path, in_process
):
    keys = {"duration": 20, "statistics": {}, "network.loss": 0.1, "traffic.pattern": "lunch"}
    with Run(load_config(name, keys), trace=tmp_path / "t.jsonl") as run:
        run.send("person 5 18\nat 40 fire on G\nat 70 fire off\nstop 3 on\nwait 5\nstop 3 off")
        assert run.finish().violations == []
    assert f"{len(run.events):,}" in in_process("replay", "t.jsonl", "--runner", "trio").out
