"""`hoistway import`: turn an Elevate project into a config."""  # noqa: N999

import sys
from pathlib import Path

import click

from controller.cli.options import FILE, OUTPUT
from controller.cli.terminal import hint
from controller.elevate.conversion import convert
from controller.outputs import atomic_write, check_outputs, keep_earlier


@click.command("import")
@click.argument("path", metavar="FILE.elvx", type=FILE)
@click.option("--out", type=OUTPUT, help="Write the config to a file instead.")
def command(path: Path, out: Path | None) -> None:
    """Print an Elevate project as a config, and list what does not carry over.

    \b
    Example:
      hoistway import tower.elvx --out tower.toml
    """
    check_outputs([out], [path])
    config, account = convert(path, out or Path(f"{path.stem}.toml"))
    if out is None:
        print(config, end="")
        if sys.stdout.isatty():  # the account is there already, in the comments
            return
    else:
        with atomic_write(out) as write:
            write(config)
            keep_earlier(out, hint)  # the user may have edited an earlier import
    hint(account)
