"""Grid to table: headers, sections, totals, periods, typed cells and units."""

from pot_engine.table.find import find_tables
from pot_engine.table.notes import read_notes
from pot_engine.table.periods import Mention, find_periods, parse_period
from pot_engine.table.read import read_table
from pot_engine.table.several import read_tables
from pot_engine.table.titles import TITLE_ROWS

__all__ = [
    "TITLE_ROWS",
    "Mention",
    "find_periods",
    "find_tables",
    "parse_period",
    "read_notes",
    "read_table",
    "read_tables",
]
