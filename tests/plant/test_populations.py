"""Several kinds of people. A floor takes 2 s, a stop 1 + 3 + 1 s, and a person 1 s."""

import re
from math import inf
from statistics import fmean

import pytest

from controller import InputError, Run, load_config
from controller.config.loading import config_from
from controller.events.trace_file import TraceFile
from controller.run.inputs import read_inputs
from controller.run.replay import Replay
from tests.bench import building, play

BEDS = {"people": {}, "beds": {"space": 3, "transfer": 5}}
TOWER = {
    "duration": 900,
    "building": {"floors": 16, "transfer_time": 5},
    "doors": {"transfer_sd": 0.4},
    "banks": {
        "low": {"serves": ["1..6"], "elevators": {"count": 2, "capacity": 5}},
        "spare": {"serves": ["1..6"], "elevators": {"capacity": 3}},
        "shuttle": {"serves": [1, 10], "elevators": {"capacity": [3, 6], "count": 2}},
        "sky": {"serves": ["10..16"], "dispatch": {"algorithm": "destination"}},
    },
    "faults": {"breakdown": {"mean_time_between": 400, "mean_time_to_repair": 60}},
}
STAFF = {
    "population": {"2..6": 90},
    "traffic": {"pattern": "lunch"},
    "banks": ["low", "spare"],
    "patience": 90,
}
RESIDENTS = {
    "population": {"11..16": 30},
    "traffic": {"pattern": "residential"},
    "banks": ["shuttle", "sky"],
    "space": 4,
    "transfer": 2,
}


def tower(**populations):
    return config_from(TOWER | {"populations": populations}, {}, "test")


def events_of(config):
    run = Run(config)
    assert run.finish().violations == []
    return run.events


def stories(events, population):
    """All that happened to each of its people, without their numbers."""
    told = {e.person: [] for e in events if getattr(e, "population", None) == population}
    for event in events:
        if event.event.startswith("person_") and event.person in told:
            told[event.person].append(event._asdict() | {"person": None})
    return list(told.values())


def test_two_that_share_no_bank_have_the_times_of_a_run_without_the_other():
    together = events_of(tower(staff=STAFF, residents=RESIDENTS))
    for name, keys in {"staff": STAFF, "residents": RESIDENTS}.items():
        alone = stories(events_of(tower(**{name: keys})), name)
        assert len(alone) > 20
        assert stories(together, name) == alone
    assert {"person_gave_up", "person_left_queue"} <= {event.event for event in together}


def test_nobody_looks_round_because_a_car_of_others_breaks_down():
    banks = {name: {} for name in ("low", "spare", "theirs", "their_spare")}
    staff = {"traffic": {"pattern": "lunch", "demand": 25}, "banks": ["low", "spare"]}
    populations = {"staff": staff, "others": {"banks": ["theirs", "their_spare"]}}

    def told(script):
        run = Run(building(duration=300, banks=banks, populations=populations))
        run.send(script)
        run.finish()
        return stories(run.events, "staff")

    script = (f"at {t} breakdown 3 {'on' if t % 2 else 'off'}" for t in range(1, 301))
    assert told("\n".join(script)) == told("")


def test_each_keeps_to_its_own_floors_and_banks():
    events = events_of(tower(staff=STAFF, residents=RESIDENTS))
    for name, floors, banks in [
        ("staff", {1, 2, 3, 4, 5, 6}, {"low", "spare"}),
        ("residents", {1, 11, 12, 13, 14, 15, 16}, {"shuttle", "sky"}),
    ]:
        told = stories(events, name)
        assert {story[0][end] for story in told for end in ("floor", "destination")} == floors
        assert {event["bank"] for story in told for event in story if "bank" in event} == banks


def test_to_add_a_population_leaves_the_people_of_main_as_they_were():
    def arrivals(**keys):
        events = events_of(building(duration=300, traffic__pattern="lunch", **keys))
        people = [e for e in events if e.event == "person_arrived" and e.population != "more"]
        return [(e.t, e.floor, e.destination) for e in people]

    assert arrivals(populations={"more": {}, "main": {}}) == arrivals() != []


def test_two_with_the_same_keys_are_different_people():
    events = events_of(building(duration=300, traffic__demand=5, populations={"a": {}, "b": {}}))
    a, b = ({story[0]["t"] for story in stories(events, name)} for name in "ab")
    assert a and b and not a & b


