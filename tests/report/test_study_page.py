import json
import re

from controller.report.study_page import Interval, IntervalChart, study_page


def figures_of(chart):
    texts = dict.fromkeys(("verdicts", "notes", "cautions", "warnings", "tables"), ())
    page = study_page(title="t", command="c", charts=[chart], **texts)
    return list(
        map(json.loads, re.findall(r'<script type="application/json">(.*?)</script>', page))
    )


def test_a_tall_chart_is_drawn_in_parts_on_one_scale():
    parts = figures_of(IntervalChart("wait", [Interval(str(n), n, n, n + 1) for n in range(40)]))
    assert [[mark["x"][0] for mark in part["data"]] for part in parts] == [
        list(range(20)),
        list(range(20, 40)),
    ]
    assert [part["layout"]["xaxis"]["range"] for part in parts] == [[-2, 42]] * 2


def test_a_label_wraps_between_its_words():
    label = "dispatch.algorithm=destination elevators.start_delay=10.25"
    [figure] = figures_of(IntervalChart("wait", [Interval(label, 1, None, None)]))
    assert figure["layout"]["yaxis"]["ticktext"] == [
        "dispatch.algorithm=<br>destination elevators.<br>start_delay=10.25"
    ]


def test_intervals_are_drawn_around_their_means_beside_the_reference():
    intervals = [
        Interval("4", 40, 37, 45),
        Interval("5", 20, None, None),
        Interval("6", *[None] * 3),
    ]
    [figure] = figures_of(IntervalChart("wait", intervals, 25))
    four, five, limit = figure["data"]
    assert (four["x"], four["error_x"]["arrayminus"], four["error_x"]["array"]) == ([40], [3], [5])
    assert (five["x"], five["y"], "error_x" in five) == ([20], [1], False)
    assert limit["x"] == [25, 25]
    assert figure["layout"]["yaxis"]["ticktext"] == ["4", "5", "6<br><i>no figure</i>"]
