"""Ranges, tables, lists per car and banks: what a config comes to, and how a wrong one is told."""

import pytest

from controller import InputError, Run, load_config
from controller.building.site import Site
from controller.config.loading import config_from, config_table


def config(**table):
    return config_from(table, {}, "test")


def site(**table):
    return Site.of(config(**table))


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["B1", "G", "1..3"], "B1 G 1 2 3"),
        (["B3..B1", "G"], "B3 B2 B1 G"),
        (["L1..3"], "L1 L2 L3"),
        (["-2..1"], "-2 -1 0 1"),
        (["G", "08..11"], "G 08 09 10 11"),
        (["G", "1 .. 2"], "G 1 2"),
        (["G", "a..c"], "G a..c"),
        (["1", "1..2", "2"], "1 1..2 2"),
    ],
)
def test_a_range_of_names_is_spelt_out(given, names):
    assert site(building={"floors": given}).floors.names == tuple(names.split())
    header = config_table(config(building={"floors": given}))
    assert Site.of(config_from(header, {}, "a trace")).floors.names == tuple(names.split())


@pytest.mark.parametrize(
    "evidence", [{"lobby": "1..3"}, {"floor_height": [3, 4]}, {"population": [0, 5, 5]}]
)
def test_a_floor_that_is_really_called_like_a_range_stays_one(evidence):
    building = {"floors": ["G", "1..3", "roof"], **evidence}
    assert site(building=building).floors.names == ("G", "1..3", "roof")


def test_in_a_table_a_later_key_wins_and_the_rest_have_the_default():
    found = site(
        building={
            "floors": ["B1", "G", "1..4"],
            "floor_height": {"B1..2": 4, "G": 6},
            "population": {"1..4": 90, "2..1": 110},
            "entrances": {"B1..G": 1},
        }
    )
    assert found.levels == (0, 4, 10, 14, 18, 21.5)
    assert found.population == (0, 0, 110, 110, 90, 90)
    assert found.entrances == (1, 1, 0, 0, 0, 0)


def test_a_range_can_be_part_of_an_overriding_key():
    changed = load_config("zoned_office", {"building.population.1..2": 7})
    assert Site.of(changed).population[3:7] == (0, 7, 7, 75)


def test_a_rated_load_gives_the_people_of_the_standard_sizes():
    loads = [630, 800, 1000, 1275, 1350, 1600, 1800, 2000, 2500]
    cars = site(elevators={"count": 9, "rated_load": loads}).cars.values()
    assert [car.size.capacity for car in cars] == [6, 8, 10, 13, 14, 16, 18, 20, 23]


def test_an_override_of_one_size_replaces_the_other():
    assert Site.of(load_config("crites_barto", {"elevators.rated_load": 630})).cars[1].size[0] == 6
    assert Site.of(load_config("residential", {"elevators.capacity": 3})).cars[3].size[0] == 3


ZONED = {
    "building": {"floors": ["B", "G", "1..6"], "lobby": "G"},
    "elevators": {"count": 2, "capacity": 8, "speed": 2},
    "doors": {"dwell": 1},
    "dispatch": {"options": {"eta": {"parking": "none"}}},
    "banks": {
        "low": {"serves": ["B..3"], "elevators": {"rated_load": 1000, "floor_time": 2}},
        "high": {
            "serves": ["3..6"],
            "elevators": {"count": 3, "speed": [4, 5, 6]},
            "doors": {"opening": 1},
            "dispatch": {"algorithm": "etd", "options": {"etd": {"parking": "lobby"}}},
        },
    },
}


def test_a_bank_has_the_top_level_keys_but_for_its_own():
    low, high = site(**ZONED).banks
    assert [car.number for car in (*low.cars, *high.cars)] == [1, 2, 3, 4, 5]
    assert [(car.size.capacity, car.motion.speed) for car in low.cars] == [(10, None)] * 2
    assert [(car.size.capacity, car.motion.speed) for car in high.cars] == [(8, 4), (8, 5), (8, 6)]
    assert [(bank.cars[0].doors.opening, bank.cars[0].doors.dwell) for bank in (low, high)] == [
        (1.8, 1),
        (1, 1),
    ]
    assert (low.lobby, high.lobby) == (2, 5)  # the building's, and else its lowest floor
    assert [bank.config.dispatch.algorithm for bank in (low, high)] == ["eta", "etd"]
    assert list(high.config.dispatch.options) == ["eta", "etd"]


