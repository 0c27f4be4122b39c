"""The second pass over a trace: its tracks, thinned if they would not fit in a page."""

import json
from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

from controller.report.survey import BLOCK, Survey
from controller.report.tracks import TrackRecorder
from controller.run.model import model_of
from controller.trace.file import TraceFile

MAX_EVENTS = 300_000
MAX_BYTES = 11_000_000


def playback(
    trace: TraceFile, survey: Survey, waits: Sequence[float], followed: Collection[int]
) -> dict[str, Any]:
    """A long run keeps its beginning, and a stretch from each of the times in `waits`."""
    budget = MAX_EVENTS // BLOCK
    while True:
        blocks = _choose_blocks(survey.block_starts, waits, budget)
        data = _record(trace, blocks, survey.end, followed)
        data["events"] = sum(min(BLOCK, survey.events - block * BLOCK) for block in blocks)
        if len(blocks) <= 1 or len(json.dumps(data, separators=(",", ":"))) <= MAX_BYTES:
            return data
        budget = len(blocks) // 2


def _choose_blocks(starts: Sequence[float], waits: Sequence[float], budget: int) -> set[int]:
    each = max(2, budget // (3 * len(waits) or 1))  # a third of the room goes to the waits
    firsts = [max(0, bisect_left(starts, t) - 1) for t in waits]
    wanted = chain([0], *(range(first, first + each) for first in firsts), range(budget))
    return set([block for block in dict.fromkeys(wanted) if block < len(starts)][:budget])


def _record(
    trace: TraceFile, blocks: set[int], end: float, followed: Collection[int]
) -> dict[str, Any]:
    recorder = TrackRecorder(model_of(trace.config), followed)
    spans, recording = [[0.0, end]], True
    for index, event in enumerate(trace.events()):
        if (index // BLOCK in blocks) != recording:
            recording = not recording
            if recording:
                spans.append([event.t, end])
                recorder.snapshot(event.t)
            else:
                spans[-1][1] = event.t
        if recording:
            recorder.see(event)
        else:
            recorder.skip(event, recorded_until=spans[-1][1])
    return {
        "spans": spans,
        "tracks": recorder.tracks.tracks,
        "values": list(recorder.tracks.values),
        "toldOf": recorder.told_of,
    }
