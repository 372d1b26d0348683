"""The built-in vocabulary, kept on disk between processes. Reading its TOML is a sixth of a start."""

from __future__ import annotations

import os
import pickle
import sys
import zlib
from contextlib import suppress
from pathlib import Path

from pot_engine.planner.builtin.lexicon.vocabulary import Vocabulary

_LEXICON = Path(__file__).parent
# Beside the lexicon, these decide what a phrase's tokens are.
_TOKEN_SOURCES = ("table/periods.py", "runtime/data.py", "runtime/unit.py")


def kept_vocabulary(folder: Path) -> Vocabulary:
    """Only this user may be able to write to `folder`, because loading a pickle runs code."""
    file, sources = folder / "vocabulary.pickle", _checksum_of_sources()
    with suppress(OSError):
        kept = file.read_bytes()
        if kept[:4] == _seal(kept[4:], sources):
            vocabulary: Vocabulary = pickle.loads(kept[4:])
            return vocabulary
    vocabulary = Vocabulary()
    data, draft = pickle.dumps(vocabulary), file.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        try:
            draft.write_bytes(_seal(data, sources) + data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
    return vocabulary


def _checksum_of_sources() -> int:
    paths = [path for path in sorted(_LEXICON.iterdir()) if path.suffix in (".py", ".toml")]
    paths += [_LEXICON.parents[2] / name for name in _TOKEN_SOURCES]
    return zlib.crc32(b"".join([sys.version.encode(), *map(Path.read_bytes, paths)]))


def _seal(data: bytes, sources: int) -> bytes:
    """It differs for a damaged file, and for one that another release wrote."""
    return zlib.crc32(data, sources).to_bytes(4, "little")
