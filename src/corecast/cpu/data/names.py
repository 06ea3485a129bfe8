"""CPU names as lscpu, vendors and people write them, matched exactly or not at all.

A name is some words (Xeon, Gold, Ryzen, 9) and a model (6248R, E5-2680 v4). Words may be left out
while only one CPU fits. The model must be equal, since +, L, M, P, R and v2 each make another CPU.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from corecast.cpu.data.spellings import apple_chip, unaliased, without_noise
from corecast.errors import InputError

_MAKERS = "Intel AMD Apple Qualcomm Ampere NVIDIA MediaTek Samsung Rockchip VIA Hygon Zhaoxin "
_MAKERS += "Huawei HiSilicon Phytium Loongson ZXIC Fujitsu IBM"
_VENDORS = {name.lower(): name for name in _MAKERS.split()}
_BRANDS = dict.fromkeys(("xeon", "core", "pentium", "celeron", "atom", "itanium"), "intel")
_BRANDS |= dict.fromkeys(("epyc", "ryzen", "opteron", "athlon", "phenom", "sempron"), "amd")
_BRANDS |= {"threadripper": "amd", "snapdragon": "qualcomm"}
_SPELLINGS = {word: word.capitalize() for word in (*_BRANDS, "ultra", "max", "max+")}
_SPELLINGS |= {word: word.capitalize() for word in ("bronze", "silver", "gold", "platinum")}
_SPELLINGS |= {**_VENDORS, "epyc": "EPYC", "pro": "PRO"}

_NAME_LIMIT = 200
_NEAREST = 150
_BETWEEN = re.compile(r"pro|[\W_]")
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
    cores: int = 0
    """Where the name of one of Apple's chips gives them."""

    @property
    def key(self) -> str:
        parts = (self.vendor, *sorted(self.words), self.model, str(self.cores or ""))
        return " ".join(filter(None, parts))


@lru_cache(maxsize=1 << 16)
def parse_name(written: str) -> CpuName:
    text = unaliased(written[:_NAME_LIMIT])
    if apple := apple_chip(text):
        chip, cores = apple
        text = f"Apple {chip} {cores}-core" if cores else f"Apple {chip}"
        return CpuName(text, "Apple", frozenset(), chip.lower().replace(" ", ""), cores)
    text = without_noise(text)
    words, model = _split(text.lower())
    vendor = next((name for name in _VENDORS if name in words), "")
    vendor = vendor or next((_BRANDS[word] for word in sorted(words) if word in _BRANDS), "")
    text = " ".join(_SPELLINGS.get(word.lower(), word) for word in text.split())
    if vendor and vendor not in words:
        text = f"{_VENDORS[vendor]} {text}"
    return CpuName(text, _VENDORS.get(vendor, ""), frozenset(words - {vendor}), model)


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
    if "max+" in words:
        words.add("max")
    if "pentium" in words:
        words -= {"gold", "silver"}
    return words, model if re.search(r"\d", model) else ""


class CpuIndex:
    """Finds the known name that a text means."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name.casefold(): name for name in names}
        self._names = sorted(self._exact.values())
        self._squashed = [_squashed(name) for name in self._names]

    def find(self, text: str) -> str:
        """The one known name that `text` means; an InputError with suggestions otherwise."""
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{text!r} could be {' or '.join(found[:6])}. Write the whole name.")
        if (name := parse_name(text)).vendor and not name.model:
            raise InputError(
                f"{text!r} names no model. Add its number. In a table of measurements, its "
                "generation will do, as in 'AMD EPYC (Zen 4)', and `corecast measure` finds that."
            )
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
        fitting = [pair for pair in self._of_model(wanted.model) if _fits(wanted, pair[1])]
        if wanted.vendor == "Apple" and any(known.cores for _, known in fitting):
            return [max(fitting, key=lambda pair: pair[1].cores)[0]]  # the full chip
        whole = [name for name, parsed in fitting if parsed.key == wanted.key]
        if wanted.model in _REUSED_NUMBERS and wanted.words == {"xeon"}:
            return whole if "intel" in text.lower() else [name for name, _ in fitting]
        return whole or [name for name, _ in fitting]

    def suggestions(self, text: str, count: int = 3) -> list[str]:
        from rapidfuzz import fuzz, process

        wanted = parse_name(text)

        def likeness(known: CpuName) -> float:
            by_name = fuzz.token_set_ratio(wanted.text.lower(), known.text.lower())
            return (
                (2 * fuzz.ratio(wanted.model, known.model) + by_name) / 3
                if wanted.model
                else by_name
            )

        near = {
            self._names[at]
            for part in (wanted.model, wanted.text)
            for *_, at in process.extract(
                _squashed(part), self._squashed, scorer=fuzz.partial_ratio, limit=_NEAREST
            )
        }
        scored = [(likeness(parse_name(name)), name) for name in sorted(near)]
        return [name for score, name in sorted(scored, key=lambda s: -s[0])[:count] if score >= 55]

    def _of_model(self, model: str) -> list[tuple[str, CpuName]]:
        """Parsing every name would take most of a command's time, so only likely ones are."""
        part = _squashed(model)
        likely = (self._names[at] for at, name in enumerate(self._squashed) if part in name)
        return [(name, known) for name in likely if (known := parse_name(name)).model == model]


def _squashed(text: str) -> str:
    """Text in which a name's model is in one piece."""
    return _BETWEEN.sub("", text.lower())


def _fits(wanted: CpuName, known: CpuName) -> bool:
    left_out = known.words - wanted.words
    # A PRO part is another CPU with the same number; so is a Core Ultra 5 beside a Core 5.
    distinct = "pro" in left_out and "threadripper" not in known.words
    distinct |= (
        "ultra" in left_out and "core" in wanted.words and any(map(str.isdigit, wanted.words))
    )
    distinct |= bool(wanted.cores and known.cores and wanted.cores != known.cores)
    return wanted.vendor in ("", known.vendor) and wanted.words <= known.words and not distinct
