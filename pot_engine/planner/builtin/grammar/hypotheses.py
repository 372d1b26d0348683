"""The many ways to say a what-if, put into the one that `suppositions` reads: "if rent rises 5%"."""

from __future__ import annotations

import re
from dataclasses import replace

from pot_engine.planner.builtin.grammar.moves import SIGNS, by, is_percent, plainer_moves, take_phrase
from pot_engine.planner.builtin.grammar.sentence import WEAK, Sentence, has_words, links_of, stem_of
from pot_engine.planner.builtin.links.names import Names
from pot_engine.planner.builtin.links.tagging import Item
from pot_engine.planner.builtin.refusals import Ambiguous
from pot_engine.planner.builtin.tables.timeline import GRAINS, When

_UP = (
    "hike",
    "raise",
    "rais",
    "uplift",
    "bump",
    "boost",
    "lift",
    "award",
    "add",
    "inflate",
    "inflation",
    "extra",
)
_DOWN = (
    "light",
    "slash",
    "trim",
    "trimmed",
    "lose",
    "lost",
    "shave",
    "save",
    "saved",
    "saving",
    "cutting",
    "reducing",
    "discount",
    "dip",
    "slip",
    "softer",
)
_ENDING = (
    "eliminate",
    "eliminated",
    "remove",
    "removed",
    "scrap",
    "scrapped",
    "stop",
    "stopped",
    "disappear",
    "skip",
    "skipped",
    "cancel",
    "cancelled",
    "canceled",
    "waive",
    "waived",
    "forgo",
)
_FACTORS = {"double": 1, "doubled": 1, "triple": 2, "tripled": 2, "halve": -0.5, "halved": -0.5}
_OUTLAYS = ("pay", "paid", "spend", "spent", "buy", "bought")
_EFFECTS = ("impact", "effect", "happen", "affect", "hit")
_HELD = re.compile(
    r"(?:(?:,|and|with|holding|keeping) )*(?:(?:tax and )?(?:nothing|everything|all) else"
    r"(?: (?:is|being|had|were|stays?|held|the|same|unchanged|constant|equal"
    r"|mov(?:es|ed)|chang(?:es|ed|ing)))+"
    r"|(?:all )?other (?:lines|(?:cash )?flows|items|figures)(?: , including tax ,)? (?:are )?"
    r"(?:(?:stay|remain)\w* the same|the same|unchanged)"
    r"|(?:ignor(?:e|ing)|no|without) tax (?:effects?|impact)|ignor(?:e|ing) tax)"
)
_PAY = ("merit", "pay", "salary", "wage", "cola", "board", "across")


def plainer(sentence: Sentence, names: Names) -> None:
    _cost_of_rise(sentence, names)
    _effect_of(sentence, names)
    _with(sentence)
    _move_as_noun(sentence, names)
    if not sentence.has("if"):
        return
    _plainer_idioms(sentence)
    _forecast_months(sentence, names)
    _drop_held(sentence)
    sentence.items = [*sentence.take("magnitude"), *sentence.items]
    start = sentence.find("if") or 0
    plainer_moves(sentence, start, names)
    for at in range(len(sentence.items) - 1, start, -1):
        _plainer_at(sentence, at, names)


def _plainer_idioms(sentence: Sentence) -> None:
    items = sentence.items
    for at in range(len(items) - 1, sentence.find("if") or 0, -1):
        pair = [stem_of(item) for item in items[at : at + 2]]
        if sentence.role(at) == "fall" and pair[1:] in (["through"], ["away"]):
            if sentence.role(at + 2) in ("", "comma", "and", "what"):
                items[at : at + 2] = by(-1)
        elif pair[0] in ("turn", "turned") and pair[1:] == ["out"]:
            sentence.cut(at, at + 2 + (sentence.role(at + 2) == "to"))
        elif [sentence.role(at + step) for step in range(3)] == ["does", "not", "change"]:
            items[at : at + 3] = [Item("unchanged", ())]
        elif pair == ["up", "front"] and sentence.role(at) == "rise":
            items[at] = replace(items[at], role="word")


