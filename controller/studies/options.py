"""Several configs in one comparison: their names, and whether they met the same people."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from controller.config.schema import Config
from controller.studies.runs import Sample
from controller.studies.variants import CONFIG, Axis, Choice


def config_axis(configs: Sequence[Config] | Mapping[object, Config]) -> Axis:
    """Returns the configs as the values of a varied key. A dict gives their names."""
    named = (
        configs
        if isinstance(configs, Mapping)
        else dict(zip(_names(configs), configs, strict=True))
    )
    return Axis(CONFIG, tuple(Choice(str(name), each, name) for name, each in named.items()))


def _names(configs: Sequence[Config]) -> list[str]:
    """Names each by its title or file. Equal names get the file, then its folder, then a number."""

    def forms(config: Config) -> list[str]:
        path, title = Path(config.file or config.source), str(config.project.title or "").strip()
        files = [path.stem, f"{path.parent.name}/{path.stem}"]
        return [title, *(f"{title} ({file})" for file in files)] if title else [path.stem, *files]

    columns = list(zip(*map(forms, configs), strict=True))
    names = list(columns[0])
    for longer in columns[1:]:
        # The longer form is taken only where it tells some of them apart.
        kinds = Counter(name for name, _ in set(zip(names, longer, strict=True)))
        names = [new if kinds[old] > 1 else old for old, new in zip(names, longer, strict=True)]
    while len(set(names)) < len(names):
        names = [f"{x} ({n})" if names.count(x) > 1 else x for n, x in enumerate(names, 1)]
    return names


def unlike_conditions(sample: Sample, baseline: Sample) -> list[str]:
    """Names what kept the two from measuring the same people on each seed."""
    config, usual = sample.variant.inputs.config, baseline.variant.inputs.config
    own, others = sample.summaries, baseline.summaries
    unlike = []
    if config.duration != usual.duration:
        unlike.append("duration")
    elif any(own[seed].arrivals != others[seed].arrivals for seed in own.keys() & others):
        unlike.append("traffic")
    if config.statistics != usual.statistics:
        unlike.append("measured period")
    return unlike
