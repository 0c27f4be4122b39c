"""`hoistway compare`: which variant is better, and by how much?"""

from collections.abc import Iterator, Sequence
from typing import Any

import click
from attrs import asdict

from controller.cli.comparison import words
from controller.cli.studies.output import Findings, sample_json
from controller.cli.studies.study import Study, study_options
from controller.studies.scenarios import ComparisonStudy, Scenario


@click.command("compare")
@click.argument("origin", metavar="CONFIG")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=A,B",
    help="A config key and its values. Repeat it for a grid.",
)
@click.option(
    "--figure",
    "chosen",
    multiple=True,
    metavar="NAME",
    help="A summary figure to show in place of the usual ones. Repeatable.",
)
@click.option(
    "--scenarios",
    "key",
    metavar="KEY",
    help="A key of --vary. Each of its values gets a baseline of its own.",
)
@study_options
def command(chosen: tuple[str, ...], key: str | None, **options: Any) -> int:
    """Run variants on the same people, and say which is better.

    The first variant is the baseline.

    \b
    Examples:
      hoistway compare office --vary dispatch.algorithm=eta,etd,mine.py:Mine
      hoistway compare office --vary elevators.speed=2.5,4 --figure energy_kwh --csv runs.csv
      hoistway compare office --vary traffic.pattern=up_peak,lunch --scenarios traffic.pattern \\
          --vary dispatch.algorithm=eta,etd
    """
    study = Study.of(options)
    comparison = ComparisonStudy.of(study, chosen, key)

    study.run(comparison.run)

    scenarios, seeds = comparison.scenarios(), comparison.seeds
    own_options = [word for name in chosen for word in ("--figure", name)]
    findings = Findings(
        command=["compare", *own_options, *(["--scenarios", key] if key else [])],
        samples=comparison.samples,
        baselines=comparison.baselines,
        figures=comparison.figures,
        heads=["", "runs", "mean", "difference", "verdict"],
        rows=[row for scenario in scenarios for row in _rows(scenario)],
        verdicts=[line for scenario in scenarios for line in words.verdicts(scenario)],
        notes=[*words.method(scenarios[0], seeds), *words.cautions(comparison.samples)],
    )
    variants = [
        {"label": sample.variant.label} | head | sample_json(study.source, sample)
        for sample, head in zip(comparison.samples, _json(scenarios), strict=True)
    ]
    document = {
        "seeds": list(seeds),
        **({"scenarios": key} if key else {}),
        "verdicts": [scenario.verdict() for scenario in scenarios],
        "variants": variants,
    }

    def page() -> str:
        from controller.cli.comparison.page import comparison_page

        return comparison_page(study, findings, scenarios, seeds)

    return study.finish(findings, document, page)


def _rows(scenario: Scenario) -> Iterator[list[str]]:
    indent = "  " * bool(scenario.label)
    if scenario.label:
        yield [scenario.label, "", "", "", ""]
    for result in scenario.results:
        yield [indent + result.name, "", "", "", ""]
        for sample, comparison in zip(scenario.samples, result.comparisons, strict=True):
            yield [f"{indent}  {sample.variant.label}", *words.cells(comparison)]


def _json(scenarios: Sequence[Scenario]) -> Iterator[dict[str, Any]]:
    for scenario in scenarios:
        for index, sample in enumerate(scenario.samples):
            figures = {}
            for result in scenario.results:
                fields = asdict(result.comparisons[index])
                fields["among_best"] = result.among_best(index)
                figures[result.name] = fields.pop("estimate") | fields
            place = {"scenario": scenario.label, "baseline": index == 0} if scenario.label else {}
            yield {"settings": sample.variant.settings, **place, "figures": figures}