def test_a_config_with_banks_comes_back_from_its_table():
    assert config_from(config_table(first := config(**ZONED)), {}, "again") == first


REAL, IDEAL = (0.5, 2, 1.2), (0, 0, 1)
FIXED, JERKY = {"floor_time": 2}, {"speed": 2}


def delays(config):
    cars = Site.of(config).cars.values()
    return [(c.motion.start_delay, c.doors.closing_delay, c.doors.transfer) for c in cars]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ({}, [REAL]),
        ({"elevators": FIXED}, [IDEAL]),
        ({"model": "rounds"}, [IDEAL]),
        ({"lab": {"start": "at_floor"}}, [IDEAL]),
        ({"doors": {"closing_delay": 0}}, [(0.5, 0, 1.2)]),
        ({"banks": {"a": {}, "b": {"elevators": FIXED}}}, [REAL, IDEAL]),
        ({"elevators": FIXED, "banks": {"a": {}, "b": {"elevators": JERKY}}}, [IDEAL, REAL]),
        ({"doors": {"transfer": 3}, "banks": {"a": {"elevators": FIXED}}}, [(0, 0, 3)]),
        ({"banks": {"a": {"elevators": FIXED, "doors": {"transfer": 3}}}}, [(0, 0, 3)]),
    ],
)
def test_only_jerk_limited_cars_get_the_delays_of_a_real_lift(table, expected):
    header = config_table(first := config(**table))
    assert delays(first) == expected
    assert delays(config_from(header, {}, "a config")) == expected


def test_a_car_s_range_takes_in_only_the_floors_of_its_bank():
    bank = {"serves": [1, "6..9"], "elevators": {"count": 2, "serves": [["1..7"], ["6..10"]]}}
    cars = site(banks={"a": bank}).cars.values()
    assert [(list(car.places), car.lobby) for car in cars] == [([1, 6, 7], 1), ([6, 7, 8, 9], 6)]


def test_an_override_that_every_bank_overrules_gets_a_warning():
    own = {"elevators": {"count": 2}}
    table = {"banks": {"a": own, "b": own}}
    assert config_from(table, {"elevators.count": 3}, "test").warnings == (
        "elevators.count has no effect, as every bank has its own; set banks.a.elevators.count",
    )
    assert config_from(table, {"elevators.speed": 3}, "test").warnings == ()


