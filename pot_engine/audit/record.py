"""A record is all that is kept of one answer: what was asked, of which cells, by which program.

The journal, the audit sheet and written blocks all store this one format. `docs/formats.md` lists
its fields, which must keep their names and meanings.
"""

from __future__ import annotations

import getpass
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from functools import cache

from pot_engine.audit.reads import ColumnRead, reads_of
from pot_engine.audit.shape import SHAPE_VERSION, choices_of, shape_of
from pot_engine.audit.stored import as_kept, digest, dump, load
from pot_engine.errors import PotError
from pot_engine.explain.answer import Answer, Check, Status, Step, as_text
from pot_engine.explain.block import block, unit_of
from pot_engine.explain.display import display
from pot_engine.runtime.graph import PROGRAM_VERSION, ResultKind
from pot_engine.solve.inputs import describe
from pot_engine.solve.solution import Attempt, Solution
from pot_engine.solve.trial import BUILTIN
from pot_engine.store.journal import Keys

RECORD_VERSION = 1

# A value as the JSON of an answer states it.
Stated = str | bool | tuple[str | tuple[str, ...], ...] | None

# Settings allow as few as 28 digits, so two machines may differ beyond this.
_SAME = Decimal("1e-24")


@dataclass(frozen=True, slots=True)
class RecordedStep:
    label: str
    value: str
    reading: str
    cells: tuple[str, ...]
    how: str

    @property
    def source(self) -> str:
        """Where the value came from: its cells, or its working."""
        cells = ", ".join(self.cells)
        if cells and self.how in ("cell", "title"):
            return cells
        return f"{self.how} [{cells}]" if cells else self.how


@dataclass(frozen=True, kw_only=True)
class Record:
    """`shown` is the first two cells of an `ok` answer in a sheet, by which a cell finds its record."""

    version: int = RECORD_VERSION
    question: str
    cell: str = ""
    ranges: tuple[str, ...] = ()
    status: Status
    kind: ResultKind | None = None
    value: Stated = None
    units: tuple[str, ...] = ()
    display: str = ""
    shown: tuple[str, ...] = ()
    reason: str = ""
    steps: tuple[RecordedStep, ...] = ()
    formulas: tuple[str, ...] = ()
    formula_is_live: bool = False
    notes: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    program: str = ""
    program_version: int = PROGRAM_VERSION
    planner: str = ""
    prompt_version: str = ""
    rejected: tuple[Attempt, ...] = ()
    shape: tuple[str, ...] = ()
    shape_version: int = 1
    choices: tuple[str, ...] = ()
    reads: tuple[ColumnRead, ...] = ()
    today: str = ""
    engine: str = ""
    user: str = ""
    time: str = ""

    def same_answer(self, other: Record) -> bool:
        return (self.kind, self.units) == (other.kind, other.units) and _same(self.value, other.value)

    def same_working(self, other: Record) -> bool:
        mine, theirs = (tuple(step.value for step in each.steps) for each in (self, other))
        return self.formulas == other.formulas and _same(mine, theirs)

    @property
    def number(self) -> Decimal | None:
        return _number(self.value) if self.kind == "number" else None


@dataclass(frozen=True)
class _Versioned:
    version: int


def make_record(solution: Solution, cell: str = "") -> Record:
    answer, graph, tables = solution.answer, solution.graph, solution.inputs.tables
    return Record(
        question=answer.question,
        cell=cell,
        ranges=tuple(map(describe, solution.inputs.places)),
        status=answer.status,
        kind=answer.kind,
        value=_stated(answer),
        units=tuple(unit.label for unit in answer.units or (answer.unit,)),
        display=answer.display,
        shown=tuple(as_kept(each.value) for each in block(answer)[0][:2]) if cell and answer.display else (),
        reason=answer.reason or "",
        steps=tuple(map(_step, answer.trace)),
        formulas=tuple(text for text in answer.formulas or (answer.formula,) if text),
        formula_is_live=answer.formula_is_live,
        notes=answer.notes,
        checks=answer.checks,
        program=answer.program,
        planner=answer.planner,
        prompt_version=solution.prompt_version,
        rejected=solution.rejected,
        shape=shape_of(tables),
        shape_version=SHAPE_VERSION,
        # The built-in planner matches the question's own words, whatever else a column holds.
        choices=() if answer.planner == BUILTIN else choices_of(graph, tables),
        reads=reads_of(graph, tables) if graph else (),
        today=solution.today.isoformat(),
        engine=engine_version(),
        user=user_name(),
        time=now(),
    )


def read_record(text: str) -> Record:
    """Raises `Malformed`, or `PotError` for the record of a later release."""
    require_version(load(_Versioned, text).version, RECORD_VERSION, "A record")
    return load(Record, text)


def require_version(found: int, known: int, what: str) -> None:
    if found > known:
        raise PotError(f"{what} is in format {found}, and this pot-ask reads up to {known}. Upgrade pot-ask.")


def for_journal(record: Record, file: str) -> tuple[Keys, str]:
    shown, reading = record.shown or ("", "")
    return Keys(file, record.cell, record.question, shape_key(record.shape), shown, reading), dump(record)


def shape_key(shape: Sequence[str]) -> str:
    return digest(*shape)[:16]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@cache
def engine_version() -> str:
    from importlib.metadata import version

    return version("pot-ask")


@cache
def user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # A container's user may have no name.
        return ""


def _step(step: Step) -> RecordedStep:
    reading = display(step.value, unit_of(step))
    return RecordedStep(step.label, as_text(step.value), reading, step.cells, step.how)


def _stated(answer: Answer) -> Stated:
    value = answer.value
    if isinstance(value, tuple):
        return tuple(
            tuple(map(as_text, item)) if isinstance(item, tuple) else as_text(item) for item in value
        )
    return value if value is None or isinstance(value, bool) else as_text(value)


def _number(value: object) -> Decimal | None:
    try:
        number = Decimal(value) if isinstance(value, str) else None
    except InvalidOperation:
        return None
    return number if number is not None and number.is_finite() and abs(number.adjusted()) < 10_000 else None


def _same(one: Stated, other: Stated) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    a, b = _number(one), _number(other)
    # Only a figure that was cut to the precision can differ by it.
    if a is None or b is None or min(len(str(one)), len(str(other))) < 28:
        return one == other
    return abs(a - b) <= abs(a) * _SAME
