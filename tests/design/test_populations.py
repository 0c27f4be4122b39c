"""The up-peak calculation where there are several kinds of people."""

import pytest

from controller import simulate
from controller.config.criteria import load_criteria
from controller.config.loading import config_from, load_config
from controller.design.calculation import Calculation, check_banks
from controller.design.capacity import capacities
from controller.design.zoning import zonings
from controller.errors import InputError
from controller.report.calculation import calculation_document
from controller.report.document_text import to_text

PORTERS = {"traffic": {"matrix": {"1": {"5": 1}}}, "space": 4}


def building(populations, **more):
    """Two cars of 13 places. A floor takes 2 s, and a stop 8 s."""
    table = {
        "building": {"floors": 5, "population": 50},
        "elevators": {"count": 2, "capacity": 13, "floor_time": 2, "start_delay": 0},
        "doors": {"opening": 3, "closing": 5, "dwell": 0, "closing_delay": 0, "transfer": 1},
        "traffic": {"mix": [100, 0, 0], "demand": 10},
        "populations": populations,
    }
    return config_from(table | more, {}, "test")


def coming(demand, heads=50, **more):
    traffic = {"mix": [100, 0, 0], "demand": demand}
    return {"population": {"2..5": heads}, "traffic": traffic, **more}


def by_hand(riders, transfer):
    """2 H tv + (S + 1) ts + 2 P tp, for four equal floors."""
    stops = 4 * (1 - 0.75**riders)
    highest = 4 - 0.25**riders - 0.5**riders - 0.75**riders
    return 2 * highest * 2 + (stops + 1) * 8 + 2 * riders * transfer


def test_a_car_takes_as_many_as_fit_and_they_take_their_own_time():
    result = Calculation.of(building({"guests": {"space": 3, "transfer": 2.5}})).banks["main"]

    assert by_hand(4, 2.5) == pytest.approx(64.34375)
    for figures in (result.exact, result.textbook):
        assert figures.round_trip == pytest.approx(64.34375)
        assert figures.capacity == pytest.approx(300 * 4 * 2 / 64.34375)
    assert result.at_demand.load_percent == pytest.approx(100 * result.at_demand.riders / 4)


def test_those_who_share_a_bank_come_in_proportion_to_their_demands():
    # 30 and 10 in five minutes, so the mean space is 1.75 and the mean transfer time 1.5 s.
    people = {"a": coming(15), "b": coming(10, 25, space=4, transfer=3)}
    config = building(
        people, elevators={"count": 2, "capacity": 14, "floor_time": 2, "start_delay": 0}
    )
    result = Calculation.of(config).banks["main"]

    assert (result.exact.population, result.at_demand.people) == pytest.approx((300, 40))
    assert result.exact.round_trip == pytest.approx(by_hand(14 / 1.75, 1.5))
    # At the criteria's 12%, 24 of a come with the 10 of b.
    riders, transfer = 14 / (64 / 34), 54 / 34
    of_a = 24 / 34 * 300 * riders * 2 / by_hand(riders, transfer)
    check = check_banks(config, load_criteria("iso_office"), "a")["main"]
    assert check.capacity_percent == pytest.approx(100 * of_a / 200)


def test_those_who_share_the_headcount_of_the_building_count_once():
    people = {"light": {}, "laden": {"traffic": {"mix": [100, 0, 0], "demand": 2}, "space": 2}}
    result = Calculation.of(building(people)).banks["main"]

    assert (result.exact.population, result.demand) == pytest.approx((200, 12))


def test_each_bank_has_the_people_entrances_and_demand_of_its_own_population():
    calculation = Calculation.of(load_config("mixed_use"))
    people = {name: each and each.exact.population for name, each in calculation.banks.items()}

    assert people == {"low": 10 * 75, "high": 8 * 75, "flats": 15 * 24, "goods": None}
    assert calculation.demands == {"low": 12, "high": 12, "flats": 7}
    assert {origin for origin, _ in calculation.loads["low"].rides} == {2}
    assert {origin for origin, _ in calculation.loads["flats"].rides} == {1, 2}


def test_people_with_a_choice_leave_a_bank_to_those_without():
    people = {"free": coming(10, 75), "bound": coming(10, 25, banks=["a"])}
    peaks = capacities(building(people, banks={"a": {}, "b": {}}))

    assert [peak.population for peak in peaks.values()] == pytest.approx([200, 200], rel=0.01)


def test_a_goods_bank_takes_no_guests_and_is_said_to_be_left_out():
    people = {"guests": {"banks": ["a"]}, "porters": PORTERS | {"banks": ["b"]}}
    calculation = Calculation.of(building(people, banks={"a": {}, "b": {}}))

    assert calculation.banks["a"].exact == capacities(building({}))["main"]
    assert calculation.banks["b"] is None
    assert "Not calculated: the trips of porters in bank b" in to_text(
        calculation_document(calculation)
    )


def test_a_bank_whose_people_fit_different_cars_gets_no_figure():
    cars = {"count": 2, "capacity": [4, 13]}
    alone = building({"large": {"space": 5}}, elevators=cars)
    mixed = Calculation.of(building({"small": {}, "large": coming(5, space=5)}, elevators=cars))

    assert {n: car.riders for n, car in capacities(alone)["main"].cars.items()} == {2: 2}
    assert mixed.banks["main"] is None
    assert "fit only some of its cars" in " ".join(to_text(calculation_document(mixed)).split())


def test_zoning_is_refused():
    with pytest.raises(InputError, match="zone each use in a copy"):
        zonings(load_config("mixed_use"), 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "people",
    [
        {"a": coming(30, space=3, transfer=2.5)},
        {"a": coming(30), "b": coming(20, 25, space=3, transfer=3)},
    ],
    ids=["alike", "mixed"],
)
def test_a_saturated_run_carries_the_calculated_capacity(people):
    config = building(people, duration=9000, drain=False, traffic={})
    carried = simulate(config).summary.people.delivered / 30

    assert carried == pytest.approx(capacities(config)["main"].capacity, rel=0.03)
