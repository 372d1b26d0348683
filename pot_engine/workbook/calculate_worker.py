"""Runs ironcalc on one workbook, in a process of its own that can be killed. JSON in, JSON out."""

import faulthandler
import json
import sys

import ironcalc

_MEMORY_BYTES = 4 * 2**30


def _result(model: ironcalc.Model, sheet: int, row: int, column: int) -> object:
    value = model.get_cell_value(sheet, row, column)
    failed = model.get_cell_type(sheet, row, column) == ironcalc.CellType.ErrorValue
    return {"error": value} if failed else value


def _unknown(calls: list[str]) -> list[str]:
    """The functions that ironcalc lacks. One that it has objects to the arguments instead."""
    model = ironcalc.create("probe")
    for row, call in enumerate(calls, 1):
        model.set_user_input(0, row, 1, f"={call.removeprefix('_XLFN.').removeprefix('_XLWS.')}()")
    model.evaluate()
    return [call for row, call in enumerate(calls, 1) if model.get_cell_value(0, row, 1) == "#NAME?"]


def main() -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if ceiling == resource.RLIM_INFINITY or ceiling > _MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    request = json.load(sys.stdin)
    # A host that was killed cannot stop this process. This timer needs no help from the interpreter.
    faulthandler.dump_traceback_later(request["seconds"], exit=True)
    model = ironcalc.load_from_xlsx(request["path"])
    model.evaluate()
    values = [_result(model, *cell) for cell in request["cells"]]
    print(json.dumps({"values": values, "unknown": _unknown(request["calls"])}))


if __name__ == "__main__":
    main()
