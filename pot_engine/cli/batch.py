"""`pot batch`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pot_engine.cli.exits import OK
from pot_engine.cli.options import add_planner_flags, settings_from


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("jobs", type=Path, metavar="JOBS.jsonl", help="A job on each line, as JSON.")
    add_planner_flags(parser, dry_run=True)


def run(given: Namespace) -> int:
    settings = settings_from(given)
    if given.dry_run:
        from pot_engine.cli.dry_run import rehearse_jobs

        rehearse_jobs(given.jobs, settings)
        return OK
    from pot_engine.api.desk import Desk
    from pot_engine.api.jobs import read_jobs, run_job

    with Desk(settings) as desk:
        for job in read_jobs(given.jobs):
            print(json.dumps({"id": job.id, **run_job(desk, job).answer.to_dict()}), flush=True)
    return OK
