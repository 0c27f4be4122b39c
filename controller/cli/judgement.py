"""The judge's verdict as text, as JSON and as JUnit XML."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from controller.analysis.monitor.lab.monitor import Finding
from controller.errors import printable
from controller.lab.judge import Trial
from controller.lab.verdict import Verdict

LEAD_S = 5  # the playback opens this long before a failure
_WORDS = {"pass": "pass", "fail": "FAIL", "not_tested": "not tested"}


class Files(NamedTuple):
    trace: Path
    page: Path | None
    logs: list[Path]


Kept = Mapping[str, Files]  # by scenario


def trial_line(trial: Trial) -> str:
    failure = trial.failure
    result = (
        f"fails {failure.objection.rule}" if failure else "unfinished" if trial.unfinished else "ok"
    )
    return f"{trial.scenario.name}: {result}"


def verdict_text(verdict: Verdict, kept: Kept) -> str:
    rules = verdict.rules
    parts = ["\n".join(f"{rule:20}{_WORDS[result]}" for rule, result in rules.items())]
    told = set()
    for trial, finding in sorted(verdict.findings, key=lambda pair: not pair[1].objection.fails):
        if (kind := (finding.objection.rule, finding.objection.fails)) not in told:
            told.add(kind)
            parts.append(_finding_text(trial, finding, kept))
    parts += ["\n".join(notes)] if (notes := list(dict.fromkeys(_notes(verdict, kept)))) else []
    if sharing := verdict.sharing:
        parts.append(
            f"Sharing: {sharing.score} of 100. Hall calls to idle cars waited "
            f"{sharing.waited:.1f} s in all; "
            f"the nearest cars would have taken {sharing.best:.1f} s."
        )
    counts = ", ".join(
        f"{sum(each == r for each in rules.values())} {word.lower()}" for r, word in _WORDS.items()
    )
    return "\n\n".join(
        [*parts, f"Verdict by the rules {verdict.rule_set}: {verdict.word} ({counts})."]
    )


def _finding_text(trial: Trial, finding: Finding, kept: Kept) -> str:
    objection, scenario = finding.objection, trial.scenario
    lines = [
        f"{'FAIL' if objection.fails else 'Warning on'} {objection.rule}: car {objection.car}, "
        f"at {finding.t:.2f} s of the scenario {scenario.name}",
        f"  scenario: {scenario.play.__doc__}",
        f"  expected: {objection.expected}",
        f"  happened: {objection.happened}",
    ]
    if objection.fails and (files := kept.get(scenario.name)) and files.page:
        lines.append(f"  playback: {files.page}#t={max(0, finding.t - LEAD_S):.0f}")
        lines.append(f"  trace:    {', '.join(map(str, [files.trace, *files.logs]))}")
        lines.append(f"  again:    add --only {scenario.name}")
    return "\n".join(lines)


def _notes(verdict: Verdict, kept: Kept) -> Iterator[str]:
    by_reason: dict[str, list[Trial]] = {}
    for trial in verdict.trials:
        yield from (
            f"Car {car}: {text}." for car, text in trial.remarks if text != trial.unfinished
        )
        if trial.unfinished and not trial.failure:
            by_reason.setdefault(trial.unfinished, []).append(trial)
    for reason, trials in by_reason.items():
        files = kept.get(trials[0].scenario.name)
        see = f" See {', '.join(map(str, files.logs or [files.trace]))}." if files else ""
        yield f"Unfinished, {', '.join(each.scenario.name for each in trials)}: {reason}.{see}"


def verdict_json(verdict: Verdict, kept: Kept) -> dict[str, Any]:
    sharing = verdict.sharing
    return {
        "verdict": verdict.word,
        "rules": verdict.rules,
        "findings": [_finding_json(trial, each, kept) for trial, each in verdict.findings],
        "sharing": sharing
        and {"score": sharing.score, "waited": sharing.waited, "best": sharing.best},
        "scenarios": [
            {
                "name": trial.scenario.name,
                "result": "fail" if trial.failure else "unfinished" if trial.unfinished else "pass",
                "reason": trial.unfinished,
                "seconds": trial.seconds,
                "remarks": [f"car {car}: {text}" for car, text in trial.remarks],
            }
            for trial in verdict.trials
        ],
    }


def _finding_json(trial: Trial, finding: Finding, kept: Kept) -> dict[str, Any]:
    objection, files = finding.objection, kept.get(trial.scenario.name)
    return {
        "rule": objection.rule,
        "level": "fail" if objection.fails else "warning",
        "scenario": trial.scenario.name,
        "t": finding.t,
        "car": objection.car,
        "expected": objection.expected,
        "happened": objection.happened,
        "trace": str(files.trace) if files else None,
        "report": str(files.page) if files and files.page else None,
    }


def junit_xml(verdict: Verdict, kept: Kept) -> bytes:
    """A rule that was not tested is skipped; but in an inconclusive verdict it is an error."""
    name, findings = verdict.rule_set, verdict.findings
    suite = ElementTree.Element("testsuite", name=name, tests=str(len(verdict.rules)))
    for rule, result in verdict.rules.items():
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=rule)
        reasons = [
            t.unfinished for t in verdict.trials if t.unfinished and rule in t.scenario.rules
        ]
        if result == "fail":
            trial, finding = next(
                (t, f) for t, f in findings if (f.objection.rule, f.objection.fails) == (rule, True)
            )
            failure = ElementTree.SubElement(case, "failure", message=printable(finding.message))
            failure.text = printable(_finding_text(trial, finding, kept))
        elif result == "not_tested" and reasons and verdict.word == "inconclusive":
            ElementTree.SubElement(case, "error", message=printable(reasons[0]))
        elif result == "not_tested":
            ElementTree.SubElement(case, "skipped", message="not tested")
    for tag, attribute in {"failure": "failures", "error": "errors", "skipped": "skipped"}.items():
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    (root := ElementTree.Element("testsuites")).append(suite)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
