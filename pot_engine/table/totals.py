"""Find the rows that add up, or derive from, other rows.

A missed total is counted twice, and a false one drops a record, so no one sign is trusted alone.
"Total Logistics" is a vendor and 10, 20, 30 is chance. A label, bold type, a formula and the
arithmetic each count, and a total that does not foot is remarked on.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from pot_engine.runtime.data import Column, fold
from pot_engine.table.body import SHORT, Body
from pot_engine.table.footing import Footing, significant_digits
from pot_engine.table.labels import Labels
from pot_engine.table.parents import find_parents
from pot_engine.table.region import Region, address, show_number
from pot_engine.table.vocabulary import clean_label, has, is_a, pattern, starts

_REACH = 60
_MOST_REMARKS = 3
_ADDING_FORMULA = re.compile(
    r"(?:SUM|SUBTOTAL|AGGREGATE)\((?:\d+,)*\$?([A-Z]+)\$?(\d+):\$?\1\$?(\d+)\)", re.I
)


@dataclass(frozen=True)
class Totals:
    """By row index. `starts` has each total's first row, or None where the arithmetic did not show it.

    `parents` are totals that stand above their rows, with the index past the last of them.
    `labels` are for totals that the label column does not name.
    """

    starts: dict[int, int | None] = field(default_factory=dict)
    parents: dict[int, int] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()


def total_subject(label: str) -> str:
    """What a total is of: "revenue" for "Total revenue"."""
    rest = pattern("total").sub(" ", fold(label))
    return re.sub(r"^\W*(?:for |of )?|\W*$", "", rest)


def is_total_label(label: str) -> bool:
    if is_a("plain_total", label) or starts("total", label):
        return True
    return has("total", label) and bool(re.search(r"total[s)]*$|,\s*total\b", label.lower()))


class _Finder:
    def __init__(
        self, region: Region, body: Body, columns: Sequence[Column], labels: Labels, figures: Sequence[Column]
    ) -> None:
        self.region, self.rows, self.labels = region, body.rows, labels
        self.figures = figures
        self.footing = Footing([column.values for column in figures])
        self.named = columns[labels.column] if labels.column is not None else None
        self.fields = [c for c in columns if c.kind in ("text", "date") or c is self.named]
        self.fields = [
            c
            for c in self.fields
            if c is self.named or (not is_a("comment", c.name) and not is_a("unit_column", c.name))
        ]
        self.headings = {fold(heading.text) for heading in body.headings}
        self.openings = sorted({0, *(bisect_left(body.rows, heading.row) for heading in body.headings)})
        self.starts: dict[int, int | None] = {}
        self.blocks: list[tuple[int, int]] = []  # the totals that no later one covers, with their first rows
        self.names: dict[int, str] = {}
        self.remarks: list[str] = []

    def label(self, row: int) -> str:
        """The text that says "Total", in whichever column it stands, or else the row's label."""
        label = self.labels.texts[row]
        for column in self.fields:
            value = column.values[row]
            if isinstance(value, str) and column is not self.named and not is_total_label(label):
                if is_total_label(value) or (not label and is_a("statistic", value)):
                    return clean_label(value)
        return label

    def details(self, row: int, label: str) -> int:
        """How many of a record's fields the row fills besides `label`. A date counts double."""
        values = [(column.kind, column.values[row]) for column in self.fields]
        filled = [
            (k, v)
            for k, v in values
            if v is not None
            and not (isinstance(v, str) and (clean_label(v) in (label, "-") or is_total_label(v)))
        ]
        return sum(2 if kind == "date" else 1 for kind, _ in filled)

    def is_marked(self, row: int) -> bool:
        """Whether the row is bold among rows that are not."""
        probes = [column.sheet_column for column in (*self.figures[:1], *filter(None, [self.named]))]
        return any(
            self.region.is_bold(self.rows[row], column)
            and not all(self.region.is_bold(other, column) for other in self.rows[max(row - 3, 0) : row])
            for column in probes
        )

    def formula_start(self, row: int) -> int | None:
        """The first row that a formula in this row adds up, if it adds the rows above it."""
        for column in self.figures if self.region.grid.formulas else ():
            formula = self.region.grid.formulas.get((self.rows[row], column.sheet_column))
            match = formula and _ADDING_FORMULA.fullmatch(formula.text)
            if (
                match
                and f"{match[1].upper()}1" == address(1, column.sheet_column)
                and int(match[2]) < int(match[3]) < self.rows[row]
            ):
                return bisect_left(self.rows, int(match[2]))
        return None

    def natural_start(self, row: int) -> int:
        """Where a reader would start adding: after the last heading or total."""
        opening = self.openings[bisect_right(self.openings, row) - 1]
        return max(opening, next(reversed(self.starts), -1) + 1)

    def span(self, row: int, *, labelled: bool) -> tuple[int, list[int]] | None:
        last = bisect_right(self.openings, row)
        likely = [self.natural_start(row), *reversed(self.openings[max(last - 8, 0) : last])]
        likely += [start for _, start in reversed(self.blocks[-_REACH:])]
        nearby = range(row - 1, max(row - _REACH, 0) - 1, -1) if labelled else ()
        least = 1 if labelled else 2
        starts = (
            start
            for start in dict.fromkeys([*likely, 0, *nearby])
            if start not in self.starts and self.footing.addends(start, row) >= least
        )
        found = self.footing.best_span(row, starts, rounded=labelled)
        if found and 2 * len(found[1]) < len(self.footing.figures(row)) and found[0] not in likely:
            return None
        return found

    def derivation(self, row: int) -> tuple[int, list[int]] | None:
        """The same for a row such as gross profit, which subtracts some of the lines above it."""
        terms: list[int] = []
        firsts = dict(self.blocks)
        cursor = row - 1
        while cursor >= 0 and len(terms) < 5:
            if cursor in firsts or cursor not in self.starts:
                terms.insert(0, cursor)
                if len(terms) > 1 and (agreeing := self.footing.combines(row, terms)):
                    return firsts.get(cursor, cursor), agreeing
            cursor = firsts.get(cursor, cursor) - 1
        return None

    def is_convincing(self, row: int, agreeing: Sequence[int], digits: int) -> bool:
        figures = self.footing.figures(row)
        return (
            2 * len(agreeing) >= len(figures)
            and sum(significant_digits(figures[c]) for c in agreeing) >= digits
        )

    def could_be_sum(self, row: int) -> bool:
        """Whether a row is about as large as a total of the rows above it must be."""
        start = self.natural_start(row) if self.natural_start(row) < row else 0
        return any(
            Decimal("0.5") <= figure / added <= 2
            for column, figure in self.footing.figures(row).items()
            if (added := self.footing.sum(column, start, row))
        )

    def judge_named(self, row: int, label: str) -> bool:
        """A row whose label says "Total"."""
        found, details = self.span(row, labelled=True), self.details(row, label)
        is_plain, subject = is_a("plain_total", label), total_subject(label)
        adds_several = found is not None and self.footing.addends(found[0], row) > 1
        if details >= 2 and not (is_plain and adds_several) and not self.is_marked(row):
            return False
        if not (is_plain or adds_several or self.is_marked(row) or subject in self.headings):
            is_group = (
                any(isinstance(v := c.values[row - 1], str) and fold(v) == subject for c in self.fields)
                and row > 0
            )
            is_about_figures = (
                has("money", subject)
                or has("total_subject", subject)
                or any(subject in fold(c.name) for c in self.figures)
            )
            is_last = row == len(self.rows) - 1 or row + 1 in self.openings
            has_bare_fields = details == 0 and len(self.fields) > 1 and self.labels.shape == "ledger"
            is_derived = self.labels.shape == "statement" and self.derivation(row) is not None
            if has("company", subject) or not (
                is_group
                or has_bare_fields
                or is_derived
                or (is_about_figures and not details)
                or (is_last and self.could_be_sum(row) and not details)
            ):
                return False
        derived = None if found else self.derivation(row)
        self.add(row, (found or derived or (None,))[0])
        if not derived:
            self.check(row, label, found, is_plain or subject in self.headings or row == len(self.rows) - 1)
        return True

    def judge_unnamed(self, row: int) -> bool:
        """A row of figures with no label."""
        if self.details(row, "") or not self.footing.figures(row):
            return False
        is_marked = self.is_marked(row) or self.formula_start(row) is not None
        is_bare = (
            bool(self.fields) and row > 0 and (bool(self.labels.texts[row - 1]) or row - 1 in self.starts)
        )
        found = self.span(row, labelled=is_bare or is_marked) or (self.derivation(row) if is_bare else None)
        is_last = row == len(self.rows) - 1
        if found:
            is_total = (
                is_marked
                or (is_bare and self.is_convincing(row, found[1], 1))
                or (is_last and self.is_convincing(row, found[1], 4))
            )
        else:
            is_total = (is_marked or (is_bare and is_last and row > 2)) and self.could_be_sum(row)
        if is_total:
            self.add(row, found[0] if found else None)
            self.names[row] = "Total"
            if not found:
                self.check(row, "no label", None, True)
        return is_total

    def judge_other(self, row: int, label: str) -> bool:
        """A row with an ordinary label, such as "Gross profit" or "Consolidated"."""
        is_statement, is_marked = self.labels.shape == "statement", self.is_marked(row)
        if starts("breakdown", label) or (
            is_a("statistic", label) and row > 1 and not self.details(row, label)
        ):
            self.add(row, None)
            return True
        if (start := self.formula_start(row)) is not None and self.details(row, label) < 2:
            self.add(row, start)
            return True
        if not is_statement and (self.details(row, label) or not (is_marked or len(self.fields) > 1)):
            return False
        is_derived = is_statement and has("derived", label)
        is_likely = is_marked or is_derived or has("maybe_derived", label) or fold(label) in self.headings
        found = self.span(row, labelled=is_derived or is_marked)
        if found and self.footing.addends(found[0], row) < 2 and not is_derived:
            found = None
        found = found or (self.derivation(row) if is_likely and is_statement else None)
        if found and self.is_convincing(
            row, found[1], 1 if is_marked or is_derived else 2 if is_likely else 6
        ):
            if is_likely or len(found[1]) > 1 or not is_statement:
                self.add(row, found[0])
                return True
        if is_derived and row > 1 and row not in self.openings and not has("per_share", label):
            self.add(row, None)
            return True
        return False

    def add(self, row: int, start: int | None) -> None:
        self.starts[row] = start
        self.footing.set_aside(row)
        if start is not None:
            while self.blocks and self.blocks[-1][0] >= start:
                self.blocks.pop()
            self.blocks.append((row, start))

    def check(self, row: int, label: str, found: tuple[int, list[int]] | None, is_sure: bool) -> None:
        """Remark on the first column in which a total differs from its rows."""
        if found:
            start = found[0]
        else:
            previous = [total for total in self.starts if total < row][-1:]
            start = max(
                self.openings[bisect_right(self.openings, row) - 1], previous[0] + 1 if previous else 0
            )
            start = 0 if start == row and has("grand_total", label) else start
        if self.footing.addends(start, row) < 2:
            return
        agreeing = self.footing.agreeing(row, start, row, rounded=True)
        for position, figure in self.footing.figures(row).items():
            column, added = self.figures[position], self.footing.sum(position, start, row)
            reach = Decimal("0.34") if is_sure or found else Decimal("0.05")
            is_whole = all(v is None or isinstance(v, Decimal) for v in column.values[start:row])
            if position not in agreeing and is_whole and abs(figure - added) <= reach * abs(added):
                cell = address(self.rows[row], column.sheet_column)
                cells = f"{address(self.rows[start], column.sheet_column)}:{address(self.rows[row - 1], column.sheet_column)}"
                self.remarks.append(
                    f"{cell} ({label}) shows {show_number(figure)}, but its rows in {cells} add up to {show_number(added)}."
                )
                return


