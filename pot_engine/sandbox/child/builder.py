"""Build the guest image in a scratch folder that the host has filled with `sources/`.

componentize-py starts CPython in WebAssembly, imports `app`, and saves the memory. `--stub-wasi`
replaces every system call by a trap. wasmtime then compiles the result for this machine.
"""

import os
import sys
import threading
from pathlib import Path

from .machine import compile_image


def main(scratch: str) -> None:
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    folder = Path(scratch)
    sources, wasm = folder / "sources", folder / "guest.wasm"
    # componentize-py adds some site-packages to the guest's path. Give it an empty one.
    (folder / "empty" / "lib" / "site-packages").mkdir(parents=True)
    os.environ.update(VIRTUAL_ENV=str(folder / "empty"), TMPDIR=scratch, TEMP=scratch, TMP=scratch)
    sys.argv = ["componentize-py", "--quiet", "--wit-path", str(sources / "world.wit"), "componentize"]
    sys.argv += ["app", "--stub-wasi", "--python-path", str(sources), "--output", str(wasm)]
    try:
        __import__("componentize_py").script()
        compile_image(wasm, folder / "image")
    except Exception as error:
        sys.exit(str(error))


def _leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
