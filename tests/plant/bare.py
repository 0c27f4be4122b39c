"""Puts a test's own programs into the plant."""

from attrs import evolve

from controller import Run
from controller.run.inputs import read_inputs
from controller.signals.io import CarProgram, Firmware, FloorProgram
from tests.bench import Trace, building


class Idle(CarProgram):
    def __init__(self, *arguments):
        pass

    def start(self, io):
        self.io = io


class IdleFloor(FloorProgram):
    def __init__(self, *arguments):
        pass

    def start(self, io):
        self.io = io


def play_with(program, script, floor_program=IdleFloor, **keys):
    inputs = evolve(read_inputs(building(**keys)), firmware=Firmware(program, floor_program))
    run = Run(inputs)
    run.send(script.replace(";", "\n"))
    summary = run.finish()
    trace = Trace(run.events)
    trace.summary = summary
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
