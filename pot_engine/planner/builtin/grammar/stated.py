"""Definitions that the asker states: "net debt (loans less cash)", "Prime cost is A plus B. What was it?"

The asker's own arithmetic stands in for the name, even where the vocabulary has a formula for it.
"""

from __future__ import annotations

from pot_engine.planner.builtin.grammar.bases import read_bases
from pot_engine.planner.builtin.grammar.breakeven import read_breakeven
from pot_engine.planner.builtin.grammar.comparisons import OPERATORS
from pot_engine.planner.builtin.grammar.covenants import read_covenant, read_rate_move
from pot_engine.planner.builtin.grammar.givens import read_givens
from pot_engine.planner.builtin.grammar.named import settle_metrics
from pot_engine.planner.builtin.grammar.price_volume import read_price_volume
from pot_engine.planner.builtin.grammar.projects import read_projects
from pot_engine.planner.builtin.grammar.recoveries import read_recoveries
from pot_engine.planner.builtin.grammar.restated import drop_restatement, grouped
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, has_words, stem_of
from pot_engine.planner.builtin.links.linking import find_matches
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous

_OPERATIONS = ("minus", "plus", "divide", "times", "share_of")
_ASKING = ("what", "how_much", "count", "which")
_IN_A_NAME = ("word", "in", "of", "ratio", "average", "percent", "per", "when")
# Before a metric that the asker goes on to define, these are part of its name.
_ADJUSTING = frozenset(
    ("adjusted", "underlying", "normalized", "core", "simple", "blended", "implied", "true")
)
# Before a colon and its arithmetic, these only say what the result is called.
_NAMING = _ADJUSTING.union(
    ("operating", "net", "gross", "ratio", "cover", "coverage", "margin", "rate", "return", "yield", "index"),
    ("leverage", "gearing", "multiple", "conversion", "efficiency", "liquidity", "intensity", "position"),
)
# Each knows one kind of question that brings its own formula, and leaves any other as it is.
_READERS = (
    read_breakeven,
    read_covenant,
    read_rate_move,
    read_projects,
    read_givens,
    read_price_volume,
    read_recoveries,
)
_OPEN, _CLOSE = Item("open", ()), Item("close", ())


def read_definition(sentence: Sentence, names: Names) -> None:
    _drop_hanging_hyphens(sentence)
    for read in _READERS:
        read(sentence, names)
    _require_plain_sum(sentence)
    _drop_adjusted(sentence, names)
    _drop_defined_change(sentence)
    if not _substitute(sentence, names) and not drop_restatement(sentence, names):
        _drop_defined_name(sentence, names)
    _require_one_gap(sentence)
    settle_metrics(sentence, names)
    read_bases(sentence, names)


def _drop_hanging_hyphens(sentence: Sentence) -> None:
    """The hyphen of "short- and long-term debt" subtracts nothing."""
    for at in reversed(range(len(sentence.items))):
        if sentence.items[at].text == "-" and sentence.role(at + 1) in ("and", "or"):
            sentence.cut(at, at + 1)


def _require_plain_sum(sentence: Sentence) -> None:
    """After "A plus B", "adding back C" would be taken to be about B alone."""
    start = sentence.find("plus", "minus")
    for item in sentence.items[start:] if start else ():
        if item.role == "not" and item.tokens and item.tokens[-1].word == "back":
            raise Ambiguous(f"It is not clear what '{item.text}' applies to. Write 'A plus B plus C'.")


def _drop_adjusted(sentence: Sentence, names: Names) -> None:
    """Before "adding back X", "adjusted" only names the result. So does all of a name before "taking A"."""
    stems = [stem_of(item) for item in sentence.items]
    if "adjusted" not in stems or "adjusted" in names.label_words or "back" not in names.asked:
        return
    at, back = stems.index("adjusted"), sentence.find("not")
    if back is None or back < at or sentence.items[back].tokens[-1].word != "back":
        return
    is_restated = stems[at + 1 : at + 4] in ([name, ",", "taking"] for name in ("ebitda", "ebit", "profit"))
    if is_restated and sentence.role(back - 1) == "and":
        sentence.cut(back - 1, back)
    sentence.cut(at, at + (4 if is_restated else 1))


