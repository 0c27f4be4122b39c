"""Puts a test's own programs into the plant."""

from attrs import evolve

from controller.model.firmware import Firmware
from controller.simulation.console import Console
from controller.simulation.inputs import read_inputs
from controller.simulation.running import run
from controller.simulation.simulation import Simulation
from tests.bench import Trace, building


class Idle:
    """A car's or a floor's program that does nothing."""

    def __init__(self, *arguments):
        pass

    def start(self, io):
        self.io = io

    def read(self, message):
        pass

    def scan(self):
        pass

    notice_landing = notice_door = notice_boarder = supervise = conclude = scan


def play_with(program, script, floor_program=Idle, **keys):
    inputs = evolve(read_inputs(building(**keys)), firmware=Firmware(program, floor_program))
    simulation, events = Simulation(inputs), []
    simulation.sinks.append(events.extend)
    run(simulation, Console(simulation, print).play(script.split(";"), "the script"))
    trace = Trace(events)
    trace.summary = simulation.summary()
    return trace


def scripted(*commands):
    """A program that gives each command at its time: `(2, lambda io: io.door.open())`."""

    class Scripted(Idle):
        def start(self, io):
            self.io = io
            for t, command in commands:
                io.actor.after(round(t * 1_000_000), command)

        def read(self, message):
            if callable(message):
                message(self.io)

    return Scripted
