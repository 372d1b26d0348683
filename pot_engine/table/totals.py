"""Find the rows that add up, or derive from, other rows.

A missed total is counted twice, and a false one drops a record, so no one sign is trusted alone.
"Total Logistics" is a vendor and 10, 20, 30 is chance. The label, bold type, a formula, the row's other
fields and the arithmetic each count.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import compress, islice

from pot_engine.runtime.data import Column, Fault, Value, column_letters, fold
from pot_engine.table.body import Body
from pot_engine.table.footing import BEYOND_CHANCE, Footing, Match
from pot_engine.table.hints import label_hint
from pot_engine.table.labels import Labels, is_unit_column
from pot_engine.table.parents import find_parents
from pot_engine.table.periods import find_periods, months_in, parse_period
from pot_engine.table.region import SHORT, Region
from pot_engine.table.remarks import Claim, footing_remarks
from pot_engine.table.vocabulary import clean_label, has, is_a, is_total_label, starts, total_subject
from pot_engine.table.wholes import Place, heads_all, names_whole, whole_start

_REACH = 60
_MOST_POSTSCRIPTS = 4
_ADDING_FORMULA = re.compile(r"(?:SUM|SUBTOTAL|AGGREGATE)\((?:\d+,)*\$?([A-Z]+)\$?(\d+):\$?\1\$?(\d+)\)")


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


class _Finder:
    """Judges rows from the top down. `figures` are the columns that can be added up."""

    def __init__(
        self, region: Region, body: Body, columns: Sequence[Column], labels: Labels, figures: Sequence[Column]
    ) -> None:
        self.region, self.rows, self.labels, self.figures = region, body.rows, labels, figures
        self.footing = Footing([column.values for column in figures])
        self.is_statement = labels.shape == "statement"
        self.named = [] if labels.column is None else [columns[labels.column]]
        self.others = [c for i, c in enumerate(columns) if i != labels.column and not is_a("comment", c.name)]
        self.fields = [c for c in self.others if c.kind in ("text", "date") and not is_unit_column(c)]
        self.headings = {fold(heading.text) for heading in body.headings}
        self.openings = sorted({0, *(bisect_left(body.rows, heading.row) for heading in body.headings)})
        self.declared = {
            table.area.bottom
            for table in region.grid.tables
            if table.has_totals and table.area.overlaps(region.area)
        }
        self.claims: list[Claim] = []

    def label(self, row: int) -> str:
        """The text that says "Total", in whichever column it stands, or else the row's label."""
        own = self.labels.texts[row]
        for value in () if is_total_label(own) else (column.values[row] for column in self.others):
            if isinstance(value, str) and (is_total_label(value) or (not own and is_a("statistic", value))):
                return clean_label(value)
        undated = (c.values[row] for c in self.fields if c.kind == "date" and not own)
        return next((value for value in undated if isinstance(value, str)), own)  # "Month" under the dates

    def details(self, row: int, label: str) -> int:
        """How many of a record's fields the row fills besides `label`. A date counts double."""

        def weight(value: Value) -> int:
            if not isinstance(value, str):
                return 0 if value is None else 2
            return clean_label(value) not in (label, "-") and not is_total_label(value)

        has_other_name = self.labels.texts[row] not in ("", label) or any(
            isinstance(c.values[row], Fault) for c in self.named
        )
        return has_other_name + sum(weight(column.values[row]) for column in self.fields)

    def is_bold(self, row: int) -> bool:
        """Whether the row is bold among rows that are not."""
        style, above = self.region.style, self.rows[max(row - 3, 0) : row]
        return any(
            style(self.rows[row], c.sheet_column).bold
            and not all(style(r, c.sheet_column).bold for r in above)
            for c in (*self.figures[:1], *self.named)
        )

    def formula_start(self, row: int) -> int | None:
        """The first row that a formula in this row adds up, if it adds rows above it."""
        formulas = self.region.grid.formulas
        for column in self.figures if formulas else ():
            formula = formulas.get((self.rows[row], column.sheet_column))
            match = _ADDING_FORMULA.fullmatch(formula.text.upper()) if formula else None
            if (
                match
                and match[1] == column_letters(column.sheet_column)
                and self.rows[0] <= int(match[3]) < self.rows[row]
            ):
                return bisect_left(self.rows, int(match[2]))
        return None

    def opening(self, row: int) -> int:
        return self.openings[bisect_right(self.openings, row) - 1]

    def natural_start(self, row: int) -> int:
        """Where a reader would start adding: after the last heading or total, or else at the top."""
        start = max(self.opening(row), self.footing.last_total(row) + 1)
        return start if start < row else 0

    def sum_above(self, row: int, *, is_expected: bool) -> Match | None:
        """A row that is expected to be a total may be rounded, and may add any run of rows, even one."""
        last = bisect_right(self.openings, row)
        likely = [self.natural_start(row), *reversed(self.openings[max(last - 8, 0) : last])]
        likely += [*islice(reversed(self.footing.blocks.values()), _REACH), 0]
        nearby = range(row - 1, max(row - _REACH, 0) - 1, -1) if is_expected else ()
        least = 1 if is_expected else 2
        spans = (
            s
            for s in dict.fromkeys([*likely, *nearby])
            if s not in self.footing.starts and self.footing.addends(s, row) >= least
        )
        found = self.footing.best_sum(row, spans, rounded=is_expected)
        return found if found and (found.convinces(1) or found.start in likely) else None

    def could_be_sum(self, row: int) -> bool:
        """Whether a row is about as large as a total of the rows above it would be."""
        start = self.natural_start(row)
        sums = ((figure, self.footing.sum(c, start, row)) for c, figure in self.footing.figures(row).items())
        return any(added and Decimal("0.7") <= figure / added <= Decimal("1.5") for figure, added in sums)

    def names_a_total(self, row: int, label: str) -> bool:
        """Whether "Total X", with no arithmetic to show for it, is a total rather than a name."""
        subject, details = total_subject(label), self.details(row, label)
        above = [column.values[row - 1] for column in (*self.named, *self.fields)] if row else []
        if subject in self.headings or any(
            isinstance(value, str) and fold(value) == subject for value in above
        ):
            return True
        if has("company", subject) or (details and not self.is_statement):
            return False
        if self.fields and not self.is_statement:
            return True  # a record would have filled them
        is_of_figures = (
            has("money", subject)
            or has("total_subject", subject)
            or any(subject in fold(c.name) for c in self.figures)
        )
        is_of_names = any(is_a("entity", column.name) for column in self.named)
        is_last = row == len(self.rows) - 1 or row + 1 in self.openings
        return (is_of_figures and (is_last or not is_of_names)) or (is_last and self.could_be_sum(row))

    def judge_named(self, row: int, label: str) -> None:
        """A row whose label says "Total"."""
        found = self.sum_above(row, is_expected=True) or (
            self.footing.difference(row) if self.is_statement else None
        )
        is_proven = found is not None and self.footing.addends(found.start, row) > 1
        is_plain = is_a("plain_total", label)
        if not self.is_bold(row) and self.formula_start(row) is None:
            is_record = self.details(row, label) >= 2 and not (
                is_proven and (is_plain or (found and found.convinces(4)))
            )
            if is_record or not (is_plain or is_proven or self.names_a_total(row, label)):
                return
        if found is None or found.is_sum:
            is_sure = is_plain or total_subject(label) in self.headings or row == len(self.rows) - 1
            self.claim(row, label, found, is_sure=is_sure)
        self.footing.add_total(row, found.start if found else None)

    def judge_unnamed(self, row: int) -> None:
        """A row of figures with no label."""
        if self.details(row, "") or not self.footing.figures(row) or not row:
            return
        is_marked = self.is_bold(row) or self.formula_start(row) is not None
        is_bare = bool(self.labels.texts[row - 1]) or row - 1 in self.footing.starts  # unlike its neighbour
        is_last = row == len(self.rows) - 1
        found = self.sum_above(row, is_expected=is_bare or is_marked)
        found = found or (self.footing.difference(row) if is_bare and self.is_statement else None)
        if found:
            closes_block = is_bare and self.is_no_accident(row, found)
            is_exact = found.is_sum and found.agreeing > 1 and found.convinces(BEYOND_CHANCE)
            is_total = is_marked or closes_block or is_exact or (is_last and found.convinces(4))
        else:
            is_total = (is_marked or (is_bare and is_last and row > 2)) and self.could_be_sum(row)
        if is_total:
            self.claim(row, "", found, is_sure=found is None or found.is_sum)
            self.footing.add_total(row, found.start if found else None)

    def is_no_accident(self, row: int, found: Match) -> bool:
        """Whether an unlabelled row closes a whole block, and does not just repeat a figure above it."""
        if self.footing.addends(found.start, row) == 1:
            return bool(self.headings) and found.start in self.openings
        return found.convinces(1 if found.start in (0, self.natural_start(row)) else 3)

    def judge_other(self, row: int, label: str) -> None:
        """A row with an ordinary label, such as "Gross profit" or "Consolidated"."""
        details = self.details(row, label)
        if details >= 2 and not self.is_statement:
            return
        is_summary = (is_a("statistic", label) and row > 1) or (
            not self.is_statement and is_a("carried", label)
        )
        if not self.is_statement and self.fields:
            is_summary = is_summary or is_a("statistic_of", label)
        is_summary = is_summary or self.is_postscript(row, label)
        if starts("breakdown", label) or (is_summary and not details):
            self.footing.add_total(row, None)
        elif (start := self.formula_start(row)) is not None or (
            start := self.derivation(row, label)
        ) is not None:
            self.footing.add_total(row, start)
        elif self.is_statement and has("derived", label) and self.follows_its_inputs(row):
            self.footing.add_total(row, None)

    def judge_whole(self, row: int) -> None:
        """A row that nothing but the arithmetic shows to be a total, whichever fields it fills."""
        fields = [column.values[row] for column in (*self.named, *self.fields)]
        if not row:
            if heads_all(self.footing, fields, len(self.rows)):
                self.footing.add_total(row, None)
            return
        above = [column.values[row - 1] for column in (*self.named, *self.fields)]
        place = Place(
            (self.natural_start(row), self.opening(row)),
            # Alone under its heading, it is an item that the rest implies, as capital is.
            is_last=row == len(self.rows) - 1 and row not in self.openings,
            is_record=bool(self.fields) and fields.count(None) <= above.count(None),
        )
        if (start := whole_start(self.footing, row, fields, place)) is not None:
            self.footing.add_total(row, start)

    def is_postscript(self, row: int, label: str) -> bool:
        """Whether a row is one of a few below the total of all the records, as "Balance per GL" is."""
        if len(self.rows) - row > _MOST_POSTSCRIPTS:
            return False
        starts, last = self.footing.starts, row - 1
        while last in starts and starts[last] is None:
            last -= 1
        if last < 2 or starts.get(last) != 0:
            return False
        is_apart = self.rows[last + 1] > self.rows[last] + 1
        if is_apart and self.fields and not self.is_statement:
            return True
        # A later total would show the row to be an adjustment, and part of that total.
        is_final = not any(map(is_total_label, self.labels.texts[row:])) and self.opening(row) <= last
        is_whole = is_total_label(self.label(last)) or self.label(last).lower().startswith("all ")
        return is_final and is_whole and self.is_no_record(row, label)

    def is_no_record(self, row: int, label: str) -> bool:
        """Whether a row checks the total above it, or fills fewer cells than the records do."""
        is_of_records = not self.is_statement or any(is_a("entity", column.name) for column in self.named)
        is_rate = label_hint(label).nature in ("price", "ratio", "maybe ratio")
        is_bare = not self.is_statement and self.details(0, self.labels.texts[0]) > 0
        is_sparse = 3 * len(self.footing.figures(row)) <= len(self.footing.figures(0))  # "Head office costs"
        return has("reconciling", label) or is_bare or (is_of_records and (is_rate or is_sparse))

    def derivation(self, row: int, label: str) -> int | None:
        """The first of the rows that the arithmetic shows this one to come from."""
        is_strong = self.is_bold(row) or has("derived", label)
        if not (self.is_statement or is_strong or (self.fields and not self.details(row, label))):
            return None
        is_weak = self.may_be_derived(row, label)
        found = self.sum_above(row, is_expected=is_strong)
        if found and self.footing.addends(found.start, row) < 2:
            found = found if has("derived", label) or fold(label) in self.headings else None
        found = found or (self.footing.difference(row) if is_strong or is_weak else None)
        if found is None:
            return None
        if is_strong:
            return found.start if found.convinces(1) else None
        if found.start < self.opening(row) and row - 1 not in self.footing.starts:
            return None  # the rest of a balance sheet implies its last item, which is still an item
        if is_weak or not self.is_statement:
            return found.start if found.convinces(2 if found.is_sum else 4) else None
        return found.start if found.agreeing > 1 and found.convinces(BEYOND_CHANCE) else None

    def may_be_derived(self, row: int, label: str) -> bool:
        """Whether a label is unlike the one above it in the way that a total's is: Q1 after March."""
        if not row:
            return False
        above = self.labels.texts[row - 1]
        if (period := parse_period(label)) and (before := parse_period(above)):
            return months_in(period) > months_in(before) or row - 1 in self.footing.starts
        if find_periods(label):
            return not find_periods(above)  # "Balance at 31 March" after the year's movements
        is_series = label.partition(" ")[0] == above.partition(" ")[0] and row - 1 not in self.footing.starts
        return fold(label) in self.headings or (has("maybe_derived", label) and not is_series)

    def follows_its_inputs(self, row: int) -> bool:
        """Net income is derived at the foot of an income statement, but an input atop a cash flow."""
        if (
            row < 2
            or row in self.openings
            or label_hint(self.labels.texts[row]).nature in ("price", "shares")
            or has("not_derived", self.labels.texts[row])
        ):
            return False
        return row - 1 in self.footing.starts or not has("derived", self.labels.texts[row - 1])

    def claim(self, row: int, label: str, found: Match | None, *, is_sure: bool) -> None:
        """Note the columns in which a total differs from its rows."""
        start = found.start if found else self.natural_start(row)
        is_comparable = self.footing.addends(start, row) > 1 and (found is None or found.is_sum)
        if not found and self.footing.starts.get(start - 1, 0) is None:
            is_comparable = False  # it may build on that total
        gaps = {
            column: self.footing.sum(column, start, row)
            for column in (self.footing.figures(row) if is_comparable else ())
            if not self.footing.agrees(column, row, start, row, rounded=True)
        }
        self.claims.append(Claim(row, start, label, gaps, is_sure or bool(found and found.convinces(1))))


