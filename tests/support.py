"""Helpers for tests of any stage."""

from datetime import date

from pot_engine.runtime.execute import run_request
from pot_engine.runtime.reply import decode_reply
from pot_engine.runtime.wire import encode_request
from pot_engine.settings.model import SANDBOX_MODULES


def run_unsandboxed(program, tables=()):
    """Run a test's own program through the runtime in this process. The product never does."""
    request = encode_request(program, tables, today=date(2025, 12, 31), precision=50, modules=SANDBOX_MODULES)
    return decode_reply(run_request(request), tables)
