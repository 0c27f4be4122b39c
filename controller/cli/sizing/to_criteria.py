"""`size --criteria`: the search, and then the assessment of what it found."""

from typing import Any

from attrs import asdict, evolve

from controller.cli.criteria import words
from controller.cli.criteria.document import document_of
from controller.cli.studies.client_files import client_files
from controller.cli.studies.study import Study
from controller.cli.terminal import Exit
from controller.report.client.document import Cell, Document, Table
from controller.studies.size_to_criteria import CriteriaSearch, CriteriaStudy
from controller.text import banks_text, listed, table_text

METHOD = (
    "The search starts each bank at the number of cars that could just carry the demand by "
    "calculation. It adds a car while the bank fails, and takes one away while it passes, until "
    "all banks pass together and none could lose a car."
)
_SECTIONS = ("building", "elevators", "banks")  # their names tell a reader nothing
_KEPT = ("fails", "unfinished", "not used")  # any other verdict is shown as "passes"


def size_to_criteria(
    name: str, bank: str | None, fewest: int, most: int | None, options: dict[str, Any]
) -> int:
    study = Study.of(options)
    sizing = CriteriaStudy.of(study, name, bank, fewest, most)

    study.run(sizing.run)

    if not (begun := sizing.begun):
        return study.cut_short or Exit.FAILED
    best = sizing.best
    command = ["size", "--criteria", name, *["--bank", bank] * bool(bank)]
    command += ["--min-cars", str(fewest)] * (fewest > 1) + ["--max-cars", str(most)] * bool(most)
    answers = [text for search in begun if (text := _answer_text(search))]
    if label := _label(best):
        why = ", the first that passes with the fewest cars" if best.passes else ""
        answers.append(f"The assessment is for {label}{why}.")
    tried = [_tried(search) for search in begun]
    assessed = words.findings_of(best.last, list(map(str, command)))
    findings = evolve(
        assessed,
        samples=sizing.samples,
        appendix="\n\n".join([assessed.appendix, *(table_text(t.heads, t.rows) for t in tried)]),
        verdicts=[*answers, *words.sentences(best.last)],
    )

    def document() -> Document:
        own = document_of(best.last, study.command_line(findings), study.warnings(findings))
        return evolve(
            own,
            kind="Lift sizing and traffic assessment",
            verdicts=findings.verdicts,
            results=[*own.results, *tried],
            method=[METHOD, *own.method],
        )

    answer = {
        "criteria": asdict(sizing.criteria),
        "seeds": list(best.seeds),
        "provisional": best.design.provisional,
        "variants": [_search_json(search, study.source) for search in begun],
    }
    status = study.finish(findings, answer, *client_files(document))
    return status or (Exit.FINE if best.passes else Exit.FAILED)


def _label(search: CriteriaSearch) -> str:
    """For the client: "rated load 630", and not the dotted key."""
    settings = search.variant.settings.items()
    return ", ".join(f"{_key_words(key)} {value}" for key, value in settings)


def _key_words(key: str) -> str:
    return " ".join(part for part in key.split(".") if part not in _SECTIONS).replace("_", " ")


def _answer_text(search: CriteriaSearch) -> str:
    named, label = bool(search.last.config.banks), _label(search)
    parts = []
    if found := {bank: count for bank, count in search.answer.items() if count}:
        counts = listed([f"{n} in bank {bank}" if named else str(n) for bank, n in found.items()])
        total = f", {sum(found.values())} in all" * (len(found) > 1)
        the = "Provisionally, the" if search.design.provisional else "The"
        parts.append(f"{the} fewest cars that meet every case: {counts}{total}.")
    if at_edge := [b for b, n in found.items() if n == search.allowed[b][0] > 1]:
        parts.append(f"Fewer were not tried{f' in {banks_text(at_edge)}' * named}.")
    if close := [
        bank for bank, count in found.items() if search.failed_by_scatter(bank, count - 1)
    ]:
        parts.append(
            f"With one car fewer{f' in {banks_text(close)}' * named}, the means are within the "
            "limits but the confidence intervals are not, so more runs may save a car."
        )
    if search.unused and named:
        parts.append(f"Not sized, as nobody rode there: {banks_text(search.unused)}.")
    if not search.settled:
        parts.append("The search stopped before it had an answer.")
    for bank in (bank for bank in search.answer if search.settled and bank not in found):
        if feeders := search.last.holding_back(bank):
            parts.append(f"Bank {bank} cannot be sized behind the saturated {banks_text(feeders)}.")
            continue
        where = f" in bank {bank}" if named else ""
        parts.append(f"No number of cars up to {search.allowed[bank][-1]} passes{where}.")
        if unhelped := [rides.name for rides in search.unhelped(bank)]:
            parts.append(f"Added cars cannot make the {listed(unhelped)}; see elevators.serves.")
    return f"With {label}: {' '.join(parts)}" if label else " ".join(parts)


def _tried(search: CriteriaSearch) -> Table:
    """Each count once, as it fared in the last design that had it."""
    rows: dict[tuple[int, int], list[Cell]] = {}
    for counts, assessment in search.tried:
        for index, (bank, count) in enumerate(counts.items()):
            own = assessment.findings(bank)
            verdicts: list[str] = [
                each.verdict if each.verdict in _KEPT else "passes" for each in own
            ]
            if "fails" not in verdicts and count < (search.answer.get(bank) or 0):
                for other in search.shares_with(bank):  # it passed at their cost
                    for case, each in enumerate(assessment.findings(other)):
                        if each.verdict == "fails":
                            verdicts[case] = f"{other} fails"
            if assessment.verdict(bank) != "unfinished":
                cells = [None if each == "unfinished" else each for each in verdicts]
                rows[index, count] = [bank, count, *cells]
    title = ", for ".join(filter(None, ["Numbers of cars tried", _label(search)]))
    cases = [case.name for case in search.criteria.cases]
    return Table(title, ["bank", "cars", *cases], [rows[key] for key in sorted(rows)])


def _search_json(search: CriteriaSearch, source: str) -> dict[str, Any]:
    return {
        "label": search.variant.label,
        "settings": search.variant.settings,
        "cars": search.total,
        "banks": search.answer,
        "tried": [
            {"banks": counts, "failing": [b for b in counts if each.verdict(b) == "fails"]}
            for counts, each in search.tried
        ],
        "assessment": words.assessment_json(search.last, source),
    }
