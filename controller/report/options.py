"""A comparison of several configs as a report of options, for a client."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import asdict, evolve

from controller.building.site import Site
from controller.config.schema import Config, Project
from controller.report.comparison import cautions, flagged, gave_up, other_people, why_excluded
from controller.report.differences import differences, unlike_keys
from controller.report.document import Cell, Curves, Document, Shown, Table, estimate_text
from controller.report.inputs import algorithm_notes
from controller.report.results import SERVICE_METHOD, curve
from controller.report.words import DEFINITIONS, FigureWords, runs_note, runs_text, scaled
from controller.studies.compare import Comparison, Contrast, FigureResult, ScenarioResult
from controller.studies.figures import all_figures, default_figures
from controller.studies.intervals import Estimate
from controller.studies.runs import Sample
from controller.text import capitalized, listed

KIND = "Lift options report"
METHOD = (
    "Runs are compared in pairs, which takes out the luck of the traffic where two options meet "
    "the same people. A change is called better or worse only if its 95% confidence interval "
    "leaves out 0. It is not comparable if a lead may come from people who were not carried."
)
ENERGY = (
    "Energy is a rough estimate, which takes the drives of all options to be equally efficient."
)
_OF_A_BANK = ("queue.mean", "queue.max", "loading.mean", "interval")
_MAIN = {"wait.mean": "waits", "time_to_destination.mean": "journeys"}
_SHOWN = (
    *("wait.mean", "people.gave_up", "gave_up", "wait.p95"),
    *("long_waits.over_60", "long_waits.over_90", "worst_5_minutes.wait"),
    *("time_to_destination.mean", "time_to_destination.p95"),
)


def options_document(study: Comparison) -> Document:
    [scenario] = study.scenarios
    subject = _subject([each.variant.inputs.config for each in scenario.samples])
    samples = [_named(s, s.variant.label.removeprefix(f"{subject}: ")) for s in scenario.samples]
    scenario, asked = evolve(scenario, samples=samples), list(study.figures)
    if asked == default_figures([each.variant for each in samples]):
        asked = [name for name in asked if name != "energy_kwh"]  # it would wrong a new drive
    configs = {sample.variant.label: sample.variant.inputs.config for sample in samples}
    (baseline, first), *_ = configs.items()
    options = _Options(scenario, FigureWords(*configs.values()), asked)
    what_differs, described = differences(
        {each.variant.label: each.variant.inputs for each in samples}
    )
    project, runs = _project(configs), [runs_text(each, study.seeds) for each in configs.values()]
    runs = list(map("For {}: {}".format, configs, runs)) if len(set(runs)) > 1 else runs[:1]
    return Document(
        kind=KIND if subject else " · ".join(configs),
        config=evolve(first, project=evolve(project, title=subject or KIND)),
        verdicts=list(options.finding()),
        tables=[options.results(), options.changes(), *map(options.results, options.parts)],
        notes=[runs_note(study.seeds)],
        cautions=list(cautions(_quoted(samples))),
        summary=what_differs,
        method=[*runs, METHOD, DEFINITIONS, SERVICE_METHOD],
        inputs=described,
        inputs_of=baseline,
        options=list(configs.values()),
        advice=[_record(name, config, first) for name, config in configs.items()],
    )


def _subject(configs: Sequence[Config]) -> str:
    """Returns the title that all share, or its start: "Quay House" of "Quay House: option A"."""
    titles = {str(each.project.title or "") for each in configs}
    starts = {title.partition(": ")[0] for title in titles} if len(titles) > 1 else titles
    return starts.pop() if len(starts) == 1 else ""


def _named(sample: Sample, label: str) -> Sample:
    return evolve(sample, variant=evolve(sample.variant, label=label))


def _quoted(samples: Sequence[Sample]) -> list[Sample]:
    """In a sentence, a name such as "as it is" needs its quotes."""
    return [_named(sample, f"“{sample.variant.label}”") for sample in samples]


def _project(configs: Mapping[str, Config]) -> Project:
    """Takes each text from the first that has it, and every note."""
    projects = {name: config.project for name, config in configs.items()}
    texts = {k: v for each in reversed(projects.values()) for k, v in asdict(each).items() if v}
    if len({each.notes for each in projects.values()}) > 1:
        notes = (f"{name}: {each.notes}" for name, each in projects.items() if each.notes)
        texts["notes"] = "\n\n".join(notes)
    return Project(**texts)


def _record(name: str, config: Config, baseline: Config) -> str:
    keys = unlike_keys(config, baseline)
    text = f"“{name}” is {Path(config.source).name}"
    text += f", which differs in {listed(keys)}." if keys else "."
    return " ".join([text, *algorithm_notes(Site.of(config))])


class _Options:
    """Words and tabulates the figures of the whole building, and of each bank and population."""

    def __init__(self, scenario: ScenarioResult, words: FigureWords, asked: Sequence[str]) -> None:
        self._scenario, self._samples, self._words = scenario, scenario.samples, words
        self._asked, self._known = asked, all_figures([each.variant for each in self._samples])
        self._names = [sample.variant.label for sample in _quoted(self._samples)]
        self.parts = [  # as the beginnings of their figures' names
            f"{group}.{name}."
            for group in ("banks", "populations")
            if any(len(sample.variant.blank[group]) > 1 for sample in self._samples)
            for name in dict.fromkeys(n for s in self._samples for n in s.variant.blank[group])
        ]

    def _result(self, name: str) -> FigureResult:
        return FigureResult.of(self._samples, name, self._scenario.excluded)

    def finding(self) -> Iterator[str]:
        samples = _quoted(self._samples)
        unlike = list(other_people([evolve(self._scenario, samples=samples)]))
        if unlike:
            yield "This is not a like-for-like comparison: a change may not be due to the lifts."
        yield from unlike
        yield " ".join(self._best())
        yield from gave_up(samples)
        yield from (why_excluded(samples[n], why) for n, why in self._scenario.excluded.items())
        told = [self._result(name) for name in _MAIN]
        parts = [self._result(f"{part}wait.mean") for part in self.parts]
        for index, name in enumerate(self._names[1:], 1):
            # A better mean must not hide a bank or a population that loses.
            losers = [each for each in parts if each.contrasts[index].verdict == "worse"]
            if changes := [text for each in told + losers if (text := self._change(each, index))]:
                yield f"With {name} in place of {self._names[0]}, {listed(changes)}."
        if not unlike:
            yield "Every option was simulated with the same people, arriving at the same moments."

    def _best(self) -> Iterator[str]:
        by_unbeaten: dict[tuple[int, ...], list[str]] = {}
        for name, what in _MAIN.items():
            by_unbeaten.setdefault(tuple(self._result(name).ranking.unbeaten), []).append(what)
        for unbeaten, whats in by_unbeaten.items():
            names = " or ".join(flagged(self._names[n], self._samples[n].flags) for n in unbeaten)
            if 0 < len(unbeaten) < len(self._samples):
                among = "Of those in the running, the" if self._scenario.excluded else "The"
                yield f"{among} shortest {listed(whats)} are with {names}."
            else:
                yield f"No option is shown to give the shortest {' or '.join(whats)}."

    def _change(self, result: FigureResult, index: int) -> str:
        before, after = result.contrasts[0].estimate.mean, result.contrasts[index].estimate.mean
        if before is None or after is None:
            return ""
        verdict, what = result.contrasts[index].verdict, f"the {self._words.words(result.name)}"
        span = f"from {before:.1f} to {after:.1f} {self._words.unit(result.name)}"
        if verdict in ("better", "worse"):
            return f"{what} {'falls' if after < before else 'rises'} {span}"
        return {
            "identical": f"{what} stays the same",
            "not comparable": f"{what} cannot be compared (not all people were served)",
        }.get(verdict, f"{what} goes {span} (which may be chance)")

    def _figures(self, part: str) -> list[str]:
        names = [part + name for name in _SHOWN] + ([] if part else list(self._asked))
        if not any(sample.gave_up for sample in self._samples):
            names = [name for name in names if not name.endswith("gave_up")]
        return [name for name in dict.fromkeys(names) if name in self._known]

    def results(self, part: str = "") -> Table:
        head, samples = self._words.head, self._samples
        banks = {f"banks.{name}." for sample in samples for name in sample.variant.blank["banks"]}
        bank = banks.pop() if len(banks) == 1 and not part else part  # the only bank has no table
        figures = self._figures(part) + [bank + n for n in _OF_A_BANK if bank + n in self._known]
        rows: list[list[Cell]] = [
            [head(n.removeprefix(bank)), *(Shown(scaled(n, s.estimate(n)), 1) for s in samples)]
            for n in dict.fromkeys(figures)
        ]
        group, _, name = part.removesuffix(".").partition(".")
        title = {"banks": f"Bank {name}", "populations": capitalized(name)}.get(group)
        share = f"{title}: share" if title else "Share"
        curves = []
        for figure, what in _MAIN.items():
            time = part + figure.removesuffix(".mean")
            shares = {sample.variant.label: curve(sample, time) for sample in samples}
            if any(shares.values()):
                curves.append(Curves(f"{share} of {what} within a time", shares))
        heads = ["", *(sample.variant.label for sample in self._samples)]
        return Table(title or "Waits and journeys", heads, rows, details=curves)

    def changes(self) -> Table:
        def cell(name: str, contrast: Contrast) -> str:
            gap = estimate_text(scaled(name, contrast.difference or Estimate(0)), "+", 1)
            return ", ".join(filter(None, (gap, contrast.verdict)))

        rows: list[list[Cell]] = [
            [
                self._words.head(name),
                *(cell(name, each) for each in self._result(name).contrasts[1:]),
            ]
            for name in self._figures("")
        ]
        notes = [ENERGY] if any("energy" in name for name in self._asked) else []
        others = [sample.variant.label for sample in self._samples[1:]]
        return Table(f"Change from {self._names[0]}", ["", *others], rows, notes)
