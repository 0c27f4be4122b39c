"""`size --limit`: each count in turn, on the config's own traffic."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from attrs import asdict, frozen

from controller.analysis.calculation.banks import calculate
from controller.analysis.figure_words import figure_title, figure_words
from controller.cli.studies.client_files import client_files
from controller.cli.studies.method import CAPTION, DEFINITIONS, runs_text
from controller.cli.studies.output import (
    Findings,
    estimate_text,
    left_behind,
    sample_json,
    seeds_text,
)
from controller.cli.studies.study import Study
from controller.cli.terminal import Exit
from controller.config.floors import Floors
from controller.config.site import Site
from controller.report.client.document import Cell, Document, Mark, Plot, Table
from controller.report.client.inputs import traffic_of
from controller.studies.intervals import Estimate, estimate
from controller.studies.runs import Sample
from controller.studies.size import Limit, LimitsStudy, Search
from controller.text import banks_text, cell_text

FORMULA = (
    "Round trip and interval (seconds) and capacity (people in 5 minutes) "
    "are the exact up-peak formula's, for full cars."
)
_PEAK = ("round_trip", "interval", "capacity")


def size_to_limits(
    texts: Sequence[str], bank: str | None, fewest: int, most: int | None, options: dict[str, Any]
) -> int:
    study, limits = Study.of(options), [Limit.parse(text) for text in texts]
    found = LimitsStudy.of(study, limits, bank, fewest, most)

    study.run(found.run)

    sizing = _Sizing(found.searches, found.limits, found.seeds, found.counts, study, bank, limits)
    status = study.finish(sizing.findings(), sizing.json(), *client_files(sizing.document))
    return status or (Exit.FINE if any(each.answer for each in found.searches) else Exit.FAILED)


@frozen
class _Sizing(LimitsStudy):
    study: Study
    bank: str | None  # as it was given
    given: Sequence[Limit]  # likewise

    def findings(self) -> Findings:
        formula = any(self._peak(s, sample) for s in self.searches for sample in s.tried)
        heads, unfinished = ["cars", "runs", *self.figures], self._has_unfinished_waits
        if unfinished:
            heads.append("longest_unfinished_wait")
        if formula:
            heads += ["round trip", "interval", "capacity"]
        rows = []
        for search in self.searches:
            if label := search.variant.label:
                rows.append([label, *[""] * len(heads)])
            rows += [self._row(search, *each, formula, unfinished) for each in _tried(search)]
        words = [word for each in self.given for word in ("--limit", f"{each.figure}={each.value}")]
        span = ["--min-cars", str(self.counts[0]), "--max-cars", str(self.counts[-1])]
        return Findings(
            command=["size", *(["--bank", self.bank] if self.bank else []), *words, *span],
            samples=self.samples,
            figures=self.figures,
            heads=[*heads, "verdict"],
            rows=rows,
            verdicts=[self._answer_text(search, map(str, self.limits)) for search in self.searches],
            notes=[seeds_text(self.seeds), *[FORMULA] * formula, *self._on_unfinished()],
        )

    def json(self) -> dict[str, Any]:
        variants = [
            {
                "label": search.variant.label,
                "settings": search.variant.settings,
                "bank": search.bank,
                "cars": search.answer,
                "counts": [self._count_json(search, *each) for each in _tried(search)],
            }
            for search in self.searches
        ]
        limits = [asdict(limit) for limit in self.limits]
        return {"seeds": list(self.seeds), "limits": limits, "variants": variants}

    def document(self) -> Document:
        """It describes the first variant that has an answer, with that many cars."""
        findings = self.findings()
        chosen = next((each for each in self.searches if each.answer), self.searches[0])
        design = chosen.tried[-1].variant if chosen.tried else chosen.variant
        config = design.inputs.config
        floors = Site.of(config).floors
        limits = [limit.in_words(floors) for limit in self.limits]
        verdicts = [self._answer_text(search, limits) for search in self.searches]
        which = f"{chosen.variant.label} and " * bool(chosen.variant.label)
        if which or not chosen.answer:
            cars = chosen.counts[max(len(chosen.tried) - 1, 0)]
            which += f"{cars} car{'s' * (cars > 1)}"
            verdicts.append(f"The inputs and the calculation below are for {which}.")
        return Document(
            kind="Lift sizing",
            config=config,
            command=self.study.command_line(findings),
            verdicts=verdicts,
            passes=chosen.answer is not None,
            warnings=[*self.study.warnings(findings), *self._on_unfinished()],
            results=[self._table(search, floors) for search in self.searches],
            plots=[self._plot(limit, floors) for limit in self.limits],
            traffic=traffic_of(config),
            method=[
                "Each number of cars is simulated in turn, person by person, until one passes. "
                + runs_text(config, self.seeds),
                "A number passes if the upper end of each 95% confidence interval is within its "
                "limit (the lower end, where the limit is a minimum), and in no run did the queue "
                "keep growing (saturation), a full floor turn people away, anyone get stranded, or "
                "a safety rule break.",
                *[DEFINITIONS] * config.traits.uses("doors"),
            ],
        )

    def _table(self, search: Search, floors: Floors) -> Table:
        heads, rows = ["cars"], []
        for limit in self.limits:
            end = "lower" if limit.is_minimum else "upper"
            heads += [figure_title(limit.figure, floors), f"{end} confidence limit"]
        if unfinished := self._has_unfinished_waits:
            heads.append(figure_title("longest_unfinished_wait", floors))
        for cars, sample in _tried(search):
            row: list[Cell] = [cars]
            for limit in self.limits:
                each = self._estimates(sample)[limit.figure]
                row += [each.mean, each.low if limit.is_minimum else each.high]
            if unfinished:
                row.append(self.longest_unfinished_wait(search, sample))
            peak = self._peak(search, sample) or {}
            row += [peak.get("interval"), peak.get("capacity")]
            rows.append([*row, self._verdict(search, sample, floors)])
        heads += ["calculated interval, s", "calculated capacity, people in 5 min", "verdict"]
        title = ", for ".join(filter(None, ["Numbers of cars tried", search.variant.label]))
        note = f"Criteria: {'; '.join(limit.in_words(floors) for limit in self.limits)}."
        if len(self.seeds) > 1:
            note += (
                " The worse end of the 95% confidence interval decides: the upper end, for a time."
            )
        digits = 3 if any(limit.value < 2 for limit in self.limits) else 1
        return Table(title, heads, rows, [note], digits)

    def _plot(self, limit: Limit, floors: Floors) -> Plot:
        marks = []
        for search in self.searches:
            for cars, sample in _tried(search):
                each = self._estimates(sample)[limit.figure]
                label = f"{search.variant.label} {cars} car{'s' * (cars > 1)}".strip()
                note = ", ".join(sample.flags) if each.runs else "no figure"
                marks.append(Mark(label, each.mean, each.low, each.high, note))
        title = figure_title(limit.figure, floors)
        return Plot(title[0].upper() + title[1:], marks, [limit.value], CAPTION)

    def _estimates(self, sample: Sample) -> dict[str, Estimate]:
        return {name: estimate(sample.values(name).values()) for name in self.figures}

    def _with_unfinished(self, sample: Sample) -> dict[str, Estimate]:
        return {name: estimate(sample.with_unfinished(name).values()) for name in self.figures}

    @property
    def _has_unfinished_waits(self) -> bool:
        return any(self.longest_unfinished_wait(s, each) for s in self.searches for each in s.tried)

    def _on_unfinished(self) -> Iterator[str]:
        """Where the table shows a figure within its limit, and yet the count misses it."""
        yield from left_behind(self.samples)
        for sample in self.samples:
            ended, so_far = self._estimates(sample), self._with_unfinished(sample)
            for limit in self.limits:
                name = limit.figure
                if limit.met_by(ended[name]) and not limit.met_by(so_far[name]):
                    text = estimate_text(so_far[name])
                    yield f"{sample.variant.label}: with those times, {name} is {text}."

    def _peak(self, search: Search, sample: Sample) -> dict[str, Any] | None:
        config = sample.variant.inputs.config
        if (exact := calculate(config).get(search.bank)) is None:
            return None
        working = {"stops": exact.working.stops_out, "highest_floor": exact.working.highest_floor}
        return working | {key: getattr(exact, key) for key in _PEAK}

    def _verdict(self, search: Search, sample: Sample, floors: Floors | None = None) -> str:
        """With `floors`, it names figures in the trade's words."""
        reasons = self.shortfalls(search, sample)
        if floors:
            words = {name: figure_words(name, floors)[0] for name in self.figures}
            words |= {f"no {name}": "not measured" for name in self.figures}
            reasons = list(dict.fromkeys(words.get(reason, reason) for reason in reasons))
        if len(sample.outcomes) < len(self.seeds):
            return reasons[0]
        return f"fails: {', '.join(reasons)}" if reasons else "passes"

    def _row(
        self, search: Search, cars: int, sample: Sample, formula: bool, unfinished: bool
    ) -> list[str]:
        row = [f"{'  ' * bool(search.variant.label)}{cars}", str(len(sample.summaries))]
        row += map(estimate_text, self._estimates(sample).values())
        if unfinished:
            row.append(cell_text(self.longest_unfinished_wait(search, sample)))
        if peak := self._peak(search, sample):
            row += [f"{peak[key]:.1f}" for key in _PEAK]
        elif formula:
            row += ["-"] * 3
        return [*row, self._verdict(search, sample)]

    def _count_json(self, search: Search, cars: int, sample: Sample) -> dict[str, Any]:
        reasons = self.shortfalls(search, sample)
        return {
            "cars": cars,
            "passes": not reasons,
            "shortfalls": reasons,
            "figures": {name: asdict(each) for name, each in self._estimates(sample).items()},
            "with_unfinished": {
                n: asdict(each) for n, each in self._with_unfinished(sample).items()
            },
            "longest_unfinished_wait": self.longest_unfinished_wait(search, sample),
            "up_peak": self._peak(search, sample),
            **sample_json(self.study.source, sample),
        }

    def _answer_text(self, search: Search, each_limit: Iterable[str]) -> str:
        limits, counts = " and ".join(each_limit), search.counts
        where = f" in bank {self.bank}" if self.bank else ""
        if search.answer is not None:
            text = f"The fewest cars{where} for {limits}: {search.answer}."
            if search.answer == self.counts[0] > 1:
                text += " Fewer were not tried."
        elif self.study.cut_short:
            text = "No count had passed when the study stopped."
        else:
            text = f"No count from {counts[0]} to {counts[-1]}{where} passes {limits}."
            last = search.tried[-1].summaries.values() if search.tried else ()
            if last and not any(each.time_to_destination.count for each in last):
                why = "nobody travelled"
                if any(each.people.delivered for each in last):
                    why = "all came during the warm-up or the cool-down"
                elif any(each.people.arrived for each in last):
                    why = "nobody was delivered"
                text += f" Nobody was measured: {why}."
            if search.tried and search.tried[-1].turned_away:
                text += " Even the last turned people away: raise building.floor_capacity."
        if counts != self.counts:
            text += f" Fewer than {counts[0]} would cut a floor off (elevators.serves)."
        others = [n for last in search.tried[-1:] for n in last.saturated_banks if n != search.bank]
        if others:
            text += f" At the last count, {banks_text(others)} saturated."
        if feeders := [name for name in others if name in search.feeders]:
            text += f" Size {banks_text(feeders)} first: this bank's people come that way."
        return f"{search.variant.label}: {text}" if search.variant.label else text


def _tried(search: Search) -> Iterator[tuple[int, Sample]]:
    return zip(search.counts, search.tried, strict=False)
