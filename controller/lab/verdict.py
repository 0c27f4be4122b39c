"""Sums up the trials in a verdict on each rule, and writes it as text, JSON and JUnit XML."""

from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from typing import Any, Literal
from xml.etree import ElementTree

from attrs import frozen

from controller.config.schema import Config, RuleSet
from controller.errors import printable
from controller.lab.judge import LabTrial, left_out
from controller.lab.rules.monitor import LabFinding
from controller.lab.scenarios import rules_of
from controller.text import listed

RuleResult = Literal["pass", "fail", "not_tested"]
VERDICT_FILE = "verdict.json"
LEAD_S = 5  # the playback opens this long before a failure
_WORDS: dict[RuleResult, str] = {"pass": "pass", "fail": "FAIL", "not_tested": "not tested"}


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
    left_out: Mapping[str, str]  # the rules that none of the trials was for: why

    @classmethod
    def of(cls, config: Config, trials: Sequence[LabTrial]) -> "LabVerdict":
        assert config.lab and config.lab.rules
        return cls(config.lab.rules, trials, left_out(config, [each.scenario for each in trials]))

    @property
    def findings(self) -> list[tuple[LabTrial, LabFinding]]:
        """The most telling first, and only causes.

        A car that serves no call at all has not failed to recover.
        """
        found = [(trial, each) for trial in self.trials for each in trial.findings]
        found.sort(key=_most_telling_first)
        broken = [each.breach for _, each in found if each.breach.fails]  # even if it is waived
        causes = {symptom for each in broken for symptom in each.symptoms_explained}
        return [
            (trial, each)
            for trial, each in found
            if each.breach.symptom == each.breach.rule or each.breach.symptom not in causes
        ]

    @property
    def failed(self) -> set[str]:
        return {each.breach.rule for _, each in self.findings if each.fails}

    @property
    def waived(self) -> list[str]:
        """The rules that would have failed."""
        return sorted({each.breach.rule for _, each in self.findings if each.waived})

    @property
    def not_tested(self) -> dict[str, str]:
        """The rules that neither fail nor pass, each with the reason."""
        failed = self.failed
        reasons = {rule: self._why_no_pass(rule) for rule in rules_of(self.rule_set)}
        return {rule: why for rule, why in reasons.items() if why and rule not in failed}

    def _why_no_pass(self, rule: str) -> str | None:
        for trial in self.trials:
            if rule in trial.scenario.rules:
                if end := next((each for each in trial.failures if not each.breach.minor), None):
                    return f"{trial.scenario.name} ended early, on a failure of {end.breach.rule}"
                if why := trial.unfinished or trial.skipped or trial.untested.get(rule):
                    return why
                for each in trial.findings:
                    if each.waived and not each.breach.minor and each.breach.rule != rule:
                        return f"though it is waived, a breach of {each.breach.rule} hides it"
        if any(rule in trial.failed_rules for trial in self.trials):
            return "another fault explains how it was broken; mend that first"
        return self.left_out.get(rule)

    @property
    def rules(self) -> dict[str, RuleResult]:
        failed, not_tested = self.failed, self.not_tested
        return {
            rule: "fail" if rule in failed else "not_tested" if rule in not_tested else "pass"
            for rule in rules_of(self.rule_set)
        }

    @property
    def word(self) -> Literal["pass", "fail", "inconclusive"]:
        if self.failed:
            return "fail"
        is_open = any(
            t.unfinished or not all(f.breach.minor for f in t.failures) for t in self.trials
        )
        return "inconclusive" if is_open or all(t.skipped for t in self.trials) else "pass"

    @property
    def sharing(self) -> Sharing | None:
        waits = [wait for trial in self.trials for wait in trial.shared_waits]
        waited, best = fsum(wait for wait, _ in waits), fsum(least for _, least in waits)
        return Sharing(round(waited, 2), round(best, 2)) if waited else None


def trial_text(trial: LabTrial, told: set[str]) -> str:
    """Says how a scenario went, with the failures of rules that are not yet among the `told`."""
    result = "unfinished" if trial.unfinished else "skipped" if trial.skipped else "ok"
    if trial.failures:
        result = f"fails {listed(sorted(trial.failed_rules))}"
    news = {each.breach.rule: each for each in trial.failures if each.breach.rule not in told}
    told.update(news)
    lines = (f"    at {each.t:.2f} s, {each.message}" for each in news.values())
    return "\n".join([f"{trial.scenario.name}: {result}", *lines])


def verdict_text(verdict: LabVerdict) -> str:
    parts = ["\n".join(_rule_lines(verdict))]
    told = set()
    for trial, finding in verdict.findings:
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
    return "\n\n".join([*parts, _last_line(verdict)])


def _most_telling_first(pair: tuple[LabTrial, LabFinding]) -> tuple[bool, ...]:
    trial, finding = pair
    return not finding.fails, not finding.breach.explains, finding.breach.minor, not trial.repeats


