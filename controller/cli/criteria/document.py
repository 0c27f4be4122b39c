"""An assessment as a client's report."""

from collections.abc import Iterator

from controller.analysis.figure_words import time_words
from controller.cli.criteria import words
from controller.cli.studies.method import CAPTION, DEFINITIONS, runs_text
from controller.config.site import Site
from controller.report.client.document import Cell, Document, Mark, Plot, Table
from controller.report.client.inputs import (
    DEMAND,
    MIX,
    floors_text,
    group_note,
    mix_text,
    served,
    tables_in_words,
    traffic_of,
)
from controller.studies.assess import Assessment, Trial, overload
from controller.studies.intervals import estimate
from controller.text import listed


def document_of(assessment: Assessment, command: str, warnings: list[str]) -> Document:
    trials = assessment.trials
    return Document(
        kind="Lift traffic assessment",
        config=assessment.config,
        command=command,
        verdicts=[*words.sentences(assessment), *words.oversized(assessment)],
        passes=assessment.passes,
        warnings=[*warnings, *words.cautions(assessment)],
        results=[
            _overview(assessment),
            *(_case(assessment, trial) for trial in trials),
            *[_journeys(assessment)] * Site.of(assessment.config).has_legs,
            _calculation(assessment),
        ],
        plots=[_plot(assessment, trial, time) for trial in trials for time in trial.case.times],
        traffic=_criteria(assessment),
        method=list(_method(assessment)),
    )


def _overview(assessment: Assessment) -> Table:
    site = Site.of(assessment.config)
    rows: list[list[Cell]] = [
        [
            *(bank.name, floors_text(site, served(bank)), len(bank.cars)),
            *(words.grade_text(each.verdict) for each in assessment.findings(bank.name)),
            words.calculation_text(assessment.calculation[bank.name]),
        ]
        for bank in site.banks
    ]
    cases = [trial.case.name for trial in assessment.trials]
    title = "Provisional summary" if assessment.design.provisional else "Summary"
    return Table(title, ["bank", "floors served", "cars", *cases, "calculation"], rows)


def _title(trial: Trial) -> str:
    name = trial.case.name
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _case(assessment: Assessment, trial: Trial) -> Table:
    case, heads = trial.case, ["bank"]
    shown = list(dict.fromkeys(["wait", *case.times, "time_to_destination"]))
    for time in shown:
        heads += [f"{time_words(time)}, s", *["upper confidence limit, s"] * (time in case.times)]
        if time == case.times[0]:
            heads += [f"mean at {words.demand_of(sample):g}%, s" for sample in trial.higher]
    rows = []
    for finding in words.findings_in(assessment, trial):
        row: list[Cell] = [finding.rides.name]
        for time in shown:
            row += [
                finding.estimate(time).mean,
                *[finding.estimate(time).high] * (time in case.times),
            ]
            if time == case.times[0]:
                row += [words.higher_text(sample, finding.rides, time) for sample in trial.higher]
        rows.append([*row, words.verdict_text(finding)])
    title = f"{_title(trial)}, with the building's own traffic"
    if case.demand:
        title = f"{_title(trial)}, {case.demand:g}% of the population in 5 minutes"
    note = f"Criterion: {words.limits_text(case)}."
    if len(assessment.seeds) > 1:
        note += " The upper end of the 95% confidence interval decides."
    people = sum(each.wait.count for each in trial.required.summaries.values())
    note += f" People measured in all: {people:,}."
    return Table(title, [*heads, "verdict"], rows, [note])


def _journeys(assessment: Assessment) -> Table:
    times = ("total_wait", "time_to_destination")
    rows: list[list[Cell]] = [
        [
            trial.case.name,
            *(estimate(trial.required.values(f"{t}.mean").values()).mean for t in times),
        ]
        for trial in assessment.trials
    ]
    note = "These take in every ride and walk of a journey. The criteria are applied to each ride."
    return Table("Whole journeys", ["case", *(f"{time_words(t)}, s" for t in times)], rows, [note])


def _calculation(assessment: Assessment) -> Table:
    heads = ["bank", "round trip time, s", "interval, s", "handling capacity, % in 5 min"]
    heads += ["interval at demand, s", "result"]
    note = words.calculation_note(assessment)
    return Table("By calculation", heads, words.calculation_rows(assessment), [note])


def _plot(assessment: Assessment, trial: Trial, time: str) -> Plot:
    marks = []
    for rides in (finding.rides for finding in words.findings_in(assessment, trial)):
        for sample in (trial.required, *trial.higher):
            each, demand = rides.mean(sample, time), words.demand_of(sample)
            label = f"{rides.name} at {demand:g}%" if demand else rides.name
            note = overload(sample, rides.bank) or ("" if each.runs else "no figure")
            if sample is trial.required:
                marks.append(Mark(label, each.mean, each.low, each.high, note))
            else:
                marks.append(Mark(label, each.mean, note=note, decides=False))
    limits = [own[time] for own in trial.case.alternatives if time in own]
    caption = CAPTION + " Hollow dots are at a higher demand." * bool(trial.higher)
    return Plot(f"{_title(trial)}: {time_words(time)}, s", marks, limits, caption)


def _criteria(assessment: Assessment) -> Table:
    rows: list[list[Cell]] = []
    notes = [f"These are {words.criteria_text(assessment.criteria)}."]
    for trial in assessment.trials:
        case = trial.case
        mix = mix_text(case.mix) if case.mix else "the building's own"
        rows.append([case.name, mix, case.demand, words.limits_text(case)])
        notes += [f"{_title(trial)}: {text}" for text in _traffic_notes(assessment, trial)]
    notes += group_note(assessment.config)
    return Table("Traffic and criteria", ["case", MIX, DEMAND, "limit"], rows, notes, digits=None)


def _traffic_notes(assessment: Assessment, trial: Trial) -> Iterator[str]:
    config = trial.config
    if trial.case.traffic == "own":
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


def _method(assessment: Assessment) -> Iterator[str]:
    yield (
        "Each case is simulated for the whole building, person by person. A case that has a "
        "demand brings people at random, at that constant rate."
    )
    by_text: dict[str, list[str]] = {}
    for trial in assessment.trials:
        by_text.setdefault(runs_text(trial.config, assessment.seeds), []).append(trial.case.name)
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
    if any(assessment.rides.values()):
        yield (
            "The trips that only some of a bank's cars can make must also meet each limit by "
            "themselves, as the bank's mean would hide them."
        )
    margins = assessment.criteria.margins
    if margins and any(trial.higher for trial in assessment.trials):
        runs = len(assessment.margin_seeds)
        yield (
            "Each case that has a demand is also run with that raised by "
            f"{margins.marginal_demand:g} and by "
            f"{margins.oversized_demand:g} percentage points ({runs} run{'s' * (runs > 1)} each, "
            "judged on the mean). A pass is marginal if the first saturates or exceeds "
            f"{margins.marginal_factor:g} times the limit. A bank passes easily if the second "
            "still meets the limit; one that does so in every case may be oversized."
        )
    yield DEFINITIONS