def _drop_defined_change(sentence: Sentence) -> None:
    """ "The change, closing less opening" is that difference, and not how the difference changed."""
    change, minus = sentence.find("change"), sentence.find("minus")
    if change is None or minus is None or minus < change:
        return
    before, after = ({*map(stem_of, side)} for side in (sentence.items[change:minus], sentence.items[minus:]))
    if before & {"closing", "ending"} and after & {"opening", "beginning"}:
        sentence.cut(change, change + 1)


def _require_one_gap(sentence: Sentence) -> None:
    """In "sales vs target, actual less target", the second gap would be taken as part of the first."""
    versus = sentence.find("versus")
    minus = sentence.find("minus", start=versus) if versus is not None else None
    if versus is None or minus is None or sentence.role(versus + 1) != "word":
        return
    plan = stem_of(sentence.items[versus + 1])
    if any(plan == stem_of(item) for item in sentence.items[versus + 2 : minus + 2]):
        raise Ambiguous(f"The gap to '{plan}' is asked for twice. Write 'A vs B' or 'A less B', not both.")


def _substitute(sentence: Sentence, names: Names) -> bool:
    """Put a definition that opens the question in the place of its name, or of "it"."""
    marker, operation = sentence.find("is", "equal", "define"), sentence.find(*_OPERATIONS, "over")
    if not marker or operation is None or operation < marker:
        return False
    asks = sentence.find(*_ASKING, start=operation)
    head, body = sentence.items[:marker], sentence.items[marker + 1 : asks]
    if asks is None and (sentence.role(marker) != "equal" or sentence.role(0) in ("is", "does")):
        return False
    if not has_words(head) or any(item.role not in _IN_A_NAME for item in head) or _narrows(head, names):
        return False
    name = {stem_of(item) for item in head if item.role in ("word", "ratio")}
    tail = Sentence(sentence.items[asks:] if asks else ())
    if any(
        item.role
        not in (*WEAK, *_OPERATIONS, "word", "link", "over", "when", "number", "and", "all", "percent")
        for item in body
    ):
        return False
    start = next((at for at, item in enumerate(tail.items) if stem_of(item) in name), None)
    whole = tail.find("share_of", "divide")
    if start is None or (whole is not None and whole < start):
        if has_words(tail.items[:whole]):
            return False
        start = end = tail.skip(0, *WEAK)
    else:
        end = next(
            (at for at in range(start, len(tail.items)) if stem_of(tail.items[at]) not in name),
            len(tail.items),
        )
    figure = [_OPEN, *grouped(body), _CLOSE]
    if end < len(tail.items) and stem_of(tail.items[end]) == "margin":
        revenue = Item("word", tuple(names.vocabulary.tokens("revenue")))
        figure, end = [*figure, Item("share_of", ()), revenue], end + 1
    tail.items[start:end] = [*figure, *(item for item in head if item.role in ("when", "percent"))]
    sentence.items = tail.items
    return True


def _narrows(head: list[Item], names: Names) -> bool:
    """Whether a name also says which rows it is about, or holds what may be the name of a place."""
    words = [item for item in head if item.role == "word"]
    matches = find_matches(names, frozenset(map(stem_of, words)))
    return any(item.text.istitle() for item in words[1:]) or any(
        match.link.kind == "value"
        or (match.link.kind in ("row", "column") and match.is_whole and not _is_concept(match.words, names))
        for match in matches
    )


def _is_concept(words: frozenset[str], names: Names) -> bool:
    vocabulary = names.vocabulary
    is_scenario = words & {"actual", *vocabulary.of_class("target")}
    return bool(vocabulary.synonyms(words) or words <= vocabulary.of_class("income")) and not is_scenario


