import ipaddress
import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty
from typing import TYPE_CHECKING, Any

import click
import trio
from attrs import define, evolve, frozen

from controller import shell
from controller.cli.interrupts import interruptible
from controller.cli.live.screen import Screen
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
from controller.cli.run_command import RunCommand
from controller.cli.stdin import Lines
from controller.cli.terminal import hint, warn
from controller.config.loading import load_config
from controller.config.schema import Config
from controller.errors import InputError, printable
from controller.lab.console import ServerParser
from controller.lab.ports import listen
from controller.lab.protocol import LOCALHOST
from controller.lab.real_time import RealTime
from controller.lab.server import Controller, Server
from controller.outputs import Output, check_outputs, input_files
from controller.shell import set_options
from controller.simulation.console import Console
from controller.simulation.simulation import Steps
from controller.simulation.timetable import Timetable

if TYPE_CHECKING:
    from controller.cli.live.page import Page

DAY_S = 86_400  # for which people go on coming, in a run that has no end
FRAME_US = 20_000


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
    source: str, rules: str | None, cars: int | None, overrides: dict[str, Any], **flags: Any
) -> int:
    """Stand in for the lab's hardware, with a TCP port for each car.

    It runs in real time, until --duration or until it is stopped.

    \b
    Examples:
      hoistway serve lab --keys
      hoistway serve lab --rules ttk4145 --cars 3 --controller "./elevator {port} {id}"
    """
    overrides |= lab_settings(rules, None, cars)
    with interruptible() as interrupts, ExitStack() as stack:
        return _Serve(stack, source, overrides, **flags).go(interrupts)


@define(kw_only=True)
class _Serve(RunCommand):
    port: int
    host: str
    controller: str | None
    logs: Path
    keys: bool

    def _load(self) -> Config:
        if self.pace not in (None, 1):
            raise InputError("--pace: serve keeps real time, as a controller's timers do")
        given = load_config(self.source, self.overrides)
        if given.ticks:
            raise InputError(
                f"the {given.model} model has no motor to drive; try: hoistway serve lab"
            )
        if given.lab and given.lab.program:
            raise InputError("lab.program runs in virtual time; to serve it, see hoistway drive")
        settings = {"lab.start": given.lab.start if given.lab else "random", "drain": False}
        endless = {"duration": DAY_S} if given.traffic.kind != "file" else {}
        return load_config(self.source, {**endless, **self.overrides, **settings})

    def _repeat(self) -> str:
        options = [*set_options(self.overrides), "--script", self._recording_name]
        options += ["--controller", self.controller] if self.controller else []
        return shell.join(["hoistway", "serve", self.source, *options])

    def _is_live(self) -> bool:
        return True

    def _play(self, lines: list[str] | None, stdout: Output, running: ExitStack) -> None:
        simulation, screen = self.simulation, self._screen(stdout)
        console = Console(simulation, screen.say, ServerParser(simulation.config, simulation.site))
        script = Timetable(console, lines or [], str(self.script))
        controller = None
        if self.controller:
            controller = Controller(self.controller, lambda car: self.logs / f"car-{car}.log")
            self.logs.mkdir(parents=True, exist_ok=True)
            outputs = [self.trace, self.record, self.passengers, self.report]
            inputs = [*input_files(simulation.config), self.script]
            check_outputs([*outputs, *map(controller.log_of, simulation.site.cars)], inputs)
        listeners = listen(self.host, self.port, len(simulation.site.cars))
        for listener in listeners:
            running.enter_context(listener)
        self._attach(console, screen.write, running)
        self._introduce(listeners, controller)
        with self._keyboard(screen, console, self.keys) as sources:
            steps = _Hands(console, screen, self.page).steps(script, sources)
            end_us = simulation.world.duration_us if "duration" in self.overrides else None

            def notify(car: int, text: str) -> None:
                self.warnings.append(text := f"car {car}: {text}")
                (screen.say if screen.has_picture else hint)(printable(f"warning: {text}"))

            async def serve() -> None:
                await Server(
                    RealTime(simulation, steps, end_us), listeners, controller, notify
                ).run()

            trio.run(serve)
        if self.trace:
            hint("The trace repeats exactly. To run the controller again does not.")

    def _introduce(self, listeners: list[socket.socket], controller: Controller | None) -> None:
        addresses = [listener.getsockname() for listener in listeners]
        if not ipaddress.ip_address(addresses[0][0]).is_loopback:
            warn(["the protocol has no authentication: all who reach it can drive the cars"])
        for car, (host, port, *_) in enumerate(addresses, 1):
            log = f"; its controller writes to {controller.log_of(car)}" if controller else ""
            hint(f"Car {car} listens on {host}, port {port}{log}.")


@frozen
class _Hands:
    """Carries out the script, typed lines and clicks, in real time."""

    console: Console
    screen: Screen
    page: "Page | None"

    def steps(self, script: Timetable, sources: list[Lines]) -> Steps:
        clock = self.console.simulation.clock
        while True:
            for lines in sources:
                with suppress(Empty):
                    while (line := lines.get_nowait()) is not None:
                        yield from self._enter(line)
            self._show("real time")
            yield from script.run_to(clock.now + FRAME_US)

    def _enter(self, line: str) -> Steps:
        """A line whose time has passed acts now. While one waits, the picture goes on."""
        console, clock = self.console, self.console.simulation.clock
        try:
            if not (command := console.parser.parse(line)):
                return
            for limit in console.perform(evolve(command, at_us=max(command.at_us or 0, clock.now))):
                while clock.now + FRAME_US < limit:
                    self._show("waiting")
                    yield clock.now + FRAME_US
                yield limit
        except InputError as error:
            self.screen.reject(line, error)

    def _show(self, state: str) -> None:
        self.screen.show(self.console, state)
        if self.page:
            self.page.show()
