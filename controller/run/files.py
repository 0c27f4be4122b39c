"""The files that a run writes as it goes: its trace, its recording and its passengers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from controller.events.observer import Router
from controller.observe.statistics.passengers import PassengerTable
from controller.outputs import Output, Write, atomic_write, keep_earlier, streamed
from controller.run.recording import Recorder
from controller.run.run import Run


@contextmanager
def writing_files(
    run: Run,
    traces: Sequence[Path],
    record: Path | None,
    make_recorder: Callable[[Write], Recorder],
    passengers: Path | None,
    tell: Callable[[str], None],
) -> Iterator[None]:
    """Writes them while the block plays the run. A failed write stops it, and is raised last."""
    outputs: list[Output] = []
    files = ExitStack()

    def open_file(file: AbstractContextManager[Write]) -> Write:
        outputs.append(Output(files.enter_context(file), run.interrupt))
        return outputs[-1].write

    def write_traces(text: str) -> None:
        for write in trace_writers:
            write(text)

    with files:
        if record:  # what was typed live cannot be made again
            keep_earlier(record, tell)
        if trace_writers := [open_file(streamed(path)) for path in traces]:
            run.trace_to(write_traces)
        if record:
            run.sinks.append(Router(make_recorder(open_file(streamed(record)))))
        if passengers:
            write_rows = open_file(atomic_write(passengers))
            table = PassengerTable(run.config, run.inputs.arrivals, write_rows)
            run.audit.statistics.recorders.append(table.add)
        with run:
            yield
        if passengers:
            table.finish()
        for output in outputs:
            output.raise_error()
        if passengers and run.ending == "interrupted":
            keep_earlier(passengers, tell)
