"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from controller.config.loading import parse_setting

FILE = click.Path(path_type=Path, readable=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
runner_option = click.option(
    "--runner",
    type=click.Choice(["trio", "inline"]),
    default="trio",
    help="inline is faster and never live; the events are the same.  [default: trio]",
)


def override_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds --seed, --duration and --set. The command gets them as one dict, `overrides`."""

    @click.option("--seed", type=int, metavar="N", help="The same seed gives the same run.")
    @click.option("--duration", type=float, metavar="S", help="When the arrivals stop.")
    @click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Set a config key.")
    @wraps(command)
    def with_overrides(
        seed: int | None, duration: float | None, settings: tuple[str, ...], **others: Any
    ) -> int:
        overrides = dict(map(parse_setting, settings))
        flags = {"seed": seed, "duration": duration}
        overrides |= {key: value for key, value in flags.items() if value is not None}
        return command(overrides=overrides, **others)

    return with_overrides
