"""Independent checks of an answer: its arithmetic in exact fractions, and its formula in a spreadsheet
engine. They prove the working, not the choice of cells.
"""

from pot_engine.audit.checks.checker import Checker, checker_script
from pot_engine.audit.checks.payload import check_payload

__all__ = ["Checker", "check_payload", "checker_script"]
