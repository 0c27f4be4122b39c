"""When people come, how long they take in the doorway, and who is put off by a full floor."""

from itertools import pairwise
from statistics import correlation, fmean, stdev

import pytest
from pytest import approx

from tests.bench import play

ONE_AT_A_TIME = {"building__floor_capacity": 1}
EVERY_5_S = {"building__floors": 2, "traffic__kind": "per_floor", "traffic__gap": [5, 5]}


@pytest.fixture
def file(tmp_path):
    def keys(rows):
        (tmp_path / "a.csv").write_text("\n".join(rows))
        return {"traffic__kind": "file", "traffic__path": str(tmp_path / "a.csv")}

    return keys


def transfers(trace, event):
    """In a queue, the time from one person to the next is the first one's time in the doorway."""
    return [later - t for t, later in pairwise(trace.of(event))]


async def crowd(file, people, mean, deviation):
    doors = {"doors__transfer": mean, "doors__transfer_sd": deviation}
    keys = file(["0,1,2"] * people) | doors
    return await play("wait 0", duration=1, elevators__capacity=people, **keys)


async def test_transfer_times_have_their_mean_and_deviation_in_whole_milliseconds(file):
    trace = await crowd(file, 300, 5, 1.5)
    ins, outs = transfers(trace, "person_boarded"), transfers(trace, "person_left")
    for times in (ins, outs):
        # Three standard errors of 299 draws.
        assert (fmean(times), stdev(times)) == (approx(5, abs=0.26), approx(1.5, abs=0.21))
        assert [round(t, 3) for t in times] == approx(times, abs=1e-8)
        assert len({round(t * 1000) % 10 for t in times}) == 10
    assert abs(correlation(ins, outs)) < 0.18


@pytest.mark.parametrize(("deviation", "varies"), [(0.0009, False), (0.001, True)])
async def test_a_deviation_counts_from_a_millisecond(file, deviation, varies):
    trace = await crowd(file, 12, 100, deviation)
    for event in ("person_boarded", "person_left"):
        times = transfers(trace, event)
        assert times == approx([100] * 11, abs=0.005)
        assert (times != approx([100] * 11, abs=1e-6)) == varies


async def test_the_seed_decides_the_transfer_times_and_the_console_does_not_shift_them(file):
    keys = file(["50,1,2"] * 4) | {"duration": 60, "doors__transfer_sd": 0.5}
    plain, other_seed = await play("wait 0", **keys), await play("wait 0", seed=2, **keys)
    disturbed = await play("person 2 1", **keys)
    assert disturbed.of("person_boarded")[1:] == plain.of("person_boarded")
    assert other_seed.of("person_boarded") != plain.of("person_boarded")


async def test_a_file_s_people_come_at_their_times_in_its_order(file):
    trace = await play("wait 0", duration=9, **file(["1.5,3,4", "1.5,2,1", "4,5,1", "7,6,8"]))
    assert trace.of("person_arrived", "person", "floor", "destination") == [
        (1.5, 1, 3, 4),
        (1.5, 2, 2, 1),
        (4, 3, 5, 1),
        (7, 4, 6, 8),
    ]


@pytest.mark.parametrize(("duration", "times"), [(14.999, [5, 10]), (15, [5, 10, 15])])
async def test_a_floor_draws_arrivals_up_to_the_very_end(duration, times):
    trace = await play("at 3 person 2 1", duration=duration, **EVERY_5_S)
    assert trace.of("person_arrived", floor=1) == times
    assert trace.of("person_arrived", floor=2) == [3, *times]  # the console's one draws no next
    assert trace.of("arrival_scheduled", "until", floor=2) == [(t - 5, t) for t in times]


@pytest.mark.parametrize("deviation", [0, 0.5])
async def test_someone_from_the_console_starts_no_series_of_arrivals(deviation):
    trace = await play("at 1 person 1 2", duration=9, doors__transfer_sd=deviation, **EVERY_5_S)
    assert trace.of("person_arrived", floor=1) == [1, 5]


async def test_a_floor_is_occupied_until_the_doors_have_closed_on_its_people():
    trace = await play("person 1 2;" * 7, building__floor_capacity=3, duration=100)
    # The car has closed at 5. It is back at 14, and has closed again at 19.
    assert trace.of("person_arrived") == [0, 0, 0, 5, 5, 5, 19]


async def test_someone_who_is_put_off_tries_again_each_second_from_their_own_time():
    script = "person 1 2; at 0.25 person 1 3; at 5.1 person 4 5"
    trace = await play(script, duration=100, **ONE_AT_A_TIME)
    assert trace.of("arrival_rescheduled") == [0.25, 1.25, 2.25, 3.25, 4.25]
    assert trace.of("person_arrived") == [0, 5.1, 5.25]


@pytest.mark.parametrize(
    ("duration", "due", "comes"),
    [(5, 0, True), (4.999, 0, False), (2, 2, False), (1.999, 2, True), (0, 0, False)],
)
async def test_the_end_turns_away_those_who_were_due_by_then(duration, due, comes):
    trace = await play(f"person 1 2; at {due} person 1 3", duration=duration, **ONE_AT_A_TIME)
    assert trace.of("person_arrived") == ([0, 5] if comes else [0])


async def test_the_end_turns_away_a_whole_queue():
    script = "person 1 2; person 1 3; person 1 5; at 2.75 person 1 4"
    trace = await play(script, duration=3, **ONE_AT_A_TIME)
    assert trace.of("person_arrived", "destination") == [(0, 2)]


async def test_someone_who_is_put_out_occupies_the_floor_like_anyone_else():
    script = "person 1 5; car 1 3; at 9.5 breakdown 1 on; at 12 person 3 4; at 20 breakdown 1 off"
    trace = await play(script, duration=100, **ONE_AT_A_TIME)
    # Put out at 10; the repaired car opens for them at 20, and has closed at 25.
    assert trace.of("person_arrived") == [0, 25]
