import json
import shutil

from tests.support import EXAMPLES, pot


def batch(folder, *lines):
    jobs = folder / "jobs.jsonl"
    jobs.write_bytes(
        b"\n".join(line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
    )
    done = pot("batch", jobs)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_each_kind_of_job(tmp_path):
    shutil.copy(EXAMPLES / "income_statement.xlsx", tmp_path / "pnl.xlsx")
    answers = batch(
        tmp_path,
        {"id": "a", "file": "pnl.xlsx", "range": "A5:D12", "question": "total revenue FY24", "level": "x"},
        {
            "id": 2,
            "rows": [["", "2019"], ["Sales", "$1,496.5"]],
            "notes": "in millions",
            "question": "sales in 2019",
        },
        {"id": "c", "program": "ans = 0.1 + 0.2"},
    )
    assert [(a["id"], a["value"], a["unit"]["label"]) for a in answers] == [
        ("a", "500910", "USD thousand"),
        (2, "1496.5", "$ million"),
        ("c", "0.3", ""),
    ]


def test_a_bad_job_gets_an_error_line_and_the_rest_go_on(tmp_path):
    answers = batch(
        tmp_path,
        b"{not json",
        b"\xff\xfe",
        b"[1]",
        {"id": "key", "question": "x", "colour": "red"},
        {"id": "type", "question": 5},
        {"id": "none"},
        {"id": "file", "file": "nowhere.xlsx", "question": "x"},
        {"id": "rows", "rows": [[{}]], "question": "x"},
        {"id": "long", "question": "x" * 5000},
        {"id": "loop", "program": "while True: pass"},
        b"",
        {"id": "good", "program": "ans = round(2.675, 2)"},
    )
    assert [a["status"] for a in answers] == ["error"] * 10 + ["ok"]
    assert all(a["reason"] and "pot-ask failed" not in a["reason"] for a in answers[:-1])
    assert "'colour'" in answers[3]["reason"]
    assert answers[-1]["value"] == "2.68"


def test_a_range_with_no_table_is_declined(tmp_path):
    job = {"file": str(EXAMPLES / "income_statement.xlsx"), "range": "M50:P60", "question": "revenue"}
    (answer,) = batch(tmp_path, job)
    assert (answer["status"], "M50:P60 holds no table" in answer["reason"]) == ("declined", True)


def test_a_missing_jobs_file_exits_2(tmp_path):
    assert pot("batch", tmp_path / "none.jsonl").returncode == 2
