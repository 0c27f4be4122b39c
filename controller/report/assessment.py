"""An assessment as a document: its verdict in words, its criteria and its method."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from controller.building.site import Site
from controller.config.criteria import Criteria
from controller.design.calculation import BankCheck, Calculation
from controller.observe.summary_text import NOTABLE_IDLE_S
from controller.report.calculation import working
from controller.report.document import NO_BREAK, Cell, Document, Table, estimate_text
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
from controller.report.results import (
    PASSES,
    SERVICE_METHOD,
    case_table,
    case_title,
    for_whom,
    journeys_table,
    limits_text,
)
from controller.report.words import DEFINITIONS, NO_PATIENCE, caveats, runs_note, runs_text
from controller.studies.assess import Assessment
from controller.studies.figures import is_minimum
from controller.studies.verdicts import CaseResult, CaseRuns, Rating
from controller.text import banks_text, capitalized, counted, listed

OWN_TRAFFIC = 'A case with traffic = "own" runs the config\'s own traffic.'


def assessment_document(assessment: Assessment) -> Document:
    config, judged = assessment.config, list(assessment.criteria_of)
    tables = [case_table(assessment, runs) for runs in assessment.cases]
    if Site.of(config).has_legs or assessment.carried:
        tables.append(journeys_table(assessment))
    tables += [each for name in judged if (each := _calculation(assessment, name)).heads[1:]]
    summary, *others = (_overview(assessment, name) for name in judged)
    judged_by = dict.fromkeys(assessment.carried, "none: only carried")
    judged_by |= {name: criteria.title for name, criteria in assessment.criteria_of.items()}
    return Document(
        kind="Lift traffic assessment",
        config=config,
        verdicts=[*verdict_sentences(assessment), *_oversized(assessment)],
        passes=assessment.passes,
        tables=tables,
        notes=[runs_note(assessment.seeds, _deciding_end(assessment))],
        cautions=list(_cautions(assessment)),
        advice=[OWN_TRAFFIC] if assessment.not_run else [],
        summary=evolve(summary, details=others),
        method=list(_method(assessment)),
        inputs=inputs(config, traffic=list(_traffic(assessment)), criteria=judged_by),
        calculation=working(Calculation.of(config)),
    )


def _deciding_end(assessment: Assessment) -> str:
    names = (name for runs in assessment.cases for name in runs.case.figures)
    return "worse" if any(map(is_minimum, names)) else "upper"


def verdict_sentences(assessment: Assessment) -> Iterator[str]:
    """Yields the verdict, its reasons, and all that qualifies it."""
    yield _headline(assessment)
    if len(assessment.criteria_of) > 1 and assessment.verdict != "unfinished":
        for name, criteria in assessment.criteria_of.items():
            if (verdict := assessment.verdict_for(name)) not in ("not used", "unfinished"):
                yield f"For {name}, it {_judgement(verdict, _criteria_text(criteria))}."
    yield from _reasons(assessment)
    for name, checks in assessment.calculation.items():
        missed = (bank for bank, check in checks.items() if check.meets is False)
        yield from (_missed_calculation(assessment, name, bank) for bank in missed)
    if assessment.carried:
        text = f"The trips of {listed(assessment.carried)} are simulated, but not judged."
        if banks := [b for b in assessment.banks if assessment.verdict_of(b) == "not judged"]:
            text += f" So there is no verdict on {banks_text(banks)}, where only they ride."
        yield text
    if assessment.not_run:
        yield (
            "Some of the building's own traffic was not run, so the verdict does not cover "
            f"{listed(assessment.not_run)}."
        )


def _headline(assessment: Assessment) -> str:
    verdict, judged = assessment.verdict, list(assessment.criteria_of)
    if verdict == "unfinished":
        return "There is no verdict: the study stopped before its runs had finished."
    if verdict == "not used":
        absent = [name for name in judged if assessment.verdict_for(name) == "not used"]
        who = f"none of the {listed(absent)}" if assessment.config.populations else "nobody"
        return f"There is no verdict: {who} rode in a car while the runs were measured."
    criteria = "its criteria" if judged[1:] else _criteria_text(assessment.criteria_of[judged[0]])
    if assessment.config.populations:
        failed = [name for name in judged if assessment.verdict_for(name) == "fails"]
        if verdict == "fails" and not failed:
            criteria = "because a bank is overloaded"
        elif not judged[1:]:
            criteria += f",{whom}" if (whom := for_whom(judged[0])) else ""
        elif failed:
            criteria += f" for {listed(failed)}"
    text = f"design {_judgement(verdict, criteria)}"
    if assessment.provisional:
        return f"The verdict is provisional, as the runs were too short: so far the {text}."
    return f"The {text}."


def _judgement(verdict: Rating, criteria: str) -> str:
    text = f"{'fails' if verdict == 'fails' else 'passes'} {criteria}"
    return f"{text}, but is marginal" if verdict == "marginal" else text


def _subject(assessment: Assessment, bank: str) -> str:
    return f"Bank {bank}" if assessment.config.banks else "It"


def _missed_calculation(assessment: Assessment, population: str, bank: str) -> str:
    own, criteria = assessment.calculation[population][bank], assessment.criteria_of[population]
    if own.interval_at_demand is not None:
        rest = f"with an interval at demand of {own.interval_at_demand:.1f} s"
    elif criteria.calculated_demand:
        rest = f"so it cannot carry an up-peak of {criteria.calculated_demand:g}%"
    else:
        rest = f"with an interval of {own.interval:.1f} s"
    return (
        f"{_subject(assessment, bank)} misses the calculation{for_whom(population)}: "
        "its handling capacity is "
        f"{own.capacity_percent:.1f}%, {rest}. The criteria suggest {_suggested(criteria)}."
    )


def _reasons(assessment: Assessment) -> Iterator[str]:
    for bank in assessment.banks:
        who, verdict = _subject(assessment, bank), assessment.verdict_of(bank)
        worst = [each for each in assessment.results(bank) if each.verdict == verdict]
        if overloads := list(assessment.overloads(bank)):
            users = [name for name, own in assessment.design.banks_of.items() if bank in own]
            yield f"{who} fails: it cannot carry the {listed(users)} in {_cases_text(overloads)}."
        if verdict == "fails" and worst:
            text = f"{who} fails in {_cases_text(each.runs for each in worst)}."
            if assessment.fails_by_scatter(bank):
                text += " Its means are within the limits, so more runs may pass it."
            yield text
            yield from _parts_text(worst, verdict, "fail")
        elif verdict == "marginal" and (margins := worst[0].runs.criteria.margins):
            yield (
                f"{who} is marginal in {_cases_text(each.runs for each in worst)}: with a demand "
                f"higher by {margins.marginal_demand:g}% of the population, it saturates or "
                f"exceeds {margins.marginal_factor:g} times its limit."
            )
            yield from _parts_text(worst, verdict, "are marginal")


def _cases_text(cases: Iterable[CaseRuns]) -> str:
    """Returns such a text as "the up-peak and lunch cases for staff"."""
    names: dict[str, list[str]] = {}
    for runs in cases:
        names.setdefault(for_whom(runs.population), []).append(runs.case.name)
    return listed([f"the {listed(x)} case{'s' if x[1:] else ''}{who}" for who, x in names.items()])


def _parts_text(results: Sequence[CaseResult], verdict: Rating, does: str) -> Iterator[str]:
    parts = [part for each in results for part in each.parts if part.verdict == verdict]
    for rides in dict.fromkeys(part.rides for part in parts):
        cases = _cases_text(part.runs for part in parts if part.rides == rides)
        yield f"Judged by themselves, the {rides.name} {does} in {cases}."


def _oversized(assessment: Assessment) -> Iterator[str]:
    if spare := [bank for bank in assessment.banks if assessment.verdict_of(bank) == "oversized"]:
        margins = (each.runs.criteria.margins for b in spare for each in assessment.results(b))
        who = capitalized(banks_text(spare)) if assessment.config.banks else "It"
        yield (
            f"{who} may be oversized: every limit is still met with a demand higher by "
            f"{min(each.oversized_demand for each in margins if each):g}% of the population."
        )


def _cautions(assessment: Assessment) -> Iterator[str]:
    """Cautions for the required demand only: a higher one may well saturate, as a column shows."""
    if assessment.without_patience:
        yield NO_PATIENCE
    for runs in assessment.cases:
        label = case_title(runs) + (f" at {runs.case.demand:g}%" if runs.case.demand else "")
        yield from caveats(runs.required, label)
        idle = [each.idle_beside_queue or 0 for each in runs.required.summaries.values()]
        failed = any(not each.passes for each in assessment.results_in(runs))
        if failed and max(idle, default=0) >= NOTABLE_IDLE_S:
            yield (
                f"{label}: cars stood idle while a long queue waited, so "
                "another control or parking rule may do better with the same cars."
            )


def _overview(assessment: Assessment, population: str) -> Table:
    def cell(result: CaseResult) -> str:
        verdict = PASSES.get(result.verdict, result.verdict)
        wait = f"{estimate_text(result.estimate('wait'), digits=1)} s".replace(" ", NO_BREAK)
        return f"{verdict} ({wait})" if result.people else verdict

    cases = [runs for runs in assessment.cases if runs.population == population]
    site, checks = cases[0].site, assessment.calculation[population]
    rows: list[list[Cell]] = [
        [
            *(bank.name, floors_text(site, served(bank)), len(bank.cars)),
            *(cell(each) for each in assessment.results(bank.name) if each.runs in cases),
            _calculation_text(checks[bank.name]),
        ]
        for bank in site.banks
    ]
    heads = ["bank", "floors served", "cars", *(runs.case.name for runs in cases), "calculation"]
    title = "Provisional summary" if assessment.provisional else "Summary"
    limits = " ".join(f"The {runs.case.name} criterion: {limits_text(runs)}." for runs in cases)
    notes = [f"In brackets is the mean waiting time. {limits}"]
    return Table(title + for_whom(population), heads, rows, notes).without_empty_columns()


def _calculation(assessment: Assessment, population: str) -> Table:
    heads = ["bank", "round trip time, s", "interval, s", "handling capacity, % in 5 min"]
    criteria = assessment.criteria_of[population]
    heads += [f"interval at a demand of {criteria.calculated_demand or 0:g}%, s", "result"]
    banks = assessment.calculation[population]
    rows = [[bank, *each[:4], _calculation_text(each)] for bank, each in banks.items()]
    notes = [_calculation_note(criteria, banks.values())]
    others = [own for name, own in assessment.design.banks_of.items() if name != population]
    if shared := [bank for bank in banks if any(bank in own for own in others)]:
        notes.append(
            f"Others ride in {banks_text(shared)} too. Where they have a demand, it is added, and "
            f"the handling capacity is only the share that is left to {population}. The working "
            "gives that of the whole bank."
        )
    title = f"By calculation{for_whom(population)}"
    return Table(title, heads, rows, notes).without_empty_columns()


def _calculation_text(bank: BankCheck) -> str | None:
    return None if bank.meets is None else "meets" if bank.meets else "misses"


def _calculation_note(criteria: Criteria, banks: Iterable[BankCheck]) -> str:
    text = "The calculation is for pure up-peak, and passes or fails no design. Cars are full"
    if demand := criteria.calculated_demand:
        text += f", except at demand, where they take just enough to carry {demand:g}%"
    if any(each.shares_with for each in banks):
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


def _traffic(assessment: Assessment) -> Iterator[Table]:
    """Yields each population's cases, and its own traffic wherever that is run."""
    for name in assessment.design.banks_of:
        if own := [runs for runs in assessment.cases if runs.population == name]:
            yield _criteria(assessment, own)
        whens = {
            runs: f"in the {runs.case.name} case" for runs in own if runs.case.traffic == "own"
        }
        if other := next((runs for runs in assessment.cases if runs not in own), None):
            whens[other] = "while others are judged" if own else "in every case"
        for runs, when in whens.items():
            people = Site.of(runs.config).population_named(name)
            table = traffic_of(runs.config, people, runs.required.variant.inputs.arrivals)
            yield evolve(table, title=f"{table.title}, {when}")


