import click

from controller.config.shipped import shipped_configs, shipped_examples
from controller.errors import InputError, quoted, suggestion


@click.command("configs")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the shipped configs and example plug-ins, or print one.

    \b
    Examples:
      hoistway configs
      hoistway configs hotel > my_hotel.toml
    """
    files = shipped_configs() | shipped_examples()
    if name is None:
        for each, path in files.items():
            first_line = path.read_text(encoding="utf-8").partition("\n")[0]
            print(each.ljust(24) + first_line.strip('# "'))
    elif chosen := files.get(name.removesuffix(".toml")):
        print(chosen.read_text(encoding="utf-8"), end="")
    else:
        raise InputError(f"nothing called {quoted(name)} is shipped; {suggestion(name, files)}")
