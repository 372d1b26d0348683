from tests.support import EXAMPLES, pot


def lines_of(*args):
    done = pot("inspect", *args)
    return done.returncode, [" ".join(line.split()) for line in done.stdout.splitlines()]


def test_a_statement_shows_its_units_sections_and_totals():
    code, lines = lines_of(EXAMPLES / "income_statement.xlsx")
    assert code == 0
    assert any(line.startswith("D 2024 number USD thousand") for line in lines)
    assert "10 Revenue > Total revenue total, kept out of sums" in lines
    assert "Note A3: (USD in thousands, except per share data) (gives the units)" in lines


def test_cells_that_would_stop_an_answer_are_named(tmp_path):
    (tmp_path / "t.csv").write_text("Region,Sales\nNorth,5\nSouth,TBD\nEast,7\nWest,1\n")
    assert "B Sales number not a number: B3" in lines_of(tmp_path / "t.csv")[1]


def test_a_range_with_no_table_says_so():
    code, lines = lines_of(EXAMPLES / "loan.xlsx", "--range", "X90:Z99")
    assert (code, "holds no table" in lines[0]) == (1, True)