def bank(**table):
    return {"banks": {"a": table}}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (bank(serves=[3]), "banks.a.serves: a bank needs two floors or more, such as"),
        (bank(serves=["1..11"]), "banks.a.serves: there is no floor '11'"),
        (bank(elevators={"sped": 2}), "banks.a.elevators.sped: unknown key; did you mean speed"),
        (bank(elevators={"speed": 0}), "banks.a.elevators.speed: must be from 0.01"),
        (bank(floors=[1, 2]), "banks.a.floors: unknown key"),
        ({"banks": {"a b": {}}}, "banks: 'a b' is no name; use letters"),
        ({"banks": {"a": {}, "A": {}}}, "banks: two are called 'a'"),
        ({"banks": {f"b{n}": {} for n in range(33)}}, "banks: there are 33, and the limit is 32"),
        (
            {"elevators": {"count": 101}, "banks": {"a": {}, "b": {}}},
            "banks: they have 202 cars in all, and the limit is 200",
        ),
        (
            {"elevators": {"count": 2, "speed": [1, 2]}, **bank(elevators={"count": 3})},
            "elevators.speed, for bank a: expected one value, or 3 (one per car), got 2",
        ),
        (
            {"doors": {"dwell": [1, 2]}},
            "doors.dwell: expected one value, or 1 (one per car)",
        ),
        (
            {"elevators": {"capacity": 8, "rated_load": 800}},
            "elevators.rated_load: give either this or capacity",
        ),
        ({"elevators": {"serves": [1, "2..5"]}}, "elevators.serves: expected 1 list of floors"),
        ({"elevators": {"serves": [[4]]}}, "elevators.serves: each car needs two or more floors"),
        (
            bank(serves=["1..4"], elevators={"serves": [[1, 7]]}),
            "banks.a.elevators.serves: its bank does not serve 7; choose from 1..4",
        ),
        (
            {"elevators": {"serves": [["2..5"]], "start_floor": 1}},
            "elevators.start_floor: car 1 does not serve floor 1; choose from 2..5",
        ),
        (
            bank(serves=["1..2", "6..8"], elevators={"decks": 2}),
            "banks.a.serves: a double deck serves floors in pairs, and these are 5: 1..2, 6..8;",
        ),
        (
            {"building": {"floors": 7}, "elevators": {"decks": 2}},
            "elevators.decks: a double deck serves floors in pairs, and these are 7",
        ),
        (bank(serves=[1, 2], elevators={"decks": 2}), "a double deck needs two pairs"),
        (
            {"elevators": {"decks": 2, "serves": [["1..5"]]}},
            "elevators.serves: a double deck serves whole pairs; add 6",
        ),
        (
            {"building": {"floor_height": {"5": 4}}, "elevators": {"decks": 2}},
            "building.floor_height: floors 1 and 2 are 3.5 m apart, but floors 5 and 6 are 4 m;",
        ),
        (
            bank(serves=[1, "4..8"], elevators={"decks": 2}),
            "banks.a.serves: floors 1 and 4 are 10.5 m apart, but floors 5 and 6 are 3.5 m;",
        ),
        (
            {"building": {"floors": "1..10"}},
            'building.floors: a range goes in a list, as ["1..10"]',
        ),
        (bank(serves="1..4"), 'banks.a.serves: a range goes in a list, as ["1..4"]'),
        ({"building": {"floors": ["1..999999999"]}}, "takes it past the limit of 500 floors"),
        ({"building": {"floors": ["1..3", "3..5"]}}, "two floors are called '3'"),
        (
            {"building": {"walks": [{"between": [2, 2], "seconds": 5}]}},
            "building.walks: a walk joins different floors",
        ),
        ({"building": {"walks": [{"between": [1, 2]}]}}, "building.walks.seconds: this key is"),
        (
            {"building": {"walks": [{"between": [1, 2], "seconds": 5}] * 1001}},
            "building.walks: there are 1,001, and the limit is 1,000",
        ),
    ],
)
def test_a_wrong_building_names_its_key_and_the_remedy(table, message):
    with pytest.raises(InputError) as error:
        config(**table)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"building": {"floors": ["B", "G..10"]}}, "'G..10' is one floor"),
        (
            {"building": {"floors": ["G", "1..24"], "population": [0, 100]}},
            "'1..24' is one floor, as the list in building.population counts it so",
        ),
        (bank(serves=[1, 4, 7, 10], elevators={"decks": 2}), "its decks are 10.5 m apart"),
    ],
)
def test_an_unlikely_building_gets_a_warning(table, message):
    [warning] = config(**table).warnings
    assert message in warning


def test_an_override_adds_a_bank_only_together_with_its_floors():
    with pytest.raises(InputError, match="there is no bank 'hgh'; did you mean high"):
        load_config("zoned_office", {"banks.hgh.elevators.count": 7})
    goods = {"banks.goods.elevators.count": 1, "banks.goods.serves": ["B3..35"]}
    assert len(load_config("zoned_office", goods).banks) == 5


GAP = {"banks": {"a": {"serves": ["1..4", "8..10"]}}}
NO_WAY = "no way leads from floor 1 to floor 5; join 5..7 to the rest, in serves or in building.w"


@pytest.mark.parametrize("traffic", [{"pattern": "up_peak"}, {"kind": "per_floor"}])
def test_traffic_to_floors_that_nobody_serves_is_refused_before_the_run(traffic):
    with pytest.raises(InputError, match=NO_WAY):
        Run(config(**GAP, traffic=traffic))


def test_so_are_such_arrivals_and_console_lines():
    with pytest.raises(InputError, match=NO_WAY):
        Run(config(**GAP), arrivals=[(0, 1, 9), (500, 1, 5)])
    with pytest.raises(InputError, match=NO_WAY):
        Run(config(**GAP)).send("person 1 5")


def test_a_floor_that_nobody_serves_or_uses_is_fine():
    building = {"population": {"2..4": 20, "8..10": 20}}
    run = Run(config(**GAP, duration=200, building=building, traffic={"pattern": "lunch"}))
    assert run.finish().people.delivered > 0
