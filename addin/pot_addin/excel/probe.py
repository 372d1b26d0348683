"""Reach the engine from Python exactly as the add-in's VBA does: through xlwings' DLL and COM server.

`pot doctor` uses this to tell a server that cannot start from an Excel that will not start it.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pot_addin.excel.build import Link

_START, _STOP = 1, -1


class _Variant(ctypes.Structure):
    _fields_ = (("type", ctypes.c_uint64), ("pointer", ctypes.c_void_p), ("unused", ctypes.c_void_p))


def dll_path(link: Link) -> Path:
    return Path(link.dll_folder) / f"xlwings{8 * ctypes.sizeof(ctypes.c_void_p)}-{link.xlwings}.dll"


@contextmanager
def connected(link: Link) -> Iterator[Callable[[Any], Any]]:
    """Gives the function that sends one message. Raises `OSError` if the server does not start."""
    if sys.platform != "win32":
        raise OSError("xlwings' COM server needs Windows.")
    import pythoncom
    from win32com.client.dynamic import DumbDispatch

    activate = ctypes.WinDLL(str(dll_path(link))).XLPyDLLActivateAuto
    command, result = link.command.encode("mbcs", "replace"), _Variant()
    if activate(ctypes.byref(result), command, _START):
        raise OSError(ctypes.wstring_at(result.pointer).splitlines()[0])
    try:
        server = DumbDispatch(pythoncom.ObjectFromAddress(result.pointer, pythoncom.IID_IDispatch))
        server._FlagAsMethod("CallUDF")
        yield lambda message: server.CallUDF("pot_addin.excel.server", "exchange", (message,))
    finally:
        activate(ctypes.byref(_Variant()), command, _STOP)
