"""The property that a fork, made at any moment, goes on as its original does."""

from random import Random

from controller.config.banks import plugins_named
from controller.kernel.randomness import between
from controller.kernel.time import SECOND, seconds_text
from controller.run.model import model_of
from controller.run.run import Run
from controller.studies.fuzz.case import Case


def can_fork(case: Case) -> bool:
    """This checks hoistway. A user's plug-in need not be one that can be copied."""
    config = case.load_config()
    return set(plugins_named(config).values()) <= set(model_of(config).built_in)


def fork_problem(case: Case, random: Random) -> str | None:
    """For a case that ends well without a fork."""
    try:
        return _difference(case, random)
    except Exception as error:
        return f"fork: after a fork, {type(error).__name__}: {error}"


def _difference(case: Case, random: Random) -> str | None:
    config = case.load_config()
    # Just after one line, or at some time before the next. Each line is `at TIME ...`.
    cut = between(random, 0, len(case.script))
    before, after = "\n".join(case.script[:cut]), "\n".join(case.script[cut:])
    original = Run(config)
    original.send(before)
    latest = float(after.split()[1]) if after else max(original.now, config.duration or 0)
    pause = (latest - original.now) * max(0, 1.5 * random.random() - 0.5)
    steps_a_second = min(1000, SECOND // config.time_scale.step_us)
    original.advance(original.now + int(pause * steps_a_second) / steps_a_second)
    when, fork, events = seconds_text(original.now), original.fork(), list(original.events)
    summary = original.summary
    fork.send(after)
    fork.finish()
    if (original.events, original.summary) != (events, summary):
        return f"fork: a fork at {when} s changed its original"
    original.send(after)
    if (original.finish(), original.events) != (fork.summary, fork.events):
        return f"fork: a fork at {when} s went on differently from its original"
    return None