def _criteria(assessment: Assessment, cases: Sequence[CaseRuns]) -> Table:
    rows: list[list[Cell]] = []
    notes = [f"These are {_criteria_text(cases[0].criteria)}."]
    for runs in cases:
        case = runs.case
        mix = mix_text(case.mix) if case.mix else "as below"
        rows.append([case.name, mix, case.demand, limits_text(runs)])
        if case.mix:
            notes += [f"{case_title(runs)}: {text}" for text in _traffic_notes(assessment, runs)]
    if any(runs.case.mix for runs in cases):
        notes += group_note(cases[0].site.config.traffic)
    title = f"Traffic and criteria{for_whom(cases[0].population)}"
    return Table(title, ["case", MIX, DEMAND, "limit"], rows, notes, digits=None)


def _traffic_notes(assessment: Assessment, runs: CaseRuns) -> Iterator[str]:
    site = runs.site
    yield from tables_in_words({"attractions": site.config.traffic.attractions})
    described = Site.of(assessment.config).population_named(runs.population).site
    if site.usual_entrances != described.usual_entrances:
        shares = zip(site.floors.names, site.usual_entrances, strict=True)
        yield from tables_in_words({"entrances": {floor: n for floor, n in shares if n}})


def _criteria_text(criteria: Criteria) -> str:
    source = f", modelled on {criteria.modelled_on}" if criteria.modelled_on else ""
    return f'the criteria "{criteria.title}"{source}'


