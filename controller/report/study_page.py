"""The page of `compare --report` and `size --report`: verdicts, intervals and a table."""

from collections.abc import Sequence
from textwrap import wrap

from attrs import frozen

from controller.report.chart import BLUE, ORANGE, Chart, Spec, axis, literal
from controller.report.page import render

LABEL_WIDTH = 24  # characters; longer labels wrap, to leave room in a narrow window


@frozen
class Interval:
    label: str
    mean: float | None
    low: float | None
    high: float | None
    note: str = ""


@frozen
class IntervalChart:
    title: str
    intervals: Sequence[Interval]
    reference: float | None = None  # a limit, or zero for differences
    reference_label: str = ""


def study_page(
    title: str,
    command: str,
    verdicts: Sequence[str],
    heads: Sequence[str],
    rows: Sequence[Sequence[str]],
    charts: Sequence[IntervalChart],
) -> str:
    return render(
        "study.html",
        title=title,
        command=command,
        verdicts=verdicts,
        heads=heads,
        rows=rows,
        charts=[_draw(chart) for chart in charts],
    )


def _draw(chart: IntervalChart) -> Chart:
    labels = [_label_lines(each) for each in chart.intervals]
    layout: Spec = {
        "xaxis": axis("", zeroline=False),
        "yaxis": {
            "tickvals": list(range(len(labels))),
            "ticktext": ["<br>".join(lines) for lines in labels],
            "range": [len(labels) - 0.5, -0.5],
            "zeroline": False,
        },
        "showlegend": chart.reference is not None and bool(chart.reference_label),
    }
    data = [_mark(row, each) for row, each in enumerate(chart.intervals) if each.mean is not None]
    if chart.reference is not None:
        data.append(
            {
                "x": [chart.reference] * 2,
                "y": [-0.5, len(labels) - 0.5],
                "name": literal(chart.reference_label),
                "mode": "lines",
                "line": {"color": ORANGE, "dash": "dash"},
                "hoverinfo": "skip",
            }
        )
    row_height = 20 + 16 * max(map(len, labels), default=1)
    return Chart(chart.title, data, layout, height=100 + row_height * len(labels))


def _label_lines(interval: Interval) -> list[str]:
    note = interval.note or ("no figure" if interval.mean is None else "")
    lines = [literal(line) for line in wrap(interval.label, LABEL_WIDTH)]
    return lines + [f"<i>{literal(line)}</i>" for line in wrap(note, LABEL_WIDTH)]


def _mark(row: int, interval: Interval) -> Spec:
    mean, low, high = interval.mean, interval.low, interval.high
    mark: Spec = {
        "x": [mean],
        "y": [row],
        "mode": "markers",
        "marker": {"color": BLUE, "size": 10},
        "showlegend": False,
        "hoverinfo": "text",
        "hovertext": f"{literal(interval.label)}: {mean:.2f}",
    }
    if mean is not None and low is not None and high is not None:
        mark["error_x"] = {"array": [high - mean], "arrayminus": [mean - low], "color": BLUE}
        mark["hovertext"] += f" ({low:.2f} to {high:.2f})"
    return mark
