"""The wheel holds all that the product needs: prompts, vocabulary and guest sources are easy to leave out."""

import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import EXAMPLES

ROOT = EXAMPLES.parent


def test_a_wheel_answers_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        packed = set(archive.namelist())
    sources = {
        path.relative_to(package.parent).as_posix()
        for package in (ROOT / "pot_engine", ROOT / "addin" / "pot_addin")
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert sources - packed == set()

    script = (
        "import pot_engine as p, sys; print(p.__file__, p.ask(sys.argv[1], 'total revenue 2024').display)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, EXAMPLES / "income_statement.xlsx"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.stdout.startswith(str(tmp_path / "site")), done.stderr
    assert done.stdout.strip().endswith("USD 500,910 thousand")
