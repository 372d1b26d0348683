"""Program and data in, expression graph out, through three walls.

1. `gate` reads the program and refuses what a calculation has no use for.
2. `guest/` is CPython compiled to WebAssembly with no imports: no files, clock or network.
   `image` builds it once, and each program gets a fresh instance with a deadline and a memory cap.
3. `worker` keeps that instance in a subprocess that holds no secrets and can be killed.

`child/` is the code of the subprocesses. Only they load wasmtime.
"""

from pot_engine.sandbox.image import ensure_guest
from pot_engine.sandbox.runner import Sandbox

__all__ = ["Sandbox", "ensure_guest"]
