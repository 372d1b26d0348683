"""What a live spreadsheet calls. It is private, and the same for Excel and Calc.

An add-in sends a message, and obeys the orders that come back: read these cells, write those, show
this text. So every decision is made here, where it can be tested without the spreadsheet.
"""

from pot_engine.audit.audit_sheet import NAME as AUDIT_SHEET
from pot_engine.errors import PotError
from pot_engine.host.cells import CALC, EXCEL
from pot_engine.host.service import WIRE_VERSION, Service
from pot_engine.table import TITLE_ROWS

__all__ = ["AUDIT_SHEET", "CALC", "EXCEL", "TITLE_ROWS", "WIRE_VERSION", "PotError", "Service"]
