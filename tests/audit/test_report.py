"""The report, opened from a file in headless Chromium."""

import html
import json
import os
import re
import subprocess

import pytest

import pot_engine
from tests.audit.books import MARGIN, STATEMENT, edit, pinned

pytestmark = pytest.mark.usefixtures("warm")

HOSTILE = "<script>document.title='run'</script><img src=picture.png>"
QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture
def report(tmp_path):
    rows = [*STATEMENT[:3], [HOSTILE, 600, 700], STATEMENT[4]]
    book = pinned(tmp_path / "book.xlsx", {"E2": '=POT_ASK(A1:C5,"revenue in 2023")', "E3": MARGIN}, rows)
    edit(book, C5=250)
    pot_engine.recompute(book, check=True, report=tmp_path / "report.html")
    return tmp_path / "report.html"


@pytest.fixture
def browse(need, tmp_path):
    def opened(page):
        """The page once its scripts have run, and what Chromium logged of its requests."""
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        flags = [*QUIET.split(), *["--no-sandbox"] * is_root, f"--user-data-dir={tmp_path / 'profile'}"]
        log = tmp_path / "net.json"
        command = [need("chromium"), *flags, f"--log-net-log={log}", "--dump-dom", page.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300)
        return done.stdout, json.loads(log.read_text("utf-8"))["events"]

    return opened


def verdict(page):
    return re.search(r'id="verdict"[^>]*>([^<]*)', page)[1]


def test_exceptions_come_first_and_the_cells_used_are_marked(report):
    page = report.read_text("utf-8")
    assert re.findall(r"<h3>(.*?)</h3>", page) == ["net margin in 2024", "revenue in 2023"]
    assert "12% → 20% (+8 points)" in page
    first = page.split("<article")[1]
    assert re.findall(r'class="number (used[^"]*)">([^<]*)', first) == [
        ("used", "1250"),
        ("used changed", "250"),
    ]


def test_it_verifies_offline_and_shows_a_script_as_text(report, browse):
    page, events = browse(report)
    assert verdict(page) == "Arithmetic checked again in this browser: 2 passed."
    assert "<title>Recomputation report</title>" in page
    assert f"<td>{html.escape(HOSTILE, quote=False)}</td>" in page
    assert "<img" not in page
    # A file's page has an opaque origin. Requests of the browser's own have none at all.
    started = [event["params"] for event in events if "initiator" in event.get("params", {})]
    assert [each["url"] for each in started if each["initiator"] != "not an origin"] == []
    assert re.findall(r'(?:src|href)="([^#][^"]*)"', page) == ["data:,"]


def test_it_fails_on_a_tampered_record(report, browse):
    page = report.read_text("utf-8")
    page = page.replace("[&#34;250&#34;]", "[&#34;260&#34;]").replace('"exact">1000<', '"exact">1001<')
    report.write_text(page, "utf-8")
    page, _ = browse(report)
    assert verdict(page) == "Arithmetic checked again in this browser: 2 failed."
    assert "The result is stated as 1001, but comes to 1000." in page
