"""Independent checks of an answer: its inputs against the tables, its arithmetic in exact fractions,
and its formula in a spreadsheet engine. They prove the working, not the choice of cells.
"""

from pot_engine.audit.checks.checker import Checker, checker_script
from pot_engine.audit.checks.inputs import CellRead, cells_read, check_inputs
from pot_engine.audit.checks.payload import check_payload
from pot_engine.audit.checks.reread import Forged

__all__ = ["CellRead", "Checker", "Forged", "cells_read", "check_inputs", "check_payload", "checker_script"]
