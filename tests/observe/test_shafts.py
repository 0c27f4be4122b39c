"""The console's picture. Cars take 5 s a floor and 8 s a stop, as in `three_floor`."""

from controller import load_config
from controller.building.site import Site
from controller.events import types as ev
from controller.events.observer import Router
from controller.lab.picture import LabPicture
from controller.observe.picture import ShaftPicture
from controller.observe.scene import Scene
from tests.buildings import DOUBLE_DECK, TWO_BANKS


class Picture:
    """Is told events by hand."""

    def __init__(self, settings, config="three_floor"):
        config = load_config(config, settings)
        self.site = Site.of(config)
        self.scene = Scene(self.site)
        self._picture = ShaftPicture(self.site, self.scene)

    def see(self, name, *fields, **optional):
        Router(self.scene)([ev.EVENTS[name](0, name, *fields, **optional)])

    def lines(self, now=0, *room):
        return self._picture.draw(now, *room).splitlines()


def test_each_bank_has_its_own_shafts_buttons_and_queues():
    picture = Picture(TWO_BANKS)
    for person in range(1, 6):
        picture.see("person_queued", person, 1, 5, "high")
    picture.see("person_queued", 6, 1, 2, "low")
    for bank in ("low", "high"):
        picture.see("hall_button_lit", 1, "up", bank=bank)
    picture.see("hall_button_cleared", 1, "up", bank="low")
    assert picture.lines()[1:8] == [
        "  low: car 1          high: car 2",
        "6                     |      |",
        "5                     |      |",
        "4                     |  ::  |",
        "3 |      |            |  ::  |",
        "2 |      |            |  ::  |",
        "1 | [ 0] |    o       | [ 0] | ^  ooo 5",
    ]
    assert picture.scene.hall_buttons == {(1, "up")}


def test_unlike_cars_have_shafts_of_their_own_length():
    serves = [["2..3"], ["1", "3..4"]]
    picture = Picture({"building.floors": 4, "elevators.count": 2, "elevators.serves": serves})
    assert picture.lines()[1:5] == [
        "4        |      |",
        "3 |      |      |",
        "2 | [ 0] |  ::  |",
        "1        | [ 0] |",
    ]


def test_somebody_who_is_put_out_waits_for_the_same_bank():
    picture = Picture(TWO_BANKS)
    picture.see("person_queued", 1, 1, 5, "high")
    picture.see("person_boarded", 1, 2, 1)
    picture.see("person_left", 1, 2, 1, "put_out")
    assert picture.lines()[7] == "1 | [ 0] |            | [ 0] |    o"


def test_people_are_on_foot_between_their_rides():
    picture, seen = Picture(TWO_BANKS), []
    for event in [
        ("person_arrived", 1, 4, 5),
        ("person_walked", 1, 3, "transfer"),
        ("person_queued", 1, 3, 1, "low"),
        ("person_boarded", 1, 1, 3),
        ("person_left", 1, 1, 1, "transfer"),
        ("person_walked", 1, 2, "delivered"),
    ]:
        picture.see(*event)
        seen.append(+picture.scene.walkers)
        assert picture.lines()[0].endswith("1 on foot") == bool(seen[-1])
    assert seen == [{4: 1}, {3: 1}, {}, {}, {1: 1}, {}]


