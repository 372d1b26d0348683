"""`pot run`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from pot_engine.cli.exits import BAD_CALL, FOR_STATUS, worst
from pot_engine.cli.folders import add_workbooks, counted, item, with_progress, workbooks
from pot_engine.cli.options import add_planner_flags, settings_from


def declare(parser: ArgumentParser) -> None:
    add_workbooks(parser, "Save into this folder. With --questions, it may be a .xlsx or .csv file.")
    add = parser.add_argument
    add("--questions", type=Path, metavar="FILE", help="Ask this list of each workbook, into one summary.")
    add("--freeze", metavar="values|formulas", help="Make copies that need no add-in.")
    add("--replan", action="store_true", help="Plan again, and replace the pinned programs.")
    add_planner_flags(parser)


def run(given: Namespace) -> int:
    from pot_engine.api.run import Run

    settings = settings_from(given)
    plan = Run(workbooks(given), given.out, given.in_place, given.questions, given.freeze, given.replan)
    counts: Counter[str] = Counter()
    problems = 0
    for file in with_progress(plan.results(settings, given.jobs), len(plan.tasks)):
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
    return BAD_CALL if problems else worst(FOR_STATUS[status] for status in counts)
