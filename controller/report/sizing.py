"""A sizing as a document: to limits on the config's own traffic, or to a set of criteria."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import inf

from attrs import evolve

from controller.building.site import Site
from controller.design.calculation import Calculation
from controller.observe.figures import Summary
from controller.report.assessment import assessment_document, verdict_sentences
from controller.report.calculation import working
from controller.report.document import Cell, Document, Mark, Plot, Shown, Table, estimate_text
from controller.report.inputs import inputs
from controller.report.results import SERVICE_METHOD, case_name, for_whom, service, shortfalls
from controller.report.words import (
    CAPTION,
    DEFINITIONS,
    NO_PATIENCE,
    FigureWords,
    left_behind,
    runs_note,
    runs_text,
    scaled,
    scaled_value,
    settings_text,
)
from controller.studies.assess import Assessment
from controller.studies.intervals import Estimate
from controller.studies.limits import Limit
from controller.studies.runs import Sample
from controller.studies.size import LimitSearch, LimitSizing
from controller.studies.size_to_criteria import CriteriaSearch, CriteriaSizing
from controller.studies.verdicts import RideSet, overload
from controller.text import banks_text, capitalized, counted, listed

LIMITS_METHOD = (
    "A number passes if the upper end of each 95% confidence interval is within its limit (the "
    "lower end, where the limit is a minimum), and in no run did the queue keep growing "
    "(saturation), a full floor turn people away, anyone get stranded, or a safety rule break."
)
CRITERIA_METHOD = (
    "The search starts each bank at the number of cars that could just carry the demand by "
    "calculation. It adds a car while the bank fails, and takes one away while it passes, until "
    "all banks pass together and none could lose a car."
)
SERVES = "elevators.serves says which floors each car serves."
_CALCULATED = {
    "round_trip": "calculated round trip, s",
    "interval": "calculated interval, s",
    "capacity": "calculated capacity, people in 5 min",
}


def limits_document(study: LimitSizing) -> Document:
    """Shows each search, and the inputs of the first with the fewest cars."""
    chosen, *others = sorted(study.searches, key=lambda each: each.answer or inf)
    cars = max(chosen.tried, default=min(chosen.candidates))
    described = chosen.candidates[cars].inputs
    config = described.config
    names = FigureWords(*(search.variant.inputs.config for search in study.searches))
    has_doors, notices = config.traits.uses("doors"), []
    if _label(chosen) or not chosen.answer:
        design = " and ".join(filter(None, [_label(chosen), counted(cars, "car")]))
        notices.append(f"The inputs and the calculation below are for {design}.")
    search = "Each number of cars is simulated in turn, person by person, until one passes."
    method = [f"{search} {runs_text(config, study.seeds)}", LIMITS_METHOD]
    return Document(
        kind="Lift sizing",
        config=config,
        verdicts=[
            _with_label(search, [*_found(study, search, names), *_obstacles(study, search)])
            for search in (chosen, *others)
        ],
        passes=study.cars is not None,
        tables=[_counts_table(study, search, names) for search in study.searches],
        notes=[runs_note(study.seeds, "worse")],
        cautions=list(_on_unfinished(study, names)),
        advice=list(
            dict.fromkeys(text for each in study.searches for text in _remedies(study, each))
        ),
        notices=notices,
        summary=_answers_table(study, names),
        plots=[_plot(study, limit, names) for limit in study.limits],
        method=[*method, DEFINITIONS, SERVICE_METHOD] if has_doors else method,
        inputs=inputs(config, described.arrivals),
        calculation=working(Calculation.of(config)) if has_doors else None,
    )


def _answers_table(study: LimitSizing, names: FigureWords) -> Table | None:
    figures = [limit.figure for limit in study.limits]
    rows: list[list[Cell]] = [
        [
            *(_label(search) or f"bank {search.bank}", cars),
            *(Shown(scaled(n, search.tried[cars].estimate(n)), 1) for n in figures),
        ]
        for search in study.searches
        if (cars := search.answer)
    ]
    return Table("Summary", ["", "fewest cars", *map(names.head, figures)], rows) if rows else None


def _found(study: LimitSizing, search: LimitSearch, names: FigureWords) -> Iterator[str]:
    limits = f"the limit{'s' if study.limits[1:] else ''} ({_limits_text(study, names)})"
    where = f" in bank {search.bank}" if search.variant.inputs.config.banks else ""
    if search.answer is not None:
        yield f"The fewest cars that meet {limits}: {search.answer}{where}."
        if search.answer == study.counts[0] > 1:
            yield "Fewer were not tried."
    elif search.settled and search.last:
        tried = f"from {min(search.tried)} to {max(search.tried)}{where}"
        yield f"No number of cars {tried} meets {limits}."
        yield from _why_unmeasured(list(search.last.summaries.values()), search.bank)
        if search.last.turned_away:
            yield "Even the last turned people away from a full floor."
    else:
        yield "No count had passed when the study stopped."


def _why_unmeasured(summaries: Sequence[Summary], bank: str) -> Iterator[str]:
    if not summaries:
        return
    if not any(each.time_to_destination.count for each in summaries):
        why = "nobody travelled"
        if any(each.people.delivered for each in summaries):
            why = "all came during the warm-up or the cool-down"
        elif any(each.people.arrived for each in summaries):
            why = "nobody was delivered"
        yield f"Nobody was measured: {why}."
    elif all(each.banks and not each.banks[bank].wait.count for each in summaries):
        yield _unused_text([bank])


def _unused_text(banks: Sequence[str]) -> str:
    return (
        f"Nobody rode in {banks_text(banks)} while the runs were measured, so they cannot show "
        "how many cars are needed there."
    )


def _obstacles(study: LimitSizing, search: LimitSearch) -> Iterator[str]:
    if (fewest := min(search.candidates)) > study.counts[0]:
        yield f"Fewer than {fewest} would cut a floor off."
    saturated = search.last.saturated_banks if search.last else []
    if others := [name for name in saturated if name != search.bank]:
        yield f"At the last count, {banks_text(others)} saturated."
    if feeders := [name for name in others if name in search.feeders]:
        yield f"Size {banks_text(feeders)} first: this bank's people come that way."


def _remedies(study: LimitSizing, search: LimitSearch) -> Iterator[str]:
    if search.last and search.last.turned_away:
        yield "To let more people wait on a floor, raise building.floor_capacity."
    if min(search.candidates) > study.counts[0]:
        yield SERVES


def _limits_text(study: LimitSizing, names: FigureWords) -> str:
    return listed([names.limit(limit.figure, limit.value) for limit in study.limits])


def _counts_table(study: LimitSizing, search: LimitSearch, names: FigureWords) -> Table:
    """Tabulates the numbers of cars tried. A column that would tell nothing is left out."""
    samples = search.tried.values()
    columns: list[tuple[str, Sequence[Cell]]] = [("cars", list(search.tried))]
    if any(len(sample.summaries) < len(study.seeds) for sample in samples):
        columns.append(("runs", [len(sample.summaries) for sample in samples]))
    for limit in study.limits:
        estimates = [scaled(limit.figure, sample.estimate(limit.figure)) for sample in samples]
        columns.append((names.head(limit.figure), estimates))
        ends = [each.low if limit.is_minimum else each.high for each in estimates]
        if any(ends) and not study.limits[1:]:  # or the table would be too wide
            columns.append((f"{'lower' if limit.is_minimum else 'upper'} confidence limit", ends))
    if (wait := _wait_of(search)) not in study.figures and "wait.mean" not in study.figures:
        columns.append((names.head(wait), [sample.estimate(wait).mean for sample in samples]))
    if any(waits := [study.longest_unfinished_wait(search, sample) for sample in samples]):
        columns.append((names.title("longest_unfinished_wait"), waits))
    notes = [f"Criteria: {_limits_text(study, names)}."]
    if any(sample.given_up for sample in samples):
        notes.append("A number of cars that clearly failed was given up, and has no figures.")
    if any(peaks := [search.up_peak(cars) for cars in search.tried]):
        for name, head in _CALCULATED.items():
            cells = [getattr(peak, name) if peak else None for peak in peaks]
            whole = name == "capacity"
            columns.append((head, [Shown(x, 0 if whole else 1) if x else None for x in cells]))
        notes.append("The calculated figures are for pure up-peak, with full cars.")
    columns.append(("verdict", [_verdict(study, search, sample, names) for sample in samples]))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    digits = 3 if any(scaled_value(limit.figure, limit.value) < 2 for limit in study.limits) else 2
    rides = RideSet(search.bank, f"banks.{search.bank}")
    groups = {counted(cars, "car"): (rides, sample) for cars, sample in search.tried.items()}
    has_doors = search.variant.inputs.config.traits.uses("doors")
    details = (
        list(service(capitalized(_label(search) or "Service"), "with", groups)) if has_doors else []
    )
    return Table(
        _tried_title(search), [head for head, _ in columns], rows, notes, digits, details=details
    )


def _wait_of(search: LimitSearch) -> str:
    has_banks = search.variant.inputs.config.banks
    return f"banks.{search.bank}.wait.mean" if has_banks else "wait.mean"


def _verdict(study: LimitSizing, search: LimitSearch, sample: Sample, names: FigureWords) -> str:
    if (reasons := study.shortfalls(search, sample)) in ([], ["unfinished"]):
        return "unfinished" if reasons else "passes"
    words = {name: names.words(name) for name in study.figures}
    words |= {f"no {name}": "not measured" for name in study.figures}
    return f"fails: {', '.join(dict.fromkeys(words.get(each, each) for each in reasons))}"


def _plot(study: LimitSizing, limit: Limit, names: FigureWords) -> Plot:
    marks = []
    for search in study.searches:
        for cars, sample in search.tried.items():
            label = _count_label(search, cars)
            estimate = scaled(limit.figure, sample.estimate(limit.figure))
            marks.append(Mark.of(label, estimate, ", ".join(sample.flags)))
    lines = [scaled_value(limit.figure, limit.value)]
    return Plot(capitalized(names.head(limit.figure)), marks, lines, CAPTION)


def _on_unfinished(study: LimitSizing, names: FigureWords) -> Iterator[str]:
    """Explains where the table shows a figure within its limit, and yet the count misses it."""
    if study.without_patience:
        yield NO_PATIENCE
    yield from left_behind(study.samples)
    for search in study.searches:
        for (cars, sample), limit in product(search.tried.items(), study.limits):
            whole = sample.estimate_with_unfinished(limit.figure)
            if limit.met_by(sample.estimate(limit.figure)) and not limit.met_by(whole):
                amount = estimate_text(scaled(limit.figure, whole))
                figure = f"the {names.words(limit.figure)} is {amount}"
                yield f"{_count_label(search, cars)}: with those times, {figure}."


def criteria_document(study: CriteriaSizing) -> Document:
    """Shows the searches' answers, and then the assessment of the best design."""
    best = study.best
    headline, *rest = _criteria_sentences(best)
    others = (each for each in study.begun if each is not best)
    answers = [_with_label(best, [headline]), *rest]
    answers += [_with_label(each, list(_criteria_sentences(each))) for each in others]
    if label := _label(best):
        why = ", the first that passes with the fewest cars" if best.passes else ""
        answers.append(f"The assessment is for {label}{why}.")
    assessed = assessment_document(best.last)
    return evolve(
        assessed,
        kind="Lift sizing and traffic assessment",
        verdicts=[*answers, *verdict_sentences(best.last)],
        passes=best.passes,
        advice=[*assessed.advice, *([SERVES] if any(map(best.unhelped, best.answer)) else [])],
        tables=[
            *(each for search in study.begun for each in _tried_tables(search)),
            *assessed.tables,
        ],
        method=[CRITERIA_METHOD, *assessed.method],
    )


