"""Which of a trace's events stand for its cycles and its instructions."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from corecast.readers.traces.events import ANY_VENDOR, parse

_SCOPES = {"": 0, "u": 1, "k": 2}
# A raw code alone is taken for x86's. Arm's two together are no coincidence: on x86, 0x11 and 0x08
# count nothing without a unit mask.
_TELLING_CODES = (({"r3c", "rc0"}, {"intel"}), ({"r11", "r8"}, {"arm"}))


def choose(names: Sequence[str], beside: Sequence[str] = ()) -> tuple[str | None, str | None]:
    """The events that stand for cycles and instructions: a pair that counts the same code.

    The events `beside` them only help to tell the vendor.
    """

    def best_of_each_scope(meaning: str) -> Sequence[str | None]:
        found = [name for name in candidates([*names, *beside], meaning) if name in names]
        best = {parse(name).scope: name for name in reversed(found)}
        return list(best.values()) or [None]

    def preference(pair: tuple[str | None, ...]) -> tuple[object, ...]:
        events = [parse(name) for name in pair if name]
        scopes = [event.scope for event in events]
        return len(set(scopes)), sum(_SCOPES.get(s, 3) for s in scopes), [e.rank for e in events]

    pairs = product(best_of_each_scope("cycles"), best_of_each_scope("instructions"))
    return min(pairs, key=preference)


def metric_basis(names: Sequence[str]) -> str | None:
    """The event by which top-down percentages are weighted. They are shares of pipeline slots."""
    cycles, instructions = choose(names)
    slots = (name for name in names if re.search(r"(?i)\bslots\b", name))
    return cycles or next(slots, instructions)


def candidates(names: Sequence[str], meaning: str) -> list[str]:
    """The names that have this meaning on the trace's processor, the best first."""
    vendors = _vendors(names)
    found = [
        name
        for name in names
        if (event := parse(name)).meaning == meaning and (not event.code or event.vendors & vendors)
    ]
    return sorted(found, key=lambda name: parse(name).rank)


def _vendors(names: Sequence[str]) -> frozenset[str]:
    """Whose processor it may be, going by the names of all events."""
    events = [parse(name) for name in names]
    possible = ANY_VENDOR.intersection(*(event.vendors for event in events if not event.code))
    codes = {event.code for event in events}
    for pair, vendors in _TELLING_CODES:
        if pair <= codes and possible & vendors:
            return frozenset(vendors)
    return possible if possible == {"arm"} else (possible or ANY_VENDOR) - {"arm"}


def fill_gaps(events: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Where the first cycles or instructions were not counted, take those of another group.

    Groups take turns, so tools repeat both events in each. A pair that was counted together is
    preferred, as only its ratio is exact.
    """
    names = list(events)
    cycles, instructions = (
        [
            name
            for name in candidates(names, parse(first).meaning)
            if parse(name).scope == parse(first).scope
            and parse(name).core_type in (parse(first).core_type, "cpu")
        ]
        if first
        else []
        for first in choose(names)
    )
    filled = dict(events)
    for group in (cycles, instructions):
        for name in group[1:]:
            filled[group[0]] = np.where(np.isnan(filled[group[0]]), events[name], filled[group[0]])
    if len(cycles) == len(instructions) > 1:
        for pair in reversed(list(zip(cycles, instructions, strict=True))):
            together = ~np.isnan(events[pair[0]] + events[pair[1]])
            for first, name in zip((cycles[0], instructions[0]), pair, strict=True):
                filled[first] = np.where(together, events[name], filled[first])
    return filled


def merged_names(spellings: Sequence[str]) -> list[str]:
    """Each spelling's column. Core types share one, unless the whole was counted beside them."""
    events = [parse(spelling) for spelling in spellings]
    whole = {event.name for event in events if not event.core_type}
    return [
        spelling if event.core_type and event.name in whole else event.name
        for spelling, event in zip(spellings, events, strict=True)
    ]
