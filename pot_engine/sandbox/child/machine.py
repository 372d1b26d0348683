"""The compiled guest on disk: how it is made, checked and loaded.

An image is wasmtime's native code followed by a CRC-32 of it. wasmtime checks its own version and
the CPU's features on loading, but would run damaged code, so the checksum is ours to verify.
"""

from __future__ import annotations

import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wasmtime import Config, Engine
    from wasmtime.component import Component

CHECKSUM_BYTES = 4
# CPython cannot see this stack, and recurses far into it to free a long chain of values.
WASM_STACK_BYTES = 32 * 2**20
# Room for the one instance that lives at a time. Its own memory cap is set for each run.
_POOL = {
    "total_memories": 1,
    "total_tables": 8,
    "total_stacks": 0,
    "max_memory_size": 2**32,
    "max_core_instance_size": 2**22,
    "table_elements": 100_000,
    "linear_memory_keep_resident": 2**24,
    "table_keep_resident": 2**20,
}


def new_engine() -> Engine:
    from wasmtime import Config, Engine, _bindings

    config = Config()
    config.epoch_interruption = True
    config.max_wasm_stack = WASM_STACK_BYTES
    # wasmtime requires this unused stack to be the larger, and its Python class has no setter for it.
    _bindings.wasmtime_config_async_stack_size_set(config.ptr(), 2 * WASM_STACK_BYTES)
    if sys.platform == "linux":
        _reuse_pages(config)
    return Engine(config)


def _reuse_pages(config: Config) -> None:
    """Have wasmtime restore an instance's pages from the image, not hand them back to the system.

    The next instance is just as fresh, and is spared the page faults that are most of a short run.
    wasmtime does this only on Linux, and its Python class has no setters for it.
    """
    from wasmtime import _bindings

    pool = _bindings.wasmtime_pooling_allocation_config_new()
    for name, value in _POOL.items():
        getattr(_bindings, f"wasmtime_pooling_allocation_config_{name}_set")(pool, value)
    _bindings.wasmtime_pooling_allocation_strategy_set(config.ptr(), pool)
    _bindings.wasmtime_pooling_allocation_config_delete(pool)


def compile_image(wasm: Path, image: Path) -> None:
    from wasmtime.component import Component

    engine = new_engine()
    component = Component.from_file(engine, wasm)
    if imports := component.type.imports(engine):
        raise ValueError(f"the guest must import nothing, but asks for {', '.join(imports)}")
    code = component.serialize()
    with image.open("wb") as file:
        file.write(code)
        file.write(zlib.crc32(code).to_bytes(CHECKSUM_BYTES, "little"))


def is_intact(image: Path) -> bool:
    checksum = 0
    try:
        with image.open("rb") as file:
            left = image.stat().st_size - CHECKSUM_BYTES
            while left > 0 and (block := file.read(min(left, 2**18))):
                checksum = zlib.crc32(block, checksum)
                left -= len(block)
            return checksum != 0 and file.read() == checksum.to_bytes(CHECKSUM_BYTES, "little")
    except OSError:
        return False


def load(engine: Engine, image: Path) -> Component:
    from wasmtime.component import Component

    if sys.platform == "win32":
        # Windows cannot replace a file that is mapped, and Wine cannot map this one.
        return Component.deserialize(engine, image.read_bytes())
    return Component.deserialize_file(engine, str(image))