def _says_total(text: str) -> bool:
    """A quick first test, for the hundred thousand labels of a ledger."""
    text = text.lower()
    return "tota" in text or "sum" in text or "gesamt" in text


def _candidates(columns: Sequence[Column], labels: Labels) -> Sequence[int]:
    """Every row of a short table. In a long one, those with no label or with "total", and odd ends."""
    texts = labels.texts
    if len(texts) <= SHORT:
        return range(len(texts))
    if labels.column is None:
        return [len(texts) - 1]
    rows = {row for row, text in enumerate(texts) if not text} if "" in texts else set()
    rows.update(
        row for row in range(len(texts) - 3, len(texts)) if any(c.values[row] is None for c in columns)
    )
    rows.update(row for row in (0, len(texts) - 1) if names_whole([texts[row]]))
    for column in columns:
        if column.kind == "text" or column is columns[labels.column]:
            distinct = [value for value in set(column.values) if type(value) is str]
            if _says_total("\n".join(distinct)):
                named = set(filter(is_total_label, filter(_says_total, distinct)))
                rows.update(compress(range(len(texts)), map(named.__contains__, column.values)))
    return sorted(rows)


def find_totals(
    region: Region, body: Body, columns: Sequence[Column], labels: Labels, figures: Sequence[Column]
) -> Totals:
    """`figures` are the columns whose figures can be added up."""
    candidates = _candidates(columns, labels)
    if not candidates:
        return Totals()
    finder = _Finder(region, body, columns, labels, figures)
    is_outline = len(body.rows) <= SHORT and finder.named and not any(c.kind == "date" for c in columns)
    parents = find_parents(region, body, finder.named[0], finder.footing) if is_outline else {}
    names: dict[int, str] = {}
    for row in candidates:
        own, label = labels.texts[row], finder.label(row)
        if row in parents:
            finder.footing.add_total(row, None)
        elif is_total_label(label) or body.rows[row] in finder.declared:
            finder.judge_named(row, label if is_total_label(label) else "Total")
        elif label:
            finder.judge_other(row, label)
        else:
            finder.judge_unnamed(row)
        if row not in finder.footing.starts:
            finder.judge_whole(row)
        if row in finder.footing.starts and (label != own or not own):
            names[row] = f"{own} {label or 'Total'}".strip()
    if len(finder.footing.starts) == len(body.rows):
        return Totals()
    return Totals(finder.footing.starts, parents, names, footing_remarks(finder.claims, figures, body.rows))
