"""CPU names as lscpu, vendors and people write them, matched exactly or not at all.

A name is some words (Xeon, Gold, Ryzen, 9) and a model (6248R, E5-2680 v4). Words may be left out
while only one CPU fits. The model must be equal, since +, L, M, P, R and v2 each make another CPU.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from corecast.errors import InputError

_VENDORS = {"intel": "Intel", "amd": "AMD"}
_BRANDS = dict.fromkeys(("xeon", "core", "pentium", "celeron", "atom", "itanium"), "intel")
_BRANDS |= dict.fromkeys(("epyc", "ryzen", "opteron", "athlon", "phenom", "sempron"), "amd")
_SPELLINGS = {word: word.capitalize() for word in (*_BRANDS, "threadripper", "ultra", "max")}
_SPELLINGS |= {word: word.capitalize() for word in ("bronze", "silver", "gold", "platinum")}
_SPELLINGS |= {**_VENDORS, "epyc": "EPYC", "pro": "PRO"}

_NAME_LIMIT = 200
_NOISE = re.compile(
    r"^model name ?:|\bgenuine\b|\b\d+(st|nd|rd|th) gen(eration)?\b|\([^)]*\)?|\b(with|w/) .*"
    r"|\b(\d+|dual|triple|quad|six|eight|twelve|sixteen)-cores?\b|(@ ?|\bt )?[\d.]+ ?ghz\b.*"
    r"|\b(processor|prozessor|cpu|apu|mobile|scalable|x-series|supporting ht technology)\b"
    r"|\b(extreme|dual|black|microsoft surface) edition\b",
    re.IGNORECASE,
)
_REWRITES = [
    (r"(?<=\d{4}) 0$|(?<=\d{4}[A-Z]) 0$", ""),  # the first E5 and E3 Xeons end in a zero
    (r"\b(xeon|epyc|ryzen|core|gold|silver|platinum|bronze|ultra)-?(?=\d|i[3579])", r"\1 "),
    (r"\bi([3579])[ -]*(?=N?\d{3})", r"i\1-"),
    (r"(?<=\w)[ -]?v(?=[2-6]$)", " v"),
    (r"^(amd )?r([3579]) (?=\d{4})", r"Ryzen \2 "),
    (r"\bxeon 6 (?=6\d{3})", "Xeon "),
]
# "Intel Xeon 5120" is a CPU of 2006, not the Xeon Gold 5120.
_REUSED_NUMBERS = {"5120"}


@dataclass(frozen=True)
class CpuName:
    text: str
    """The name as corecast writes it."""
    vendor: str
    words: frozenset[str]
    model: str
    """Empty if the name has no number, as when a hypervisor hides it."""

    @property
    def key(self) -> str:
        return " ".join(filter(None, (self.vendor, *sorted(self.words), self.model)))


@lru_cache(maxsize=1 << 16)
def parse_name(written: str) -> CpuName:
    text = _clean(written[:_NAME_LIMIT])
    words, model = _split(text.lower())
    vendor = next((name for name in _VENDORS if name in words), "")
    vendor = vendor or next((_BRANDS[word] for word in sorted(words) if word in _BRANDS), "")
    text = " ".join(_SPELLINGS.get(word.lower(), word) for word in text.split())
    if vendor and vendor not in words:
        text = f"{_VENDORS[vendor]} {text}"
    return CpuName(text, _VENDORS.get(vendor, ""), frozenset(words - {vendor}), model)


def _clean(written: str) -> str:
    text = unicodedata.normalize("NFKC", re.sub("[®™\u200b]", " ", written))
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).replace("(AF)", "AF").replace("_", " ")
    text = " ".join(_NOISE.sub(" ", " ".join(text.split())).split()).strip(" .,")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def _split(text: str) -> tuple[set[str], str]:
    tokens = re.findall(r"[^\W_]+\+?|\+", text)
    words: set[str] = set()
    model = ""
    for place, token in enumerate(tokens, start=1):
        is_tier = re.fullmatch(r"[im]?\d", token) and re.search(r"\d", "".join(tokens[place:]))
        is_word = token == "ai" or re.fullmatch(r"[^\W\d]{3,}\+?", token)
        if token == "pro" or (not model and (is_tier or is_word)):
            words.add(token)
        else:
            model += token
    if words & {"i3", "i5", "i7", "i9"}:
        words.add("core")
    if "threadripper" in words:
        words.add("ryzen")
    if "pentium" in words:
        words -= {"gold", "silver"}
    return words, model if re.search(r"\d", model) else ""


class CpuIndex:
    """Finds the known name that a text means."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name.casefold(): name for name in names}
        self._by_model: dict[str, list[tuple[str, CpuName]]] = defaultdict(list)
        for name in sorted(self._exact.values()):
            parsed = parse_name(name)
            self._by_model[parsed.model].append((name, parsed))

    def find(self, text: str) -> str:
        """The one known name that `text` means; an InputError with suggestions otherwise."""
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{text!r} could be {' or '.join(found[:6])}. Write the whole name.")
        close = self.suggestions(text)
        hint = f"Did you mean {' or '.join(close)}?" if close else "Check the model number."
        raise InputError(f"{text!r} is not a known CPU. {hint}")

    def matches(self, text: str) -> list[str]:
        """Every known name that `text` may mean."""
        if exact := self._exact.get(" ".join(text.split()).casefold()):
            return [exact]
        wanted = parse_name(text)
        if not wanted.model:
            return []
        fitting = [pair for pair in self._by_model.get(wanted.model, []) if _fits(wanted, pair[1])]
        whole = [name for name, parsed in fitting if parsed.key == wanted.key]
        if wanted.model in _REUSED_NUMBERS and wanted.words == {"xeon"}:
            return whole if "intel" in text.lower() else [name for name, _ in fitting]
        return whole or [name for name, _ in fitting]

    def suggestions(self, text: str, count: int = 3) -> list[str]:
        from rapidfuzz import fuzz

        wanted = parse_name(text)

        def likeness(known: CpuName) -> float:
            by_name = fuzz.token_set_ratio(wanted.text.lower(), known.text.lower())
            return (
                (2 * fuzz.ratio(wanted.model, known.model) + by_name) / 3
                if wanted.model
                else by_name
            )

        scored = [
            (likeness(known), name) for same in self._by_model.values() for name, known in same
        ]
        return [name for score, name in sorted(scored, key=lambda s: -s[0])[:count] if score >= 55]


def _fits(wanted: CpuName, known: CpuName) -> bool:
    left_out = known.words - wanted.words
    # A PRO part is another CPU with the same number; so is a Core Ultra 5 beside a Core 5.
    distinct = "pro" in left_out and "threadripper" not in known.words
    distinct |= (
        "ultra" in left_out and "core" in wanted.words and any(map(str.isdigit, wanted.words))
    )
    return wanted.vendor in ("", known.vendor) and wanted.words <= known.words and not distinct
