import json
from collections import Counter
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import click
import loky

from controller.building.site import Site
from controller.cli.options import (
    FILE,
    cars_option,
    controller_option,
    json_option,
    lab_settings,
    only_option,
    override_options,
    rules_option,
    waive_option,
)
from controller.cli.terminal import Exit, hint
from controller.config.loading import load_config
from controller.config.schema import RuleSet
from controller.errors import InputError, printable
from controller.lab.grading import Assignment, Grader, Submission, submissions_in
from controller.lab.hosts import Isolation
from controller.lab.judge import scenarios_for
from controller.lab.scenarios import rules_of
from controller.outputs import atomic_write, check_folder
from controller.report import grades
from controller.shell import set_options
from controller.text import capitalized, counted, listed, table_text


@click.command("grade")
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=FILE)
@rules_option(required=True)
@controller_option
@click.option("--build", metavar="COMMAND", help="Builds a submission, in its folder.")
@click.option(
    "--build-timeout",
    type=click.IntRange(1, 86_400),
    default=180,
    metavar="SECONDS",
    help="[default: 180]",
)
@cars_option
@only_option
@waive_option
@click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="The most submissions at once.  [default: as many as the CPU has room for]",
)
@click.option("--out", type=FILE, default="grades", metavar="DIR", help="[default: grades]")
@json_option
@override_options
def command(
    folders: tuple[Path, ...],
    rules: RuleSet,
    controller: str | None,
    build: str | None,
    build_timeout: int,
    cars: int | None,
    only: tuple[str, ...],
    waive: tuple[str, ...],
    jobs: int | None,
    out: Path,
    as_json: bool,
    overrides: dict[str, Any],
) -> int:
    """Build and judge a class's lab controllers, each in a copy of its folder.

    After an interruption, the same command goes on from where it was. The programs are kept apart,
    but run with your rights: this is no defence against a hostile one.

    \b
    Examples:
      hoistway grade handed-in/* --rules ttk4235 --build make --controller ./elevator
    """
    if not controller:
        raise InputError("give --controller COMMAND, which starts a submission from its folder")
    check_folder("--out", out)
    overrides |= lab_settings(rules, None, cars, waive)
    config, submissions = load_config("lab", overrides), submissions_in(folders, out)
    scenarios = scenarios_for(config, only)
    options = [f"--rules={rules}", f"--controller={controller}", *set_options(overrides)]
    options += [f"--only={name}" for name in only]
    assignment = Assignment(config, scenarios, options, build, build_timeout)
    settings = f"By the rules {rules}, with {counted(len(Site.of(config).cars), 'car')}"
    settings += f"; only {listed(only)}." if only else "."

    def write_pages(*changed: Submission) -> None:
        files = {
            each.folder / grades.PAGE: grades.submission_page(each, settings) for each in changed
        }
        files[out / "grades.csv"] = grades.grades_csv(submissions, rules_of(rules))
        files[out / grades.PAGE] = grades.class_page(submissions, rules_of(rules), settings)
        for path, text in files.items():
            with atomic_write(path) as write:
                write(text)

    def show(submission: Submission) -> None:
        write_pages(submission)
        done = sum(each.result is not None for each in submissions)
        hint(f"[{done}/{len(submissions)}] " + "  ".join(_row(submission)).strip())

    grader, status = Grader(assignment, _jobs(jobs), show), Exit.FINE
    for submission in submissions:
        grader.take_earlier_result(submission)
    to_do = [each for each in submissions if each.result is None]
    out.mkdir(parents=True, exist_ok=True)
    write_pages(*(each for each in submissions if each.result))
    earlier = len(submissions) - len(to_do)
    hint(
        f"Grading {counted(len(to_do), 'submission')}"
        + (f"; {earlier} done before." if earlier else ".")
    )
    try:
        grader.grade_all(to_do)
        if again := sum(not each.is_final for each in submissions):
            hint(f"{counted(again, 'submission')} could not be judged in full; run this again.")
            status = Exit.INCONCLUSIVE
    except KeyboardInterrupt:
        hint("Interrupted. The same command goes on from here.")
        status = Exit.INTERRUPTED
    if as_json:
        results = {each.name: each.result for each in submissions if each.result}
        print(json.dumps({"submissions": results}, indent=2))
    else:
        print(table_text(["submission", "verdict", "note"], map(_row, submissions), left=range(3)))
        counts = Counter(_row(each)[1] for each in submissions)
        print("\n" + ", ".join(f"{count} {word}" for word, count in counts.most_common()) + ".")
    hint(f"Wrote {out / 'grades.csv'} and {out / grades.PAGE}; open that in a browser.")
    return status


def _jobs(given: int | None) -> int:
    """Returns the most submissions at once. Unless isolated, they would take the same ports."""
    has_hosts, flaw = Isolation.tried_in(Path(gettempdir()))
    if flaw and not (has_hosts and given):
        hint(f"{capitalized(flaw)}, so they are judged in turn.")
        return 1
    cores: int = loky.cpu_count()  # those that we may use, as in a container
    return given or 2 * cores


def _row(submission: Submission) -> list[str]:
    cells = (
        submission.name,
        grades.verdict_of(submission).replace("_", " "),
        grades.note_on(submission),
    )
    return [printable(cell).replace("\n", r"\n") for cell in cells]
