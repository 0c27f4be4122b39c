"""The charts of a run. Each is made of bins, so its size does not grow with the run."""

import html
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, count, pairwise
from math import ceil
from typing import Any

from attrs import evolve, field, frozen

from controller.building.floors import Floors
from controller.building.site import Site
from controller.observe.figures import figures
from controller.report.run_facts import RunFacts, TimeLabels

BLUE, PALE_BLUE, ORANGE = "#1f5fa8", "#9dbde0", "#b8500f"

Spec = dict[str, Any]
# Widths of bins that read well in seconds and on a clock.
ROUND_WIDTHS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200)
DAY_S = 24 * 3600
MOST_LABELS = 16
FIRST_WAITS = "Each person's wait for their first ride."


@frozen
class Chart:
    """A Plotly figure as plain data. The look that all share is in assets/charts.js."""

    title: str
    data: list[Spec]
    layout: Spec
    caption: str = ""
    height: int = field(default=280, kw_only=True)


def run_charts(facts: RunFacts, site: Site, clock: TimeLabels) -> list[Chart]:
    waits = [
        (each.arrived, round(each.waits[0].seconds(facts.end), 6))
        for each in facts.journeys
        if each.measured and each.wait_ended is not None
    ]
    charts = []
    if waits:
        charts += [
            _distribution([wait for _, wait in waits], clock),
            _by_floor(facts, site.floors, clock),
            _by_time(waits, facts.end, clock),
        ]
        if site.has_legs:
            charts = [evolve(each, caption=f"{FIRST_WAITS} {each.caption}") for each in charts]
        if len(site.banks) > 1:
            charts.append(_by_bank(facts, clock))
    charts += [_queue(facts, clock), _load(facts, site)]
    if facts.summary.energy_kwh is not None:
        charts.append(_energy(facts))
    return charts