async def test_each_takes_its_own_time_in_the_doorway():
    trace = await play("person 1 3 beds; person 1 3 people", populations=BEDS)
    assert trace.of("person_boarded", "person") == [(1, 1), (6, 2)]
    assert trace.of("person_left", "person") == [(13, 1), (18, 2)]


@pytest.mark.parametrize("algorithm", ["nearest_car", "destination"])
async def test_who_does_not_fit_is_passed_and_calls_again(algorithm):
    script = "person 1 3; person 1 3; person 1 3 beds; person 1 3"
    trace = await play(script, populations=BEDS, dispatch__algorithm=algorithm)
    boarded = trace.of("person_boarded", "person")
    assert [person for _, person in boarded] == [1, 2, 4, 3]
    assert boarded[-1][0] > max(trace.of("person_left")[:3])


async def test_who_was_passed_is_first_for_the_next_car():
    script = "person 1 3; person 1 3; person 1 3 beds;" + "at 8 person 1 3;" * 4
    trace = await play(script, populations=BEDS)
    assert [person for _, person in trace.of("person_boarded", "person")] == [1, 2, 3, 4, 5, 6, 7]


async def test_the_load_sensor_counts_places():
    """The bed and one more fill the car, so it passes the call on floor 3."""
    trace = await play("person 1 5 beds; person 1 5; at 1 person 3 5", populations=BEDS)
    assert [floor for _, floor in trace.stops] == [5, 3, 5]


@pytest.mark.parametrize("algorithm", ["nearest_car", "eta", "lookahead", "destination"])
async def test_a_car_that_is_too_small_is_not_sent(algorithm):
    cars = {"count": 2, "capacity": [2, 4], "start_floor": [2, 8], "floor_time": 2}
    keys = {"elevators": cars, "populations": BEDS, "dispatch__algorithm": algorithm}
    trace = await play("person 2 4 beds; person 2 4", **keys)
    assert trace.of("person_boarded", "person", "car") == [(1, 2, 1), (13, 1, 2)]


async def test_a_bed_presses_the_button_only_if_it_sees_no_room():
    """The second finds one place free. The third sees that the first is about to get out."""
    script = "person 1 3 beds; at 3 person 1 3 beds"
    assert 3 in (await play(script, populations=BEDS)).of("hall_button_lit")
    script = "person 1 3 beds; person 1 5; at 7 up 3; at 12.5 person 3 5 beds"
    trace = await play(script, populations=BEDS)
    assert trace.of("hall_button_lit", floor=3) == [7]
    assert trace.of("person_boarded", floor=3) == [18]


async def test_those_who_key_in_and_those_who_press_board_in_the_order_that_they_came():
    cars = {"count": 2, "capacity": [2, 5], "start_floor": [8, 1], "floor_time": 2}
    trace = await play("person 1 3; person 1 3 beds; person 1 3", elevators=cars, populations=BEDS)
    assert [person for _, person in trace.of("person_boarded", "person", car=2)] == [1, 2, 3]


async def test_a_keypad_books_no_more_beds_in_a_car_than_fit():
    cars = {"count": 3, "capacity": [2, 4, 4], "floor_time": 2}
    keys = {"elevators": cars, "populations": BEDS, "dispatch__algorithm": "destination"}
    trace = await play("person 5 1 beds; person 5 1 beds", **keys)
    assert trace.of("destination_keyed")[:2] == [0, 0]


async def test_a_bed_stays_on_the_sign_when_the_car_answers_a_further_call():
    """Floor 8 is on the sign too, as car 1 misses it. The second bed needs no other car."""
    cars = {"count": 2, "capacity": [2, 9], "serves": [["1..7"], ["1..8"]], "floor_time": 2}
    script = "person 3 5 beds; person 3 5 beds; at 6 person 3 6 beds"
    trace = await play(script, elevators=cars, populations=BEDS)
    assert trace.of("person_boarded", "person") == [(5, 1), (10, 2), (15, 3)]


async def test_no_time_in_the_doorway_has_no_spread():
    keys = {"populations": {"main": {"transfer": 0}}, "doors__transfer_sd": 0.5}
    assert (await play("person 1 2; person 1 2", **keys)).of("person_boarded") == [1, 1]