def _forecast_months(sentence: Sentence, names: Names) -> None:
    """ "The forecast months" are the run of months that the table heads so."""
    items = sentence.items
    at = next((at for at in range(len(items)) if stem_of(items[at]) == "forecast"), None)
    if at is None or sentence.role(at + 1) != "month" or len(names.cubes) != 1:
        return
    cube = next(iter(names.cubes.values()))
    months = {index: period for index, period in cube.time.column_periods.items() if period.month}
    own = [index for index in months if "forecast" in cube.words(cube.columns[index].name)]
    if len(own) > 1 and own == list(months)[-len(own) :] and len(set(months.values())) == len(months):
        start = at - (sentence.role(at - 1) in ("every", "each"))
        items[start : at + 2] = [Item("when", (), when=When("span", (months[own[0]], months[own[-1]])))]


def _plainer_at(sentence: Sentence, at: int, names: Names) -> None:
    items = sentence.items
    if at >= len(items):
        return
    item, word, after = items[at], stem_of(items[at]), sentence.role(at + 1)
    is_free = word not in names.label_words
    has_amount = any(
        sentence.role(near) == "number" for near in range(at - 2, sentence.skip(at + 1, "word", "by") + 1)
    )
    if item.text.lower() == "that" and after in GRAINS:
        items[at : at + 2] = [other for other in items if other.when][:1]  # the period that is asked about
    elif word == "cost" and item.role == "word" and sentence.role(at - 1) == "with" and after == "number":
        sentence.cut(at, at + 1)  # "if fuel had cost 5% more"
    elif word in ("write", "wrote", "written") and after == "word" and stem_of(items[at + 1]) == "off":
        items[at : at + 2] = [Item("fall", ())] if sentence.has("number") else by(-1)
    elif (word == "no" or item.role == "not" or word == "hadnt") and _is_omission(sentence, at):
        items[at : at + 1 + (stem_of(items[at + 1]) in _OUTLAYS)] = by(-1)
    elif is_free and word in _FACTORS and not has_amount:
        if item.text.lower() in ("double", "triple") and items[at - 1].text.lower() in ("at", "paid"):
            raise Ambiguous(f"Paid {word} is not {word} what is paid now. Give the change as a percentage.")
        items[at : at + 1] = by(_FACTORS[word])
    elif is_free and word in _ENDING and not has_amount:
        items[at : at + 1] = by(-1)
    elif item.role == "improve" and "margin" in map(stem_of, items[:at]):
        items[at] = replace(item, role="rise")
    elif is_free and item.role == "word" and has_amount and word in (*_UP, *_DOWN):
        items[at] = replace(item, role="rise" if word in _UP else "fall")


def _is_omission(sentence: Sentence, at: int) -> bool:
    """ "If there were no rent", "if we had not paid the dividend": all of it, less."""
    item = sentence.items[at]
    is_verb = item.text.lower().replace("'", "") in ("no", "not", "hadnt", "didnt", "dont", "never")
    opens = all(each.role in WEAK for each in sentence.items[:at][::-1][: _since_joint(sentence, at)])
    is_move = sentence.role(at + 1) in SIGNS or not {*_UP, *_DOWN, *_ENDING, *_FACTORS}.isdisjoint(
        map(stem_of, sentence.items[at + 1 : at + 2])
    )
    return is_verb and opens and not is_move and has_words(sentence.items[at + 1 : at + 4])


def _since_joint(sentence: Sentence, at: int) -> int:
    return next((n for n in range(at) if sentence.role(at - n - 1) in ("if", "and", "comma")), at)


def _with(sentence: Sentence) -> None:
    """ "With rent up 5%" supposes as "if" does, and so does "NPV with no salvage"."""
    for at, item in enumerate(sentence.items) if not sentence.has("if", "which", "count", "who") else ():
        end = sentence.skip(at + 1, "word")
        move = sentence.items[end : sentence.skip(end, "number", "by", *SIGNS)]
        is_move = {"number"} < {i.role for i in move} and move[0].role not in ("plus", "minus", "growth")
        is_moved = end > at + 1 and is_move and any(i.role in SIGNS for i in move)
        is_dropped = sentence.has("npv", "irr") and "no" in map(stem_of, sentence.items[at + 1 : at + 2])
        is_dropped = is_dropped or (_is_counterfactual(sentence, at) and sentence.role(at + 1) == "not")
        if item.text.lower() == "with" and (is_moved or is_dropped):
            sentence.items[at] = replace(item, role="if")
            return


def _is_counterfactual(sentence: Sentence, at: int) -> bool:
    """ "What would cash have been with …", where more than one thing is supposed."""
    return bool(at) and sentence.items[at - 1].text.lower() == "have" and sentence.has("number", "half")


