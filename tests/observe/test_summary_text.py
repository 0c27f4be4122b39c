from controller import Run, load_config
from controller.observe.summary_text import summary_text
from controller.text import table_text
from tests.bench import building

BANKS = {"low": {"serves": ["1..4"]}, "high": {"serves": [1, "5..8"]}}


def lines(config, arrivals=None):
    summary = Run(config, arrivals=arrivals).finish()
    text = summary_text(summary, config)
    return [" ".join(line.split()) for line in text.splitlines()]


def test_several_banks_get_a_table():
    config = building(banks=BANKS, building__population={"4": 200}, duration=100)
    text = lines(config, [(0, 1, 4), (100, 1, 4)])
    at = text.index(
        "bank rides mean wait mean transit interval round trip lobby load capacity capacity %"
    )
    # A full car takes 12 s at its stops and 12 s between them: 50 people in 5 minutes.
    assert text[at + 1 : at + 3] == [
        "low 2 3.0 11.0 106.0 106.0 1.0 50.0 25.0",
        "high 0" + " -" * 7,
    ]
    assert "Worst 5 minutes: mean wait 3.0 s; mean time to destination 14.0 s." in text


def test_a_saturated_bank_is_named_if_there_are_others():
    crowd = [(0, 1, 8)] * 40
    several, one = (lines(building(banks=banks), crowd) for banks in (BANKS, {}))
    assert several[1].startswith("Saturated: people came faster than the cars of bank high could")
    assert one[1].startswith("Saturated: people came faster than the cars could")
    assert not any(line.startswith("bank ") for line in one)


def test_people_who_only_walk_are_measured():
    text = lines(building(building__walks=[{"between": [1, 2], "seconds": 9}]), [(0, 1, 2)])
    assert "time to destination 1 9.0 9.0 9.0 9.0" in text
    assert "Worst 5 minutes: mean time to destination 9.0 s." in text
    assert "Nobody was measured" not in "".join(text)


def test_ticks_are_neither_seconds_nor_minutes():
    text = lines(load_config("rounds"))
    assert text[1].endswith("Longest unfinished wait: 1 tick.")
    assert "ticks count mean p50 p95 max" in text
    assert "Waits over 60 ticks: 0.0%; over 90 ticks: 0.0%." in text
    assert "5 minutes" not in "".join(text)


def test_those_left_out_of_the_times_are_counted():
    config, why = building(statistics__warm_up=50, duration=100), "in the warm-up (before 50.0 s)"
    assert lines(config, [(0, 1, 2), (60, 1, 2)])[1] == (
        f"Measured: 1 of the 2 people delivered. The times leave out those who came {why}."
    )
    assert lines(config, [(0, 1, 2)])[1] == f"Nobody was measured: all came {why}."
    assert lines(config, [(60, 1, 2)])[1] == ""


def test_a_table_lines_up_with_wide_and_combining_characters():
    rows = [["地下", 1.25], ["e\u0301", None]]
    assert table_text(["floor", "s"], rows) == "floor    s\n地下   1.2\ne\u0301        -"
