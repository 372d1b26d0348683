"""`pot run`."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from pot_engine.cli.exits import BAD_CALL, FOR_STATUS, worst
from pot_engine.cli.folders import InPlaceOption, JobsOption, PathsArgument, counted, item, with_progress
from pot_engine.cli.options import with_settings
from pot_engine.settings import Settings


@with_settings
def run(
    paths: PathsArgument,
    *,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Save into this folder. With --questions, it may be a .xlsx or .csv file."
        ),
    ] = None,
    in_place: InPlaceOption = False,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask this list of each workbook, into one summary.")
    ] = None,
    freeze: Annotated[
        str | None, typer.Option(metavar="values|formulas", help="Make copies that need no add-in.")
    ] = None,
    replan: Annotated[
        bool, typer.Option("--replan", help="Plan again, and replace the pinned programs.")
    ] = False,
    jobs: JobsOption = 1,
    settings: Settings,
) -> None:
    """Answer each POT_ASK cell in workbooks, with no spreadsheet program."""
    from pot_engine.api.run import Run

    plan = Run(paths, out, in_place, questions, freeze, replan)
    counts: Counter[str] = Counter()
    problems = 0
    for file in with_progress(plan.results(settings, jobs), len(plan.tasks)):
        for problem in file.problems():
            problems += 1
            print(item(f"pot: {file.file}: {problem}"), file=sys.stderr)
        for result in file.results:
            answer = result.answer
            counts[answer.status] += 1
            if answer.status != "ok":
                print(
                    item(
                        f"{answer.status:<10}{file.file}  {result.cell}", answer.question, answer.reason or ""
                    )
                )
    statuses = ", ".join(f"{counts[status]:,} {status}" for status in reversed(FOR_STATUS) if counts[status])
    found = f"{counted(counts.total(), 'answer')} in {counted(len(plan.tasks), 'file')}"
    print(
        f"{found}{': ' if statuses else ''}{statuses}.",
        *[f"{counted(problems, 'problem')}."] * bool(problems),
    )
    if plan.summary:
        print(f"The summary is in {plan.summary}.")
    raise typer.Exit(BAD_CALL if problems else worst(FOR_STATUS[status] for status in counts))
