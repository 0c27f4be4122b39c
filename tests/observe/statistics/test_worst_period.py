import pytest

from controller import Run
from tests.bench import building

# The car stays where it went. A wait is 2 s for each floor that it comes, and a ride 5 s more.
# Waits: 14; 12 and 0; 4. Times to destination: 21; 19 and 17; 19. The last is not measured.
ARRIVALS = [(10, 8, 7), (300, 1, 2), (599, 2, 8), (700, 6, 1), (800, 1, 2)]


@pytest.mark.parametrize(("warm_up", "wait", "whole"), [(0, 14, 21), (100, 6, 19)])
def test_people_count_in_the_five_minutes_in_which_they_came(warm_up, wait, whole):
    config = building(duration=900, statistics__warm_up=warm_up, statistics__cool_down=150)
    worst = Run(config, arrivals=ARRIVALS).finish().worst_5_minutes
    assert worst == {"wait": wait, "time_to_destination": whole}


def test_with_nobody_there_is_none():
    assert Run(building()).finish().worst_5_minutes == {"wait": None, "time_to_destination": None}