def test_two_decks_pass_a_folded_express_zone_with_their_own_loads():
    picture = Picture(DOUBLE_DECK)
    for person, deck in [(1, 1), (2, 2), (3, 2)]:
        picture.see("person_queued", person, deck, 10 + deck, "shuttle")
        picture.see("person_boarded", person, 1, deck, deck=deck)
    assert picture.lines()[1:] == [
        "      shuttle: car 1",
        "   12 |      |",
        "   11 |      |",
        "7..10 |  ::  |",
        " 3..6 |  ::  |",
        "    2 | [ 2] |",
        "    1 | [ 1] |",
        "car 1: at floors 1 and 2, door closed, 1 aboard below and 2 above",
    ]
    picture.see("car_departed", 1, 1, "up")

    def decks(now):
        return [line.strip() for line in picture.lines(now) if "[" in line]

    assert decks(5) == ["3..6 | [ 2]^|", "2 | [ 1]^|"]
    for now in (10, 25, 40):  # the lower deck is at 3, 6 and 9
        assert decks(now) == ["7..10 | [ 2]^|", "3..6 | [ 1]^|"]
    assert decks(99) == ["12 | [ 2]^|", "11 | [ 1]^|"]
    picture.see("car_halted", 1, 6.5)
    assert decks(99) == ["7..10 | [ 2] |", "3..6 | [ 1] |"]


def test_status_shows_every_car_of_a_wide_building_within_100_columns():
    lines = Picture({}, "supertall").lines()
    assert max(map(len, lines)) <= 100
    assert "".join(lines).count("[ 0]") == 46 + 4 + 5  # the shuttles have two decks
    assert sum(line.startswith("car ") for line in lines) == 46


def test_banks_that_are_too_wide_get_a_line_each():
    picture = Picture(TWO_BANKS)
    picture.see("person_queued", 1, 6, 1, "high")
    picture.see("car_departed", 2, 1, "up")
    picture.see("mode_changed", 1, "broken")
    assert picture.lines(10, 20, 30)[2:] == ["low        0 !1 ( 0)", "high       1  3^( 0)"]


def test_the_live_picture_keeps_within_the_terminal():
    picture = Picture({}, "supertall")
    for height, width in [(4, 60), (13, 80), (13, 50), (30, 500)]:
        for bank in (None, *picture.site.banks):
            lines = picture.lines(0, height, width, bank)
            assert len(lines) <= height
            assert max(len(line) for line in lines if not line.startswith("car ")) <= width
    lines = picture.lines(0, 13, 80, picture.site.banks[1])
    assert lines[1].strip() == "low_b: cars 7 to 12"
    assert "    G " + "| [ 0] " * 6 + "|" in lines


def test_a_small_window_keeps_every_car_in_view():
    picture = Picture({"building.floors": 12, "elevators.count": 4})
    for car in range(1, 5):
        picture.see("car_stopped", car, 3 * car)
    assert "".join(picture.lines(0, 5, 80)).count("[ 0]") == 4  # the title, and a row each
    for room in [(4, 80), (2, 80), (20, 30)]:  # a row too few; one row; too narrow for 4 shafts
        lines = picture.lines(0, *room)
        assert "".join(lines).count("( 0)") == 4
        assert len(lines) <= room[0]


def test_a_lit_button_keeps_its_floor_in_a_short_picture():
    picture = Picture({"building.floors": 12})
    picture.see("hall_button_lit", 5, "up")
    assert picture.lines(0, 4)[1:3] == [" 5 |      | ^", " 1 | [ 0] |"]


def test_the_lab_s_short_picture_keeps_every_car_in_view():
    site = Site.of(load_config("lab", {"elevators.count": 2}))
    picture = LabPicture(site, Scene(site))
    Router(picture)([ev.CarAtFloor(0, "floor_sensed", *at) for at in [(1, 1), (2, 4)]])
    lines = picture.draw(0, 4).splitlines()
    assert (len(lines), "".join(lines).count("[ ]")) == (4, 2)


def test_a_recalled_car_that_stands_open_shows_no_arrow():
    picture = Picture({})
    picture.see("door_opened", 1, 1)
    picture.see("lantern_lit", 1, 1, "up", 1)
    assert "1 | ] 0[^|" in picture.lines()
    picture.see("mode_changed", 1, "fire_recall")
    assert "1 |!] 0[ |" in picture.lines()
    picture.see("door_closed", 1, 1)
    picture.see("car_departed", 1, 1, "up")  # as to an alternate floor
    assert "^" in picture.lines()[3]
