"""What a recomputation found about each answer, and about a whole workbook."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from decimal import Context, Decimal
from typing import TYPE_CHECKING, Any, Literal, get_args

from pot_engine.audit.reads import ChangedInput
from pot_engine.audit.record import Record, Stated
from pot_engine.explain.answer import AnswerUnit, Check, as_text
from pot_engine.explain.display import display

if TYPE_CHECKING:
    from pot_engine.audit.evidence import Evidence

# From the most urgent to the least.
Outcome = Literal["failed", "overtyped", "layout changed", "changed", "unpinned", "new", "unchanged"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

_MOST_INPUTS_TOLD = 8
_MOST_TOLD = 10


@dataclass(frozen=True)
class Finding:
    """`record` is of the answer today, and `before` the one that it was compared with.

    Where the outcome is `overtyped`, the value in `record` is what was typed.
    `is_new` says that the program came from the journal, and was not pinned in the workbook before.
    """

    file: str
    outcome: Outcome
    record: Record
    before: Record | None = None
    reason: str = ""
    changed_inputs: tuple[ChangedInput, ...] = ()
    is_new: bool = False
    evidence: Evidence | None = field(default=None, repr=False)

    @property
    def cell(self) -> str:
        return self.record.cell

    @property
    def question(self) -> str:
        return self.record.question

    @property
    def old(self) -> Decimal | Stated:
        return _value(self.before) if self.before else None

    @property
    def new(self) -> Decimal | Stated:
        return _value(self.record)

    @property
    def difference(self) -> Decimal | None:
        old, new = self.old, self.new
        if not (isinstance(old, Decimal) and isinstance(new, Decimal) and self.before):
            return None
        return Context(prec=100).subtract(new, old) if self.before.units == self.record.units else None

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.record.checks

    @property
    def needs_attention(self) -> bool:
        """Edits that cancel out leave an answer unchanged, and are still a difference."""
        is_edited = any(each.change == "edited" for each in self.changed_inputs)
        return is_edited or self.outcome not in ("unchanged", "new")

    def told(self) -> list[str]:
        """What changed, in a few lines."""
        lines = [self.reason] if self.reason else []
        if self.before and self.outcome == "changed" and not self.before.same_answer(self.record):
            by = f" ({self._difference_read()})" if self.difference else ""
            lines.insert(0, f"{self.before.display} → {self.record.display}{by}")
        lines += map(str, self.changed_inputs[:_MOST_INPUTS_TOLD])
        if (more := len(self.changed_inputs) - _MOST_INPUTS_TOLD) > 0:
            lines.append(f"and {more:,} more cells")
        return lines

    def to_dict(self) -> dict[str, Any]:
        """The line that `pot recompute --json` prints."""
        return {
            "file": self.file,
            "cell": self.cell,
            "question": self.question,
            "outcome": self.outcome,
            "old": self.before.value if self.before else None,
            "new": self.record.value,
            "difference": None if self.difference is None else as_text(self.difference),
            "changed_inputs": [asdict(each) for each in self.changed_inputs],
            "checks": [asdict(check) for check in self.checks],
            "is_new": self.is_new,
            "reason": self.reason or None,
        }

    def _difference_read(self) -> str:
        difference = self.difference or Decimal(0)
        unit = AnswerUnit(style="points", label="points") if self.record.units == ("%",) else AnswerUnit()
        return ("+" if difference > 0 else "") + display(difference, unit)


@dataclass(frozen=True)
class Review:
    """One workbook's findings. `head` is the last hash of its audit sheet, for the reader to keep.

    `problem` says why the file could not be read or written.
    """

    file: str
    findings: tuple[Finding, ...] = ()
    head: str = ""
    problem: str = ""


def by_urgency(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (not each.needs_attention, OUTCOMES.index(each.outcome)))


def tally(counts: Counter[str]) -> str:
    total = counts.total()
    parts = ", ".join(f"{counts[outcome]:,} {outcome}" for outcome in OUTCOMES if counts[outcome])
    return (
        f"{total:,} answer{'s' * (total != 1)}: {parts}." if total else "There are no answers to recompute."
    )


def summary(findings: Sequence[Finding]) -> str:
    """The counts and the first few exceptions, short enough for a message box."""
    exceptions = [each for each in by_urgency(findings) if each.needs_attention]
    lines = [tally(Counter(each.outcome for each in findings))]
    lines += [
        f"{each.cell}, {each.outcome}: {'; '.join(each.told()[:2])}" for each in exceptions[:_MOST_TOLD]
    ]
    if len(exceptions) > _MOST_TOLD:
        lines.append(f"The audit sheet and the report list {len(exceptions) - _MOST_TOLD:,} more.")
    return "\n".join(lines)


def _value(record: Record) -> Decimal | Stated:
    return record.value if record.number is None else record.number
