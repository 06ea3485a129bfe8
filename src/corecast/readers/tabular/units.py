"""Units as users write them: what each measures, what it is worth, and which way is better."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from corecast.readers.tabular.currencies import currency_of

LOWER, HIGHER = -1, 1
"""Which way is better. 0 stands for not known."""
WAYS = {LOWER: "lower", HIGHER: "higher"}

_SPELLINGS = {
    1e-9: "ns nsec nsecs nanos nanosec nanosecond nanoseconds",
    1e-6: "us µs μs usec usecs µsec μsec micros microsec microsecond microseconds",
    1e-3: "ms msec msecs millis millisec millisecs millisecond milliseconds",
    1.0: "s sec secs second seconds sek sekunden",
    60.0: "min mins minute minutes minuten",
    3600.0: "h hr hrs hour hours stunden",
    86400.0: "d day days",
}
TIME_UNITS: Mapping[str, float] = {
    spelling: seconds for seconds, words in _SPELLINGS.items() for spelling in words.split()
}
"""Lower-case spellings, and the seconds that each is worth."""

CLOCK, CLOCK_PAIR = "h:mm:ss", "m:ss"
"""The units of cells such as 1:02:03 and 1:23, whose value is in seconds."""

_PREFIXES = {
    word: 1000.0**power
    for power, words in enumerate(
        ("k kilo thousand", "m mega million mio", "g giga billion", "t tera", "p peta"), start=1
    )
    for word in words.split()
}
_PREFIXES |= {f"{letter}i": 1024.0**power for power, letter in enumerate("kmgtp", start=1)}
_NOUNS = {
    spelling: words.split()[0]
    for words in (
        "B b byte", "bit", "op operation", "request req", "query querie", "frame", "flop",
        "transaction tx txn tran", "iteration iter it", "token tok", "hash h hashe", "node n",
        "message msg", "packet pkt", "pixel pix px", "image img", "instruction", "sample", "ray",
        "row", "event", "item", "record", "key", "line", "call", "job", "io", "transfer",
    )
    for spelling in words.lower().split()
}  # fmt: skip
# More of these each second is faster. Of anything else, such as retries, that is not known.
_WORK = re.compile(
    r"b|(?:|kilo|mega|giga)(?:"
    + "|".join(spelling for spelling in _NOUNS if len(spelling) > 1)
    + r"|h|doc|document|file|page|task|batche|step|epoch|word|sentence|inference|prediction|"
    r"embedding|response|connection|insert|update|lookup|commit|order|sign|signature|verify|move|"
    r"position|game|cell|atom|particle|element|tuple|block|eval|evaluation|simulation|solve|"
    r"trial|loop|anfragen)s?|(?:build|run|test|render|compile|read|write|get|set)s"
)
_SHORT_RATES = {
    "fps": "frame/s", "rps": "request/s", "qps": "query/s", "tps": "transaction/s",
    "tpm": "transaction/min", "iops": "io/s", "flops": "flop/s", "pps": "packet/s",
    "nps": "node/s", "ops": "op/s",
}  # fmt: skip
_ALIASES = {"gbs": "GB/s", "mbs": "MB/s", "mips": "M instruction/s", "m": "min", "1/s": "/s"}
_PHYSICAL = {
    "hz": ("Hz", 1), "w": ("W", 1), "watt": ("W", 1), "j": ("J", 1), "joule": ("J", 1),
    "wh": ("J", 3600), "cycle": ("cycle", 1), "b": ("B", 1), "byte": ("B", 1),
}  # fmt: skip
_POINTS = r"scores?|points?|pts?|marks?|punkte"
_LONGEST = 60


@dataclass(frozen=True)
class Unit:
    label: str
    """As the user wrote it."""
    dimension: str
    """Units of one dimension convert into each other: `s`, `s/op`, `B/s`, `score`, `USD`, ...
    Empty for a bare prefix, such as the k of 12k."""
    factor: float = 1.0
    better: int = 0

    @property
    def is_time(self) -> bool:
        return self.dimension.partition("/")[0] == "s"

    @property
    def is_score(self) -> bool:
        return self.dimension == "score"

    @property
    def is_rate(self) -> bool:
        return self.dimension.endswith("/s") and not self.is_time


@lru_cache(maxsize=4096)
def parse_unit(label: str) -> Unit | None:
    """The unit that the whole of `label` names, if any."""
    text = " ".join(label.replace("_", " ").split()).removeprefix("in ").rstrip(".")
    if not text or len(text) > _LONGEST or re.match(r"\d(?!/s$)", text):
        return None
    found = _simple(_ALIASES.get(text.lower(), text) if text != "M" else text)
    return found and replace(found, label=label)


def scaled(inner: Unit, outer: Unit) -> Unit:
    """The unit of a cell that names `inner`, in a column or row that names `outer`."""
    if not inner.dimension:
        if outer.dimension == "B":
            return parse_unit(f"{inner.label}B") or inner
        label = f"{inner.label} {outer.label}".strip()
        return replace(outer, label=label, factor=outer.factor * inner.factor)
    if inner.label == CLOCK_PAIR and outer.is_time and outer.factor == TIME_UNITS["h"]:
        return replace(inner, dimension=outer.dimension, factor=60.0)
    if inner.dimension == "s" and outer.is_time:  # 12 ms, under ms/op
        return replace(inner, dimension=outer.dimension)
    return inner


def _simple(text: str) -> Unit | None:
    lower = text.lower()
    if lower in TIME_UNITS:
        return Unit(text, "s", TIME_UNITS[lower], LOWER)
    if re.fullmatch(r"(\[?hh?\]?:)?\[?mm?\]?:ss?([.,]\w+)?|\[?hh?\]?:mm|min:sec", lower):
        return Unit(text, "s", 3600.0 if lower.endswith("mm") else 1.0, LOWER)
    if lower in ("x", "×"):
        return Unit(text, "ratio")
    if re.fullmatch(_POINTS, lower):
        return Unit(text, "score")
    if text in ("k", "K", "M", "G", "T") or (len(text) > 4 and lower.rstrip("s") in _PREFIXES):
        return Unit(text, "", _PREFIXES[lower.rstrip("s")])
    if money := currency_of(text):
        return Unit(text, money)
    if money := currency_of(re.sub(r"^[kK] ?| ?[kK]$", "", text)):
        return Unit(text, money, 1000.0)
    if len(parts := re.split(r" ?/ ?|(?:^|[ -])per[ -]", text, flags=re.IGNORECASE)) == 2:
        return _ratio(*parts)
    if found := re.fullmatch(r"([kmgt]i?)?(b|bit)ps", text, re.IGNORECASE):
        return _ratio((found[1] or "") + ("B" if found[2] == "B" else "bit"), "s")
    factor, rest = _prefixed(text, _SHORT_RATES)
    if rest.lower() in _SHORT_RATES and (rate := _simple(_SHORT_RATES[rest.lower()])):
        return replace(rate, factor=rate.factor * factor)
    factor, rest = _prefixed(text, _PHYSICAL)
    if physical := _PHYSICAL.get(rest.lower().removesuffix("s")):
        if physical[0] == "B":  # caches and memory are sold in powers of two
            factor = {1000.0**power: 1024.0**power for power in range(6)}.get(factor, factor)
        return Unit(text, physical[0], factor * physical[1])
    return None


def _ratio(above: str, below: str) -> Unit | None:
    top, bottom = TIME_UNITS.get(above.lower()), TIME_UNITS.get(below.lower())
    if above == "H":  # hashes
        top = None
    if top and bottom:  # simulated time is the smaller: ns/day is a rate, and days/ns a time
        if top < bottom:
            return Unit("", "simulated s/s", top / bottom, HIGHER)
        return Unit("", "s/simulated s", top / bottom, LOWER)
    if top:
        factor, noun = _counted(below)
        return Unit("", f"s/{noun}", top / factor, LOWER)
    if not bottom:
        return None
    factor, noun = _counted(above)
    counted = _prefixed(above, _NOUNS)[1].lower().rpartition(" ")[2]
    return Unit("", f"{noun}/s", factor / bottom, HIGHER if _WORK.fullmatch(counted) else 0)


def _counted(text: str) -> tuple[float, str]:
    """The prefix's worth and the thing counted, of `MB`, `kops` or `million nodes`."""
    if text.lower() in _PREFIXES:
        return _PREFIXES[text.lower()], ""
    factor, rest = _prefixed(text, _NOUNS)
    singular = rest.lower().removesuffix("s")
    noun = _NOUNS.get(singular, singular)
    if noun == "bit" or (rest == "b" and not text.islower()):
        return factor / 8, "B"
    return factor, noun


def _prefixed(text: str, known: Mapping[str, object]) -> tuple[float, str]:
    """Split off a prefix, if a space, a capital or a `known` word follows it."""

    def is_known(word: str) -> bool:
        return word.lower() in known or word.lower().removesuffix("s") in known

    if not is_known(text):
        for prefix in _PREFIXES:  # k comes before Ki, so kIOPS are not Ki ops
            rest = text[len(prefix) :]
            apart = re.match(r"s? \w|[A-Z][a-z]{2}", rest)
            if text.lower().startswith(prefix) and (apart or is_known(rest)):
                return _PREFIXES[prefix], re.sub(r"^s? ", "", rest)
    return 1.0, text
