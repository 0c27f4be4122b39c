"""The parts of a client's report's method that every simulated study has."""

from collections.abc import Sequence

from controller.config.schema import Config

DEFINITIONS = (
    "The waiting time runs from reaching the landing until the doors of the car that is boarded "
    "begin to open. The transit time runs from then until they begin to open at the destination, "
    "and the time to destination is both together."
)
CAPTION = "A dot is the mean, a bar its 95% confidence interval, and an orange line a limit."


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
