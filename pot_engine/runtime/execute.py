"""The sandbox's entry point: a request in, a reply out. It is no wall by itself."""

from __future__ import annotations

import contextvars
import decimal
import json
import traceback
from typing import Any

from pot_engine.runtime.export import export
from pot_engine.runtime.namespace import make_namespace
from pot_engine.runtime.quantity import MAX_DIGITS
from pot_engine.runtime.recorder import RECORDER, Recorder, Stop
from pot_engine.runtime.result import find_result
from pot_engine.runtime.rewrite import FILENAME, compile_program
from pot_engine.runtime.wire import MAX_REPLY, Request, decode_request

SETTLING_DIGITS = 10
_MAX_MESSAGE = 600


def run_request(request: str) -> str:
    try:
        reply = json.dumps(contextvars.Context().run(_run, decode_request(request)), separators=(",", ":"))
        if len(reply) > MAX_REPLY:
            raise Stop("size", f"The result and its working take more than {MAX_REPLY // 1_000_000} MB.")
    except (Exception, Stop) as error:
        kind, message = _describe(error)
        lines = [
            line
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename == FILENAME
        ]
        exception = "" if isinstance(error, Stop) else type(error).__name__
        return json.dumps({"failure": [kind, message[:_MAX_MESSAGE], lines[-1] if lines else 0, exception]})
    return reply


def _run(request: Request) -> dict[str, object]:
    def context(digits: int) -> decimal.Context:
        return decimal.Context(digits, decimal.ROUND_HALF_UP, Emin=-MAX_DIGITS, Emax=MAX_DIGITS)

    decimal.setcontext(context(request.precision))
    RECORDER.set(Recorder(request.tables, request.today, context(request.precision - SETTLING_DIGITS)))
    printed: list[Any] = []
    names = make_namespace(request.tables, request.modules, printed)
    exec(compile_program(request.program), names)
    return export(find_result(names, printed), names.get("trace"))


def _describe(error: BaseException) -> tuple[str, str]:
    if isinstance(error, Stop):
        return error.kind, error.message
    if isinstance(error, ZeroDivisionError):
        cause = "" if isinstance(error, decimal.DecimalException) else str(error)
        return "math", f"Division by zero: {cause}." if cause.endswith("is zero") else "Division by zero."
    if isinstance(error, AssertionError):
        return "assertion", f"An assertion failed: {error}" if error.args else "An assertion failed."
    if isinstance(error, MemoryError):
        return "memory", "The program ran out of memory."
    if isinstance(error, RecursionError):
        return "exception", "The program recursed too deeply."
    if isinstance(error, OverflowError | decimal.Overflow):
        return "size", "A number grew too large to work with."
    if isinstance(error, decimal.DecimalException):
        return "exception", "The arithmetic is not defined for these numbers."
    return "exception", f"{type(error).__name__}: {error}"
