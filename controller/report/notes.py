"""The notes, cautions and method that the documents of all simulated studies share."""

from collections.abc import Iterator, Sequence

from controller.config.schema import Config
from controller.studies.runs import Sample
from controller.text import banks_text

DEFINITIONS = (
    "The waiting time runs from reaching the landing until the doors of the car that is boarded "
    "begin to open. The transit time runs from then until they begin to open at the destination, "
    "and the time to destination is both together."
)
CAPTION = "A dot is the mean, a bar its 95% confidence interval, and an orange line a limit."


def seeds_text(seeds: Sequence[int], which_end_decides: str = "") -> str:
    if len(seeds) == 1:
        return f"Seed {seeds[0]} alone: one run gives no confidence interval."
    text = f"Seeds {seeds[0]} to {seeds[-1]}; ± gives the 95% confidence interval."
    return f"{text} Its {which_end_decides} end decides." if which_end_decides else text


def runs_text(config: Config, seeds: Sequence[int]) -> str:
    unit, times = config.time_scale.unit, config.statistics
    text = f"There are {len(seeds)} runs, with seeds {seeds[0]} to {seeds[-1]}."
    if len(seeds) == 1:
        text = (
            f"There is one run, with seed {seeds[0]}, so no confidence interval: the mean decides."
        )
    if config.duration:
        text += f" People arrive for {config.duration:,g} {unit}."
    if times.warm_up or times.cool_down:
        text += (
            f" Those of the first {times.warm_up:,g} {unit} and the last {times.cool_down:,g} "
            f"{unit} are carried, but not measured."
        )
    if len(seeds) > 1:
        text += " A figure is the mean over the runs, with a confidence interval by Student's t."
    return text


def caveats(sample: Sample) -> Iterator[str]:
    """Says what went into a sample's means that the reader would not expect."""
    label, runs = sample.variant.label, len(sample.outcomes)
    if sample.saturated:
        where = f", in {banks_text(names)}" if (names := sample.saturated_banks) else ""
        yield (
            f"{label}: {len(sample.saturated)} of {runs} runs saturated{where}; "
            "their times mostly tell how long the run was."
        )
    if sample.stranded:
        yield f"{label}: {len(sample.stranded)} of {runs} runs left people stranded."
    if sample.turned_away:
        yield (
            f"{label}: {len(sample.turned_away)} of {runs} runs turned people away from a full "
            "floor; the times leave them out."
        )
    if sample.violated:
        yield f"{label}: {len(sample.violated)} of {runs} runs broke a rule."
    if sample.errors:
        yield f"{label}: {len(sample.errors)} of {runs} runs failed and are left out."


def left_behind(samples: Sequence[Sample]) -> list[str]:
    """Says so if any run ended with people on their way."""
    people = [summary.people for sample in samples for summary in sample.summaries.values()]
    if any(each.waiting or each.riding for each in people):
        return [
            "Some runs ended with people on their way. A verdict must also hold with their times, "
            "counted as far as they had got."
        ]
    return []