def _move_as_noun(sentence: Sentence, names: Names) -> None:
    """ "Profit after a 10% cut in rent", "how much would a 5% rise in rent reduce profit"."""
    items, at = sentence.items, sentence.find("number")
    if (
        at is None
        or sentence.has("if", "which", "count", "who")
        or sentence.role(at + 1) not in ("rise", "fall")
    ):
        return
    end = sentence.skip(at + 3, "word")
    is_led = sentence.role(at - 1) in ("after", "with")
    is_supposed = is_led or names.asked & {"would", "will"}
    if sentence.role(at + 2) not in ("in", "of", "to") or end == at + 3 or not is_supposed:
        return
    rest = [*items[: at - is_led], *items[end:]]
    if [item.role for item in items[end : end + 2]] == ["does", "to"]:
        rest = [Item("how_much", ()), Item("change", ()), *items[end + 2 :]]
    elif sentence.role(end) == "does":
        return
    is_figure = any(link.kind in ("row", "column", "metric") for link in links_of(rest, names))
    if is_figure and not {"cost", "save"} & set(map(stem_of, rest)):
        sentence.items = [*rest, Item("if", ()), *items[at + 3 : end], items[at + 1], items[at]]


def _drop_held(sentence: Sentence) -> None:
    """ "Nothing else changes" and "ignore tax" are what a what-if assumes anyway."""
    take_phrase(sentence, _HELD)
    items = sentence.items
    for at in range(len(items) - 1):  # "what does profit drop to"
        is_asked = sentence.role(at + 2) == "if" or at + 2 == len(items)
        if sentence.role(at) in ("rise", "fall") and sentence.role(at + 1) == "to" and is_asked:
            sentence.cut(at, at + 2)


def _effect_of(sentence: Sentence, names: Names) -> None:
    """ "The impact on profit of a 5% rise in rent" is how much profit changes if rent rises 5%."""
    items = sentence.items
    at = sentence.skip(0, *WEAK)
    if at == len(items) or stem_of(items[at]) not in _EFFECTS or stem_of(items[at]) in names.label_words:
        return
    asks = [Item("how_much", ()), Item("change", ())]
    if sentence.has("if"):
        items[: at + 1] = asks
        return
    amount = next((place for place, item in enumerate(items) if is_percent(item)), None)
    onto = next((place for place, item in enumerate(items) if item.text.lower() == "on"), at + 1)
    if amount is None or amount == onto or sentence.role(amount + 1) not in SIGNS:
        return
    figure, move = (
        (items[onto:amount], items[amount:]) if onto < amount else (items[onto:], items[amount:onto])
    )
    sentence.items = [*asks, *figure, Item("if", ()), *move]


def _cost_of_rise(sentence: Sentence, names: Names) -> None:
    """ "The cost of a 3% pay rise for Sales" is 3% of its pay."""
    items = sentence.items
    at = next((place for place, item in enumerate(items) if is_percent(item)), None)
    if at is None or sentence.has("if") or any(cube.itemised for cube in names.cubes.values()):
        return
    end = at + 1
    while end < len(items) and stem_of(items[end]) in _PAY:
        end += 1
    is_rise = end < len(items) and (items[end].role == "rise" or stem_of(items[end]) in _UP)
    is_bare = [stem_of(item) for item in items[at - 2 : at]] == ["cost", "of"] and sentence.role(end) in (
        "in",
        "",
    )
    around = [*items[:at], *items[end + is_rise :]]
    costs = [item for item in around if stem_of(item) == "cost"]
    pay = [
        name
        for word in ("salary", "base")
        for name in names.by_stem.get(word, ())
        if name.link.kind == "column"
    ]
    is_pay = is_bare or (is_rise and (end > at + 1 or stem_of(items[end]) in ("raise", "award")))
    if len(costs) != 1 or not is_pay or len({name.link for name in pay}) != 1:
        return
    words = {word for name in pay for word in name.stems}
    is_yearly = not words & {"monthly", "month", "hourly", "weekly"}
    idle = {"cost", "extra", "added", "additional", "incremental", "a", "salary", "base", "total"}
    rest = [i for i in around if stem_of(i) not in idle and not (i.role == "yearly" and is_yearly)]
    sentence.items = [items[at], Item("of", ()), Item("link", (), link=pay[0].link), *rest]
