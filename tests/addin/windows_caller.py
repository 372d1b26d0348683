"""Runs on Windows Python in Excel's place: each line of input goes through xlwings' DLL to the engine."""

import json
import sys

from pot_addin.excel.build import Link
from pot_addin.excel.probe import connected

if __name__ == "__main__":
    with connected(Link.current()) as exchange:
        for line in sys.stdin:
            print("order", json.dumps(exchange(json.loads(line))), flush=True)
