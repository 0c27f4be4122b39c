"""A bank that stops at floors 1, 11, 12 and 16 calls them 1, 2, 3 and 4."""

import pytest

from devices.express_shaft import FloorMap


@pytest.mark.parametrize(
    ("in_bank", "in_building"),
    [(1, 1), (1.3, 4), (2, 11), (2.5, 11.5), (3, 12), (3.25, 13), (4, 16)],
)
def test_a_position_keeps_its_share_of_the_gap_between_two_stops(in_bank, in_building):
    floors = FloorMap((1, 11, 12, 16))
    assert floors.in_building(in_bank) == pytest.approx(in_building)
    assert floors.in_bank(in_building) == pytest.approx(in_bank)
