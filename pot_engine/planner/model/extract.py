"""Find the program, or the JSON, in a reply: past reasoning, prose and fences."""

from __future__ import annotations

import ast
import json
import re
import textwrap
import warnings
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pot_engine.planner import Plan, Refusal

_THOUGHT = r"(?:think|thinking|reasoning)"
_FENCE = re.compile(r"(?ms)(```+|~~~+)[ \t]*([\w+-]*)[ \t]*\n(.*?)(?:\1|\Z)")
_INLINE = re.compile(r"`+(?:python )?([^`\n]+)`+")
_PYTHON = ("", "python", "python3", "py")
_ANSWERS = re.compile(
    r"(?m)^[ \t]*(?:(?:result|ans|answer)\s*(?::[^=\n]+)?=|def solution\b)|\b(?:decline|print)\("
)
_REFUSES = re.compile(
    r"(?i)\b(?:I(?: a|['’])m (?:sorry|unable|not able)|I (?:can(?:no|['’])t|won['’]t|will not)"
    r"|cannot be (?:answered|determined))"
)
_MOST_LINES_OF_PROSE = 30
_MOST_BRACES = 200


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut_off: bool = False
    refused: bool = False


@dataclass(frozen=True, slots=True)
class Unusable:
    """A reply with no program to run. Asking again may bring one."""

    problem: str


def extract_program(reply: Reply) -> Plan | Refusal | Unusable:
    # The first half of a program often runs, and gives a wrong number.
    if reply.cut_off:
        return Unusable("The model's reply was cut off at its length limit.")
    text = without_thoughts(reply.text)
    if not reply.refused and (program := _fenced(text) or _bare(text) or _inline(text)):
        return Plan(program)
    if reply.refused or _REFUSES.search(text):
        return Refusal("The model refused to write a program. Reword the question, or try another model.")
    return Unusable("The model's reply held no program." if text else "The model's reply was empty.")


def extract_object(reply: Reply, *keys: str) -> dict[str, Any] | None:
    """The last JSON object that has one of the keys, with its numbers as `Decimal`."""
    text = "" if reply.cut_off else without_thoughts(reply.text)
    decoder = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, parse_constant=lambda _: None)
    for brace in reversed(list(re.finditer(r"\{", text))[-_MOST_BRACES:]):
        try:
            found: dict[str, Any] = decoder.raw_decode(text, brace.start())[0]
        except (ValueError, ArithmeticError, RecursionError):
            continue
        if any(key in found for key in keys):
            return found
    return None


def without_thoughts(text: str) -> str:
    """Some servers leave out the opening tag, and a reply that ends early lacks the closing one."""
    after = re.split(rf"(?i)</{_THOUGHT}>", text.replace("\r\n", "\n"))[-1]
    return textwrap.dedent(re.split(rf"(?i)<{_THOUGHT}>", after)[0]).strip()


def assumptions(program: str, question: str) -> tuple[str, ...]:
    """The program's `# Assumes:` comments as notes. One with a figure of its own could go stale."""
    asked = set(re.findall(r"\d+", question))
    comments = re.findall(r"(?m)^[ \t]*# Assumes: *(\S.{0,240})$", program)
    return tuple(
        f"The model assumes: {comment.strip()}"
        for comment in comments[:3]
        if asked.issuperset(re.findall(r"\b(?!(?:19|20)\d\d\b)\d+", comment))
    )


def _fenced(text: str) -> str:
    """Of several blocks that each give an answer, the last is the model's final word."""
    blocks = [textwrap.dedent(m[3]).strip() for m in _FENCE.finditer(text) if m[2].lower() in _PYTHON]
    answering = [index for index, block in enumerate(blocks) if _ANSWERS.search(block)]
    if len(answering) == 1:
        *steps, last = blocks[: answering[0] + 1]
        return "\n".join([*filter(_is_code, steps), last])
    return blocks[answering[-1]] if answering else next(filter(None, blocks), "")


def _bare(text: str) -> str:
    """Code with no fence. Prose may come before and after it, but no line of code is ever left out."""
    lines = text.split("\n")
    code = [index for index, line in enumerate(lines) if _starts_like_code(line)]
    if not code or _is_code(text):
        return text if _is_code(text) else ""
    for end in range(code[-1], min(len(lines), code[-1] + _MOST_LINES_OF_PROSE)):
        rest = lines[end + 1 : end + 2]
        program = textwrap.dedent("\n".join(lines[code[0] : end + 1])).strip()
        if _is_code(program) and not (rest and rest[0].startswith((" ", "\t"))):
            return program
    return "\n".join(lines[code[0] :]).strip() if _ANSWERS.search(text) else ""


def _inline(text: str) -> str:
    spans = _INLINE.findall(text)
    return spans[0].strip() if len(spans) == 1 and _ANSWERS.search(spans[0]) else ""


def _starts_like_code(line: str) -> bool:
    statement = r"[\w.\[\]\"'*]+(?:, *[\w*]+)* *[-+*/]?=|[\w.]+\(|(?:import|from|def|assert|return) "
    return bool(re.match(rf"\s*(?:{statement}|(?:for|if|while|try|else)\b.*:\s*$)", line))


def _is_code(text: str) -> bool:
    """A lone word or number parses too, but does nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return any(
        isinstance(node.value, ast.Call)
        if isinstance(node, ast.Expr)
        else getattr(node, "value", node) is not None
        for node in body
    )
