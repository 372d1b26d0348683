"""The one exception that callers need to catch."""


class PotError(Exception):
    """A bad call, an unreadable input or a refused write: the cases where `pot` exits with 2.

    The message is one line that names the cause and the next move.
    """
