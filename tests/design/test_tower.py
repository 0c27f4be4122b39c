import pytest

from controller.building.floors import Floors
from controller.design.tower import ranges, zone_names


@pytest.mark.parametrize(
    "names", [("a..b", "c", "d", "e"), ("a.", "b", "c", "d"), ("a", "b", "c", "a..c")]
)
def test_a_range_that_would_be_misread_is_spelt_out(names):
    assert ranges(Floors.of(names), [1, 2, 3]) == names[:3]


def test_a_zone_does_not_take_the_name_of_a_bank_that_is_kept():
    assert zone_names(2, ["LOW"]) == ["new_low", "new_high"]