def _narrowing(words: frozenset[str], names: Names) -> set[str]:
    """The words that could say which rows, or which of several columns, are meant."""
    matches = find_matches(names, words)
    return {word for m in matches if m.link.kind in ("value", "column", "band") for word in m.words}


def _coined(head: list[Item], names: Names) -> frozenset[str]:
    """A word or two that mean nothing here, and so are only the asker's name for the arithmetic."""
    words = [item for item in head if item.role == "word"]
    unknown = [item for item in words if not find_matches(names, frozenset([stem_of(item)]))]
    is_qualifier = any(stem_of(item) in names.vocabulary.of_class("derived") for item in words)
    is_coined = len(unknown) <= 2 and not is_qualifier and unknown == words[: len(unknown)]
    is_plain = not any(item.text.istitle() for item in unknown)
    return frozenset(map(stem_of, unknown)) if is_coined and is_plain else frozenset()


def _drop_defined_name(sentence: Sentence, names: Names) -> None:
    """In "net debt (borrowings less cash)" the asker's own definition stands in for the metric."""
    at = sentence.find("open", "define", "comma", "equal", "number")
    if at and sentence.role(at) == "comma" and sentence.role(at + 1) == "define":
        sentence.cut(at, at + 1)
    if not at or any(item.role == "if" for item in sentence.items[:at]):
        return
    if sentence.role(at) == "number":  # "reserve at 2% of A and 5% of B"
        defines, at = sentence.role(at + 1) == "of" and sentence.role(at - 1) not in OPERATORS, at - 1
    else:
        roles = {item.role for item in sentence.items[at:]}
        is_ratio = sentence.role(at) != "comma" and any(
            sentence.role(i) in ("over", "per") and sentence.role(i - 1) == sentence.role(i + 1) == "word"
            for i in range(at, len(sentence.items))
        )
        defines = bool(roles.intersection(_OPERATIONS)) or roles >= {"number", "of"} or is_ratio
    if not defines or sentence.role(at + 1) in _OPERATIONS:
        return
    head = sentence.items[:at]
    words = frozenset(token.stem for item in head if item.role == "word" for token in item.tokens)
    known = [m.words for m in find_matches(names, words) if m.link.kind == "metric"]
    name = (
        words if words <= names.vocabulary.of_class("derived") else max(known, key=len, default=frozenset())
    )
    if name and sentence.role(at) != "comma":
        name |= (words & _ADJUSTING) - names.label_words
    if (
        sentence.role(at) == "define"
        and words & _NAMING
        and (words - name <= _NAMING - _narrowing(words, names))
    ):
        name, head = words, [item for item in head if item.role != "ratio"]
    if not name and sentence.role(at) == "open" and sentence.has("divide") and (name := _coined(head, names)):
        head = [item for item in head if item.role != "average"]  # "average ticket (sales / orders)"
    is_repeated = sum(stem_of(item) in name for item in head) > len(name)  # "loss on loss-making jobs"
    if name and not is_repeated and not any(item.role in _OPERATIONS for item in head):
        kept = [item for item in head if item.role != "word" or item.tokens[0].stem not in name]
        end = sentence.find("close", start=at) if sentence.role(at) == "open" else None
        body = grouped(sentence.items[at + 1 : end])
        if [item.role for item in kept[-2:]] == ["per", "word"] and stem_of(kept[-1]) == stem_of(body[-1]):
            kept = kept[:-2]  # "price per tonne (sales over tonnes)"
        if (
            end
            and sentence.role(end + 1) in ("divide", "share_of", "times", "over")
            and "open" not in (item.role for item in body)
        ):
            body = [_OPEN, *body, _CLOSE]
        sentence.items = [*kept, *body, *(sentence.items[end + 1 :] if end else ())]
