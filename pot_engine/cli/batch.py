"""`pot batch`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

from pot_engine.cli.dry_run import DryRun, rehearse_all
from pot_engine.cli.options import with_settings
from pot_engine.settings import Settings


@with_settings
def batch(
    jobs: Annotated[Path, typer.Argument(metavar="JOBS.jsonl", help="A job on each line, as JSON.")],
    *,
    dry_run: DryRun = False,
    settings: Settings,
) -> None:
    """Answer a file of jobs, and print a line of JSON for each."""
    from pot_engine.api.desk import Desk
    from pot_engine.api.jobs import read_jobs, run_job

    if dry_run:
        rehearse_all(jobs, settings)
        return
    with Desk(settings) as desk:
        for job in read_jobs(jobs):
            print(json.dumps({"id": job.id, **run_job(desk, job).answer.to_dict()}), flush=True)
