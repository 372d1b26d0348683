"""The entry point inside WebAssembly.

This module runs once, while the image is built, and the interpreter's memory is then saved. Every
program starts from that snapshot, where there are no files. So whatever the standard library would
import on first use has to be imported here.
"""

import gc
import sys
import warnings
from datetime import date
from decimal import Decimal
from importlib import import_module

from pot_engine.runtime.data import Column, Table
from pot_engine.runtime.execute import run_request
from pot_engine.runtime.unit import Unit
from pot_engine.runtime.wire import encode_request

IMPORTED_ON_FIRST_USE = (
    "_pylong",
    "_strptime",
    "copy",
    "encodings.ascii",
    "encodings.cp1252",
    "encodings.latin_1",
    "encodings.unicode_escape",
    "encodings.utf_8_sig",
    "heapq",
    "unicodedata",
)
REHEARSAL = """
old, new = table.cell("a", "Amount"), table.row("b")["Amount"]
total = table.where("Item", "==", "a").sum("Amount")
result = percent((new - old) / total * 1.5 + growth(old, new))
"""


def rehearse() -> None:
    """Fill the interpreter's caches and let it specialise its bytecode, once and not in every run."""
    labels = ["a", "b"]
    amounts = Column("Amount", "number", 2, [Decimal(1), Decimal(2)], Unit((("USD", 1),), 3))
    table = Table("", "", "statement", (Column("Item", "text", 1, labels), amounts), [2, 3], labels, 0)
    for _ in range(100):
        run_request(encode_request(REHEARSAL, [table], today=date.min, precision=50, modules=()))


for name in IMPORTED_ON_FIRST_USE:
    import_module(name)
rehearse()

# Python would print these, and printing traps.
warnings.simplefilter("ignore")
sys.unraisablehook = lambda _: None
# The collector must not walk the snapshot: each page that it touches is copied for the instance.
gc.collect()
gc.freeze()


class WitWorld:
    """The exports of `world.wit`, under the name that componentize-py looks for."""

    def run(self, request: str) -> str:
        # A search of the disk would trap too. With no finders, it is an ordinary ImportError.
        sys.meta_path.clear()
        return run_request(request)
