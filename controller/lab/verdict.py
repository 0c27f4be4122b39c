"""Sums up the trials in a verdict on each rule, and writes it as text, JSON and JUnit XML."""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Any, Literal
from xml.etree import ElementTree

from attrs import frozen

from controller.config.schema import RuleSet
from controller.errors import printable
from controller.lab.judge import LabTrial
from controller.lab.rules.monitor import LabFinding
from controller.lab.scenarios import rules_of

RuleResult = Literal["pass", "fail", "not_tested"]
LEAD_S = 5  # the playback opens this long before a failure
_WORDS = {"pass": "pass", "fail": "FAIL", "not_tested": "not tested"}


@frozen
class Sharing:
    """The waits for hall calls to idle cars, in all, against the least that were possible."""

    waited: float
    best: float

    @property
    def score(self) -> int:
        return min(100, round(100 * self.best / self.waited))


@frozen
class LabVerdict:
    """What the trials say of each rule, and of the controller as a whole."""

    rule_set: RuleSet
    trials: Sequence[LabTrial]

    @property
    def findings(self) -> list[tuple[LabTrial, LabFinding]]:
        """Only the first causes: a car that serves no call at all has not failed to recover."""
        found = [(trial, each) for trial in self.trials for each in trial.findings]
        failed = {each.breach.rule for _, each in found if each.breach.fails}
        return [
            (trial, each)
            for trial, each in found
            if each.breach.symptom == each.breach.rule or each.breach.symptom not in failed
        ]

    @property
    def rules(self) -> dict[str, RuleResult]:
        """Each rule's result. It passes only if all of its scenarios have come to their end."""
        failed = {each.breach.rule for _, each in self.findings if each.breach.fails}
        results: dict[str, RuleResult] = {}
        for rule in rules_of(self.rule_set):
            trials = [each for each in self.trials if rule in each.scenario.rules]
            tested = trials and not any(
                t.failure or t.unfinished or rule in t.untested for t in trials
            )
            results[rule] = "fail" if rule in failed else "pass" if tested else "not_tested"
        return results

    @property
    def word(self) -> Literal["pass", "fail", "inconclusive"]:
        if any(trial.failure for trial in self.trials):
            return "fail"
        return "inconclusive" if any(trial.unfinished for trial in self.trials) else "pass"

    @property
    def sharing(self) -> Sharing | None:
        waits = [wait for trial in self.trials if not trial.failure for wait in trial.shared_waits]
        waited, best = fsum(wait for wait, _ in waits), fsum(least for _, least in waits)
        return Sharing(round(waited, 2), round(best, 2)) if waited else None


def trial_line(trial: LabTrial) -> str:
    failure = trial.failure
    result = (
        f"fails {failure.breach.rule}" if failure else "unfinished" if trial.unfinished else "ok"
    )
    return f"{trial.scenario.name}: {result}"


def verdict_text(verdict: LabVerdict) -> str:
    rules = verdict.rules
    parts = ["\n".join(f"{rule:20}{_WORDS[result]}" for rule, result in rules.items())]
    told = set()
    for trial, finding in sorted(verdict.findings, key=lambda pair: not pair[1].breach.fails):
        if (kind := (finding.breach.rule, finding.breach.fails)) not in told:
            told.add(kind)
            parts.append(_finding_text(trial, finding))
    if notes := dict.fromkeys(_notes(verdict)):
        parts.append("\n".join(notes))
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


def _finding_text(trial: LabTrial, finding: LabFinding) -> str:
    breach, scenario = finding.breach, trial.scenario
    lines = [
        f"{'FAIL' if breach.fails else 'Warning on'} {breach.rule}: car {breach.car}, "
        f"at {finding.t:.2f} s of the scenario {scenario.name}",
        f"  scenario: {scenario.play.__doc__}",
        f"  expected: {breach.expected}",
        f"  happened: {breach.happened}",
    ]
    if breach.fails and trial.page:
        lines.append(f"  playback: {trial.page}#t={max(0, finding.t - LEAD_S):.0f}")
        lines.append(f"  trace:    {', '.join(map(str, [trial.trace_file, *trial.logs]))}")
        lines.append(f"  again:    add --only {scenario.name}")
    return "\n".join(lines)


def _notes(verdict: LabVerdict) -> Iterator[str]:
    by_reason: dict[str, list[LabTrial]] = {}
    for trial in verdict.trials:
        yield from (
            f"Car {car}: {text}." for car, text in trial.remarks if text != trial.unfinished
        )
        if trial.unfinished and not trial.failure:
            by_reason.setdefault(trial.unfinished, []).append(trial)
    for reason, trials in by_reason.items():
        see = ""
        if trace_file := trials[0].trace_file:
            see = f" See {', '.join(map(str, trials[0].logs or [trace_file]))}."
        yield f"Unfinished, {', '.join(each.scenario.name for each in trials)}: {reason}.{see}"


def verdict_json(verdict: LabVerdict) -> dict[str, Any]:
    sharing = verdict.sharing
    return {
        "verdict": verdict.word,
        "rules": verdict.rules,
        "findings": [_finding_json(trial, each) for trial, each in verdict.findings],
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


def _finding_json(trial: LabTrial, finding: LabFinding) -> dict[str, Any]:
    breach = finding.breach
    return {
        "rule": breach.rule,
        "level": "fail" if breach.fails else "warning",
        "scenario": trial.scenario.name,
        "t": finding.t,
        "car": breach.car,
        "expected": breach.expected,
        "happened": breach.happened,
        "trace": str(trial.trace_file) if trial.trace_file else None,
        "report": str(trial.page) if trial.page else None,
    }


def junit_xml(verdict: LabVerdict) -> bytes:
    """Returns a test case for each rule.

    One that was not tested is skipped; but in an inconclusive verdict it is an error.
    """
    name, findings = verdict.rule_set, verdict.findings
    suite = ElementTree.Element("testsuite", name=name, tests=str(len(verdict.rules)))
    for rule, result in verdict.rules.items():
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=rule)
        reasons = [
            t.unfinished for t in verdict.trials if t.unfinished and rule in t.scenario.rules
        ]
        if result == "fail":
            trial, finding = next(
                (t, f) for t, f in findings if (f.breach.rule, f.breach.fails) == (rule, True)
            )
            failure = ElementTree.SubElement(case, "failure", message=printable(finding.message))
            failure.text = printable(_finding_text(trial, finding))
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
