from pathlib import Path

import click

from controller.cli.options import FILE
from controller.cli.terminal import Exit, complain
from controller.config.limits import MAX_LAB_CARS, MAX_LAB_FLOORS
from controller.errors import InputError, PluginError, quoted
from controller.lab.client import BROADCAST, Address, TcpDriver, drive
from controller.lab.driver import FIRST_PORT, FOLDER_VARIABLE, LAST_PORT, LOCALHOST
from controller.lab.programs import load_program

_CAR = click.IntRange(1, MAX_LAB_CARS)


@click.command("drive")
@click.argument("program", metavar="FILE.py:Name")
@click.option("--host", default=LOCALHOST, metavar="ADDRESS", help=f"[default: {LOCALHOST}]")
@click.option(
    "--port",
    type=click.IntRange(1, LAST_PORT),
    default=FIRST_PORT,
    metavar="N",
    help=f"This car's.  [default: {FIRST_PORT}]",
)
@click.option(
    "--id", "car", type=_CAR, default=1, metavar="N", help="This car, from 1.  [default: 1]"
)
@click.option("--cars", type=_CAR, default=1, metavar="N", help="[default: 1]")
@click.option(
    "--floors", type=click.IntRange(2, MAX_LAB_FLOORS), default=4, metavar="N", help="[default: 4]"
)
@click.option(
    "--peers",
    metavar="HOST:PORT,...",
    help="Every car's UDP address, in order.  [default: here, with the numbers of their TCP ports]",
)
@click.option(
    "--broadcast",
    type=click.IntRange(1, LAST_PORT),
    metavar="PORT",
    help="In place of --peers: broadcast to this UDP port, on the whole local network.",
)
@click.option(
    "--store",
    type=FILE,
    default=".",
    envvar=FOLDER_VARIABLE,
    metavar="DIR",
    help="For car-N.json.  [default: .]",
)
def command(
    program: str,
    host: str,
    port: int,
    car: int,
    cars: int,
    floors: int,
    peers: str | None,
    broadcast: int | None,
    store: Path,
) -> int:
    """Run a lab program over TCP, against `serve` or the lab's hardware.

    \b
    Examples:
      hoistway drive mine.py:Mine
      hoistway drive mine.py:Mine --port 15658 --id 2 --cars 3
    """
    ports = range(port - car + 1, port - car + 1 + cars)
    addresses = list(map(_address, peers.split(","))) if peers else [(LOCALHOST, n) for n in ports]
    if broadcast and peers:
        raise InputError("give either --peers or --broadcast")
    if broadcast:
        addresses = [(BROADCAST, broadcast)] * cars
    if car > len(addresses):
        raise InputError(f"--id {car}: there are only {len(addresses)} cars; see --cars")
    if not all(1 <= number <= LAST_PORT for _, number in addresses):
        raise InputError(f"the cars' ports must be from 1 to {LAST_PORT}")
    if not store.is_dir():
        raise InputError(f"--store: there is no folder {store}")
    plugin = load_program(program)
    try:
        drive(plugin, TcpDriver((host, port), floors, car, addresses, store / f"car-{car}.json"))
    except PluginError as error:
        if not isinstance(error.__cause__, ConnectionError | TimeoutError):
            raise
        complain(f"{host}, port {port}: {error.__cause__}")
    return Exit.FAILED


def _address(text: str) -> Address:
    host, _, port = text.strip().rpartition(":")
    if not (host and port.isdecimal()):
        raise InputError(f"--peers: expected HOST:PORT, got {quoted(text)}")
    return host, int(port)
