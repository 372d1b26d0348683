"""The far side of a check: V8 or the spreadsheet engine, in a process that can die without harm.

It is run as a script, as `child.py ENGINE FOLDER`, and imports nothing of this package, so that it
starts quickly. It answers each line of JSON with a line of JSON, and leaves when its input closes.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def v8() -> Callable[[bytes], Any]:
    from py_mini_racer import MiniRacer

    context = MiniRacer()
    context.eval(Path(__file__).with_name("checker.js").read_text("utf-8"))
    context.eval("var checkText = (text) => checkArithmetic(JSON.parse(text)); 0")
    return lambda line: context.call("checkText", line.decode())


def spreadsheet() -> Callable[[bytes], Any]:
    import ironcalc

    def evaluate(line: bytes) -> list[Any]:
        """The formulas go on a sheet of their own. Sheet n of the request is named `Data<n>_`."""
        request = json.loads(line)
        model = ironcalc.create("check", "en", "UTC", "en")
        setters: dict[type, Callable[[int, int, int, Any], None]] = {
            bool: model.update_cell_with_bool,
            float: model.update_cell_with_number,
            str: model.update_cell_with_text,
            list: lambda sheet, row, column, error: model.set_user_input(sheet, row, column, error[0]),
        }
        for sheet in range(1, request["sheets"] + 1):
            model.add_sheet(f"Data{sheet}_")
        for sheet, top, column, values in request["strips"]:
            for row, value in enumerate(values, top):
                if value is not None:
                    setters[type(value)](sheet, row, column, value)
        rows = range(1, len(request["formulas"]) + 1)
        for row, formula in zip(rows, request["formulas"], strict=True):
            model.update_cell_with_formula(0, row, 1, formula)
        model.evaluate()
        errors = [model.get_cell_type(0, row, 1) == ironcalc.CellType.ErrorValue for row in rows]
        values = [model.get_cell_value(0, row, 1) for row in rows]
        return [[value] if error else value for value, error in zip(values, errors, strict=True)]

    return evaluate


def main(engine: str, folder: str) -> None:
    sys.path.append(folder)
    answer = {"v8": v8, "spreadsheet": spreadsheet}[engine]()
    print(json.dumps("ready"), flush=True)
    for line in sys.stdin.buffer:
        print(json.dumps(answer(line)), flush=True)
    os._exit(0)  # V8's threads can hold up an orderly exit.


if __name__ == "__main__":
    main(*sys.argv[1:])
