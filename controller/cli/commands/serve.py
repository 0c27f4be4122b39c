import ipaddress
import socket
from pathlib import Path
from typing import Any

import click
import trio

from controller import shell
from controller.cli.frontend import Frontend, RunOptions, play_with_frontend
from controller.cli.options import (
    FILE,
    cars_option,
    controller_option,
    lab_settings,
    override_options,
    port_option,
    rules_option,
    run_options,
)
from controller.cli.terminal import hint, warn
from controller.config.loading import config_path
from controller.errors import InputError
from controller.interrupts import first_of
from controller.lab import hosts
from controller.lab.console import ServerParser
from controller.lab.driver import FIRST_PORT, LOCALHOST
from controller.lab.model import plant_of
from controller.lab.ports import check_ports, listen
from controller.lab.real_time import LabTime, ServerConsole, timer_grain_s
from controller.lab.server import Controller, Server, load_served_config
from controller.outputs import check_inputs, check_outputs, input_files, keep_earlier
from controller.run.console import Console


@click.command("serve")
@click.argument("source", metavar="CONFIG")
@port_option
@click.option("--host", default=LOCALHOST, metavar="ADDRESS", help=f"[default: {LOCALHOST}]")
@rules_option()
@controller_option
@cars_option
@click.option(
    "--isolate",
    is_flag=True,
    help="Give each controller a host, for `unplug` and `loss` to act on.",
)
@click.option(
    "--logs",
    type=FILE,
    default=".",
    metavar="DIR",
    help="For the controllers' output.  [default: .]",
)
@click.option("--keys", is_flag=True, help="Start with the course's single keys; F2 switches.")
@run_options
@override_options
def command(
    source: str,
    port: int,
    host: str,
    rules: str | None,
    controller: str | None,
    cars: int | None,
    isolate: bool,
    logs: Path,
    keys: bool,
    overrides: dict[str, Any],
    **flags: Any,
) -> int:
    """Stand in for the lab's hardware, with a TCP port for each car.

    It runs in real time, until --duration or until it is stopped.

    \b
    Examples:
      hoistway serve lab --keys
      hoistway serve lab --rules ttk4145 --cars 3 --controller "./elevator {port} {id}"
    """
    overrides |= lab_settings(rules, None, cars)
    options = RunOptions(**flags)
    if options.pace not in (None, 1):
        raise InputError("--pace: serve keeps real time, as a controller's timers do")
    if options.runner == "trio":
        warn(["--runner: serve is always inline, to answer a controller on the spot"])
    again = [*shell.set_options(overrides), "--script", options.recording_name]
    again += ["--controller", controller] if controller else []
    if isolate:
        _check_isolation(controller, host)
        again.append("--isolate")
    repeat = shell.join(["hoistway", "serve", source, *again])
    check_inputs(config_path(source), options.script)
    config = load_served_config(source, overrides)
    if isolate:
        port = port or FIRST_PORT

    def play(frontend: Frontend) -> None:
        run, screen = frontend.run, frontend.screen
        interactive = options.has_page or not (options.script or options.no_console)
        console = Console(run, screen.say, ServerParser(run.site, isolate), interactive)
        end_us = run.world.duration_us if "duration" in overrides else None
        live = ServerConsole(console, screen.reject, end_us)
        frontend.load(live.script)
        program = None
        if controller:
            files = [logs / f"car-{car}.log" for car in run.site.cars]
            program = Controller(controller, Path.cwd(), files)
            logs.mkdir(parents=True, exist_ok=True)
            check_outputs([*options.outputs, *files], [*input_files(config), options.script])
            for file in files if frontend.is_repeat else ():
                keep_earlier(file, hint)

        def notify(car: int, text: str) -> None:
            run.warnings.append(text := f"car {car}: {text}")
            screen.warn(text)

        count, grain_s = len(run.site.cars), timer_grain_s()
        if isolate:
            check_ports(port, count)
            places = hosts.on_a_host_each(count, port, Path.cwd(), plant_of(run).network)
            addresses = [f"its own host, ports {port} and {port + n}" for n in range(count)]
            addresses[0] = f"its own host, port {port}"
        else:
            listeners = list(map(frontend.stack.enter_context, listen(host, port, count)))
            places, addresses = hosts.on_this_computer(listeners), _addresses(listeners)

        async def serve() -> None:
            async with places as opened:
                await Server(LabTime(run, live.steps_to, grain_s), opened, program, notify).run()

        with frontend.writing(console):
            for index, address in enumerate(addresses):
                log = f"; its controller writes to {program.logs[index]}" if program else ""
                hint(f"Car {index + 1} listens on {address}{log}.")
            # A controller that somebody else starts must be answered at once.
            with frontend.listening(live, keys, can_wait=bool(controller)):
                try:
                    trio.run(serve)
                except BaseExceptionGroup as group:
                    raise first_of(group) from None
        if options.trace:
            hint("The trace repeats exactly. To run the controller again does not.")

    return play_with_frontend(options, config, Path(source).name, repeat, play)


for parameter in command.params:
    if isinstance(parameter, click.Option) and parameter.name in ("pace", "runner"):
        parameter.hidden = True  # they leave no choice here


def _check_isolation(controller: str | None, host: str) -> None:
    if not controller or host != LOCALHOST:
        raise InputError("--isolate needs --controller and no --host: nothing else can reach a car")
    try:
        shared = hosts.try_a_host(Path.cwd())
    except hosts.NoHostError as error:
        raise InputError(f"--isolate: hosts cannot be made here ({error})") from None
    warn(f"the controllers share their files in {folder}" for folder in shared)


def _addresses(listeners: list[socket.socket]) -> list[str]:
    addresses = [listener.getsockname() for listener in listeners]
    if not ipaddress.ip_address(addresses[0][0]).is_loopback:
        warn(["the protocol has no authentication: all who reach it can drive the cars"])
    return [f"{host}, port {port}" for host, port, *_ in addresses]
