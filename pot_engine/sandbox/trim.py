"""Give the memory that this process has freed back to the system."""

from __future__ import annotations

import sys


def trim_heap() -> None:
    """glibc keeps freed blocks that lie between live ones, and reading a long sheet leaves many."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(ctypes.c_size_t(0))
