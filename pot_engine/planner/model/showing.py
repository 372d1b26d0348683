"""How a model sees the tables: whole if they are small, and otherwise as a profile.

The program always runs on every row. With `values=False` only headers, units and a statement's row
labels are shown; `_schema` is the one place that decides what leaves the machine then.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pot_engine.planner.model.profile import by_relevance, profile_column
from pot_engine.planner.model.tokens import count_tokens, quote, show_value, within
from pot_engine.runtime.data import Table, column_letters, fold
from pot_engine.runtime.lookup import index_labels
from pot_engine.runtime.unit import BARE

_WHOLE_LEDGER_ROWS = 60
_WHOLE_STATEMENT_ROWS = 500
# Ever briefer profiles: how many of a column's different values, and how many sample rows.
_DETAIL = ((40, 3), (25, 3), (12, 2), (6, 1), (3, 1), (1, 0))


def show_tables(tables: Sequence[Table], question: str, budget: int, *, values: bool) -> str:
    share = budget // len(tables)
    parts = []
    for number, table in enumerate(tables):
        lines = _contents(table, question, share) if values else _schema(table, question, share)
        place = f", {quote(table.sheet)} {table.range}, {len(table)} rows" if values else ", values withheld"
        parts.append("\n".join([f"tables[{number}]: {table.shape}{place}", *lines]))
    return "\n\n".join(parts)


def _schema(table: Table, question: str, budget: int) -> list[str]:
    columns = _fitted([_column(table, index) for index in range(len(table.columns))], question, budget // 2)
    if table.shape != "statement":
        return ["Columns:", *columns]
    rows = []
    for row, name in enumerate(_row_names(table)):
        units = {str(column.units[row]) or "no unit" for column in table.columns if row in column.units}
        rows.append(" ".join([name, *(f"({unit})" for unit in sorted(units))]) + _total_mark(table, row))
    return ["Columns:", *columns, "Rows:", *_fitted(rows, question, budget - _size(columns))]


def _contents(table: Table, question: str, budget: int) -> list[str]:
    is_statement = table.shape == "statement" and len(table) <= _WHOLE_STATEMENT_ROWS
    if is_statement or len(table) <= _WHOLE_LEDGER_ROWS:
        notes = _notes(table, question, budget // 3)
        names = _row_names(table)
        columns = ["Columns:", *(_placed(table, index) for index in range(len(table.columns)))]
        rows = [_row(table, row, names[row]) for row in range(len(table))]
        whole = [*columns, _rows_heading(table, "Rows"), *rows, *notes]
        if _size(whole) <= budget:
            return whole
        if is_statement:
            return [*_schema(table, question, budget - _size(notes)), *notes]
    # More samples of a long ledger teach a model nothing, so its profile gets only part of the budget.
    budget //= 3
    notes = _notes(table, question, budget // 4)
    return [*_profile(table, question, budget - _size(notes)), *notes]


def _profile(table: Table, question: str, budget: int) -> list[str]:
    body = [row for row in range(len(table)) if row not in table.totals]
    profiles = [profile_column(column, body, question) for column in table.columns]
    outline = _outline(table, question, budget // 5)
    for values, samples in _DETAIL:
        columns = [f"{_placed(table, i)}; {one.text(values)}" for i, one in enumerate(profiles)]
        picked = list(dict.fromkeys([*body[:1], *body[-1:], *body[len(body) // 2 :][:1]]))[:samples]
        rows = [_row(table, row, quote(table.labels[row], 60), limit=60) for row in sorted(picked)]
        lines = [
            "Columns:",
            *columns,
            *outline,
            *([_rows_heading(table, "Sample rows")] if rows else []),
            *rows,
        ]
        if _size(lines) <= budget:
            return lines
    return ["Columns:", *_fitted([_placed(table, i) for i in range(len(table.columns))], question, budget)]


def _outline(table: Table, question: str, budget: int) -> list[str]:
    headings = dict.fromkeys(heading for path in table.sections.values() for heading in path)
    lines = [f"Section {quote(heading)}" for heading in headings]
    lines += [f"Total row {quote(table.full_label(row))}" for row in sorted(table.totals)]
    return _fitted(lines, question, budget)


def _column(table: Table, index: int) -> str:
    column = table.columns[index]
    facts: list[str] = [
        "row labels" if index == table.label_column and column.kind == "text" else column.kind
    ]
    facts += [str(column.unit)] if column.unit != BARE else []
    facts += ["a total of other columns"] if column.is_total else []
    return f"{quote(column.name)}: {', '.join(facts)}"


def _placed(table: Table, index: int) -> str:
    return f"{column_letters(table.columns[index].sheet_column)} {_column(table, index)}"


def _row_names(table: Table) -> list[str]:
    """Each row as `table.row` finds it. A ledger's rows are found by filters, so they may repeat."""
    index, names = index_labels(table), []
    for row in range(len(table)):
        name = table.full_label(row)
        alike = index[fold(name)] if table.shape == "statement" else [row]
        names.append(quote(name if len(alike) == 1 else f"{name} #{alike.index(row) + 1}"))
    return names


def _rows_heading(table: Table, title: str) -> str:
    label = "label | each other" if table.label_column is not None or table.sections else "each"
    return f"{title} (sheet row: {label} column in order):"


def _row(table: Table, row: int, name: str, limit: int = 200) -> str:
    cells = [
        show_value(column.values[row], column.unit_at(row), column.unit, limit)
        for index, column in enumerate(table.columns)
        if index != table.label_column
    ]
    label = [name] if table.label_column is not None or table.sections else []
    return f"{table.sheet_rows[row]}: {' | '.join([*label, *cells])}{_total_mark(table, row)}"


def _total_mark(table: Table, row: int) -> str:
    return " (total)" if row in table.totals else ""


def _notes(table: Table, question: str, budget: int) -> list[str]:
    return ["Notes:", *_fitted(list(_note_lines(table)), question, budget)] if table.notes else []


def _note_lines(table: Table) -> Iterator[str]:
    for number, note in enumerate(table.notes):
        figures = [
            f"figure({number}, {position}) = {show_value(figure.value, figure.unit, BARE)}"
            for position, figure in enumerate(note.figures)
        ]
        yield "; ".join([f"{note.cell} {quote(note.text, 1200)}".lstrip(), *figures])


def _fitted(lines: list[str], question: str, budget: int) -> list[str]:
    """The lines in their order. If not all fit, those that share words with the question come first."""
    if _size(lines) <= budget:
        return lines
    kept = set(within(by_relevance(lines, question), budget - 10))
    shown = [line for line in dict.fromkeys(lines) if line in kept]
    return [*shown, f"({len(lines) - len(shown)} more not shown)"]


def _size(lines: list[str]) -> int:
    return count_tokens("\n".join(lines))
