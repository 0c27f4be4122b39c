"""A Plotly figure as plain data. The look that all figures share is in assets/charts.js."""

import html
from collections.abc import Iterable
from typing import Any

from attrs import field, frozen

BLUE, PALE_BLUE, ORANGE = "#1f5fa8", "#9dbde0", "#b8500f"

Spec = dict[str, Any]


@frozen
class Chart:
    title: str
    data: list[Spec]
    layout: Spec
    caption: str = ""
    height: int = field(default=280, kw_only=True)


def literal(text: str) -> str:
    """Plotly reads tags and entities in its labels; users' text must stay as typed."""
    return html.escape(text, quote=False)


def axis(title: str, **settings: object) -> Spec:
    return {"title": {"text": title}, **settings}


def labelled_axis(title: str, labels: Iterable[tuple[float, str]], **settings: object) -> Spec:
    """Numbers with labels. As categories, `2` would be sorted and equal labels merged."""
    pairs = list(labels)
    ticks = {"tickvals": [at for at, _ in pairs], "ticktext": [literal(text) for _, text in pairs]}
    return axis(title, **ticks, **settings)
