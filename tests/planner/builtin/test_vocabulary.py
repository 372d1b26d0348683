import pytest

from pot_engine.errors import PotError
from pot_engine.planner.builtin import BuiltinPlanner
from tests.planner.builtin.cases import Declined, answer, read, tables_of

OWN = """
version = 1
synonyms = [["revenue", "gate money"]]

[abbreviations]
gtm = "sales and marketing"

[operators]
growth = ["uptick"]

[classes]
filler = ["kindly"]

[metrics]
"growth spend" = { names = ["investment ratio"], formulas = ["percent(([r&d] + [gtm]) / [revenue])"] }
"net margin" = { formulas = ["percent([operating income] / [revenue])"] }
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("gate money 2023", 900e6),
        ("kindly give GTM 2022", 110e6),
        ("gate money uptick 2024", 0.2),
        ("investment ratio 2023", 0.25),
    ],
)
def test_a_users_file_adds_words(tmp_path, question, expected):
    (tmp_path / "own.toml").write_text(OWN)
    tables = tables_of(read("annual")[0])
    assert isinstance(answer(question, tables), Declined)
    assert answer(question, tables, BuiltinPlanner([tmp_path / "own.toml"])) == expected


def test_a_users_metric_replaces_the_built_in_one(tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    assert (
        answer("net margin 2022", tables_of(read("annual")[0]), BuiltinPlanner([tmp_path / "own.toml"]))
        == 0.15
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "Cannot read"),
        ("version = ", "not valid TOML"),
        ("synonyms = []", "version = 1"),
        ("version = 1\n[synonym]", "no section 'synonym'"),
        ("version = 1\nsynonyms = ['a', 'b']", "wrong form"),
        ("version = 1\nmetrics = 3", "must be a table"),
        ("version = 1\n[abbreviations]\nx = 3", "wrong form"),
        ("version = 1\n[operators]\nboost = ['up']", "no operator 'boost'"),
        ("version = 1\n[metrics]\nx = '[a] / [b]'", "write the metric"),
        ("version = 1\n[metrics]\nx = { formulas = ['open([a])'] }", "bad formula"),
        ("version = 1\n[metrics]\nx = { formulas = ['net income / 2'] }", "brackets"),
        ("version = 1\n[metrics]\nx = { formulas = ['[the] / 2'] }", "bad formula"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    path = tmp_path / "own.toml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(PotError, match=message) as caught:
        BuiltinPlanner([path])
    assert "own.toml" in str(caught.value)
