"""An assessment as a document."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from controller.building.site import Site
from controller.config.criteria import Case, Criteria
from controller.design.calculation import BankCheck, Calculation
from controller.observe.summary_text import NOTABLE_IDLE_S
from controller.report.calculation import working
from controller.report.document import Cell, Document, Mark, Plot, Table
from controller.report.inputs import (
    DEMAND,
    MIX,
    floors_text,
    group_note,
    inputs,
    mix_text,
    served,
    tables_in_words,
    traffic_of,
)
from controller.report.words import CAPTION, DEFINITIONS, caveats, runs_note, runs_text, time_words
from controller.studies.assess import Assessment, CaseResult, CaseRuns, Rating, demand_in, overload
from controller.studies.runs import Sample
from controller.text import banks_text, capitalized, counted, listed

OWN_TRAFFIC = 'A case with traffic = "own" runs the config\'s own traffic.'
_PASSES = {"marginal": "marginal pass", "oversized": "passes easily"}  # a reader must see that


def assessment_document(assessment: Assessment) -> Document:
    config, cases = assessment.config, assessment.cases
    tables = [_case(assessment, runs) for runs in cases]
    if Site.of(config).has_legs:
        tables.append(_journeys(assessment))
    return Document(
        kind="Lift traffic assessment",
        config=config,
        verdicts=[*verdict_sentences(assessment), *_oversized(assessment)],
        passes=assessment.passes,
        tables=[*tables, _calculation(assessment)],
        notes=[runs_note(assessment.seeds, "upper")],
        cautions=list(_cautions(assessment)),
        advice=[OWN_TRAFFIC] if assessment.not_run else [],
        summary=_overview(assessment),
        plots=[_plot(assessment, runs, time) for runs in cases for time in runs.case.figures],
        method=list(_method(assessment)),
        inputs=inputs(config, _criteria(assessment)),
        calculation=working(Calculation.of(config)),
    )


def verdict_sentences(assessment: Assessment) -> Iterator[str]:
    """Yields the verdict, its reasons, and all that qualifies it."""
    yield _headline(assessment)
    yield from _reasons(assessment)
    yield from (_missed_calculation(assessment, bank) for bank in assessment.missed_calculation)
    if assessment.not_run:
        yield (
            "The building's own traffic was not run, so the verdict does not cover "
            f"{listed(assessment.not_run)}."
        )


def _headline(assessment: Assessment) -> str:
    criteria, verdict = _criteria_text(assessment.cases[0].criteria), assessment.verdict
    if verdict == "unfinished":
        return "There is no verdict: the study stopped before its runs had finished."
    if verdict == "not used":
        return "There is no verdict: nobody rode in a car while the runs were measured."
    text = f"design {'fails' if verdict == 'fails' else 'passes'} {criteria}"
    if verdict == "marginal":
        text += ", but is marginal"
    if assessment.provisional:
        return f"The verdict is provisional, as the runs were too short: so far the {text}."
    return f"The {text}."


def _subject(assessment: Assessment, bank: str) -> str:
    return f"Bank {bank}" if assessment.config.banks else "It"


def _missed_calculation(assessment: Assessment, bank: str) -> str:
    own, criteria = (
        assessment.calculation[assessment.cases[0].population][bank],
        assessment.cases[0].criteria,
    )
    if own.interval_at_demand is not None:
        rest = f"with an interval at demand of {own.interval_at_demand:.1f} s"
    elif criteria.calculated_demand:
        rest = f"so it cannot carry an up-peak of {criteria.calculated_demand:g}%"
    else:
        rest = f"with an interval of {own.interval:.1f} s"
    return (
        f"{_subject(assessment, bank)} misses the calculation: its handling capacity is "
        f"{own.capacity_percent:.1f}%, {rest}. The criteria suggest {_suggested(criteria)}."
    )


def _reasons(assessment: Assessment) -> Iterator[str]:
    for bank in assessment.banks:
        who, verdict = _subject(assessment, bank), assessment.verdict_of(bank)
        worst = [each for each in assessment.results(bank) if each.verdict == verdict]
        if verdict == "fails":
            text = f"{who} fails at {_cases_text(worst)}."
            if assessment.fails_by_scatter(bank):
                text += " Its means are within the limits, so more runs may pass it."
            yield text
            yield from _parts_text(worst, verdict, "fail")
        elif verdict == "marginal" and (margins := assessment.cases[0].criteria.margins):
            yield (
                f"{who} is marginal at {_cases_text(worst)}: with a demand higher by "
                f"{margins.marginal_demand:g}% of the population, it saturates or "
                f"exceeds {margins.marginal_factor:g} times its limit."
            )
            yield from _parts_text(worst, verdict, "are marginal")


def _cases_text(results: Sequence[CaseResult]) -> str:
    return listed([each.runs.case.name for each in results])


def _parts_text(results: Sequence[CaseResult], verdict: Rating, does: str) -> Iterator[str]:
    parts = [part for each in results for part in each.parts if part.verdict == verdict]
    for rides in dict.fromkeys(part.rides for part in parts):
        cases = _cases_text([part for part in parts if part.rides == rides])
        yield f"Judged by themselves, the {rides.name} {does} at {cases}."


def _oversized(assessment: Assessment) -> Iterator[str]:
    margins = assessment.cases[0].criteria.margins
    spare = [bank for bank in assessment.banks if assessment.verdict_of(bank) == "oversized"]
    if spare and margins:
        who = capitalized(banks_text(spare)) if assessment.config.banks else "It"
        yield (
            f"{who} may be oversized: every limit is still met with a demand higher by "
            f"{margins.oversized_demand:g}% of the population."
        )


def _cautions(assessment: Assessment) -> Iterator[str]:
    """Cautions for the required demand only: a higher one may well saturate, as a column shows."""
    for sample in (runs.required for runs in assessment.cases):
        yield from caveats(sample, _sample_name(sample))
    for runs in assessment.cases:
        idle = [each.idle_beside_queue or 0 for each in runs.required.summaries.values()]
        failed = any(not each.passes for each in assessment.results() if each.runs is runs)
        if failed and max(idle, default=0) >= NOTABLE_IDLE_S:
            yield (
                f"{_sample_name(runs.required)}: cars stood idle while a long queue waited, so "
                "another control or parking rule may do better with the same cars."
            )


def _sample_name(sample: Sample) -> str:
    name, demand = sample.variant.settings["case"], demand_in(sample)
    return f"{name} at {demand:g}%" if demand else str(name)


def _overview(assessment: Assessment) -> Table:
    site = Site.of(assessment.config)
    rows: list[list[Cell]] = [
        [
            *(bank.name, floors_text(site, served(bank)), len(bank.cars)),
            *(_PASSES.get(each.verdict, each.verdict) for each in assessment.results(bank.name)),
            _calculation_text(assessment.calculation[assessment.cases[0].population][bank.name]),
        ]
        for bank in site.banks
    ]
    cases = [runs.case.name for runs in assessment.cases]
    title = "Provisional summary" if assessment.provisional else "Summary"
    return Table(title, ["bank", "floors served", "cars", *cases, "calculation"], rows)


def _title(runs: CaseRuns) -> str:
    name = runs.case.name
    return capitalized(name) if name.split()[0].islower() else name


def _case(assessment: Assessment, runs: CaseRuns) -> Table:
    case, heads = runs.case, ["bank"]
    for time in runs.figures:
        heads.append(f"{time_words(time)}, s")
        if time in case.figures:
            heads.append("upper confidence limit, s")
        if time == case.figures[0]:
            heads += [f"mean at {demand_in(sample):g}%, s" for sample in runs.higher_run]
    rows = []
    for result in assessment.results_in(runs):
        rides = result.rides
        row: list[Cell] = [rides.name]
        for time in runs.figures:
            row.append(result.estimate(time))
            if time in case.figures:
                row.append(result.estimate(time).high)
            if time == case.figures[0]:
                row += [
                    overload(s, rides.bank) or rides.estimate(s, time).mean for s in runs.higher_run
                ]
        rows.append([*row, _verdict_text(result)])
    title = f"{_title(runs)}, with the building's own traffic"
    if case.demand:
        title = f"{_title(runs)}, {case.demand:g}% of the population in 5 minutes"
    people = sum(each.wait.count for each in runs.required.summaries.values())
    note = f"Criterion: {_limits_text(case)}. People measured in all: {people:,}."
    return Table(title, [*heads, "verdict"], rows, [note], digits=2)


def _verdict_text(result: CaseResult) -> str:
    """Names a missed limit only where the case has several, or a part fails too."""
    times = result.runs.case.figures
    obvious = len(times) == 1 and all(part.passes for part in result.parts)
    reasons = [
        time_words(reason) if reason in times else reason
        for reason in result.shortfalls
        if not (obvious and reason in times)
    ]
    return (
        f"fails: {', '.join(reasons)}" if reasons else _PASSES.get(result.verdict, result.verdict)
    )


def _journeys(assessment: Assessment) -> Table:
    times = ("total_wait", "time_to_destination")
    rows: list[list[Cell]] = [
        [
            runs.case.name,
            *(runs.required.estimate(f"{t}.mean").mean for t in times),
        ]
        for runs in assessment.cases
    ]
    note = "These take in every ride and walk of a journey. The criteria are applied to each ride."
    return Table("Whole journeys", ["case", *(f"{time_words(t)}, s" for t in times)], rows, [note])


def _calculation(assessment: Assessment) -> Table:
    heads = ["bank", "round trip time, s", "interval, s", "handling capacity, % in 5 min"]
    heads += ["interval at demand, s", "result"]
    banks = assessment.calculation[assessment.cases[0].population].items()
    rows = [[bank, *each[:4], _calculation_text(each)] for bank, each in banks]
    note = _calculation_note(assessment)
    return Table("By calculation", heads, rows, [note])


def _calculation_text(bank: BankCheck) -> str | None:
    return None if bank.meets is None else "meets" if bank.meets else "misses"


def _calculation_note(assessment: Assessment) -> str:
    criteria = assessment.cases[0].criteria
    text = "The calculation is for pure up-peak, and passes or fails no design. Cars are full"
    if demand := criteria.calculated_demand:
        text += f", except at demand, where they take just enough to carry {demand:g}%"
    if any(
        each.shares_with for each in assessment.calculation[assessment.cases[0].population].values()
    ):
        text += ". Where all of a bank's people have a choice, its intervals count the others' cars"
    return f"{text}. The criteria suggest {asks}." if (asks := _suggested(criteria)) else f"{text}."


def _suggested(criteria: Criteria) -> str:
    limits, asks = criteria.calculation, []
    if limits.capacity_percent:
        asks.append(f"a handling capacity of at least {limits.capacity_percent:g}%")
    if limits.interval:
        interval = "an interval at demand" if criteria.calculated_demand else "an interval"
        asks.append(f"{interval} of at most {limits.interval:g} s")
    return " and ".join(asks)


def _plot(assessment: Assessment, runs: CaseRuns, time: str) -> Plot:
    marks = []
    for rides in (result.rides for result in assessment.results_in(runs)):
        for sample in (runs.required, *runs.higher_run):
            each, demand = rides.estimate(sample, time), demand_in(sample)
            label = f"{rides.name} at {demand:g}%" if demand else rides.name
            mark = Mark.of(label, each, overload(sample, rides.bank) or "")
            if sample is not runs.required:
                mark = evolve(mark, low=None, high=None, decides=False)
            marks.append(mark)
    caption = f"{CAPTION} Hollow dots are at a higher demand." if runs.higher_run else CAPTION
    limits = runs.case.limits_on(time)
    return Plot(f"{_title(runs)}: {time_words(time)}, s", marks, limits, caption)


def _criteria(assessment: Assessment) -> Table:
    rows: list[list[Cell]] = []
    notes = [f"These are {_criteria_text(assessment.cases[0].criteria)}."]
    for runs in assessment.cases:
        case = runs.case
        mix = mix_text(case.mix) if case.mix else "the building's own"
        rows.append([case.name, mix, case.demand, _limits_text(case)])
        notes += [f"{_title(runs)}: {text}" for text in _traffic_notes(assessment, runs)]
    notes += group_note(assessment.config)
    return Table("Traffic and criteria", ["case", MIX, DEMAND, "limit"], rows, notes, digits=None)


def _traffic_notes(assessment: Assessment, runs: CaseRuns) -> Iterator[str]:
    config = runs.config
    if runs.case.traffic == "own":
        own = traffic_of(config)
        if not own.rows:
            yield f"Arrivals: {own.heads[1]}."
        for start, mix, demand in own.rows:
            yield f"From {start}, a demand of {demand:g}% in a mix of {mix}."
        yield from (note for note in own.notes if note not in group_note(config))
        return
    yield from tables_in_words({"attractions": config.traffic.attractions})
    if config.building.entrances != assessment.config.building.entrances:
        site = Site.of(config)
        shares = zip(site.floors.names, site.usual_entrances, strict=True)
        yield from tables_in_words({"entrances": {floor: n for floor, n in shares if n}})


def _criteria_text(criteria: Criteria) -> str:
    source = f", modelled on {criteria.modelled_on}" if criteria.modelled_on else ""
    return f'the criteria "{criteria.title}"{source}'


def _limits_text(case: Case) -> str:
    return "; or ".join(
        " and ".join(f"{time_words(time)} at most {most:g} s" for time, most in limits.items())
        for limits in case.alternatives
    )


def _method(assessment: Assessment) -> Iterator[str]:
    yield (
        "Each case is simulated for the whole building, person by person. A case that has a "
        "demand brings people at random, at that constant rate."
    )
    by_text: dict[str, list[str]] = {}
    for runs in assessment.cases:
        by_text.setdefault(runs_text(runs.config, assessment.seeds), []).append(runs.case.name)
    for text, cases in by_text.items():
        yield f"For {listed(cases)}: {text}" if len(by_text) > 1 else text
    decides = (
        "the upper end of each 95% confidence interval" if assessment.seeds[1:] else "the mean"
    )
    yield (
        f"A bank passes a case if {decides} is within its "
        "limit, and in no run did its queue keep growing (saturation), a full floor turn people "
        "away, anyone get stranded, or a safety rule break. The design passes if every bank passes "
        "every case."
    )
    if any(assessment.cases[0].rides.values()):
        yield (
            "The trips that only some of a bank's cars can make must also meet each limit by "
            "themselves, as the bank's mean would hide them."
        )
    margins = assessment.cases[0].criteria.margins
    if margins and any(runs.higher for runs in assessment.cases):
        how_many = counted(len(assessment.margin_seeds), "run")
        yield (
            "Each case that has a demand, and that a bank passes, is also run with it raised by "
            f"{margins.marginal_demand:g} and by "
            f"{margins.oversized_demand:g} percentage points ({how_many} each, "
            "judged on the mean). A pass is marginal if the first saturates or exceeds "
            f"{margins.marginal_factor:g} times the limit. A bank passes easily if the second "
            "still meets the limit; one that does so in every case may be oversized."
        )
    yield DEFINITIONS
