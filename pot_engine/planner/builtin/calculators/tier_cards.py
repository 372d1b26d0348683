"""A table of tiers: where each one ends, and what its other columns say about it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from pot_engine.planner.builtin.code.program import Code, Program
from pot_engine.planner.builtin.lexicon.tokens import Amount, tokenize
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.cube import Cube
from pot_engine.runtime.data import Column
from pot_engine.runtime.unit import BARE, Unit

_UPPER = re.compile(r"\b(?:to|not over|max(?:imum)?|upper|ceiling|through|below|under|less than|cap)\b", re.I)
_LOWER = re.compile(
    r"\b(?:from|over|above|min(?:imum)?|lower|floor|threshold|at least|break|starts?)\b", re.I
)
_EXCLUDED_END = re.compile(r"\b(?:below|under|less than)\b|<(?!=)", re.I)
_OPEN_END = re.compile(r"\+|\b(?:over|above|more|up$|from)|[>≥]", re.I)
_NAMING = re.compile(r"(?:tier|band|bracket|block|slab|level|step)s?(?: no\.?| #| number)?", re.I)
# Worked out from the limits and rates, so no part of a charge.
_DERIVED = re.compile(r"cumulative|base tax|tax on|width|size|max(?:imum)? (?:tax|commission)", re.I)
_MARGINAL = re.compile(
    r"graduated|marginal|progressive|stepped|only (?:to|on)|(?:portion|part|slice)\b.*\b(?:within|in|inside)",
    re.I,
)
_ALL_UNITS = re.compile(
    r"all[- ]units|retro(?:active|spective)|every unit|first (?:dollar|pound|euro|unit)\b"
    r"|(?:whole|entire|full) (?:order|quantity|volume|amount|turnover|spend|sales|purchases|bookings)"
    r"|appl(?:y|ies) to (?:every|all)\b",
    re.I,
)
_FLOOR = re.compile(
    r"minimum (?:(annual|monthly|quarterly) )?(?:fee|charge|bill)(?: per (?:client|customer|account))?:", re.I
)
_LIKELY_ALL_UNITS = re.compile(r"volume (?:pric|discount)|(?:quantity|price) (?:break|discount)", re.I)


@dataclass(frozen=True)
class Card:
    """The limits are in the columns `lower` and `upper`, or else are `written` as text, as in "50 - 199"."""

    cube: Cube
    lower: Column | None
    upper: Column | None
    written: Column | None
    starts: tuple[Decimal | None, ...]
    ends: tuple[Decimal | None, ...]

    @property
    def limits(self) -> list[Column]:
        return [column for column in (self.lower, self.upper, self.written) if column]

    @property
    def figures(self) -> list[Column]:
        """The columns of rates, prices and fees."""
        return [
            column
            for column in self.cube.columns
            if _is_numeric(column)
            and not any(column is limit for limit in self.limits)
            and not (_NAMING.fullmatch(column.name) or _DERIVED.search(column.name))
        ]

    @property
    def name(self) -> Column | None:
        named = (c for c in self.cube.columns if _NAMING.fullmatch(c.name) or not _is_numeric(c))
        return next(named, None)

    @property
    def unit(self) -> Unit:
        if self.written:
            return Unit.of(max(a.currency for v in self.written.values for a in _amounts(str(v))))
        return BARE if self._is_by_count else self.limits[0].unit

    @property
    def _is_by_count(self) -> bool:
        """Beside a price per box, the limits are boxes, though a title in dollars covers every column."""
        is_priced = any(c.unit.currency and re.search(r"\bper\b|unit|/", c.name, re.I) for c in self.figures)
        is_money = re.search(r"value|spend|sales|amount|revenue|[$£€]", self.limits[0].name, re.I)
        return is_priced and not is_money

    @property
    def is_over(self) -> bool:
        """Whether a tier starts just above its lower limit."""
        return bool(self.lower and re.search(r"\b(?:over|above)", self.lower.name, re.I))

    def read(self, limit: Column) -> str:
        cell = f"tier[{limit.name!r}]"
        return f"with_unit({cell}, '')" if self._is_by_count and limit.unit != BARE else cell

    @property
    def notes(self) -> str:
        return " ".join(note.text for note in self.cube.table.notes)

    def is_marginal(self, question: str) -> bool | None:
        """Whether each rate applies only inside its tier. None if nothing says."""
        text = f"{self.notes} {' '.join(column.name for column in self.cube.columns)} {question}"
        is_marginal, is_flat = bool(_MARGINAL.search(text)), bool(_ALL_UNITS.search(text))
        if not is_marginal and not is_flat:
            is_marginal = bool(re.search(r"\btax", text, re.I)) and all(c.unit.style for c in self.figures)
            is_flat = bool(_LIKELY_ALL_UNITS.search(text))
        return None if is_marginal == is_flat else is_marginal

    def upper_limits(self, program: Program) -> str:
        """Code for the list of each tier's upper limit. The last is None if it has none."""
        if self.upper:
            each = f"{self.read(self.upper)} for tier in tiers"
            return f"[{each}[:-1]] + [None]" if self.ends[-1] is None else f"[{each}]"
        if self.lower:
            less = " - 1" if str(self.starts[1]).endswith("01") or self.starts[0] == 1 else ""
            return f"[{self.read(self.lower)}{less} for tier in tiers[1:]] + [None]"
        return f"[{', '.join('None' if end is None else self._literal(end, program) for end in self.ends)}]"

    def tier_of(self, quantity: str, program: Program) -> str:
        """Code for the list of tiers that starts with the one that holds `quantity`."""
        if self.lower and not self.upper:
            op = ">" if self.is_over else ">="
            return f"[tier for tier in reversed(tiers) if {quantity} {op} {self.read(self.lower)}]"
        texts = [self.upper.name] if self.upper else [str(v) for v in self.limits[0].values]
        is_shared = self.written is None or self.ends[0] == self.starts[1]
        op = "<" if is_shared and any(map(_EXCLUDED_END.search, texts)) else "<="
        holds = f"limit is None or {quantity} {op} limit"
        return f"[tier for tier, limit in zip(tiers, {self.upper_limits(program)}) if {holds}]"

    def require_one_tier(self, size: Decimal) -> None:
        """Refuse a quantity that is in no tier, or on a limit that two tiers claim."""
        first, last = self.starts[0], self.ends[-1]
        if (first and size < first) or (last is not None and size > last):
            raise Ambiguous(f"{size:,f} is outside the tiers. Add a row that covers it.")
        texts = [column.name for column in self.limits] + [str(v) for v in self.limits[0].values]
        is_settled = re.search(r"\bover|above|up to|below|under|less than", " ".join(texts[:-1]), re.I)
        if size in self.starts and size in self.ends and self.starts.index(size) and not is_settled:
            raise Ambiguous(f"{size:,f} ends one tier and starts the next. Name the tier that you mean.")

    def _literal(self, limit: Decimal, program: Program) -> str:
        return program.amount(Amount(limit), Code("", "", self.unit)).text


