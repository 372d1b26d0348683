"""The measurements. Each gives lines of the table: our figure, its peer's, and the target between them."""

import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from benchmarks.ledger import CATEGORIES, DEPARTMENTS, MONTHS, Totals, total, write_ledger
from benchmarks.measure import Command, compare
from benchmarks.session import STATEMENT

ROWS = 100_000
POT = ("-m", "pot_engine")
PANDAS = (
    "import sys, pandas; frame = pandas.read_excel(sys.argv[1], engine=sys.argv[2]); "
    "print(round(frame.groupby('Category')['Amount'].sum()['Freight'], 2))"
)


@dataclass(frozen=True)
class Line:
    """The target is met if `ours` is at most `most` times `theirs`."""

    work: str
    ours: float
    peer: str
    theirs: float
    unit: str
    most: float

    @property
    def met(self) -> bool:
        return self.ours <= self.most * self.theirs


class Bench:
    """Holds the ledgers, each of which is written when a measurement first needs it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._totals: dict[int, Totals] = {}

    def ledger(self, rows: int) -> tuple[Path, Totals]:
        path = self._folder / f"ledger{rows}.xlsx"
        if rows not in self._totals:
            self._totals[rows] = write_ledger(path, rows)
        return path, self._totals[rows]

    def ask(self, rows: int) -> Command:
        path, totals = self.ledger(rows)
        arguments = (*POT, "ask", path, "total amount for Freight", "--json")
        return Command(arguments, lambda output: _values(output) == [total(totals, "Freight")])

    def pandas(self, engine: str) -> Command:
        path, totals = self.ledger(ROWS)
        return Command(
            ("-c", PANDAS, path, engine), lambda output: Decimal(output) == total(totals, "Freight")
        )

    def batch(self, name: str, filters: Sequence[tuple[str, ...]]) -> Command:
        path, totals = self.ledger(ROWS)
        jobs = self._folder / f"{name}.jsonl"
        questions = [f"total amount for {' in '.join(each)}" for each in filters]
        jobs.write_text("".join(json.dumps({"file": path.name, "question": q}) + "\n" for q in questions))
        wanted = [total(totals, *each) for each in filters]
        return Command((*POT, "batch", jobs), lambda output: _values(output) == wanted)


def _values(output: str) -> list[Decimal]:
    return [Decimal(json.loads(line)["value"] or "NaN") for line in output.splitlines()]


def _session(measure: str) -> Any:
    command = [sys.executable, "-m", "benchmarks.session", measure]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def pandas(bench: Bench) -> list[Line]:
    ours, theirs = compare([bench.ask(ROWS), bench.pandas("openpyxl")], 3)
    peer = "`pandas.read_excel` and `groupby`"
    return [
        Line("Filtered sum, 100,000 × 10 ledger", ours.seconds, peer, theirs.seconds, "s", 1 / 3),
        Line("Its peak memory", ours.megabytes, peer, theirs.megabytes, "MB", 1),
    ]


def calamine(bench: Bench) -> list[Line]:
    ours, theirs = compare([bench.ask(ROWS), bench.pandas("calamine")], 3)
    return [
        Line(
            "Filtered sum, 100,000 × 10 ledger", ours.seconds, "pandas with calamine", theirs.seconds, "s", 2
        )
    ]


def warm(_: Bench) -> list[Line]:
    ours, theirs = _session("warm")
    peer = "a bare Python that imports `decimal`"
    return [Line("A warm question on a statement", ours * 1000, peer, theirs * 1000, "ms", 0.5)]


def planning(_: Bench) -> list[Line]:
    seconds, heavy = _session("planning")
    if heavy:
        sys.exit(f"Planning imported {', '.join(heavy)}.")
    return [Line("Planning it, with no heavy import", seconds * 1000, "a fixed limit", 10, "ms", 1)]


def start(_: Bench) -> list[Line]:
    ask = Command((*POT, "ask", STATEMENT, "net margin in 2024"), lambda output: "13.67%" in output)
    ours, theirs = compare([ask, Command(("-c", "import pandas, openpyxl"))], 9)
    return [
        Line("`pot ask` on a statement", ours.seconds, "`import pandas, openpyxl`", theirs.seconds, "s", 1.5)
    ]


def million(bench: Bench) -> list[Line]:
    large, small = compare([bench.ask(10 * ROWS), bench.ask(ROWS)], 2)
    return [
        Line("Filtered sum, 1,000,000 rows", large.seconds, "100,000 rows", small.seconds, "s", 12),
        Line("Its peak memory", large.megabytes, "a fixed limit", 2000, "MB", 1),
    ]


def fifty(bench: Bench) -> list[Line]:
    filters = [
        *((name,) for name in (*CATEGORIES, *DEPARTMENTS)),
        *((category, department) for category in CATEGORIES[:4] for department in DEPARTMENTS),
        *((CATEGORIES[0], month) for month in MONTHS),
    ]
    many, one = compare([bench.batch("fifty", filters), bench.batch("one", filters[:1])], 3)
    return [
        Line(f"{len(filters)} questions on the ledger", many.seconds, "one question", one.seconds, "s", 3)
    ]


def memory(_: Bench) -> list[Line]:
    early, late = _session("memory")
    return [Line("Memory after 10,000 questions", late, "after 1,000", early, "MB", 1.05)]


MEASURES = {each.__name__: each for each in (pandas, calamine, warm, planning, start, million, fifty, memory)}
