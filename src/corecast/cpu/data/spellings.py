"""A CPU's name without what systems, shops and charts add to it."""

import re
import unicodedata
from functools import cache

from corecast.facts import facts

_COUNT = r"(\d{1,3}|dual|triple|quad|six|eight|twelve|sixteen)"
_NOISE = re.compile(
    r"^model name ?:|\bgenuine\b|\b\d+(st|nd|rd|th) gen(eration)?\b|\([^)]*\)?"
    r"|\b(with |w/|w$|radeon\b).*"
    rf"|(?<![\w-]){_COUNT}(-cores?\b| ?cores?\b(?! (i\d|ultra|\d )))"
    r"|@.*|(\bt )?[\d.]+\+? ?ghz\b.*"
    r"|\b(processor|temp|prozessor|cpu|apu|soc|bionic|mobile|scalable|[xgr]-series)\b"
    r"|\b(supporting ht technology|(extreme|dual|black|creator|microsoft surface) edition)\b",
    re.IGNORECASE,
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"(?<=\d{4}) 0$|(?<=\d{4}[A-Z]) 0$", ""),  # the first E5 and E3 Xeons end in a zero
        (r"\bcoretm?\b", "Core"),
        (r"\b(xeon|epyc|ryzen|core|gold|silver|platinum|bronze|ultra)-?(?=\d|i[3579])", r"\1 "),
        (r"^(intel )?ultra (?=X?[3579] )", "Core Ultra "),
        (r"\b(i[357]) ([QMULXS]) (\d{3})$", r"\1 \3\2"),  # as the first Core CPUs name themselves
        (r"\b(i[357][ -]\d{3}[QUL])$", r"\1M"),
        (r"\bi([3579])[ -]*(?=N?\d{3})", r"i\1-"),
        (r"(?<=\w)[ -]?v(?=[2-6]$)", " v"),
        (r"^(amd )?r([3579]) (?=\d{4})", r"Ryzen \2 "),
        (r"^(amd )?(ryzen )?tr (?=pro |\d{4})", "Ryzen Threadripper "),
        (r"\bxeon (6 (?=6\d\d)|e (?=e-))", "Xeon "),
        (r"\bpentium dual\b", "Pentium"),
        (r"\bmax ?(plus\b|\+) ?", "Max+ "),
        (r"\bepyc (\w+) emb$", r"EPYC Embedded \1"),
        (r"\b(athlon 64( x2)?|sempron) (\d\d00)$", r"\1 \3+"),
    ]
]
_APPLE = re.compile(
    r"(?:^|\b(?:apple|silicon|mac\w*|imac|air|pro|mini|studio)\W+)"
    r"m([1-9]) ?(pro|max|ultra)?(?![\w.-])",
    re.IGNORECASE,
)
_GPU_CORES = re.compile(r"\d+[- ]?(cores?|c)?[- ]?gpu|gpu\W+\d+[- ]cores?", re.IGNORECASE)
_CPU_CORES = re.compile(r"\b(\d\d?)[- ]?(?:cores?|c|cpu)\b", re.IGNORECASE)
_NOT_A_MAC = re.compile(r"intel|virtual|\dy\d|\.\d*x?large", re.IGNORECASE)


@cache
def _aliases() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(row["written"], re.IGNORECASE), row["cpu"]) for row in facts("aliases.csv")]


def unaliased(written: str) -> str:
    """The text in plain characters, or the name that resources/aliases.csv gives for it."""
    text = re.sub(r"(?i)[®™\u200b]|\((r|tm)\)", " ", written)
    text = re.sub(r"(?i)\(virtual\)", "Virtual", text)  # unlike other brackets, it matters
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    text = " ".join(text.replace("(AF)", "AF").replace("_", " ").split())
    for pattern, name in _aliases():
        if found := pattern.search(text):
            return found.expand(name)
    return text


def without_noise(text: str) -> str:
    text = " ".join(_NOISE.sub(" ", text).split()).strip(" .,-")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def apple_chip(text: str) -> tuple[str, int] | None:
    """A chip such as `M3 Pro`, and its CPU cores or 0. Apple sells one name with several counts."""
    if not (found := _APPLE.search(text)) or _NOT_A_MAC.search(text):
        return None
    cores = _CPU_CORES.search(_GPU_CORES.sub(" ", text[found.end() :]))
    return f"M{found[1]} {(found[2] or '').capitalize()}".strip(), int(cores[1]) if cores else 0
