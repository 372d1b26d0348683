"""Units: what a number counts, in which scale, and how it is shown.

A unit is a product of dimensions (currencies, and plain words such as `hour`), a power of ten,
and a style. The style only says how to show a fraction: 7.5% is held as 0.075.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

SCALES = {0: "", 3: "thousand", 6: "million", 9: "billion"}
STYLES = {"": "", "percent": "%", "points": "pp", "bps": "bps"}

ISO_CURRENCIES = frozenset(
    """AED ARS AUD BDT BGN BHD BRL CAD CHF CLP CNH CNY COP CZK DKK EGP EUR GBP GHS HKD HUF IDR ILS INR
    ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RMB RON RSD RUB SAR
    SEK SGD THB TRY TWD TZS UAH UGX USD VND XAF XOF ZAR""".split()  # noqa: SIM905
)
# The codes that each symbol can stand for.
CURRENCY_SYMBOLS: dict[str, tuple[str, ...]] = {
    "$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"),
    "US$": ("USD",),
    "A$": ("AUD",),
    "C$": ("CAD",),
    "NZ$": ("NZD",),
    "S$": ("SGD",),
    "HK$": ("HKD",),
    "NT$": ("TWD",),
    "R$": ("BRL",),
    "£": ("GBP",),
    "€": ("EUR",),
    "¥": ("JPY", "CNY", "RMB"),
    "₹": ("INR",),
    "₦": ("NGN",),
    "₩": ("KRW",),
    "₪": ("ILS",),
    "₺": ("TRY",),
    "₽": ("RUB",),
    "zł": ("PLN",),
    "kr": ("SEK", "NOK", "DKK", "ISK"),
}

_SCALE_WORDS = {
    **dict.fromkeys(("k", "thousand", "thousands"), 3),
    **dict.fromkeys(("m", "mn", "mm", "million", "millions"), 6),
    **dict.fromkeys(("bn", "billion", "billions"), 9),
}
_STYLE_WORDS = {"%": "percent", "percent": "percent", "pp": "points", "points": "points", "bps": "bps"}
_WORD_FORMS = {"h": "hour", "hr": "hour", "hrs": "hour", "yr": "year", "yrs": "year", "kms": "km"}

Dimensions = tuple[tuple[str, int], ...]


def is_currency(name: str) -> bool:
    return name in ISO_CURRENCIES or name in CURRENCY_SYMBOLS


def same_dimension(first: str, second: str) -> bool:
    """Whether two names can mean one thing: `$` can be `USD`, but `USD` is never `CAD`."""
    return (
        first == second
        or second in CURRENCY_SYMBOLS.get(first, ())
        or first in CURRENCY_SYMBOLS.get(second, ())
        or {first, second} in ({"$", "US$"}, {"RMB", "CNY"})
    )


@dataclass(frozen=True, slots=True)
class Unit:
    """`dimensions` is sorted and has no zero power. `scale` is a power of ten."""

    dimensions: Dimensions = ()
    scale: int = 0
    style: str = ""

    @classmethod
    def of(cls, currency: str = "", scale: int = 0, word: str = "", per: str = "", style: str = "") -> Unit:
        """Build `USD thousand`, `hours` or `USD per share`. `per` may be a word or a currency."""
        parts = [(currency, 1), (singular(word), 1), (per if is_currency(per) else singular(per), -1)]
        return cls(combine((), tuple(part for part in parts if part[0])), scale, style)

    @classmethod
    def parse(cls, text: str) -> Unit:
        """Read a unit as programs write it and as `str` shows it: `USD thousand`, `km/h`, `%`."""
        dimensions: list[tuple[str, int]] = []
        scale, style, power = 0, "", 1
        for token in re.findall(r"/|%|[A-Z]{0,2}\$|[^\W\d]+(?:\^\d)?|\S", text):
            name, _, repeat = token.partition("^")
            lower = name.lower()
            if lower in ("/", "per"):
                power = -1
            elif lower in _STYLE_WORDS:
                style = _STYLE_WORDS[lower]
            elif lower in _SCALE_WORDS:
                scale += power * _SCALE_WORDS[lower]
            elif is_currency(name) or is_currency(name.upper()):
                dimensions.append((name if is_currency(name) else name.upper(), power * int(repeat or 1)))
            elif name.isalpha():
                dimensions.append((singular(lower), power * int(repeat or 1)))
            else:
                raise ValueError(f"{text!r} is not a unit. Write one like 'USD', 'EUR million' or 'hours'.")
        if scale not in SCALES:
            raise ValueError(f"{text!r} is not a unit: the scale must be thousand, million or billion.")
        return cls(combine((), tuple(dimensions)), scale, style)

    @property
    def currency(self) -> str:
        return next((name for name, power in self.dimensions if power == 1 and is_currency(name)), "")

    def with_scale(self, scale: int) -> Unit:
        return replace(self, scale=scale)

    def with_style(self, style: str) -> Unit:
        return replace(self, style=style)

    def __str__(self) -> str:
        if self.style:
            return STYLES[self.style]
        money = [_power(name, n) for name, n in self.dimensions if n > 0 and is_currency(name)]
        words = [_power(_plural(name), n) for name, n in self.dimensions if n > 0 and not is_currency(name)]
        below = [f"per {_power(name, -n)}" for name, n in self.dimensions if n < 0]
        return " ".join(filter(None, [*money, SCALES.get(self.scale, f"e{self.scale}"), *words, *below]))


BARE = Unit()
PERCENT = Unit(style="percent")


def combine(first: Dimensions, second: Dimensions, sign: int = 1) -> Dimensions:
    """Multiply two sets of dimensions, or divide them with `sign=-1`. Like dimensions cancel."""
    powers = dict(first)
    for name, power in second:
        known = next((other for other in powers if same_dimension(name, other)), name)
        total = powers.pop(known, 0) + sign * power
        powers[name if name in ISO_CURRENCIES else known] = total
    return tuple(sorted((name, power) for name, power in powers.items() if power))


def singular(word: str) -> str:
    word = _WORD_FORMS.get(word.lower(), word.lower())
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("xes", "ches", "shes", "sses")):
        return word[:-2]
    return word[:-1] if word.endswith("s") and not word.endswith("ss") and len(word) > 2 else word


def _plural(word: str) -> str:
    if len(word) <= 2 or not set(word[:-1]) & set("aeiou"):  # km, kg, kwh, fte
        return word
    if word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("x", "ch", "sh", "s")) else "s")


def _power(name: str, power: int) -> str:
    return name if power == 1 else f"{name}^{power}"
