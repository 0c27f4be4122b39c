"""`hoistway configs`: list or copy the files that come with the package."""

import re
from pathlib import Path

import click

from controller.cli.options import OUTPUT
from controller.cli.terminal import hint
from controller.config.files import (
    shipped_challenges,
    shipped_configs,
    shipped_criteria,
    shipped_examples,
)
from controller.errors import InputError, quoted, suggestion
from controller.outputs import atomic_write, check_outputs, keep_earlier


def _description(path: Path) -> str:
    """Returns the first sentence of the comment or docstring that the file opens with."""
    lines = [line.strip('# "') for line in path.read_text(encoding="utf-8").splitlines()]
    return re.split(r"(?<=\.) ", " ".join(lines), maxsplit=1)[0]


@click.command("configs")
@click.argument("name", required=False)
@click.option("--out", type=OUTPUT, help="Write it to a file instead.")
def command(name: str | None, out: Path | None) -> None:
    """List the shipped configs, criteria and example plug-ins, or print one.

    \b
    Examples:
      hoistway configs
      hoistway configs hotel --out my_hotel.toml
    """
    files = shipped_configs() | shipped_criteria() | shipped_examples()
    if name is None:
        if out:
            raise InputError("--out needs a NAME, as in: hoistway configs hotel --out mine.toml")
        for each, path in files.items():
            print(each.ljust(24) + _description(path))
        return
    files |= shipped_challenges()  # to copy; `hoistway challenge` lists them
    if not (chosen := files.get(name.removesuffix(".toml"))):
        raise InputError(f"nothing called {quoted(name)} is shipped; {suggestion(name, files)}")
    text = chosen.read_text(encoding="utf-8")
    if out is None:
        print(text, end="")
        return
    check_outputs([out], [chosen])
    with atomic_write(out) as write:
        write(text)
        keep_earlier(out, hint)  # it is probably a copy that the user has since edited
