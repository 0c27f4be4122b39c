"""A class's grades: one table, as CSV and as a page, and a page for each submission."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from controller.errors import printable
from controller.lab.grading import BUILD_LOG, Submission
from controller.lab.scenarios import SCENARIOS
from controller.lab.verdict import playback_from
from controller.observe.statistics.passengers import BYTE_ORDER_MARK, csv_line
from controller.report.page import render
from controller.text import listed

SHOWN_BYTES = 4000  # of the end of a log
PAGE = "index.html"


def verdict_of(submission: Submission) -> str:
    return submission.result["verdict"] if submission.result else "not_judged"


def note_on(submission: Submission) -> str:
    """Returns what a teacher needs to know beside the verdict."""
    if (result := submission.result) is None:
        return "the grading was interrupted"
    failed = [rule for rule, word in result["rules"].items() if word == "fail"]
    unfinished = (each["reason"] for each in result["scenarios"] if each["result"] == "unfinished")
    notes = [f"fails {listed(failed)}" if failed else next(unfinished, None)]
    # Such as that the program crashed.
    notes += [text for e in result["scenarios"] if e["result"] == "fail" for text in e["remarks"]][
        :1
    ]
    if any(each["result"] == "skipped" for each in result["scenarios"]):
        notes.append("network was not tested")
    notes.append(f"waived {listed(result['waived'])}" if result["waived"] else None)
    return "; ".join(filter(None, notes))


def grades_csv(submissions: Sequence[Submission], rules: Sequence[str]) -> str:
    rows: list[list[object]] = [["submission", "verdict", *rules, "sharing", "note"]]
    for each in submissions:
        results = [each.result and each.result["rules"][rule] for rule in rules]
        rows.append([each.name, verdict_of(each), *results, _score(each), note_on(each)])
    return BYTE_ORDER_MARK + "".join(map(csv_line, rows))


def class_page(submissions: Sequence[Submission], rules: Sequence[str], settings: str) -> str:
    rows = [
        {
            "name": printable(each.name),
            "link": f"{each.folder.name}/{PAGE}" if each.result else None,
            "verdict": verdict_of(each),
            "results": each.result["rules"] if each.result else {},
            "score": _score(each),
            "note": note_on(each),
        }
        for each in submissions
    ]
    return render("grades.html", title="Grades", settings=settings, rules=rules, rows=rows)


def submission_page(submission: Submission, settings: str) -> str:
    """Returns the page for one student. It names no other, so its folder can be handed back."""
    result = submission.result
    assert result is not None
    firsts: dict[tuple[str, str], dict[str, Any]] = {}
    for finding in result["findings"]:
        firsts.setdefault((finding["rule"], finding["level"]), finding)
    findings = [
        each
        | {
            "story": next(s.play.__doc__ for s in SCENARIOS if s.name == each["scenario"]),
            "link": each["report"] and f"{Path(each['report']).name}#t={playback_from(each['t'])}",
        }
        for each in firsts.values()
    ]
    troubled = [each["scenario"] for each in findings if each["level"] == "fail"]
    troubled += [each["name"] for each in result["scenarios"] if each["result"] == "unfinished"][:1]
    logs = [submission.folder / BUILD_LOG]
    logs += [
        log for name in troubled for log in sorted(submission.folder.glob(f"{name}-car-*.log"))
    ]
    return render(
        "submission.html",
        title=printable(submission.name),
        settings=settings,
        result=result,
        note=note_on(submission),
        findings=findings,
        remarks=dict.fromkeys(text for each in result["scenarios"] for text in each["remarks"]),
        logs={log.name: text for log in logs if (text := _end_of(log))},
    )


def _score(submission: Submission) -> int | None:
    sharing = submission.result and submission.result["sharing"]
    return sharing["score"] if sharing else None


def _end_of(log: Path) -> str:
    text = log.read_bytes()[-SHOWN_BYTES:].decode(errors="replace") if log.exists() else ""
    return printable("\n".join(text.expandtabs().splitlines()))