def is_graduated(text: str) -> bool:
    return bool(_MARGINAL.search(text)) and not _ALL_UNITS.search(text)


def find_card(cube: Cube) -> Card | None:
    if not 1 < len(cube.body) <= 30 or cube.dates or cube.table.totals - {len(cube.table) - 1}:
        return None
    if cube.table.totals:
        cube = _without_total(cube)
    rising = [column for column in cube.columns if _is_numeric(column) and _rises(column)]
    uppers = [column for column in rising if _UPPER.search(column.name)]
    lowers = [column for column in rising if _LOWER.search(column.name) and not _UPPER.search(column.name)]
    if uppers or lowers:
        lower, upper = next(iter(lowers), None), next(iter(uppers), None)
        card = Card(cube, lower, upper, None, _limits(cube, lower), _limits(cube, upper))
        return card if card.figures and not (upper and None in card.ends[:-1]) else None
    for column in cube.columns:
        spans = [span_of(value) for value in column.values if isinstance(value, str)]
        if len(spans) == len(cube.table) and _follow(spans):
            starts, ends = zip(*spans, strict=True)
            card = Card(cube, None, None, column, starts, ends)
            return card if card.figures else None
    return None


def broken_limits(cube: Cube) -> str:
    """Why a table with columns of limits is no card, if a stray row is the cause."""
    limits = [c for c in cube.columns if _is_numeric(c)] if len(cube.body) <= 30 and not cube.dates else []
    lower = next((c for c in limits if _LOWER.search(c.name) and not _UPPER.search(c.name)), None)
    if lower is None or not any(_UPPER.search(column.name) for column in limits):
        return ""
    rows = zip(cube.table.sheet_rows, lower.values, strict=True)
    starts = [(row, value) for row, value in rows if isinstance(value, Decimal)]
    row = next((row for (_, before), (row, value) in pairwise(starts) if value <= before), None)
    return f"'{lower.name}' stops rising in row {row}. Select only the rows of the tiers." if row else ""


def find_floor(card: Card) -> int | None:
    """The note that sets the least charge, if it is for the same span of time as the tiers."""
    notes = card.cube.table.notes
    found = [(index, least) for index, note in enumerate(notes) if (least := _FLOOR.match(note.text))]
    if len(found) != 1:
        return None
    (index, least), figures = found[0], notes[found[0][0]].figures
    others = " ".join(note.text for at, note in enumerate(notes) if at != index)
    is_money = len(figures) == 1 and not figures[0].unit.style
    return index if is_money and (least[1] or "").lower() in others.lower() else None


def _without_total(cube: Cube) -> Cube:
    """A card may total the volumes in its tiers. A program that lists the tiers passes over that row too."""
    table = cube.table
    columns = tuple(replace(column, values=column.values[:-1]) for column in table.columns)
    rows, labels = table.sheet_rows[:-1], table.labels[:-1]
    tiers = replace(table, columns=columns, sheet_rows=rows, labels=labels, totals=frozenset())
    return Cube(tiers, cube.position, cube.vocabulary)


def _is_numeric(column: Column) -> bool:
    return any(isinstance(value, Decimal) for value in column.values)


def _limits(cube: Cube, column: Column | None) -> tuple[Decimal | None, ...]:
    if column is None:
        return (None,) * len(cube.table)
    return tuple(v.scaleb(column.unit.scale) if isinstance(v, Decimal) else None for v in column.values)


def _rises(column: Column) -> bool:
    limits = [value for value in column.values if isinstance(value, Decimal)]
    return len(limits) >= len(column.values) - 1 and limits == sorted(set(limits))


def _amounts(text: str) -> list[Amount]:
    return [token.amount for token in tokenize(text) if token.amount and not token.amount.percent]


def span_of(text: str) -> tuple[Decimal | None, Decimal | None]:
    sizes = [amount.full for amount in _amounts(text)]
    if len(sizes) == 2:
        return sizes[0], sizes[1]
    if len(sizes) == 1 and (_EXCLUDED_END.search(text) or re.search(r"up to|first|or less|<=|≤", text, re.I)):
        return None, sizes[0]
    return (sizes[0], None) if len(sizes) == 1 and _OPEN_END.search(text) else (None, None)


def _follow(spans: list[tuple[Decimal | None, Decimal | None]]) -> bool:
    """Whether each span starts where the one before it ends."""
    steps = zip((end for _, end in spans), (start for start, _ in spans[1:]), strict=False)
    return all(end is not None and start is not None and 0 <= start - end <= 1 for end, start in steps)