def test_who_gives_up_makes_room_on_a_full_floor():
    """The floor holds one. Those of `b` never leave it, so the last is turned away."""
    populations = {"a": {"patience": 1}, "b": {}}
    config = building(duration=60, building__floor_capacity=1, populations=populations)
    run = Run(config, arrivals=[(1, 8, 1, name) for name in "abb"])
    run.send("breakdown 1 on")
    a, b = (each.people for each in run.finish().populations.values())
    assert (a.gave_up, a.turned_away, b.arrived, b.turned_away) == (1, 0, 1, 1)


def test_an_override_takes_patience_out_with_inf():
    table = {"populations": {"a": {"patience": 5}}}
    config = config_from(table, {"populations.a.patience": inf}, "test")
    assert config.populations["a"].patience is None


def test_per_floor_traffic_brings_one_population():
    gaps = {"traffic": {"gap": [5, 9]}}
    people = people_in(Run(building(duration=20, populations={"a": {}, "b": gaps})))
    assert {name for *_, name in people} == {"b"}
    with pytest.raises(InputError, match="per_floor brings only one population; give b other"):
        building(populations={"a": gaps, "b": gaps})


def test_patience_is_exponential_with_that_mean():
    rows = [(0, 2, 3)] * 600
    run = Run(building(populations={"main": {"patience": 20}}), arrivals=rows)
    run.send("breakdown 1 on")
    run.advance(400)
    waits = [e.t for e in run.events if e.event == "person_gave_up"]
    assert len(waits) == 600
    assert fmean(waits) == pytest.approx(20, abs=2.5)  # three standard errors
    assert fmean(wait > 20 for wait in waits) == pytest.approx(0.368, abs=0.06)


async def test_the_lamp_of_somebody_who_gave_up_stays_lit():
    trace = await play("person 8 1", populations={"main": {"patience": 1}})
    assert trace.of("person_gave_up") < trace.of("hall_button_cleared") == [14]
    assert trace.of("person_boarded") == []


async def test_nobody_gives_up_while_a_car_is_there_for_them():
    """The car takes four. The other two leave as it goes, and do not call another."""
    keys = {"populations": {"main": {"patience": 1, "transfer": 10}}}
    trace = await play("person 1 2;" * 6, **keys)
    assert trace.of("person_boarded") == [1, 11, 21, 31]
    assert trace.of("person_gave_up") == [42, 42]
    assert trace.stops == [(44, 2)]


def test_patience_runs_on_in_another_queue_and_begins_anew_for_the_next_ride():
    """They queue for b at 1 s, while no car works. The sky's car never does."""
    shuttle = {"serves": [1, 4], "elevators": {"start_floor": 4}}
    banks = {"sky": {"serves": ["4..8"]}, "a": shuttle, "b": shuttle}
    config = building(duration=900, banks=banks, populations={"main": {"patience": 200}})

    def story(script):
        run = Run(config, arrivals=[(1, 1, 8)])
        run.send(f"breakdown 1 on;breakdown 2 on;breakdown 3 on;{script}".replace(";", "\n"))
        run.advance(900)
        queued = [(e.bank, e.t) for e in run.events if e.event == "person_queued"]
        [left] = [e.t for e in run.events if e.event == "person_gave_up"]
        return dict(queued), left

    _, left = story("")
    patience = left - 1
    assert story("at 11 breakdown 2 off;at 12 breakdown 2 on") == ({"b": 1, "a": 11}, left)
    queued, left = story("at 11 breakdown 2 off")
    assert list(queued) == ["b", "a", "sky"]
    assert left - queued["sky"] == pytest.approx(patience)


async def test_a_run_does_not_wait_for_the_patience_of_those_who_have_left():
    patient = await play("person 1 2", populations={"main": {"patience": 500}})
    assert patient.of("run_ended") == (await play("person 1 2")).of("run_ended")