def _distribution(waits: list[float], clock: TimeLabels) -> Chart:
    width = _bin_width(max(waits), 40)
    counts = sorted(Counter(wait // width * width for wait in waits).items())
    bars: Spec = {
        "type": "bar",
        "x": [start for start, _ in counts],
        "y": [people for _, people in counts],
        "offset": 0,
        "width": width * 0.94,
        "marker": {"color": BLUE},
        "hoverinfo": "text",
        "hovertext": [f"{s:g} to under {s + width:g} {clock.unit}: {n:,}" for s, n in counts],
    }
    layout = {"xaxis": _axis(f"wait ({clock.unit})"), "yaxis": _count_axis("people", bars["y"])}
    return Chart("Distribution of waits", [bars], layout)


def _by_floor(facts: RunFacts, floors: Floors, clock: TimeLabels) -> Chart:
    busy = [each for each in facts.summary.floors if each.wait.count]
    shared = {
        "y": [each.floor for each in busy],
        "hovertext": [_literal(floors.name(each.floor)) for each in busy],
        "hovertemplate": "floor %{hovertext}: %{x:.1f}",
    }
    data = [
        _bars("mean", x=[each.wait.mean for each in busy], orientation="h", **shared),
        _diamonds("95th percentile", x=[each.wait.p95 for each in busy], **shared),
    ]
    labels = list(enumerate(floors.names, 1))[:: ceil(len(floors) / MOST_LABELS)]
    layout = {
        "xaxis": _axis(f"wait ({clock.unit})", rangemode="tozero"),
        "yaxis": _labelled_axis("floor", labels, range=[0.4, len(floors) + 0.6]),
    }
    return Chart("Waits by floor", data, layout)


def _by_bank(facts: RunFacts, clock: TimeLabels) -> Chart:
    banks = facts.summary.banks
    waits = [bank.wait for bank in banks.values()]
    shared = {
        "y": list(range(len(banks))),
        "hovertext": list(map(_literal, banks)),
        "hovertemplate": "%{hovertext}: %{x:.1f}",
    }
    data = [
        _bars("mean", x=[each.mean for each in waits], orientation="h", **shared),
        _diamonds("95th percentile", x=[each.p95 for each in waits], **shared),
    ]
    layout = {
        "xaxis": _axis(f"wait ({clock.unit})", rangemode="tozero"),
        "yaxis": _labelled_axis("bank", enumerate(banks), range=[len(banks) - 0.4, -0.6]),
    }
    caption = "The wait for every ride, also after a change."
    return Chart("Waits by bank", data, layout, caption, height=max(280, 80 + 16 * len(banks)))


def _by_time(waits: list[tuple[float, float]], end: float, clock: TimeLabels) -> Chart:
    width = _bin_width(end, max(8, min(48, len(waits) // 10)))
    bins = defaultdict(list)
    for arrived, wait in waits:
        bins[arrived // width * width].append(wait)
    binned = list(map(figures, bins.values()))
    shared = {
        "x": [start + width / 2 for start in bins],
        "hovertext": [f"{clock.label(start)} to {clock.label(start + width)}" for start in bins],
        "hovertemplate": "%{hovertext}: %{y:.1f}",
    }
    data = [
        _bars("mean", y=[each.mean for each in binned], width=width * 0.9, **shared),
        _diamonds("95th percentile", y=[each.p95 for each in binned], **shared),
    ]
    layout = {
        "xaxis": _time_axis(end, clock),
        "yaxis": _axis(f"wait ({clock.unit})", rangemode="tozero"),
    }
    return Chart("Waits by time", data, layout, f"By time of arrival, {_per(width, clock)}.")


def _queue(facts: RunFacts, clock: TimeLabels) -> Chart:
    width = _bin_width(facts.end, 1000)
    peaks = [0] * (int(facts.end // width) + 1)
    for (since, people), (until, _) in pairwise([*facts.queue, (facts.end, 0)]):
        first = int(since // width)
        for index in range(first, max(first + 1, ceil(until / width))):
            peaks[index] = max(peaks[index], people)
    starts = [index * width for index in range(len(peaks))]
    line = {
        "x": starts,
        "y": peaks,
        "mode": "lines",
        "line": {"shape": "hv", "color": BLUE, "width": 1.2},
        "fill": "tozeroy",
        "fillcolor": PALE_BLUE,
        "hovertext": list(map(clock.label, starts)),
        "hovertemplate": "%{hovertext}: %{y}<extra></extra>",
    }
    layout = {"xaxis": _time_axis(facts.end, clock), "yaxis": _count_axis("people", peaks)}
    caption = f"The most people waiting at once in the whole building, {_per(width, clock)}."
    return Chart("Queue length", [line], layout, caption)


def _load(facts: RunFacts, site: Site) -> Chart:
    cars = facts.summary.cars
    numbers, peaks = [car.car for car in cars], [car.max_load for car in cars]
    data = [
        _bars("mean while travelling", x=numbers, y=[car.mean_load for car in cars], width=0.6),
        _diamonds("greatest", x=numbers, y=peaks),
    ]
    capacities = [car.size.capacity * car.decks for car in site.cars.values()]
    if unlike := len(set(capacities)) > 1:
        marker = {"symbol": "line-ew-open", "color": "black", "size": 14}
        data.append(_diamonds("capacity", x=numbers, y=capacities, marker=marker))
    places = _count_axis("places", capacities if unlike else peaks)
    double = any(bank.decks > 1 for bank in site.banks)
    caption = "The two decks of a car count together." if double else ""
    return Chart("Load per car", data, {"xaxis": _car_axis(len(cars)), "yaxis": places}, caption)


def _energy(facts: RunFacts) -> Chart:
    cars = facts.summary.cars
    bars = _bars("kWh", x=[car.car for car in cars], y=[car.energy_kwh for car in cars], width=0.6)
    layout = {"xaxis": _car_axis(len(cars)), "yaxis": _axis("kWh")}
    return Chart(
        "Energy per car", [bars], layout, "An estimate, for comparing one run with another."
    )


def _bars(name: str, **spec: object) -> Spec:
    return {"type": "bar", "name": name, "marker": {"color": BLUE}, **spec}


def _diamonds(name: str, **spec: object) -> Spec:
    marker = {"color": ORANGE, "symbol": "diamond", "size": 8}
    return {"mode": "markers", "name": name, "marker": marker, **spec}


def _count_axis(title: str, counts: list[int]) -> Spec:
    whole = {"dtick": 1} if max(counts) < 6 else {}
    return _axis(title, rangemode="tozero", **whole)


def _car_axis(cars: int) -> Spec:
    return _axis("car", tick0=1, dtick=ceil(cars / MOST_LABELS), range=[0.4, cars + 0.6])


def _time_axis(end: float, clock: TimeLabels) -> Spec:
    if clock.zero is None:
        return _axis(clock.axis_title, range=[0, end or 1])
    times = range(0, int(end) + 1, _bin_width(end, 7))
    return _labelled_axis(clock.axis_title, ((t, clock.label(t)) for t in times), range=[0, end])


def _bin_width(span: float, most_bins: int) -> int:
    widths = chain(ROUND_WIDTHS, count(DAY_S, DAY_S))
    return next(width for width in widths if span <= width * most_bins)


def _per(width: int, clock: TimeLabels) -> str:
    if width == 1:
        return f"per {clock.scale.singular}"
    return f"per {width:,} {clock.unit}"


def _literal(text: str) -> str:
    """Escapes users' text, as Plotly reads tags and entities in its labels."""
    return html.escape(text, quote=False)


def _axis(title: str, **settings: object) -> Spec:
    return {"title": {"text": title}, **settings}


def _labelled_axis(title: str, labels: Iterable[tuple[float, str]], **settings: object) -> Spec:
    """Labels an axis of numbers. As categories, `2` would be sorted and equal labels merged."""
    pairs = list(labels)
    ticks = {"tickvals": [at for at, _ in pairs], "ticktext": [_literal(text) for _, text in pairs]}
    return _axis(title, **ticks, **settings)
