"""An answer in a terminal: the reading stands out, and the trace follows.

All text goes in as `Text`, never as markup, and without control characters: a cell cannot restyle the screen.
"""

from __future__ import annotations

import re

from rich import box
from rich.console import Console, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from pot_engine.explain.answer import NO_UNIT, Answer, Step, answer_rows
from pot_engine.explain.block import unit_of
from pot_engine.explain.display import display

_LOOKS = {
    "ok": ("", "green"),
    "review": ("Review", "yellow"),
    "declined": ("Declined", "yellow"),
    "error": ("Error", "red"),
}


def plain(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)


def show_answer(answer: Answer) -> None:
    console = Console(highlight=False)
    title, colour = _LOOKS[answer.status]
    if answer.status == "ok":
        console.print(Panel(_reading(answer), border_style=colour, expand=False, padding=(0, 2)))
    else:
        console.print(
            Text.assemble((f"{title}: ", f"bold {colour}"), plain(answer.reason or "")), soft_wrap=True
        )
    if answer.explanation:
        console.print(plain(answer.explanation))
    if answer.trace:
        console.print(_trace(answer))
    for name, text in _footer(answer):
        console.print(Text.assemble((f"{name:<11}", "dim"), plain(text)), soft_wrap=True)


def _reading(answer: Answer) -> RenderableType:
    rows = answer_rows(answer)
    if answer.kind not in ("list", "table") or not rows:
        return plain(answer.display, "bold")
    grid = Table.grid(padding=(0, 3))
    for _ in rows[0][0][:-1]:
        grid.add_column(overflow="fold")
    grid.add_column(justify="left" if isinstance(rows[0][0][-1], str) else "right", overflow="fold")
    for row, unit in rows:
        grid.add_row(
            *(plain(display(item, NO_UNIT)) for item in row[:-1]), plain(display(row[-1], unit), "bold")
        )
    return grid


def _trace(answer: Answer) -> Table:
    table = Table(box=box.SIMPLE_HEAD, header_style="dim", show_edge=False, pad_edge=False)
    table.add_column("Step", overflow="fold")
    table.add_column("Value", justify="right", overflow="fold")
    table.add_column("From", overflow="fold")
    for step in answer.trace:
        table.add_row(plain(step.label), plain(display(step.value, unit_of(step))), _source(step))
    table.add_row()
    return table


def _source(step: Step) -> Text:
    cells = plain(", ".join(step.cells), "cyan")
    if step.cells and step.how in ("cell", "title"):
        return cells
    return Text(" ").join(part for part in (plain(step.how), cells) if part)


def _footer(answer: Answer) -> list[tuple[str, str]]:
    lines = [("Candidate", f"{one.display} ({one.planner}, votes: {one.votes})") for one in answer.candidates]
    if answer.formula:
        lines.append(("Formula", answer.formula))
    lines += [("Note", note) for note in answer.notes]
    if answer.checks:
        lines.append(("Checks", ", ".join(f"{check.name} {check.outcome}" for check in answer.checks)))
    if usage := answer.usage.requests:
        tokens = answer.usage.prompt_tokens + answer.usage.completion_tokens
        lines.append(("Cost", f"{usage} request{'s' * (usage > 1)}, {tokens:,} tokens"))
    return lines
