"""Exit codes."""

from __future__ import annotations

from collections.abc import Iterable

OK = 0
NEEDS_ATTENTION = 1
BAD_CALL = 2
FAILED = 3

FOR_STATUS = {"ok": OK, "declined": NEEDS_ATTENTION, "review": NEEDS_ATTENTION, "error": FAILED}


def worst(codes: Iterable[int]) -> int:
    return max(codes, key=(OK, NEEDS_ATTENTION, FAILED, BAD_CALL).index, default=OK)
