"""What an event's name means, whichever vendor or tool spelled it."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from corecast.paths import RESOURCES

# Only the cores' own units: `arm_dsu_0/cycles/` counts something else.
_CORE_UNIT = re.compile(
    r"(cpu|cpu_core|cpu_atom|cpu_lowpower|armv\d\w*|apple_\w+_pmu)/([^/]+)/(\w*)", re.IGNORECASE
)
_UNCORE = re.compile(r"unc_|(?!msr/)\w+/|(duration|user|system)_time$", re.IGNORECASE)
_MODIFIERS = re.compile(r"(.+):([ukhIGHpPSDWebR]+|(?i:user|sup))")
_RAW_CODE = re.compile(r"(?:r|event=0x)0*([0-9a-f]+)(?:,umask=(?:0x)?0+)?")
_SCOPES = ("", "u", "k")


@dataclass(frozen=True)
class Event:
    name: str  # without the core type, so that the rows of a hybrid processor share it
    core_type: str
    meaning: str  # cycles, instructions, reference_cycles, or empty
    scope: str  # u for user code only, k for the kernel only, empty for both
    rank: int  # among aliases, the lowest is preferred


@cache
def parse(spelling: str) -> Event:
    name, core_type = spelling, ""
    if unit := _CORE_UNIT.fullmatch(spelling):
        core_type = unit[1].lower()
        name = f"{unit[2]}:{unit[3]}" if unit[3] else unit[2]
    modified = _MODIFIERS.fullmatch(name)
    base, flags = modified.groups() if modified else (name, "")
    flags = {"user": "u", "sup": "k"}.get(flags.lower(), flags)
    scope = "".join(flag for flag in "uk" if flag in flags).replace("uk", "")
    meaning, rank = _aliases().get(_key(base), ("", 0))
    # Bare terms such as `event=0xd1` say nothing without their unit.
    return Event(spelling if "=" in name else name, core_type, meaning, scope, rank)


def choose(names: Iterable[str]) -> tuple[str | None, str | None]:
    """The events that stand for cycles and instructions: a pair that counts the same code."""
    listed = list(names)

    def candidates(meaning: str) -> Sequence[str | None]:
        found: list[str | None] = [name for name in listed if parse(name).meaning == meaning]
        return found or [None]

    def preference(pair: tuple[str | None, ...]) -> tuple[int, ...]:
        events = [parse(name) for name in pair if name]
        scopes = [_SCOPES.index(event.scope) for event in events]
        return len(set(scopes)), sum(scopes), sum(event.rank for event in events)

    return min(product(candidates("cycles"), candidates("instructions")), key=preference)


def is_uncore(name: str) -> bool:
    """Whether the name says that the event belongs to no single CPU."""
    return bool(_UNCORE.match(name)) and not parse(name).core_type


def _key(name: str) -> str:
    name = name.strip().lower()
    raw = _RAW_CODE.fullmatch(name)
    return f"r{raw[1]}" if raw else re.sub(r"[-_.:\s]+", "_", name)


@cache
def _aliases() -> dict[str, tuple[str, int]]:
    with (RESOURCES / "event_aliases.csv").open(encoding="utf-8") as file:
        rows = enumerate(csv.DictReader(file))
        return {_key(row["alias"]): (row["meaning"], rank) for rank, row in rows}