def _label(search: CriteriaSearch | LimitSearch) -> str:
    return settings_text(search.variant.settings)


def _tried_title(search: CriteriaSearch | LimitSearch, whom: str = "") -> str:
    return ", with ".join(filter(None, [f"Numbers of cars tried{whom}", _label(search)]))


def _count_label(search: LimitSearch, cars: int) -> str:
    return ", ".join(filter(None, [_label(search), counted(cars, "car")]))


def _with_label(search: CriteriaSearch | LimitSearch, sentences: Sequence[str]) -> str:
    text, label = " ".join(sentences), _label(search)
    return f"With {label}, {text[:1].lower()}{text[1:]}" if label else text


def _criteria_sentences(search: CriteriaSearch) -> Iterator[str]:
    def in_banks(*banks: str) -> str:
        return f" in {banks_text(banks)}" if search.last.config.banks else ""

    if found := {bank: count for bank, count in search.answer.items() if count}:
        counts = listed([f"{count}{in_banks(bank)}" for bank, count in found.items()])
        total = f", {sum(found.values())} in all" if len(found) > 1 else ""
        the = "Provisionally, the" if search.design.provisional else "The"
        text = f"{the} fewest cars that meet every case: {counts}{total}."
        if kept := sum(len(Site.of(search.last.config).bank(b).cars) for b in search.unused):
            text += f" That does not count {counted(kept, 'car')}{in_banks(*search.unused)}."
        yield text
    if at_edge := [bank for bank, n in found.items() if n == search.allowed[bank][0] > 1]:
        yield f"Fewer were not tried{in_banks(*at_edge)}."
    if close := [bank for bank, n in found.items() if search.failed_by_scatter(bank, n - 1)]:
        yield (
            f"With one car fewer{in_banks(*close)}, the means are within the limits but the "
            "confidence intervals are not, so more runs may save a car."
        )
    if not search.answer:
        yield f"There is no answer. {_unused_text(search.unused)}"
    elif empty := [bank for bank in search.unused if search.last.verdict_of(bank) != "not judged"]:
        yield _unused_text(empty)  # the assessment tells of the others
    if not search.settled:
        yield "The search stopped before it had an answer."
        return
    for bank in (bank for bank in search.answer if bank not in found):
        if feeders := search.last.holding_back(bank):
            yield f"Bank {bank} cannot be sized behind the saturated {banks_text(feeders)}."
            continue
        yield f"No number of cars up to {search.allowed[bank][-1]} passes{in_banks(bank)}."
        if unhelped := [rides.name for rides in search.unhelped(bank)]:
            yield f"Added cars cannot make the {listed(unhelped)}."


