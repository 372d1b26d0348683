"""Words that cannot change the answer on this table: linking verbs, and what its labels say already."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from pot_engine.planner.builtin.lexicon.tokens import Token, currency_of, root
from pot_engine.planner.builtin.lexicon.vocabulary import name_stem
from pot_engine.planner.builtin.links.names import Name, Names
from pot_engine.planner.builtin.links.rephrasing import runs
from pot_engine.planner.builtin.tables.cube import Cube, is_running_balance

_USING = ("use", "used", "usage", "consumed", "consumption")
_METERED = frozenset(("kwh", "mwh", "therm"))
_QUANTIFIERS = ("more", "fewer", "less", "most", "fewest", "least")
# After these a word is a noun, whatever else it can be.
_BEFORE_NOUN = frozenset(
    "the a an our my this total of on for in by per many much no each any all average which what".split()  # noqa: SIM905
)
_SELLING = ("sell", "sells", "sold", "selling", "ship", "shipped")
_PRONOUNS = frozenset(("who", "we", "i", "you", "they", "it"))
_DOING = frozenset(("did", "do", "does", "can", "could", "will", "would"))
_BEING = frozenset(("is", "are", "was", "were", "been", "has", "have", "had"))


def whole_labels(tokens: Sequence[Token], names: Names) -> list[Name]:
    """The labels that have all these words. A word inside a value, such as a firm's name, is by chance."""
    words = frozenset(filter(None, map(name_stem, tokens)))
    return [
        name
        for name in names.labels(min(words, default=""))
        if words <= name.stems
        and (name.needed <= words or not (name.is_synonym or name.link.kind == "value"))
    ]


def without_idle_words(tokens: list[Token], names: Names) -> list[Token]:
    """The question without its linking verbs and phrases."""
    words, idle = tuple(token.word for token in tokens), set[int]()
    goals = names.vocabulary.of_class("target") | {"band", "tier", "bracket"}
    has_goal = any(token.kind == "number" or token.stem in goals for token in tokens)
    if not has_goal and "when" not in words:
        idle.update(at for at, word in enumerate(words) if word in names.vocabulary.of_class("reaching"))
    for run, _ in runs(tokens):
        idle.update(run if _is_linking(tokens, run, names) else ())
    tests = (_is_idle_noun, _is_implied, _restates_label)
    idle.update(at for at in range(len(words)) if any(test(tokens, at, names) for test in tests))
    return [token for at, token in enumerate(tokens) if at not in idle]


def _is_linking(tokens: Sequence[Token], run: range, names: Names) -> bool:
    vocabulary, said = names.vocabulary, tokens[run.start : run.stop]
    words = tuple(token.word for token in said)
    if len(said) == 1 and root(said[0].stem) in names.roots:
        return False
    if tuple(token.stem for token in said) in vocabulary.phrases("obliging"):
        records = (name for word in vocabulary.of_class("recording") for name in names.labels(word))
        return not whole_labels(said, names) and all(name.is_synonym for name in records)
    if words in vocabulary.linking_phrases and not whole_labels(said, names):
        return True
    is_listed = len(said) == 1 and words[0] in vocabulary.linking_verbs
    return is_listed and _is_verb([token.word for token in tokens], run.start)


def _is_idle_noun(tokens: Sequence[Token], at: int, names: Names) -> bool:
    word, before = tokens[at].stem, tokens[at - 1].stem if at else ""
    if word in names.label_words or word not in names.vocabulary.of_class("idle_noun"):
        return False
    kinds = {name.link.kind for name in names.labels(before)}
    # "Sales channel" is not the sales, so only a sum of money may follow the name of a figure.
    return kinds == {"value"} or (bool(kinds) and word in ("bill", "tab"))


