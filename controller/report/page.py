"""Fills a template. A page holds its style, its scripts and Plotly, so it needs no network."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from controller.version import __version__


def render(template: str, **values: object) -> str:
    return "".join(render_in_pieces(template, **values))


def render_in_pieces(template: str, **values: object) -> Iterator[str]:
    """Yields the page, so that a large one need never be in memory as a whole."""
    return _environment().get_template(template).generate(values)


def to_json(value: object) -> str:
    """Returns the JSON that a page holds of a value."""
    return msgspec.json.encode(value).decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("controller.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies.update({"json.dumps_function": to_json, "json.dumps_kwargs": {}})
    # A unit is not left alone on a line.
    environment.filters["with_unit"] = partial(
        re.sub, r"(?<=,) (?=.$)|(?<=\d) (?=s,|min$)", "\N{NO-BREAK SPACE}"
    )
    environment.globals.update(asset=_asset, plotly=_plotly, version=__version__)
    return environment


@cache
def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs  # slow to import, and a document has no use for it

    return Markup(get_plotlyjs())


def _asset(name: str) -> Markup:
    return Markup((files("controller.report") / "assets" / name).read_text(encoding="utf-8"))