def test_a_trip_that_names_none_is_of_the_population_whose_floors_it_joins():
    quiet = [keys | {"traffic": {}} for keys in (STAFF, RESIDENTS)]
    run = Run(tower(staff=quiet[0], residents=quiet[1]))
    run.send("person 1 12\nperson 3 1\nperson 1 10")
    arrived = [e.population for e in run.events if e.event == "person_arrived"]
    assert arrived == ["residents", "staff", "residents"]
    with pytest.raises(InputError, match=r"no way leads.*populations.staff.banks"):
        run.send("person 1 12 staff")
    with pytest.raises(InputError, match="no population 'staf'; did you mean staff"):
        run.send("person 1 2 staf")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"banks": ["lo"]}, "populations.x.banks: there is no bank 'lo'; did you mean low?"),
        ({"banks": []}, "populations.x.banks: name one or more"),
        ({"space": 11}, "populations.x.space: each takes 11 places, and the largest car has 10"),
        ({"space": 4, "banks": ["low", "spare"]}, "the largest car of bank spare has 3; lower it"),
        (
            STAFF | {"population": {"2..6": 9, "12": 1}},
            "populations.x.population: no way leads from floor 1 to floor 12; give these people "
            "cars that go there, by populations.x.banks",
        ),
        (
            {"banks": ["low"], "traffic": {"matrix": {"1": {"12": 1}}}},
            "populations.x.traffic.matrix: no way leads from floor 1 to floor 12",
        ),
        (
            {"banks": ["low"], "traffic": {"pattern": "lunch"}},
            "or keep their population, entrances and traffic to the floors that they can reach",
        ),
        (STAFF | {"population": 0}, "test: populations.x.population: demand is a share of it"),
        (
            {"traffic": {"demand": 5, "profile": [{"at": 0, "entrances": {"G": 1}}]}},
            "populations.x.traffic.profile.entrances, in the period at 0: there is no floor 'G'",
        ),
        (RESIDENTS | {"banks": None, "space": 7}, "by populations.x.space"),
        ({"entrances": {"G": 1}}, "populations.x.entrances: there is no floor 'G'"),
        ({"traffic": {"kind": "file"}}, "populations.x.traffic.path: kind"),
        ({"traffic": {"patern": "lunch"}}, "populations.x.traffic.patern: unknown key"),
    ],
)
def test_bad_input_names_the_key(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Run(tower(x=keys))


def test_the_table_in_the_singular_is_pointed_to():
    with pytest.raises(InputError, match=r"did you mean populations or building\.population"):
        config_from({"population": BEDS}, {}, "test")


def test_their_number_has_a_limit():
    tower(**{f"p{n}": {} for n in range(16)})
    with pytest.raises(InputError, match="there are 17, and the limit is 16"):
        tower(**{f"p{n}": {} for n in range(17)})


def test_an_override_of_traffic_names_the_key_for_those_who_have_their_own():
    quiet = {"traffic.kind": "none"}
    assert load_config("hotel", quiet).warnings == (
        "traffic.kind has no effect on staff, whose traffic is their own; "
        "for them, set populations.staff.traffic.kind",
    )
    config = load_config("hotel", quiet | {"populations.staff.traffic.kind": "none"})
    assert config.warnings == () and Run(config).finish().people.arrived == 0


@pytest.mark.parametrize(
    "keys",
    [
        {"traffic.group_size": 2, "populations.staff.traffic": {"kind": "none"}},
        {"traffic.path": "may_name_the_staff.csv"},
    ],
)
def test_an_override_that_may_reach_all_has_no_warning(keys):
    assert load_config("hotel", keys).warnings == ()


def test_an_override_with_a_misspelt_name_adds_no_population():
    with pytest.raises(InputError, match="no population 'bed'; did you mean beds"):
        config_from({"populations": BEDS}, {"populations.bed.space": 2}, "test")


@pytest.mark.parametrize("rows", [None, [(0, 1, 2, "porters")]])
def test_a_matrix_alone_adds_nobody_to_the_building(rows):
    porters = {"traffic": {"matrix": {"1": {"2": 1}}}}
    site = Run(building(populations={"guests": {}, "porters": porters}), arrivals=rows).site
    assert [sum(each.site.population) for each in site.populations] == [7 * 60, 0]
    assert sum(site.population) == 7 * 60


def people_in(run):
    run.finish()
    arrived = (e for e in run.events if e.event == "person_arrived")
    return [(e.t, e.floor, e.destination, e.population) for e in arrived]


def test_a_file_names_each_row_s_population_and_its_trace_replays(tmp_path):
    file, trace = tmp_path / "trips.csv", tmp_path / "trace.jsonl"
    file.write_text("Population,time,from,to,count\nBeds,9,1,3,1\npeople,4,2,1,2\n")
    config = building(duration=None, populations=BEDS, traffic__path=file)
    with Run(config, trace=trace) as run:
        assert people_in(run) == [(4, 2, 1, "people"), (4, 2, 1, "people"), (9, 1, 3, "beds")]
    replay = Replay(TraceFile.open(trace), {})
    replay.run("inline")
    assert (replay.difference, replay.matched) == (None, len(run.events))

    file.write_text("population,time,from,to\nbed,9,1,3\n")
    with pytest.raises(InputError, match="line 2: there is no population 'bed'; did you mean beds"):
        Run(config)


def test_those_in_the_main_file_are_not_made_up_as_well(tmp_path):
    (file := tmp_path / "trips.csv").write_text("time,from,to,population\n5,1,3,a\n")
    busy = {"traffic": {"demand": 50}}
    config = building(duration=60, populations={"a": busy, "b": busy}, traffic__path=file)
    with pytest.warns(UserWarning, match="populations.a.traffic is not run"):
        people = people_in(Run(config))
    assert [person for person in people if person[3] == "a"] == [(5, 1, 3, "a")]
    assert len(people) > 10


def test_two_that_read_the_same_file_each_take_their_own_rows(tmp_path):
    (file := tmp_path / "trips.csv").write_text("time,from,to,population\n5,1,3,a\n6,2,1,b\n")
    reads = {"traffic": {"path": str(file)}}
    config = building(duration=60, populations={"a": reads, "b": reads})
    assert people_in(Run(config)) == [(5, 1, 3, "a"), (6, 2, 1, "b")]
    assert read_inputs(config).warnings == ()
    [lost] = read_inputs(building(duration=60, populations={"a": reads, "b": {}})).warnings
    assert lost == "populations.a.traffic leaves out the rows of trips.csv that name others"
    file.write_text("time,from,to\n5,1,3\n")
    [doubled] = read_inputs(config).warnings
    assert "come once for each of populations.a.traffic and populations.b.traffic" in doubled


def test_two_files_of_one_name_both_have_their_digest(tmp_path):
    populations = {}
    for floor, name in enumerate("ab", 2):
        (tmp_path / name).mkdir()
        (file := tmp_path / name / "trips.csv").write_text(f"time,from,to\n5,1,{floor}\n")
        populations[name] = {"traffic": {"path": str(file)}}
    assert len(set(read_inputs(building(populations=populations)).digests.values())) == 2


def test_each_may_have_a_survey_of_its_own_on_one_clock(tmp_path):
    def survey(name, first, floors, **keys):
        (path := tmp_path / name).write_text(f"time,in\n08:{first:02},9\n08:{first + 5:02},6\n")
        return {"population": {floors: 10}, "traffic": {"path": str(path), **keys}}

    early = survey("a.csv", 0, "2..3")
    with pytest.raises(InputError, match=r'different times of day.*start = "08:00:00"'):
        Run(building(duration=None, populations={"a": early, "b": survey("b.csv", 5, "7..8")}))
    late = survey("b.csv", 5, "7..8", start="08:00")
    people = people_in(Run(building(duration=None, populations={"a": early, "b": late})))
    assert {(to, name) for _, _, to, name in people} == {(2, "a"), (3, "a"), (7, "b"), (8, "b")}
    assert [sum(t // 300 == n for t, *_ in people) for n in range(3)] == [9, 6 + 9, 6]


def test_a_survey_that_several_could_mean_is_refused(tmp_path):
    (file := tmp_path / "counts.csv").write_text("time,in\n08:00,9\n08:05,6\n")
    with pytest.raises(InputError, match="could be of several populations"):
        Run(building(duration=None, populations=BEDS, traffic__path=file))


def test_rows_in_memory_replace_the_traffic_of_all():
    rows = [(1, 1, 2), (2, 1, 12), (3, 1, 10, "residents")]
    people = people_in(Run(tower(staff=STAFF, residents=RESIDENTS), arrivals=rows))
    assert [name for *_, name in people] == ["staff", "residents", "residents"]


def test_a_fork_goes_on_as_its_run_does():
    run = Run(tower(staff=STAFF, residents=RESIDENTS), history=True)
    run.advance(700)
    fork = run.fork()
    assert (fork.finish(), fork.events) == (run.finish(), run.events)
