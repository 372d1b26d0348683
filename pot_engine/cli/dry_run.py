"""`--dry-run`: print what a command would send to the model, in place of running the command."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from pathlib import Path

from pot_engine.api.jobs import Job, read_jobs
from pot_engine.api.rehearsal import Rehearsal, nothing_sent
from pot_engine.api.sources import Selection
from pot_engine.errors import PotError
from pot_engine.settings import Settings


def rehearse_question(file: Path | None, question: str, given: Namespace, settings: Settings) -> None:
    selection = Selection(given.sheet, tuple(given.ranges))
    job = Job(None, question, file, selection, None if given.program is None else "")
    with Rehearsal(settings) as rehearsal:
        preview = rehearsal.preview(job)
    if given.json:
        print(json.dumps(preview))
        return
    for body in preview["requests"]:
        parameters = {name: value for name, value in body.items() if name != "messages"}
        print(f"POST {preview['url']} {json.dumps(parameters)}")
        for message in body["messages"]:
            print(f"\n[{message['role']}]\n{message['content']}")
        print()
    print(f"pot: {preview['note']}", file=sys.stderr)


def rehearse_jobs(jobs: Path, settings: Settings) -> None:
    with Rehearsal(settings) as rehearsal:
        for job in read_jobs(jobs):
            try:
                preview = rehearsal.preview(job)
            except PotError as error:
                preview = nothing_sent(str(error))
            print(json.dumps({"id": job.id, **preview}), flush=True)
