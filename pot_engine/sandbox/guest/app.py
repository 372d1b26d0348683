"""The entry point inside WebAssembly.

This module runs once, while the image is built, and the interpreter's memory is then saved. Every
program starts from that snapshot, where there are no files. So whatever the standard library would
import on first use has to be imported here.
"""

import gc
import sys
from importlib import import_module

from pot_engine.runtime.execute import run_request

IMPORTED_ON_FIRST_USE = (
    "_pylong",
    "_strptime",
    "copy",
    "encodings.ascii",
    "encodings.cp1252",
    "encodings.latin_1",
    "encodings.unicode_escape",
    "heapq",
    "unicodedata",
    "warnings",
)

for name in IMPORTED_ON_FIRST_USE:
    import_module(name)

# A warning that tried to print itself would trap.
import_module("warnings").simplefilter("ignore")
# The collector must not walk the snapshot: each page that it touches is copied for the instance.
gc.collect()
gc.freeze()


class WitWorld:
    """The exports of `world.wit`, under the name that componentize-py looks for."""

    def run(self, request: str) -> str:
        # A search of the disk would trap too. With no finders, it is an ordinary ImportError.
        sys.meta_path.clear()
        return run_request(request)
