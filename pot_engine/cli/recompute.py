"""`pot recompute`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from pot_engine.cli.exits import BAD_CALL, FAILED, NEEDS_ATTENTION, worst
from pot_engine.cli.folders import add_workbooks, item, with_progress, workbooks
from pot_engine.cli.options import add_json
from pot_engine.settings import load_settings


def declare(parser: ArgumentParser) -> None:
    add_workbooks(parser, "Save into this folder.")
    parser.add_argument("--check", action="store_true", help="Write nothing. Exit with 1 on any difference.")
    add_json(parser, "Print a line of JSON for each answer.")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="Also write a report.")


def run(given: Namespace) -> int:
    from pot_engine.api.recompute import Recomputation
    from pot_engine.audit.finding import by_urgency, tally

    plan = Recomputation(workbooks(given), given.out, given.in_place, given.check, given.report)
    counts: Counter[str] = Counter()
    not_run: Counter[str] = Counter()
    codes = set()
    for review in with_progress(plan.reviews(load_settings(), given.jobs), len(plan.tasks)):
        if review.problem:
            codes.add(BAD_CALL)
            print(item(f"pot: {review.file}: {review.problem}"), file=sys.stderr)
        for each in review.findings if given.json else by_urgency(review.findings):
            counts[each.outcome] += 1
            not_run.update(one.name for one in each.checks if one.outcome == "not run")
            if each.needs_attention:
                codes.add(FAILED if each.record.status == "error" and not given.check else NEEDS_ATTENTION)
            if given.json:
                print(json.dumps(each.to_dict()))
            elif each.needs_attention:
                print(item(f"{each.outcome:<16}{each.file}  {each.cell}", each.question, *each.told()))
        if review.head and not given.json:
            print(item(f"{'last hash':<16}{review.file}  {review.head}"))
    if not given.json:
        print(tally(counts))
        if not_run:
            print(f"Checks not run: {', '.join(f'{name} ({count:,})' for name, count in not_run.items())}.")
    return worst(codes)
