"""`pot recompute`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from pot_engine.cli.exits import BAD_CALL, FAILED, NEEDS_ATTENTION, worst
from pot_engine.cli.folders import InPlaceOption, JobsOption, PathsArgument, item, with_progress
from pot_engine.settings import load_settings


def recompute(
    paths: PathsArgument,
    *,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save into this folder.")] = None,
    in_place: InPlaceOption = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing. Exit with 1 on any difference.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each answer.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a report.")] = None,
    jobs: JobsOption = 1,
) -> None:
    """Run each answer's pinned program again, check it, and say what changed. Never calls a model."""
    from pot_engine.api.recompute import Recomputation
    from pot_engine.audit.finding import by_urgency, tally

    plan = Recomputation(paths, out, in_place, check, report)
    counts: Counter[str] = Counter()
    not_run: Counter[str] = Counter()
    codes = set()
    for review in with_progress(plan.reviews(load_settings(), jobs), len(plan.tasks)):
        if review.problem:
            codes.add(BAD_CALL)
            print(item(f"pot: {review.file}: {review.problem}"), file=sys.stderr)
        for each in review.findings if as_json else by_urgency(review.findings):
            counts[each.outcome] += 1
            not_run.update(one.name for one in each.checks if one.outcome == "not run")
            if each.needs_attention:
                codes.add(FAILED if each.record.status == "error" and not check else NEEDS_ATTENTION)
            if as_json:
                print(json.dumps(each.to_dict()))
            elif each.needs_attention:
                print(item(f"{each.outcome:<16}{each.file}  {each.cell}", each.question, *each.told()))
        if review.head and not as_json:
            print(item(f"{'last hash':<16}{review.file}  {review.head}"))
    if not as_json:
        print(tally(counts))
        if not_run:
            print(f"Checks not run: {', '.join(f'{name} ({count:,})' for name, count in not_run.items())}.")
    raise typer.Exit(worst(codes))
