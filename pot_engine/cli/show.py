"""`pot show`."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from pot_engine.cli.exits import NEEDS_ATTENTION
from pot_engine.cli.folders import counted, inert
from pot_engine.errors import PotError
from pot_engine.settings import load_settings

if TYPE_CHECKING:
    from pot_engine.audit.reads import ColumnRead
    from pot_engine.audit.record import Record
    from pot_engine.store.journal import Journal, Row

_MOST_CELLS = 12


def show(
    number: Annotated[int | None, typer.Argument(metavar="[ID]", help="A record to print in full.")] = None,
    *,
    last: Annotated[int, typer.Option(min=1, help="How many records to list.")] = 50,
    as_json: Annotated[bool, typer.Option("--json", help="Print each record as a line of JSON.")] = False,
) -> None:
    """List the answers in this computer's journal and check its hashes, or print one with its program."""
    from pot_engine.store.journal import Journal

    with closing(Journal(load_settings().home)) as journal:
        broken = _list(journal, last, as_json) if number is None else _one(journal, number, as_json)
    if broken:
        print(f"pot: record {broken[0]} was edited, or the record before it was removed.", file=sys.stderr)
        raise typer.Exit(NEEDS_ATTENTION)


def _list(journal: Journal, last: int, as_json: bool) -> list[int]:
    rows: deque[Row] = deque(maxlen=min(last, sys.maxsize))
    broken = []
    for row in journal.rows():
        rows.append(row)
        broken += [] if row.is_intact else [row.id]
    for row in rows:
        print(_json(row) if as_json else _line(row))
    if not as_json:
        print(
            f"{counted(rows[-1].id, 'record')}. Last hash: {rows[-1].hash}"
            if rows
            else "The journal is empty."
        )
    return broken


def _one(journal: Journal, number: int, as_json: bool) -> list[int]:
    row = journal.get(number)
    if row is None:
        raise PotError(f"The journal has no record {number}. To list its records, run: pot show")
    record = _record(row)
    if as_json or record is None:
        print(_json(row) if as_json else _line(row))
    else:
        for name, lines in _fields(row, record):
            for index, line in enumerate(filter(None, lines)):
                print(inert(f"{'' if index else name:<11}{line}"))
    return [] if row.is_intact else [row.id]


def _record(row: Row) -> Record | None:
    from pot_engine.audit.record import read_record
    from pot_engine.audit.stored import Malformed

    try:
        return read_record(row.record)
    except Malformed:
        return None


def _json(row: Row) -> str:
    from pot_engine.audit.stored import dump

    return dump(
        {"id": row.id, "file": row.file, "hash": row.hash, "intact": row.is_intact, "record": _record(row)}
    )


def _line(row: Row) -> str:
    record = _record(row)
    if record is None:
        return f"{row.id:>5}  This record cannot be read."
    place = " ".join(filter(None, (row.file.replace("\\", "/").rpartition("/")[2], record.cell)))
    question = " ".join(record.question.split())[:70] or "(a program)"
    return inert(
        f"{row.id:>5}  {record.time}  {question} → {record.display[:40] or record.status}  {place}".rstrip()
    )


def _fields(row: Row, record: Record) -> Iterator[tuple[str, list[str]]]:
    from pot_engine.audit.stored import dump

    yield "Record", [f"{row.id}, {record.time}, {record.user}, pot-ask {record.engine}"]
    yield "Question", [record.question]
    yield "Where", [row.file, record.cell and f"at {record.cell}", *(f"on {each}" for each in record.ranges)]
    yield "Status", [record.status, record.reason]
    yield "Answer", [record.display]
    yield (
        "Exact",
        [record.value if isinstance(record.value, str) else dump(record.value) if record.display else ""],
    )
    yield "Steps", [f"{step.label}: {step.reading}  ({step.source})" for step in record.steps]
    yield "Cells read", [_cells(each) for each in record.reads]
    yield "Formula", list(record.formulas)
    yield "Notes", list(record.notes)
    yield "Checks", [f"{check.name} {check.outcome}. {check.detail}".strip() for check in record.checks]
    yield "Planner", [record.planner, record.prompt_version and f"prompt {record.prompt_version}"]
    yield "Program", record.program.splitlines()
    for attempt in record.rejected:
        yield "Rejected", [attempt.problem, *attempt.program.splitlines()]
    yield "Hash", [row.hash]


def _cells(read: ColumnRead) -> str:
    if not 0 < len(read.rows) <= _MOST_CELLS:
        return f"{counted(read.count, 'cell')} of column {read.letters} ({read.name}), hash {read.hash[:16]}"
    return ", ".join(
        f"{read.letters}{row} = {value}" for row, value in zip(read.rows, read.values, strict=True)
    )