def _tried_tables(search: CriteriaSearch) -> Iterator[Table]:
    """Tabulates the wait with each number of cars. Banks that have the same cases share a table."""
    verdicts = search.verdicts_by_count()
    tables: dict[tuple[str, ...], list[list[Cell]]] = {}
    for (bank, count), assessment in search.by_count().items():
        results = assessment.results(bank)
        whom, *others = {for_whom(each.runs.population) for each in results} or [""]
        names = [case_name(each.runs) if others else each.runs.case.name for each in results]
        waits = [overload(r.runs.required, bank) or Shown(r.estimate("wait"), 1) for r in results]
        verdict = _count_verdict(assessment, bank, names, verdicts[bank, count].values())
        tables.setdefault(("" if others else whom, *names), []).append(
            [bank, count, *waits, verdict]
        )
    for (whom, *names), rows in tables.items():
        heads = ["bank", "cars", *(f"{name}: mean wait, s" for name in names), "verdict"]
        note = "A dash is a case that was not run to its end, as another had failed."
        notes = [note] if any(Shown(Estimate(0), 1) in row for row in rows) else []
        yield Table(_tried_title(search, whom), heads, rows, notes)


def _count_verdict(
    assessment: Assessment, bank: str, names: Sequence[str], verdicts: Collection[str]
) -> str:
    """Gives the `names` of the cases that failed, and says why where the waits do not show it."""
    words, failed = FigureWords(assessment.config), []
    for name, result in zip(names, assessment.results(bank), strict=True):
        if result.verdict == "fails":
            why = ", ".join(x for x in shortfalls(result, words) if x != "saturated")
            named = f"{name} ({why})" if why else name
            failed.append(named if names[1:] else why)  # the bank's only case needs no name
    failed += [overload(runs.required, bank) or "overloaded" for runs in assessment.overloads(bank)]
    failed += [f"bank {each}" for each in verdicts if each.endswith(" fails")]
    if failed:
        return f"fails: {', '.join(dict.fromkeys(filter(None, failed)))}".removesuffix(": ")
    return "passes" if "passes" in verdicts else "not used"
