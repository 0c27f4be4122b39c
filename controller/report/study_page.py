"""The page of `compare --report`: verdicts, charts of confidence intervals, and tables."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

from attrs import evolve, frozen

from controller.report.chart import BLUE, ORANGE, Chart, Spec, axis, literal
from controller.report.page import render
from controller.report.run_tables import Table

LABEL_WIDTH = 24  # characters; longer labels wrap, to leave room in a narrow window
TALLEST = 800  # pixels; a chart of more variants is drawn in parts, so that each fits on paper
MARGINS = 70  # pixels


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
    reference: float | None = None  # zero, for differences
    caption: str = ""


def study_page(
    *,
    title: str,
    command: str,
    verdicts: Sequence[str],  # the first is the headline
    notes: Sequence[str],
    cautions: Sequence[str],
    warnings: Sequence[str],
    charts: Sequence[IntervalChart],
    tables: Sequence[Table],
) -> str:
    return render(
        "study.html",
        title=title,
        command=command,
        verdicts=verdicts,
        notes=notes,
        cautions=cautions,
        warnings=warnings,
        charts=[part for chart in charts for part in _parts(chart)],
        tables=tables,
    )


def _parts(chart: IntervalChart) -> Iterator[Chart]:
    intervals = chart.intervals
    row_height = 20 + 16 * max((len(_label_lines(each)) for each in intervals), default=1)
    rows = max(1, (TALLEST - MARGINS) // row_height)
    if len(intervals) <= rows:
        yield _draw(chart, row_height, {})
        return
    starts, scale = range(0, len(intervals), rows), _common_scale(chart)
    for number, start in enumerate(starts, 1):
        title = f"{chart.title} (part {number} of {len(starts)})"
        part = evolve(chart, title=title, intervals=intervals[start : start + rows])
        yield _draw(part, row_height, scale)


def _common_scale(chart: IntervalChart) -> Spec:
    ends = [end for each in chart.intervals for end in (each.mean, each.low, each.high)]
    shown = [end for end in (*ends, chart.reference) if end is not None] or [0]
    room = (max(shown) - min(shown)) / 20 or 1
    return {"range": [min(shown) - room, max(shown) + room]}


def _draw(chart: IntervalChart, row_height: int, scale: Spec) -> Chart:
    labels = [_label_lines(each) for each in chart.intervals]
    layout: Spec = {
        "xaxis": axis("", zeroline=False, **scale),
        "yaxis": {
            "tickvals": list(range(len(labels))),
            "ticktext": ["<br>".join(lines) for lines in labels],
            "range": [len(labels) - 0.5, -0.5],
            "zeroline": False,
        },
        "showlegend": False,
    }
    data = [_mark(row, each) for row, each in enumerate(chart.intervals) if each.mean is not None]
    if chart.reference is not None:
        data.append(
            {
                "x": [chart.reference] * 2,
                "y": [-0.5, len(labels) - 0.5],
                "mode": "lines",
                "line": {"color": ORANGE, "dash": "dash"},
                "hoverinfo": "skip",
            }
        )
    height = MARGINS + row_height * len(labels)
    return Chart(chart.title, data, layout, chart.caption, height=height)


def _label_lines(interval: Interval) -> list[str]:
    note = interval.note or ("no figure" if interval.mean is None else "")
    lines = [literal(line) for line in _wrapped(interval.label)]
    return lines + [f"<i>{literal(line)}</i>" for line in wrap(note, LABEL_WIDTH)]


def _wrapped(label: str) -> list[str]:
    """At a space, a dot or an equals sign, so that `key=value` keeps its words whole."""
    lines = [""]
    for piece in re.findall(rf"[^ .=]{{1,{LABEL_WIDTH}}}(?:\.\d+)?[ .=]?|.", label, re.DOTALL):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > LABEL_WIDTH:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _mark(row: int, interval: Interval) -> Spec:
    mean, low, high = interval.mean, interval.low, interval.high
    mark: Spec = {
        "x": [mean],
        "y": [row],
        "mode": "markers",
        "marker": {"color": BLUE, "size": 10},
        "hoverinfo": "text",
        "hovertext": f"{literal(interval.label)}: {mean:.2f}",
    }
    if mean is not None and low is not None and high is not None:
        mark["error_x"] = {"array": [high - mean], "arrayminus": [mean - low], "color": BLUE}
        mark["hovertext"] += f" ({low:.2f} to {high:.2f})"
    return mark