def _rule_lines(verdict: LabVerdict) -> Iterator[str]:
    not_tested, waived, last = verdict.not_tested, verdict.waived, None
    for rule, result in verdict.rules.items():
        note = ", as it is waived" if rule in waived else ""
        if why := not_tested.get(rule):
            note = ": likewise" if why == last else f": {why}"
        last = why
        yield f"{rule:20}{_WORDS[result]}{note}"


def _last_line(verdict: LabVerdict) -> str:
    results = list(verdict.rules.values())
    counts = ", ".join(f"{results.count(result)} {word.lower()}" for result, word in _WORDS.items())
    line = f"Verdict by the rules {verdict.rule_set}: {verdict.word} ({counts})."
    if names := list(verdict.not_tested):
        line += f" Not tested: {listed(names) if len(names) < len(results) else 'all'}."
    return line + (f" Waived: {listed(verdict.waived)}." if verdict.waived else "")


def _count(trial: LabTrial, rule: str) -> tuple[int, int]:
    """Returns in how many tries of the scenario the rule failed, and how many there were."""
    return 1 + sum(rule in each for each in trial.repeats), 1 + len(trial.repeats)


def _finding_text(trial: LabTrial, finding: LabFinding) -> str:
    breach, scenario = finding.breach, trial.scenario
    kind = "FAIL" if finding.fails else "Waived" if finding.waived else "Warning on"
    head = f"{kind} {breach.rule}: car {breach.car}, "
    head += f"at {finding.t:.2f} s of the scenario {scenario.name}"
    if finding.fails and trial.repeats:
        head += ", which failed {} of {} tries".format(*_count(trial, breach.rule))
    lines = [
        head,
        f"  scenario: {scenario.play.__doc__}",
        f"  expected: {breach.expected}",
        f"  happened: {finding.happened}",
    ]
    if finding.fails and trial.page:
        lines.append(f"  playback: {trial.page}#t={playback_from(finding.t)}")
        lines.append(f"  trace:    {', '.join(map(str, [trial.trace_file, *trial.logs]))}")
        lines.append(f"  again:    add --only {scenario.name}")
    return "\n".join(lines)


def playback_from(t: float) -> int:
    return max(0, round(t - LEAD_S))


def _notes(verdict: LabVerdict) -> Iterator[str]:
    by_reason: dict[str, list[LabTrial]] = {}
    for trial in verdict.trials:
        yield from (
            f"Car {car}: {text}." for car, text in trial.remarks if text != trial.unfinished
        )
        if trial.unfinished:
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
        "not_tested": verdict.not_tested,
        "waived": verdict.waived,
        "findings": [_finding_json(*each) for each in verdict.findings],
        "sharing": sharing
        and {"score": sharing.score, "waited": sharing.waited, "best": sharing.best},
        "scenarios": list(map(_trial_json, verdict.trials)),
    }


def _trial_json(trial: LabTrial) -> dict[str, Any]:
    result = "unfinished" if trial.unfinished else "skipped" if trial.skipped else "pass"
    return {
        "name": trial.scenario.name,
        "result": "fail" if trial.failures else result,
        "reason": trial.unfinished or trial.skipped,
        "disturbed": trial.disturbed,
        "seconds": trial.seconds,
        "remarks": [f"car {car}: {text}" for car, text in trial.remarks],
    }


def _finding_json(trial: LabTrial, finding: LabFinding) -> dict[str, Any]:
    breach = finding.breach
    failed, tries = _count(trial, breach.rule) if finding.fails else (0, 1)
    return {
        "rule": breach.rule,
        "level": "fail" if finding.fails else "warning",
        "scenario": trial.scenario.name,
        "t": finding.t,
        "car": breach.car,
        "expected": breach.expected,
        "happened": finding.happened,
        "failed": failed,
        "tries": tries,
        "trace": str(trial.trace_file) if trial.trace_file else None,
        "report": str(trial.page) if trial.page else None,
    }


def junit_xml(verdict: LabVerdict, seconds: float) -> bytes:
    """Returns a test case for each rule, with the time of its scenarios.

    One that was not tested is skipped; but if it makes the verdict inconclusive, it is an error.
    """
    name, not_tested, findings = verdict.rule_set, verdict.not_tested, verdict.findings
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=name)
    for rule, result in verdict.rules.items():
        trials = [each for each in verdict.trials if rule in each.scenario.rules]
        time = f"{fsum(each.seconds for each in trials):.3f}"
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=rule, time=time)
        if result == "fail":
            trial, finding = next((t, f) for t, f in findings if f.breach.rule == rule)
            failure = ElementTree.SubElement(case, "failure", message=printable(finding.message))
            failure.text = printable(_finding_text(trial, finding))
        elif result == "not_tested":
            is_error = verdict.word == "inconclusive" and trials
            message = printable(not_tested[rule])
            ElementTree.SubElement(case, "error" if is_error else "skipped", message=message)
        if warned := [(t, f) for t, f in findings if f.breach.rule == rule and not f.fails]:
            ElementTree.SubElement(case, "system-out").text = printable(_finding_text(*warned[0]))
    counts = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, suite):
        for attribute, path in counts.items():
            element.set(attribute, str(len(suite.findall(f"testcase/{path}"))))
        element.set("time", f"{seconds:.3f}")
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
