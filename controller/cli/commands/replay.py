import json
from pathlib import Path
from typing import Any

import click

from controller.cli.options import FILE, override_options, runner_option
from controller.cli.terminal import Exit, warn
from controller.dispatch.recipes import plugin_file
from controller.errors import printable
from controller.events.trace_file import TraceFile
from controller.outputs import check_inputs
from controller.run.replay import Replay
from controller.run.run import RunnerName


@click.command("replay")
@click.argument("trace", type=FILE)
@runner_option
@override_options
def command(trace: Path, runner: RunnerName | None, overrides: dict[str, Any]) -> int:
    """Run a trace again, and name the first difference.

    \b
    Examples:
      hoistway replay run.jsonl
      hoistway replay run.jsonl --set dispatch.algorithm=mine.py:Mine
    """
    arrivals = overrides.get("traffic.path")
    plugins = [plugin_file(str(overrides[key])) for key in overrides if key.endswith(".algorithm")]
    check_inputs(trace, Path(str(arrivals)) if arrivals else None, *plugins)
    replay = Replay(TraceFile.open(trace), overrides)
    warn(replay.warnings)
    replay.run(runner or "inline")
    if (difference := replay.difference) is None:
        print(f"The replay is identical: {replay.matched:,} events.")
        for line in replay.rerun.audit.judgement():
            print(printable(line))
        return Exit.FINE
    where = f"at line {difference.line}" if difference.line else "after the last line"
    print(f"The replay differs {where}, after {replay.matched:,} equal events.")
    for name, event in [("recorded", difference.recorded), ("replayed", difference.replayed)]:
        print(f"  {name}: {json.dumps(event._asdict()) if event else 'nothing'}")
    return Exit.FAILED
