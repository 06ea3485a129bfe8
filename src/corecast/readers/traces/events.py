"""What an event's name means, whichever vendor or tool spelled it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from corecast.facts import facts

MODIFIERS = "ukhIGHpPSDWebRX"
"""The letters that perf takes after an event's name."""
ANY_VENDOR = frozenset({"intel", "amd", "arm", "other"})

# Only the cores' own units: `arm_dsu_0/cycles/` counts something else.
_CORE = r"cpu|cpu_core|cpu_atom|cpu_lowpower|cpum_cf|default_core|armv\d\w*|apple_\w+_pmu"
_CORE_BEFORE = re.compile(rf"({_CORE})/([^/]+)/:?(\w*)", re.IGNORECASE)
_CORE_AFTER = re.compile(rf"(.+?) ?\[({_CORE})\](:\w+)?", re.IGNORECASE)
_UNIT_VENDORS = {"cpu_": {"intel"}, "cpum": {"other"}, "cpu": {"intel", "amd"}}
_UNIT_VENDORS |= {"arm": {"arm"}, "apple": {"other"}}
_UNCORE = re.compile(r"unc_|(?!msr/)\w+/|(duration|user|system)_time$|.* \[\w+\]$", re.IGNORECASE)
_REPEAT = re.compile(r"(.+) #(\d+)")
# perf's letters, EMON's words, libpfm's settings and LIKWID's counters.
_MODIFIER = re.compile(rf"(.+?):([{MODIFIERS}]+|[UK]|(?i:user|sup|[ukh]=[01]|(?:fixc|pmc)\d+))")
# Terms that leave unchanged what is counted.
_NEUTRAL = re.compile(
    r"(period|freq|name|metric-id|call-graph)=.*|(umask|cmask|edge|inv|any|pc)=(0x)?0+|percore.*|",
    re.IGNORECASE,
)
_RAW_CODE = re.compile(r"(?:r(?:0x)?|(?:event|config)=0x)([0-9a-f]+)|(?:event|config)=(\d{1,20})")
# libpfm's codes carry x86's user, kernel, interrupt and enable bits, which perf sets itself.
_CONTROL_BITS = 0x530000


@dataclass(frozen=True)
class Event:
    name: str  # without the core type, so that the rows of a hybrid processor share it
    core_type: str
    meaning: str  # cycles, instructions, reference_cycles, or empty
    scope: str  # which of u, k and h, and G for guests alone; empty for all code
    rank: tuple[int, ...]  # among events of one meaning, the lowest is preferred
    vendors: frozenset[str]  # whose processors have an event of this name and meaning
    code: str  # a raw code without its unit, which means another thing to each vendor
    turn: int  # 2 for `cycles #2`


class _Alias(NamedTuple):
    meaning: str = ""
    rank: int = 0
    vendors: frozenset[str] = ANY_VENDOR


@cache
def parse(spelling: str) -> Event:
    repeat = _REPEAT.fullmatch(spelling)
    single, turn = (repeat[1], int(repeat[2])) if repeat else (spelling, 1)
    name, core_type = _without_core_type(single)
    base, flags = _without_modifiers(name)
    key, is_raw = _key(base)
    alias = _aliases().get(key, _Alias())
    vendors = _vendors_of(core_type or single.partition("/")[0] * ("/" in single), base)
    if is_raw and not vendors & alias.vendors:
        alias = _Alias()
    if is_raw and alias.meaning and core_type not in ("", "cpu"):
        name = f"{'armv8' if core_type.startswith('arm') else 'cpu'}/{key}/{flags}"
    elif is_raw or "=" in base:  # these say nothing without their unit
        name = single
    levels = "".join(level for level in "ukh" if level in flags)
    return Event(
        name=f"{name} #{turn}" if repeat else name,
        core_type=core_type,
        meaning=alias.meaning,
        scope=levels * ("uk" not in levels) + "G" * ("G" in flags and "H" not in flags),
        rank=(turn, alias.rank, bool(core_type), len(flags)),
        vendors=vendors & alias.vendors or vendors,
        code=key if is_raw and not core_type else "",
        turn=turn,
    )


def key_of(spelling: str) -> str:
    """What all spellings of an event share: no core type, modifier, letter case or punctuation."""
    return _key(_without_modifiers(_without_core_type(spelling)[0])[0])[0]


def is_uncore(name: str) -> bool:
    """Whether the name says that the event belongs to no single CPU."""
    return bool(_UNCORE.match(name)) and not (parse(name).core_type or parse(name).meaning)


def is_metric(name: str) -> bool:
    """Whether a column holds one of perf's top-down percentages, and so no count."""
    return name.lower().startswith("tma_")


def _without_core_type(spelling: str) -> tuple[str, str]:
    name, core_type = spelling, ""
    if after := _CORE_AFTER.fullmatch(name):  # --no-merge
        name, core_type = after[1] + (after[3] or ""), after[2]
    if before := _CORE_BEFORE.fullmatch(name):
        name, core_type = f"{before[2]}:{before[3]}" if before[3] else before[2], before[1]
    return name, core_type.lower()


def _without_modifiers(name: str) -> tuple[str, str]:
    """The name that says what is counted, and the modifiers as perf's letters."""
    flags = ""
    if name.count("/") == 2:  # cycles/period=1000/u
        event, terms, after = name.split("/")
        if all(map(_NEUTRAL.fullmatch, terms.split(","))):
            name, flags = event, after.lstrip(":")
    while found := _MODIFIER.fullmatch(name):
        name, word = found[1], found[2].lower()
        letters = {"user": "u", "sup": "k", "u": "u", "k": "k"}.get(word, found[2])
        flags += word[0] * word.endswith("=1") if word[-1].isdigit() else letters
    terms = ",".join(term for term in name.split(",") if not _NEUTRAL.fullmatch(term))
    return terms.rpartition("::")[2], flags  # libpfm puts the processor first: skl::


def _vendors_of(unit: str, base: str) -> frozenset[str]:
    by_unit = (vendors for start, vendors in _UNIT_VENDORS.items() if unit.startswith(start))
    has_umask = re.fullmatch(r"\w+\.[\w.]+", base)  # Arm's events have none
    return frozenset(next(by_unit, {"intel", "amd"} if has_umask else ANY_VENDOR))


def _key(name: str) -> tuple[str, bool]:
    """The spelling under which an alias is looked up, and whether it is a raw code."""
    name = name.strip().lower()
    if raw := _RAW_CODE.fullmatch(name):
        code = int(raw[1], 16) if raw[1] else int(raw[2])
        return f"r{code & ~_CONTROL_BITS if code >> 20 in (4, 5) else code:x}", True
    return re.sub(r"[-_.:\s]+", "_", name), False


@cache
def _aliases() -> dict[str, _Alias]:
    return {
        _key(row["alias"])[0]: _Alias(
            row["meaning"], rank, frozenset((row["vendors"] or "").split()) or ANY_VENDOR
        )
        for rank, row in enumerate(facts("event_aliases.csv"))
    }
