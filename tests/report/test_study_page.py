import json
import re

from controller.report.study_page import Interval, IntervalChart, study_page


def test_intervals_are_drawn_around_their_means_beside_the_limit():
    intervals = [
        Interval("4", 40, 37, 45),
        Interval("5", 20, None, None),
        Interval("6", *[None] * 3),
    ]
    page = study_page("t", "c", [], ["cars"], [["4"]], [IntervalChart("wait", intervals, 25)])
    figure = json.loads(re.search(r'<script type="application/json">(.*?)</script>', page)[1])
    four, five, limit = figure["data"]
    assert (four["x"], four["error_x"]["arrayminus"], four["error_x"]["array"]) == ([40], [3], [5])
    assert (five["x"], five["y"], "error_x" in five) == ([20], [1], False)
    assert limit["x"] == [25, 25]
    assert figure["layout"]["yaxis"]["ticktext"] == ["4", "5", "6<br><i>no figure</i>"]