def _method(assessment: Assessment) -> Iterator[str]:
    yield (
        "Each case is simulated for the whole building, person by person. A case that has a "
        "demand brings people at random, at that constant rate."
    )
    if len(assessment.design.banks_of) > 1:
        yield (
            "While one population runs a case, the others keep their own traffic. Its rides are "
            "judged in each bank that it uses; queues, loading and intervals are the whole bank's."
        )
    by_text: dict[str, list[CaseRuns]] = {}
    for runs in assessment.cases:
        by_text.setdefault(runs_text(runs.config, assessment.seeds), []).append(runs)
    for text, cases in by_text.items():
        yield f"In {_cases_text(cases)}: {text}" if len(by_text) > 1 else text
    end = f"the {_deciding_end(assessment)} end of each 95% confidence interval"
    decides = end if assessment.seeds[1:] else "the mean"
    yield (
        f"A bank passes a case if {decides} is within its "
        "limit, and in no run did its queue keep growing (saturation), a full floor turn people "
        "away, anyone get stranded, or a safety rule break. The design passes if every bank passes "
        "every case."
    )
    if any(parts for runs in assessment.cases for parts in runs.rides.values()):
        yield (
            "The trips that only some of a bank's cars can make must also meet each limit by "
            "themselves, as the bank's mean would hide them."
        )
    graded = (runs.criteria.margins for runs in assessment.cases if runs.higher)
    for margins in dict.fromkeys(filter(None, graded)):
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
    yield SERVICE_METHOD
