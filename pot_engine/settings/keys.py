"""The endpoint's key: `OPENAI_API_KEY`, or else the OS keyring.

The key is no setting. It is read only when a request is about to go, so that no file, record or
`repr` can hold it.
"""

from __future__ import annotations

import os

from pot_engine.errors import PotError

VARIABLE = "OPENAI_API_KEY"
_ENTRY = ("pot-ask", "api-key")


def read_key() -> str:
    """The key, or "" if there is none: a local endpoint seldom needs one."""
    if key := os.environ.get(VARIABLE, "").strip():
        return _checked(key)
    import keyring

    try:
        key = keyring.get_password(*_ENTRY) or ""
    except Exception:  # Each platform's backend has errors of its own, and many servers have no keyring.
        return ""
    return _checked(key)


def store_key(key: str) -> None:
    """Keep the key in the OS keyring. An empty key removes the one that is there."""
    import keyring

    key = _checked(key.strip())
    try:
        if key:
            keyring.set_password(*_ENTRY, key)
        elif keyring.get_password(*_ENTRY) is not None:
            keyring.delete_password(*_ENTRY)
        kept = (keyring.get_password(*_ENTRY) or "") == key
    except Exception:
        kept = False
    if not kept:
        raise PotError(f"This machine has no keyring that will keep the key. Set {VARIABLE} instead.")


def _checked(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise PotError("The API key holds a character that no key has. Copy it again.")
    return key
