import pytest

from pot_engine.planner import Plan, Refusal
from pot_engine.planner.model.extract import Reply, Unusable, assumptions, extract_object, extract_program

CODE = "a = 2\nresult = a * 3"


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        f"```python\n{CODE}\n```",
        f"Here it is:\r\n```Python\r\n{CODE}\r\n```\r\nThat gives 6.",
        f"~~~\n{CODE}\n~~~",
        f"```py\n{CODE}",
        "1. The program:\n   ```python\n   a = 2\n   result = a * 3\n   ```",
        f"<think>\n```python\nresult = 1\n```\n</think>\n{CODE}",
        f"perhaps result = 1</think>```python\n{CODE}\n```",
        f"```python\nresult = 1\n```\nNo, rather:\n```python\n{CODE}\n```",
        "First:\n```python\na = 2\n```\nThen:\n```python\nresult = a * 3\n```",
        f"```python\n{CODE}\n```\nOutput:\n```\n6\n```",
        f"```text\nresult = 9\n```\n```python\n{CODE}\n```",
        f"Sure, here is the program.\n\n{CODE}\n\nIt triples a.",
        f"I'm sorry about that.\n```python\n{CODE}\n```",
    ],
)
def test_the_program_is_found(text):
    assert extract_program(Reply(text)) == Plan(CODE)


def test_inline_code():
    assert extract_program(Reply("Use `result = 2 * 3` for that.")) == Plan("result = 2 * 3")


@pytest.mark.parametrize("text", ["result = 2\nresult = result * (3", "result = 2\nand then\nresult += 1"])
def test_broken_code_is_never_trimmed_until_it_runs(text):
    assert extract_program(Reply(text)) == Plan(text)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(""), "empty"),
        (Reply("<think>result = 1"), "empty"),
        (Reply("The answer is 42."), "no program"),
        (Reply("42"), "no program"),
        (Reply("Answer: 42"), "no program"),
        (Reply("result = 2", cut_off=True), "cut off"),
    ],
)
def test_no_program(reply, problem):
    found = extract_program(reply)
    assert isinstance(found, Unusable) and problem in found.problem


@pytest.mark.parametrize("reply", [Reply("I’m sorry, but I can’t help."), Reply(CODE, refused=True)])
def test_a_refusal(reply):
    assert isinstance(extract_program(reply), Refusal)


def test_the_last_object_with_the_key():
    reply = Reply('{"low": 1} or {broken}, rather ```json\n{"low": 2, "why": {"a": NaN}}\n```')
    assert extract_object(reply, "low") == {"low": 2, "why": {"a": None}}
    assert extract_object(Reply("result = {}"), "low") is None


def test_an_assumption_with_a_figure_of_its_own_is_left_out():
    program = "# Assumes: Q2 is calendar 2025.\n# Assumes: revenue is 1000.\nresult = 1"
    assert assumptions(program, "sales in Q2") == ("The model assumes: Q2 is calendar 2025.",)
