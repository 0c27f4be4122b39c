from pathlib import Path

import click

from controller.analysis.explain import explain, longest_waits, read_journeys, waited_until
from controller.analysis.explain_text import duration_text, explanation_text
from controller.analysis.statistics import Journey
from controller.cli.options import FILE
from controller.cli.terminal import Exit, warn
from controller.errors import InputError
from controller.trace.file import TraceFile


@click.command("explain")
@click.argument("path", metavar="TRACE", type=FILE)
@click.option("--person", type=int, metavar="N", help="Whose wait.  [default: the longest]")
def command(path: Path, person: int | None) -> int:
    """Say why a person waited so long.

    \b
    Examples:
      hoistway office --quiet --trace run.jsonl
      hoistway explain run.jsonl
      hoistway explain run.jsonl --person 42
    """
    trace = TraceFile.open(path)
    journeys, end = read_journeys(trace)
    warn(trace.warnings)
    if person is not None:
        journey = _find(journeys, person, path)
    elif journeys:
        [journey] = longest_waits(journeys, end, 1)
    else:
        print("Nobody arrived in this run, so there is no wait to explain.")
        return Exit.FINE
    [explanation] = explain(trace, [journey], end)
    print(explanation_text(explanation, trace.site.floors, trace.config.ticks))
    if person is None and journey.boarded is None:
        for served in longest_waits([j for j in journeys if j.boarded is not None], end, 1):
            wait = duration_text(waited_until(served, end) - served.arrived, trace.config.ticks)
            print(f"The longest wait that did end is {wait}: see --person {served.person}.")
    return Exit.FINE


def _find(journeys: list[Journey], person: int, path: Path) -> Journey:
    for journey in journeys:
        if journey.person == person:
            return journey
    known = f"the last to arrive is {journeys[-1].person}" if journeys else "nobody arrived"
    raise InputError(f"--person: there is no person {person} in {path}; {known}")
