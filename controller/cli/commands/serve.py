import ipaddress
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import trio

from controller import shell
from controller.cli.frontend import Frontend, RunOptions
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
from controller.lab.console import ServerParser
from controller.lab.driver import LOCALHOST
from controller.lab.ports import listen
from controller.lab.real_time import LabTime, ServerConsole
from controller.lab.server import Controller, Server, load_served_config
from controller.outputs import check_inputs, check_outputs, input_files
from controller.run.console import Console


@click.command("serve")
@click.argument("source", metavar="CONFIG")
@port_option
@click.option("--host", default=LOCALHOST, metavar="ADDRESS", help=f"[default: {LOCALHOST}]")
@rules_option()
@controller_option
@cars_option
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
    repeat = shell.join(["hoistway", "serve", source, *again])
    with ExitStack() as stack:
        check_inputs(config_path(source), options.script)
        config = load_served_config(source, overrides)
        frontend = Frontend(options, config, Path(source).name, repeat, stack)
        run, screen = frontend.run, frontend.screen
        interactive = options.has_page or not (options.script or options.no_console)
        console = Console(run, screen.say, ServerParser(run.site), interactive)
        end_us = run.world.duration_us if "duration" in overrides else None
        live = ServerConsole(console, screen.reject, end_us)
        frontend.load(live.script)
        program = None
        if controller:
            program = Controller(controller, lambda car: logs / f"car-{car}.log")
            logs.mkdir(parents=True, exist_ok=True)
            outputs = [*options.outputs, *map(program.log_of, run.site.cars)]
            check_outputs(outputs, [*input_files(config), options.script])

        def notify(car: int, text: str) -> None:
            run.warnings.append(text := f"car {car}: {text}")
            screen.warn(text)

        with ExitStack() as ports:
            listeners = list(map(ports.enter_context, listen(host, port, len(run.site.cars))))
            with frontend.writing(console):
                _introduce(listeners, program)
                with frontend.listening(live, keys):
                    trio.run(Server(LabTime(run, live.steps_to), listeners, program, notify).run)
        if options.trace:
            hint("The trace repeats exactly. To run the controller again does not.")
        return frontend.finish()


for parameter in command.params:
    if isinstance(parameter, click.Option) and parameter.name in ("pace", "runner"):
        parameter.hidden = True  # they leave no choice here


def _introduce(listeners: list[socket.socket], controller: Controller | None) -> None:
    addresses = [listener.getsockname() for listener in listeners]
    if not ipaddress.ip_address(addresses[0][0]).is_loopback:
        warn(["the protocol has no authentication: all who reach it can drive the cars"])
    for car, (host, port, *_) in enumerate(addresses, 1):
        log = f"; its controller writes to {controller.log_of(car)}" if controller else ""
        hint(f"Car {car} listens on {host}, port {port}{log}.")
