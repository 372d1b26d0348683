"""Sheets written as text, and tables shown as text, for the fixtures beside this file.

A case is `## name`, its sheet, a line `--`, and the tables that are read from it.

In a sheet, `|` parts cells. A cell may start with `*` (bold), any `>` (indents) and `'` (text, however
it looks), and end with `{number format}` and `{=formula}`. Lines that start with `@` are settings:
`@csv` (every cell is text), `@merge B1:C1`, `@format B2:D9 #,##0`, `@range A5:D9`, `@skip E1:H1`,
`@table A1:C9`, `@hide 4` and `@notes text`. With no `@range`, the tables are found.

In a table, `=` marks a total row or column, `[…]` is a unit and `@…` a period. `!` marks a note that
gives units.
"""

import re
from dataclasses import dataclass, fields, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from pot_engine.runtime.data import Fault
from pot_engine.table import find_tables, read_table
from pot_engine.workbook.grid import Area, CellError, ExcelTable, Formula, Grid, Style
from pot_engine.workbook.reference import parse_area

FIXTURES = Path(__file__).parent / "fixtures"
CELL = re.compile(r"(\*(?=[^ *]))?(>*)(')?(.*?)(?:\{(?!=)(.*?)\})?(?:\{=(.*)\})?")


@dataclass(frozen=True)
class Case:
    name: str
    sheet: str
    expected: str

    def setting(self, name):
        return re.findall(rf"^@{name}\b ?(.*)$", self.sheet, re.M)

    def areas(self, name):
        return [parse_area(text.split()[0]) for text in self.setting(name)]

    def grid(self):
        lines = [line.split("|") for line in self.sheet.split("\n") if not line.startswith("@")]
        width, formulas = max(map(len, lines)), {}
        values = [[None] * len(lines) for _ in range(width)]
        styles = [[Style()] * len(lines) for _ in range(width)]
        formats = list(zip(self.areas("format"), self.setting("format"), strict=True))
        for row, line in enumerate(lines):
            for column, text in enumerate(line):
                bold, indent, quote, text, code, formula = CELL.fullmatch(text).groups()
                wider = [
                    text.partition(" ")[2] for area, text in formats if area.contains(row + 1, column + 1)
                ]
                values[column][row] = (text or None) if quote or self.setting("csv") else value_of(text)
                styles[column][row] = Style(code or [*wider, "General"][0], bool(bold), len(indent))
                if formula:
                    formulas[row + 1, column + 1] = Formula(formula)
        return Grid(
            "Sheet1",
            Area(1, 1, len(lines), width),
            values,
            styles,
            merges=tuple(self.areas("merge")),
            hidden_rows=frozenset(map(int, self.setting("hide"))),
            tables=tuple(ExcelTable("Table1", area) for area in self.areas("table")),
            formulas=formulas,
        )

    def tables(self):
        grid, skip = self.grid(), self.areas("skip")
        areas = self.areas("range") or find_tables(grid, skip=skip)
        return [read_table(grid, area, notes=self.setting("notes"), skip=skip) for area in areas]


def value_of(text):
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Decimal(text)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    return CellError(text) if re.fullmatch(r"#[A-Z/0]+!?", text) else text or None


def cases(pattern="*"):
    found = []
    for path in sorted(FIXTURES.glob(f"{pattern}.txt")):
        for block in re.split(r"^## ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            name, _, rest = block.partition("\n")
            sheet, _, expected = rest.partition("\n--\n")
            found.append(Case(name, sheet, expected.strip()))
    return found


def table_of(sheet, **options):
    grid = Case("", sheet, "").grid()
    return read_table(grid, grid.area, **options)


def moved(grid, down, right):
    def move(area):
        return Area(area.top + down, area.left + right, area.bottom + down, area.right + right)

    return replace(
        grid,
        area=move(grid.area),
        merges=tuple(map(move, grid.merges)),
        hidden_rows=frozenset(row + down for row in grid.hidden_rows),
        tables=tuple(replace(table, area=move(table.area)) for table in grid.tables),
    )


def show_period(period):
    named = {field.name: getattr(period, field.name) for field in fields(period)}
    prefixes = {"year": "", "half": "H", "quarter": "Q", "month": "M", "day": "D", "months": "len"}
    return "@" + ",".join(
        f"{prefixes[name]}{value}" if name in prefixes else name for name, value in named.items() if value
    )


def show_value(value):
    if isinstance(value, Fault):
        return f"<{value.why}>"
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return "" if value is None else f'"{value}"' if isinstance(value, str) else str(value)


def show_column(column):
    unit = f" [{column.unit}]" if str(column.unit) else ""
    return (
        "=" * column.is_total
        + column.name
        + unit
        + (f" {show_period(column.period)}" if column.period else "")
    )


def show(table):
    if table is None:
        return "no table"
    others = [column for index, column in enumerate(table.columns) if index != table.label_column]
    by = "" if table.label_column is None else f" by {table.columns[table.label_column].name}"
    lines = [f"{table.range} {table.shape}{by}", " | ".join(map(show_column, others))]
    for row in range(len(table)):
        cells = [show_value(c.values[row]) + (f" [{c.units[row]}]" if row in c.units else "") for c in others]
        mark = "=" if row in table.totals else "h" if row in table.hidden else " "
        lines.append(" | ".join([f"{mark} {table.full_label(row)}", *cells]).rstrip(" |"))
    for note in table.notes:
        figures = "".join(
            f" <{' '.join(filter(None, (show_value(f.value), str(f.unit), f.cell)))}>" for f in note.figures
        )
        lines.append(f"note{'!' * note.gives_units} {note.cell or '-'} {note.text}{figures}")
    return "\n".join([*lines, *(f"remark {remark}" for remark in table.remarks)])
