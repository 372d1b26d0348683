"""The report: one HTML file that needs nothing else, and checks its own arithmetic in the browser."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from pot_engine.audit.checks import checker_script
from pot_engine.audit.finding import OUTCOMES, Review, by_urgency
from pot_engine.audit.record import engine_version, now, user_name


def render_report(reviews: Sequence[Review]) -> str:
    """Findings show their source cells and can be checked again if they were gathered with evidence."""
    folder = files(__package__)
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    findings = by_urgency([finding for review in reviews for finding in review.findings])
    counts = Counter(finding.outcome for finding in findings)
    page = pages.from_string(folder.joinpath("report.html").read_text("utf-8")).render(
        reviews=reviews,
        findings=findings,
        counts=[(outcome, counts[outcome]) for outcome in OUTCOMES if counts[outcome]],
        time=now().replace("T", " ").replace("Z", " UTC"),
        user=user_name(),
        engine=engine_version(),
        style=folder.joinpath("report.css").read_text("utf-8"),
        checker=checker_script(),
        verifier=folder.joinpath("report.js").read_text("utf-8"),
    )
    return page.encode("utf-8", "replace").decode()
