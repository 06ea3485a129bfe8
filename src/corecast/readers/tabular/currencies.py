"""Telling US dollars from other money, by sign, code or name."""

import re

DOLLARS = "USD"

_US = r"usd ?\$?|\$ ?usd?|u\.?s\.? ?(?:\$|dollars?)"
_ANY_DOLLAR = r"\$|dollars?"
_SIGNS = "[¢£¤¥֏؋৳฿៛\u20a0-\u20c0￠￡￥￦円元원]"
_CODES = (
    "eur|gbp|jpy|cny|cnh|rmb|inr|chf|aud|nzd|hkd|sgd|twd|ntd|krw|sek|nok|dkk|pln|czk|huf|uah|brl|"
    "mxn|zar|ils|aed|thb|myr|idr|vnd|clp|bgn|isk|pkr|ngn|egp|kzt"
)
_NAMES = (
    r"euros?|yen|yuan|renminbi|rupees?|sterling|francs?|franken|ro?ubles?|pesos?|kron(?:a|e|er|or)|"
    r"złotys?|zlotys?|zł|kč|руб|(?:canadian|australian|zealand|kong|singapore|taiwan) dollars?|"
    r"(?:c|ca|can|cdn|a|au|nz|hk|s|sg|nt|r|mx|mex)\$|\$ ?(?:ca|au|nz|hk|sg)"
)
# These are other words too, and count in running text only as `in CAD` or `(CAD)`.
_HOMONYMS = r"cad|rub|try|php|ron|sar|cop|ars|won|pounds?|kr\.?|rs\.?|fr\.?|ft|cents?"
_SURE = rf"{_SIGNS}|(?<![^\W\d_])(?:{_CODES}|{_NAMES})(?![^\W\d_])"
_IN_TEXT = re.compile(rf"{_SURE}|(?:(?<=\bin )|(?<=[(\[])|(?<=: ))(?:{_HOMONYMS})\b", re.I)


def currency_of(label: str) -> str | None:
    """`USD` for dollars that name no other country, the label for other money, else None."""
    if re.fullmatch(f"{_US}|{_ANY_DOLLAR}", label, re.IGNORECASE):
        return DOLLARS
    foreign = re.fullmatch(rf"\$? ?(?:{_SURE}|{_HOMONYMS}) ?\$?", label, re.IGNORECASE)
    return label.upper() if foreign else None


def foreign_currency_in(text: str) -> str | None:
    found = _IN_TEXT.search(text)
    return found[0] if found else None


def names_us_dollars(text: str) -> bool:
    """A bare `$` does not: Canada's and Australia's prices have it too."""
    return bool(re.search(rf"(?<![a-z])(?:{_US})", text, re.IGNORECASE))
