"""What must stay small as tables and sessions grow. The benchmarks measure the times."""

import gc
import json
import os
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pot_engine
from pot_engine.store.journal import Journal
from tests.support import EXAMPLES

STATEMENT = EXAMPLES / "income_statement.xlsx"


def test_a_large_aggregate_has_a_small_trace_and_record_and_follows_an_edit(tmp_path):
    lines = [f"JE-{n},{('Freight', 'Rent', 'Travel')[n % 3]},{n}.25" for n in range(12_000)]
    path = tmp_path / "ledger.csv"
    path.write_text("\n".join(["Entry,Category,Amount", *lines]))
    freight = pot_engine.ask(path, "total amount for Freight")
    assert freight.value == sum(range(0, 12_000, 3)) + 1000
    assert pot_engine.ask(path, "total amount for Rent").value == sum(range(1, 12_000, 3)) + 1000
    assert len(json.dumps(freight.to_dict())) < 2000
    with closing(Journal(Path(os.environ["POT_HOME"]))) as journal:
        assert max(len(row.record) for row in journal.rows()) < 3000
    path.write_text(path.read_text().replace("JE-0,Freight,0.25", "JE-0,Freight,10.75"))
    assert pot_engine.ask(path, "total amount for Freight").value == freight.value + Decimal("10.5")


def test_questions_leave_no_objects_behind():
    def objects_after(count):
        for number in range(count):
            assert pot_engine.ask(STATEMENT, f"net margin in {2023 + number % 2}").status == "ok"
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after(20)
    assert objects_after(150) - settled < 150


def test_a_question_loads_no_heavy_library():
    script = (
        "import sys, pot_engine; assert pot_engine.ask(sys.argv[1], 'net margin').status == 'ok'; "
        "print(*{'ironcalc', 'numpy', 'openai', 'openpyxl', 'pandas', 'rich', 'wasmtime'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, STATEMENT], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "")
