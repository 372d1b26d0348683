"""An answer as a script of its own: the program, with its rows embedded as `Decimal` data.

The script calls `run_script`, so the program still runs in the sandbox. People keep such scripts,
so their format has a version.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from importlib.resources import files
from string import Template
from typing import Any

from pot_engine.api.ask import borrow_desk
from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer
from pot_engine.runtime.data import Column, Fault, Figure, Note, Table, Value
from pot_engine.runtime.unit import Unit
from pot_engine.settings import Settings
from pot_engine.solve.solution import Inputs, Solution

SCRIPT_VERSION = 1


def write_script(solution: Solution) -> str:
    answer = solution.answer
    template = Template(files(__package__).joinpath("script.py.template").read_text("utf-8"))
    return template.substitute(
        version=SCRIPT_VERSION,
        question=ascii(answer.question),
        today=solution.today.isoformat(),
        program=_quoted(answer.program),
        tables="".join(map(_table_source, solution.inputs.tables)),
    )


def _quoted(program: str) -> str:
    """Readable in triple quotes where that is exact, and escaped otherwise."""
    text = program.rstrip() + "\n"
    if "'''" in text or not text.isascii() or not text.replace("\n", "").isprintable():
        return "(\n" + "".join(f"    {line!a}\n" for line in text.splitlines(keepends=True)) + ")"
    return f"r'''\n{text}'''"


def _table_source(table: Table) -> str:
    def entries(name: str, items: Sequence[object]) -> str:
        return (
            f"        {name!r}: [\n" + "".join(f"            {item!a},\n" for item in items) + "        ],\n"
        )

    head = {name: getattr(table, name) for name in ("sheet", "range", "shape", "label_column")}
    columns = [
        {"name": c.name, "kind": c.kind, "at": c.sheet_column, "unit": str(c.unit), "parts": c.parts}
        for c in table.columns
    ]
    notes = [
        {
            "text": n.text,
            "cell": n.cell,
            "figures": [(f.value, str(f.unit), f.text, f.cell) for f in n.figures],
        }
        for n in table.notes
    ]
    rows = [_row_data(table, row) for row in range(len(table))]
    lines = "".join(f"        {name!r}: {value!a},\n" for name, value in head.items())
    lines += entries("columns", columns) + entries("rows", rows) + entries("notes", notes)
    return f"    {{\n{lines}    }},\n"


def _row_data(table: Table, row: int) -> dict[str, object]:
    values = [column.values[row] for column in table.columns]
    optional = {
        "sections": table.sections.get(row),
        "total": row in table.totals,
        "units": {n: str(column.units[row]) for n, column in enumerate(table.columns) if row in column.units},
    }
    return {
        "at": table.sheet_rows[row],
        "label": table.labels[row],
        "values": [_plain(value) for value in values],
        **{name: value for name, value in optional.items() if value},
    }


def _plain(value: Value) -> object:
    if isinstance(value, Fault):
        return {"fault": value.why}
    return value.date() if isinstance(value, datetime) else value


def run_script(
    *,
    version: int,
    question: str,
    program: str,
    tables: Sequence[Mapping[str, Any]],
    today: str,
    settings: Settings | None = None,
) -> Answer:
    """Run what `pot ask --show-program` printed. Its arguments are that script's to write."""
    if version != SCRIPT_VERSION:
        raise PotError(
            f"The script is in format {version!r}, which this release does not know. Upgrade pot-ask."
        )
    try:
        read, day = tuple(map(_read_table, tables)), date.fromisoformat(today)
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise PotError(f"The script's data is damaged ({type(error).__name__}: {error}).") from None
    with borrow_desk(settings) as desk:
        inputs = Inputs(read, (), read[0].sheet if read else "")
        return desk.engine.run_program(program, question, inputs, day).answer


def _read_table(data: Mapping[str, Any]) -> Table:
    rows = data["rows"]
    columns = tuple(
        Column(
            column["name"],
            column["kind"],
            column["at"],
            [_read_value(row["values"][n]) for row in rows],
            Unit.parse(column["unit"]),
            {i: Unit.parse(row["units"][n]) for i, row in enumerate(rows) if n in row.get("units", ())},
            parts=tuple(column["parts"]),
        )
        for n, column in enumerate(data["columns"])
    )
    notes = tuple(
        Note(
            note["text"],
            note["cell"],
            tuple(Figure(v, Unit.parse(u), t, c) for v, u, t, c in note["figures"]),
        )
        for note in data["notes"]
    )
    return Table(
        data["sheet"],
        data["range"],
        data["shape"],
        columns,
        sheet_rows=[row["at"] for row in rows],
        labels=[row["label"] for row in rows],
        label_column=data["label_column"],
        sections={i: tuple(row["sections"]) for i, row in enumerate(rows) if "sections" in row},
        totals=frozenset(i for i, row in enumerate(rows) if row.get("total")),
        notes=notes,
    )


def _read_value(value: Any) -> Value:
    if isinstance(value, Mapping):
        return Fault(value["fault"])
    if type(value) in (int, float):
        return Decimal(str(value))
    if not isinstance(value, Decimal | str | bool | date | None):
        raise TypeError(f"{value!r} is no cell value")
    return value
