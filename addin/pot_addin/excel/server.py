"""The Python end of the Excel add-in, which runs in xlwings' COM server on Windows."""

from __future__ import annotations

from typing import Any

import xlwings

from pot_engine.host import EXCEL, Service

_service = Service(EXCEL)


def _exchange(message: Any) -> list[list[Any]]:
    # xlwings hands VBA a result of one row as a flat array.
    return [_service.exchange(message)]


# Raw, because xlwings' own conversions blank error cells and flatten single rows and columns.
exchange = xlwings.ret("raw")(xlwings.arg("message", "raw")(_exchange))
