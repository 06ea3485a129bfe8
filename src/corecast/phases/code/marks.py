"""The frames of a stack that tell where its program is.

Every stage of a program copies memory and calls the kernel, and every Python function runs the
interpreter. So a stack is marked only by its most telling kind of frames, and its time is charged
to the innermost of those. Shares of these stand where SimPoint has those of basic blocks (Sherwood
et al., 2002).
"""

import re

import numpy as np
import pandas as pd

from corecast.readers.traces.stacks.profile import (
    BASE,
    BUNDLED,
    LIBRARY,
    MANAGED,
    PROGRAM,
    STANDARD,
    UNKNOWN,
    Profile,
    Stacks,
)

_ROOT, _BASE, _UNNAMED, _STANDARD, _NAMED, _BUNDLED, _MANAGED = range(7)
"""Kinds of frames, from the least telling."""
ENTRIES = r"main|_start|<module>|main\.main|\w+::main|.*\.main\(java.*"
"""Where a program starts. That tells no more than its standard library does."""
_RUNTIMES = re.compile(r"lib(m|mvec|stdc\+\+|c\+\+\w*|gomp|omp)[.-]")
"""Libraries that compilers add to a program, whose functions serve any stage."""
_STRIPPED = 2
"""A program is stripped if so many times more of its time has frames without names than with."""
_LEAST_SHARES = (0.002, 0.01, 0.05, 0.25, 1)
"""A rare place is described by ever more common functions, until it is common itself."""
_LEAST_PLACE, _LEAST_SAMPLES = 0.003, 5
"""A place needs this share of the samples, and so many, or its count would be mostly chance."""


def marks_of(profile: Profile) -> Stacks:
    """The same stacks with only their program and their marks. The leaf is what is charged.

    A function without a name stands for its module, and so does every function of a stripped
    program: which few of those have names is chance.
    """
    stacks = profile.stacks
    functions, modules = _with_modules(stacks.functions)
    is_runtime = functions["module"].str.match(_RUNTIMES).to_numpy()
    origin, is_unnamed = functions["origin"], functions["function"] == UNKNOWN
    by_origin = {PROGRAM: _ROOT, BASE: _BASE, STANDARD: _STANDARD, BUNDLED: _BUNDLED}
    kinds = origin.map(by_origin | {MANAGED: _MANAGED}).fillna(_NAMED).to_numpy(np.int8, copy=True)
    kinds[is_unnamed & (kinds > _BASE)], kinds[is_runtime] = _UNNAMED, _BASE
    kinds -= functions["function"].str.fullmatch(ENTRIES).to_numpy() & np.isin(
        kinds, [_NAMED, _MANAGED]
    )
    frames, owner, firsts = stacks.frames, stacks.owners, stacks.starts[:-1]
    kind = kinds[frames]
    best = np.maximum.reduceat(kind, firsts)
    seconds = np.bincount(profile.samples["stack"], profile.samples["seconds"], len(stacks))
    unnamed, named = (
        np.bincount(stacks.programs, seconds * has, len(functions))
        for has in (np.logical_or.reduceat(kind == _UNNAMED, firsts), best > _UNNAMED)
    )
    is_stripped = ((unnamed >= _STRIPPED * named) & (unnamed > 0))[stacks.programs]

    def innermost(is_eligible: np.ndarray) -> np.ndarray:
        """Each stack's last such frame, or else its program."""
        places = np.where(is_eligible, np.arange(len(frames), dtype=np.int32), 0)
        return np.maximum(np.maximum.reduceat(places, firsts), firsts)

    kept = (kind == best[owner]) & (kind > _UNNAMED) & ~is_stripped[owner]
    # Without a name from the program itself, the library at work has to do.
    is_library = (
        functions["module"].str.contains(".so", regex=False) & (origin != BASE)
    ).to_numpy()
    last = innermost((kind >= _UNNAMED) | is_runtime[frames])
    kept[last[np.where(is_stripped, is_library[frames[last]], best == _UNNAMED)]] = True
    kept[innermost(~is_unnamed.to_numpy()[frames])[~is_stripped & (best == _BASE)]] = True
    last = innermost(kind >= _UNNAMED)
    kept[last[~is_stripped & np.isin(best, [_STANDARD, _NAMED]) & is_library[frames[last]]]] = True
    kept[firsts] = True
    frames = np.where(is_stripped[owner], modules[frames], frames)
    return Stacks(functions, frames, stacks.starts).only(kept)


def _with_modules(functions: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """With a row for each module's unnamed code, and each function's such row. Programs stay."""
    whole = functions.assign(
        function=functions["function"].where(functions["module"] == "", UNKNOWN)
    )
    both = pd.concat([functions, whole], ignore_index=True)
    keys = ["function", "module"]
    added = both[len(functions) :][~both.duplicated(keys)[len(functions) :]]
    table = pd.concat([functions, added], ignore_index=True)
    rows = pd.Series(table.index, pd.MultiIndex.from_frame(table[keys]))
    return table, rows[~rows.index.duplicated()][pd.MultiIndex.from_frame(whole[keys])].to_numpy()


def once_each(stacks: Stacks) -> Stacks:
    """Without the inner calls of a recursion, so that a sample counts once for each function."""
    keys = stacks.owners.astype(np.int64) * len(stacks.functions) + stacks.frames
    return stacks.only(~pd.Index(keys).duplicated())


def places_of(marks: Stacks, samples: np.ndarray) -> np.ndarray:
    """A number from 0 for each stack, equal for those with the same common marks. Each has so many
    `samples`."""
    marks, total = once_each(marks), samples.sum()
    shares = np.bincount(marks.frames, samples[marks.owners], len(marks.functions)) / total
    # A sum of random numbers identifies a set.
    keys = np.random.default_rng(0).integers(0, 1 << 62, len(shares), np.int64)
    places, is_open = np.zeros(len(marks), np.int64), np.ones(len(marks), bool)
    for least in _LEAST_SHARES:
        is_common = (shares >= max(least, _LEAST_SAMPLES / total)) | is_program(marks)
        sets = np.add.reduceat((keys * is_common)[marks.frames], marks.starts[:-1])
        places[is_open] = sets[is_open]
        codes = pd.factorize(places)[0]
        is_open = np.bincount(codes, samples)[codes] < max(_LEAST_PLACE * total, _LEAST_SAMPLES)
    places[is_open] = 0
    return pd.factorize(places)[0]


def is_program(stacks: Stacks) -> np.ndarray:
    return (stacks.functions["origin"] == PROGRAM).to_numpy()


def is_borrowed(stacks: Stacks) -> np.ndarray:
    """For each function, whether it came with the system or a package."""
    return stacks.functions["origin"].isin([BASE, LIBRARY, STANDARD, BUNDLED]).to_numpy()