def _candidates(columns: Sequence[Column], labels: Labels) -> Sequence[int]:
    """Every row of a short table. In a long one, those with no label or with "total" in a field."""
    texts = labels.texts
    if len(texts) <= SHORT:
        return range(len(texts))
    if labels.column is None:
        return [len(texts) - 1]
    rows = {row for row, text in enumerate(texts) if not text} if "" in texts else set()
    rows.update(
        row for row in range(len(texts) - 3, len(texts)) if any(c.values[row] is None for c in columns)
    )
    for column in (column for column in columns if column.kind == "text"):
        try:
            joined = "\n".join(filter(None, column.values)).lower()  # type: ignore[arg-type]
        except TypeError:
            joined = "\n".join(value for value in column.values if isinstance(value, str)).lower()
        if any(stem in joined for stem in ("tota", "sum", "gesamt")):
            named = {
                v
                for v in set(column.values)
                if isinstance(v, str) and pattern("plain_total").search(v.lower())
            }
            rows.update(row for row, value in enumerate(column.values) if value in named)
    return sorted(rows)


def find_totals(
    region: Region, body: Body, columns: Sequence[Column], labels: Labels, figures: Sequence[Column]
) -> Totals:
    """`figures` are the columns whose figures can be added up."""
    candidates = _candidates(columns, labels)
    if not candidates:
        return Totals()
    finder = _Finder(region, body, columns, labels, figures)
    is_outline = len(body.rows) <= SHORT and finder.named is not None
    parents = find_parents(region, body, finder.named, finder.footing) if is_outline and finder.named else {}
    for row in candidates:
        label = finder.label(row)
        if row in parents:
            finder.add(row, None)
        elif is_total_label(label):
            finder.judge_named(row, label)
        elif not label:
            finder.judge_unnamed(row)
        else:
            finder.judge_other(row, label)
        if row in finder.starts and label and label != labels.texts[row]:
            own = labels.texts[row]
            finder.names[row] = f"{own} {label}" if own else label
    if len(finder.starts) == len(body.rows):
        return Totals()
    remarks = finder.remarks[:_MOST_REMARKS]
    if len(finder.remarks) > _MOST_REMARKS:
        remarks.append(f"{len(finder.remarks) - _MOST_REMARKS} more totals differ from their rows.")
    if unnamed := [str(body.rows[row]) for row in finder.names if not finder.label(row)]:
        listed = ", ".join(unnamed[:5]) + (" and others" if len(unnamed) > 5 else "")
        remarks.append(
            f"Row {listed} has no label and is read as a total."
            if len(unnamed) == 1
            else f"Rows {listed} have no label and are read as totals."
        )
    return Totals(finder.starts, parents, finder.names, tuple(remarks))