def _restates_label(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether the word only says what kind of figure a label is, as the last in "pension deducted" does."""
    word, of_class, cubes = tokens[at].stem, names.vocabulary.of_class, names.cubes.values()
    if any(not name.is_synonym for name in names.labels(word)):
        return False
    before = tokens[at - 1].stem if at else ""
    if word in of_class("ranked_doer"):  # "the largest revenue generator"
        roles = {names.vocabulary.operators.get((token.word,)) for token in tokens[:at]}
        return _is_figure(before, names) and not roles.isdisjoint(("most", "least", "top", "bottom"))
    if word in of_class("withholding"):
        deductions = names.asked & (of_class("levy") | {"tax", "paye", "payg", "due", "loan"})
        is_own = any(_is_deduction(name) for each in deductions for name in names.labels(each))
        return is_own and all(cube.once(_is_pay_run) for cube in cubes)
    if word == "contribution":  # "pension contributions"
        return before in of_class("levy") - {"insurance"} and _is_figure(before, names)
    if word in ("impact", "effect"):
        is_bridge = all(any(cube.has_class(title, "bridge") for title in cube.titles) for cube in cubes)
        return is_bridge and any(_is_figure(token.stem, names) for token in tokens)
    if word in _USING and (units := names.asked & _METERED):  # under a bare "kWh" is what was used
        return all(name.needed == units for name in names.labels(min(units)))
    if word in of_class("expecting"):
        return "actual" not in names.table_words and all(cube.once(_looks_ahead) for cube in cubes)
    if word in ("fx", "exchange", "conversion", "forex"):
        is_rate = any(token.stem == "rate" for token in tokens[at + 1 : at + 2])
        return is_rate and all(cube.once(_has_exchange_rates) for cube in cubes)
    return word in of_class("handling") and _counts_handled(tokens, at, names)


def _is_figure(word: str, names: Names) -> bool:
    return any(name.link.kind in ("row", "column") for name in names.labels(word))


def _is_deduction(name: Name) -> bool:
    return name.link.kind == "column" and name.stems.isdisjoint(("employer", "er", "company", "super"))


def _is_pay_run(cube: Cube) -> bool:
    headers = [cube.words(cube.columns[index].name) for index in cube.measures]
    return any("gross" in words for words in headers) and any(words >= {"net", "pay"} for words in headers)


def _looks_ahead(cube: Cube) -> bool:
    """Whether every figure is a projection."""
    texts = (*cube.titles, *(column.name for column in cube.columns))
    has_year_zero = any(cube.words(text) >= {"year", "0"} for text in texts)
    return has_year_zero or any(cube.has_class(title, "projection") for title in cube.titles)


def _has_exchange_rates(cube: Cube) -> bool:
    """Whether the table has two currencies, and no rate that is a percentage or a price."""
    rates = [column for column in cube.columns if "rate" in cube.words(column.name)]
    tokens = (token for column in cube.columns for token in cube.vocabulary.tokens(column.name))
    has_two = len(set(map(currency_of, tokens)) - {""}) > 1
    return has_two and not any(rate.unit.style or rate.unit.currency for rate in rates)


def _counts_handled(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """In "who used the most hours", the hours are a column, and are no stock that is held."""
    after = [token.stem for token in tokens[at + 1 : at + 4] if token.word != "the"]
    if (
        len(after) < 2
        or after[0] not in _QUANTIFIERS
        or not names.label_words.isdisjoint(("reorder", "closing"))
    ):
        return False
    columns = [name for name in names.labels(after[1]) if name.link.kind == "column"]
    stocks = names.vocabulary.of_class("stock")
    return bool(columns) and not any(name.stems & stocks for name in columns)


def _is_implied(tokens: Sequence[Token], at: int, names: Names) -> bool:
    """Whether the word says what another word, or the table itself, says already."""
    word, cubes = tokens[at].word, names.cubes.values()
    if tokens[at].stem in names.vocabulary.of_class("gaining"):  # "how many new customers did we sign"
        return "new" in names.asked and tokens[at].stem not in names.label_words
    if word == "fully" and "paid" in names.asked:  # where a status tells those from the part-paid
        is_status = any(
            name.link.kind == "value" and name.needed == {"paid"} for name in names.labels("paid")
        )
        return is_status and word not in names.label_words and names.asked.isdisjoint(("not", "year"))
    if word not in (*_SELLING, "net") or any(not n.is_synonym for n in names.labels(tokens[at].stem)):
        return False
    if word == "net":
        is_sided = not names.asked.isdisjoint(names.vocabulary.of_classes("outflow", "inflow"))
        return not is_sided and all(not cube.itemised and cube.once(_nets_itself) for cube in cubes)
    counted = names.asked & names.vocabulary.of_class("counted") - {"hour"} | names.asked & {"price"}
    is_counted = any(name.link.kind == "column" for each in counted for name in names.labels(each))
    return is_counted and any(name.link.kind == "column" for name in names.labels("revenue"))


def _nets_itself(cube: Cube) -> bool:
    """Whether a ledger's one amount has both signs, so that any sum of it is net."""
    columns = [cube.columns[i] for i in cube.measures if not is_running_balance(cube, i)]
    signs = (
        {value > 0 for value in column.values if isinstance(value, Decimal) and value} for column in columns
    )
    others = frozenset[str]().union(*(cube.words(column.name) for column in columns))
    is_gross = others & cube.vocabulary.of_classes("sales_tax", "levy", "cost", "payslip")
    return not is_gross and list(map(len, signs)).count(2) == 1


def _is_verb(words: Sequence[str], at: int) -> bool:
    """Many of these verbs are nouns too, so each form must stand where only a verb can."""
    word, earlier = words[at], frozenset(words[:at])
    if not at or words[at - 1] in ("not", "never", "yet"):
        return False
    if word.endswith("ed") or words[at - 1] in _PRONOUNS:
        return True
    if words[at - 1] in _BEFORE_NOUN:
        return False
    if word.endswith("ing"):
        return bool(earlier & _BEING)
    is_only_verb = bool(earlier & {"which", "many", "what"}) and not (_BEING | _DOING).intersection(words)
    return is_only_verb or (bool(earlier & _DOING) and not word.endswith("s"))
