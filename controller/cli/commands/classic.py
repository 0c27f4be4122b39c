"""`hoistway classic MODEL`: the question-and-answer programs of the five classic systems."""

import secrets
from contextlib import suppress
from typing import Any

import click

from controller.analysis.summary_text import summary_text
from controller.cli.classic import output
from controller.cli.classic.dialog import Dialog, read_number
from controller.cli.options import override_options
from controller.cli.terminal import Exit, hint
from controller.config.limits import MAX_TICKS
from controller.run.model import model_of
from controller.trace.rendering import narration


def three_floor(dialog: Dialog) -> None:
    dialog.overrides.setdefault("drain", False)
    dialog.ask("Enter the seed for random generator:", "seed")
    dialog.ask("Enter the length of simulation time:", "duration", at_least=1)
    scene = dialog.begin()

    def show(second: int) -> None:
        print(f"time = {second}")
        for line in output.second_of_three_floor(dialog.events, scene, dialog.floors):
            print(line)

    dialog.play(range(int(dialog.config.duration or 0)), show)


def state_machine(dialog: Dialog) -> None:
    dialog.overrides["duration"] = MAX_TICKS
    dialog.ask("Enter a seed value:", "seed")
    dialog.ask("Enter the number of floors:", "building.floors")
    dialog.ask("Enter the number of elevators:", "elevators.count")
    scene, played = dialog.begin(), 0

    def show(tick: int) -> None:
        print(output.tick_of_state_machine(dialog.events, scene, dialog.floors))

    show(0)
    while ticks := read_number(
        "Enter a number of ticks to simulate (0 quits):", MAX_TICKS - played
    ):
        dialog.play(range(played + 1, played + ticks + 1), show)
        played += ticks
    show(played)


def request_queue(dialog: Dialog) -> None:
    if "seed" not in dialog.overrides:
        dialog.overrides["seed"] = seed = secrets.randbelow(1_000_000)
        hint(f"This run has seed {seed}; repeat it with --seed {seed}.")
    print("Welcome to the Elevator simulator!")
    dialog.ask("Please enter the probability of arrival for Requests:", "traffic.probability")
    dialog.ask("Please enter the number of floors:", "building.floors")
    dialog.ask("Please enter the number of elevators:", "elevators.count")
    length = "Please enter the length of the simulation (in time units):"
    dialog.ask(length, "duration", at_least=1)
    scene = dialog.begin()

    def show(step: int) -> None:
        if dialog.config.rules.trace:
            totals = dialog.simulation.audit.statistics.totals
            print(output.step_of_request_queue(step, dialog.events, scene, dialog.floors, totals))

    dialog.play(range(1, int(dialog.config.duration or 0) + 1), show)
    figures = dialog.simulation.summary().classic
    print(f"Total Wait Time: {figures.total_wait_time}")
    print(f"Total Requests: {figures.total_requests}")
    print(f"Average Wait Time: {figures.average_wait_time:.2f}")


def operator(dialog: Dialog) -> None:
    _ask_for_building(dialog)
    dialog.ask("Please enter the number of requests that come at a time:", "traffic.people")
    dialog.ask("Please enter the number of frames between them:", "traffic.every")
    dialog.ask("Please enter the number of frames:", "duration", at_least=1)
    _narrate_to_the_end(dialog)


def rounds(dialog: Dialog) -> None:
    _ask_for_building(dialog)
    dialog.ask("Please enter the number of people per round:", "traffic.people")
    dialog.ask("Please enter the number of rounds:", "duration", at_least=1)
    if "dispatch.algorithm" not in dialog.overrides:
        question = f"Please enter the algorithm ({', '.join(model_of(dialog.config).built_in)}):"
        dialog.ask(
            question, "dispatch.algorithm", check=lambda config: model_of(config).load_plugins()
        )
    _narrate_to_the_end(dialog)


def _ask_for_building(dialog: Dialog) -> None:
    dialog.ask("Please enter the number of floors:", "building.floors")
    dialog.ask("Please enter the number of elevators:", "elevators.count")
    dialog.ask("Please enter the capacity of an elevator:", "elevators.capacity")


def _narrate_to_the_end(dialog: Dialog) -> None:
    dialog.begin()
    narrate = narration(dialog.floors, lambda text: print(text, end=""))
    dialog.play(range(int(dialog.config.duration or 0) + 1), lambda tick: narrate(dialog.events))
    print(f"\n{summary_text(dialog.simulation.summary(), dialog.floors)}")


DIALOGS = {
    each.__name__: each for each in (three_floor, state_machine, request_queue, operator, rounds)
}


@click.command("classic")
@click.argument("model", type=click.Choice(list(DIALOGS)))
@override_options
def command(model: str, overrides: dict[str, Any]) -> int:
    """Run a classic system as a question-and-answer program.

    \b
    Examples:
      hoistway classic state_machine --set rules.variant=course
      hoistway classic request_queue --seed 1 --set rules.trace=true
    """
    dialog = Dialog(model, overrides)
    with suppress(EOFError):
        DIALOGS[model](dialog)
    return Exit.FAILED if dialog.report_violations() else Exit.FINE
