from pathlib import Path

import click

from controller.cli.options import FILE
from controller.cli.terminal import Exit, warn
from controller.errors import InputError
from controller.events.trace_file import TraceFile
from controller.observe.explain.explanation import longest_waits, read_journeys
from controller.observe.explain.text import account_text
from controller.observe.statistics.journey import Journey
from controller.outputs import check_inputs
from controller.run.model import model_of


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
    check_inputs(path)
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
    floors, scale = trace.site.floors, trace.config.time_scale
    [account] = model_of(trace.config).explain(trace, [journey], end)
    print(account_text(account, floors, scale))
    if person is None and journey.waits and not _was_served(journey):
        for served in longest_waits(list(filter(_was_served, journeys)), end, 1):
            wait = scale.duration(served.total_wait(end))
            print(f"The longest wait that did end is {wait}: see --person {served.person}.")
    return Exit.FINE


def _was_served(journey: Journey) -> bool:
    return bool(journey.waits) and journey.waits[-1].ended is not None


def _find(journeys: list[Journey], person: int, path: Path) -> Journey:
    for journey in journeys:
        if journey.person == person:
            return journey
    known = f"the last to arrive is {journeys[-1].person}" if journeys else "nobody arrived"
    raise InputError(f"--person: there is no person {person} in {path}; {known}")
