"""`--dry-run`: print what a command would send to the model, in place of running the command."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pot_engine.errors import PotError
from pot_engine.settings import Settings

if TYPE_CHECKING:
    from pot_engine.api.jobs import Job

DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Print what would be sent, and send nothing.", rich_help_panel="Planner"),
]


def rehearse_one(job: Job, settings: Settings, *, as_json: bool) -> None:
    from pot_engine.api.rehearsal import Rehearsal

    with Rehearsal(settings) as rehearsal:
        preview = rehearsal.preview(job)
    if as_json:
        print(json.dumps(preview))
        return
    for body in preview["requests"]:
        parameters = {name: value for name, value in body.items() if name != "messages"}
        print(f"POST {preview['url']} {json.dumps(parameters)}")
        for message in body["messages"]:
            print(f"\n[{message['role']}]\n{message['content']}")
        print()
    print(f"pot: {preview['note']}", file=sys.stderr)


def rehearse_all(jobs: Path, settings: Settings) -> None:
    from pot_engine.api.jobs import read_jobs
    from pot_engine.api.rehearsal import Rehearsal, nothing_sent

    with Rehearsal(settings) as rehearsal:
        for job in read_jobs(jobs):
            try:
                preview = rehearsal.preview(job)
            except PotError as error:
                preview = nothing_sent(str(error))
            print(json.dumps({"id": job.id, **preview}), flush=True)
