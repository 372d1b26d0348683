"""Helpers for tests of any stage."""

import os
import subprocess
import sys
from datetime import date
from pathlib import Path

from pot_engine.runtime.execute import run_request
from pot_engine.runtime.reply import decode_reply
from pot_engine.runtime.wire import encode_request
from pot_engine.settings.model import SANDBOX_MODULES

EXAMPLES = Path(__file__).parent.parent / "workbooks"


def run_unsandboxed(program, tables=()):
    """Run a test's own program through the runtime in this process. The product never does."""
    request = encode_request(program, tables, today=date(2025, 12, 31), precision=50, modules=SANDBOX_MODULES)
    return decode_reply(run_request(request), tables)


def pot(*args, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "pot_engine", *map(str, args)]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8", "COLUMNS": "110", **options.pop("env", {})}
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", env=environment, **options
    )
