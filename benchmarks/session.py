"""Many questions on a statement in one process. Each measure prints its figures as JSON.

python -m benchmarks.session warm|planning|memory
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

STATEMENT = Path(__file__).parent.parent / "workbooks" / "income_statement.xlsx"
HEAVY = ("numpy", "openai", "openpyxl", "pandas", "rich", "scipy", "sklearn", "spacy", "torch")
QUESTIONS = [
    question.format(year=year, last=year - 1)
    for year in (2023, 2024)
    for question in (
        "total revenue in {year}",
        "net margin in {year}",
        "gross margin in {year}",
        "change in net income from {last} to {year}",
        "% change in total revenue from {last} to {year}",
        "average operating income for {last} and {year}",
        "gross profit as a percentage of total revenue in {year}",
        "was net income higher in {year} than in {last}?",
        "total revenue minus gross profit in {year}",
        "what is the effective tax rate for FY{year}?",
    )
]


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _ask(question: str) -> None:
    import pot_engine

    answer = pot_engine.ask(STATEMENT, question)
    if answer.status != "ok":
        sys.exit(f"{question!r} was not answered: {answer.reason}")


def warm() -> list[float]:
    """The median seconds of a question, from planning to the journal, and of a bare Python."""
    bare = partial(subprocess.run, [sys.executable, "-c", "import decimal"], check=True)
    _ask(QUESTIONS[0])
    ours, theirs = [], []
    for _ in range(15):
        ours += [_timed(partial(_ask, question)) for question in QUESTIONS]
        theirs += [_timed(bare) for _ in range(4)]
    return [statistics.median(ours), statistics.median(theirs)]


def planning() -> list[object]:
    """The median seconds to plan a question that is new to the planner, and the heavy imports."""
    from pot_engine.planner.builtin import BuiltinPlanner
    from pot_engine.solve.inputs import all_tables
    from pot_engine.workbook.book import open_book

    planner, tables = BuiltinPlanner(), all_tables([open_book(STATEMENT).grid()])[0].tables
    seconds = [_timed(partial(planner.plan, question, tables)) for question in QUESTIONS]
    return [statistics.median(seconds), [name for name in HEAVY if name in sys.modules]]


def memory() -> list[float]:
    """The megabytes of this process and its worker after 1,000 different questions, and after 10,000."""
    import psutil

    from benchmarks.measure import megabytes

    sizes = []
    for number, question in enumerate(islice(cycle(QUESTIONS), 10_000), 1):
        _ask(question if number % 2 else f"what is {number / 100}% of total revenue in 2024?")
        if number in (1_000, 10_000):
            sizes.append(megabytes(psutil.Process()))
    return sizes


if __name__ == "__main__":
    print(json.dumps({"warm": warm, "planning": planning, "memory": memory}[sys.argv[1]]()))
