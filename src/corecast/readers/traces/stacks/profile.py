"""Samples of a program's call stacks. Each distinct stack and each function is held once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

UNKNOWN, KERNEL, JIT = "[unknown]", "[kernel]", "[jit]"
FUNCTIONS = ["function", "module", "origin"]
"""A module is a file's name without its folder. The origin is one of these:"""
PROGRAM = "program"
"""The root of each stack, which has the name of its thread and no module."""
BASE = "base"
"""The kernel, the C library and the loader, which every program runs."""
LIBRARY = "library"
"""Other code that came with the system or with a package."""
STANDARD = "standard"
"""The standard library of C++, Rust or Go, which is compiled into the program."""
NATIVE = "native"
MANAGED = "managed"
"""Named by a runtime, such as Python or the JVM, in a perf map."""
BUNDLED = "bundled"
"""The same, but a part of that runtime or of its standard library."""


@dataclass(frozen=True)
class Stacks:
    functions: pd.DataFrame
    frames: np.ndarray
    """Rows of `functions`: one stack after the other, each from its program to its leaf."""
    starts: np.ndarray
    """Each stack's place in `frames`, and their end."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def owners(self) -> np.ndarray:
        """The stack of each of the `frames`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    @property
    def programs(self) -> np.ndarray:
        return self.frames[self.starts[:-1]]

    @property
    def leaves(self) -> np.ndarray:
        return self.frames[self.starts[1:] - 1]

    def only(self, kept: np.ndarray) -> "Stacks":
        """With some of the frames, among which each stack must have one."""
        counts = np.bincount(self.owners[kept], minlength=len(self))
        return Stacks(self.functions, self.frames[kept], np.r_[0, counts.cumsum()])

    def distinct(self) -> tuple["Stacks", np.ndarray]:
        """Without repeats, and where each stack went."""
        offsets, frames = 4 * self.starts.astype(np.int64), self.frames.astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(frames)]
        encoded = pa.Array.from_buffers(pa.large_binary(), len(self), buffers).dictionary_encode()
        _, ends, values = encoded.dictionary.buffers()
        starts = np.frombuffer(ends, np.int64, len(encoded.dictionary) + 1) // 4
        found = Stacks(self.functions, np.frombuffer(values, np.int32, starts[-1]), starts)
        return found, encoded.indices.to_numpy()


@dataclass(frozen=True)
class Profile:
    stacks: Stacks
    samples: pd.DataFrame
    """The `interval`, the `stack`, and what each stands for: CPU `seconds`, and a `weight` in
    samples at the highest rate."""
    waits: pd.DataFrame
    """The `interval` and the `stack` of each time that a thread left its CPU, in order. The stack
    is -1 where the thread was forced to, or where perf skipped some. The wait counts from
    `since` to `until`, in intervals from the start of its own."""
    doubt: str = ""
    """What the samples cannot show."""
    exit_codes: tuple[int, ...] = ()
    """Of the runs that failed."""


def joined(profiles: Sequence[Profile], first_intervals: Sequence[int]) -> Profile:
    """One after the other, with the same numbers for the same functions."""
    tables = [profile.stacks.functions for profile in profiles]
    functions = pd.concat(tables, ignore_index=True)
    number = functions.groupby(FUNCTIONS[:2], sort=False).ngroup().to_numpy(np.int32)
    own = np.split(number, np.cumsum(list(map(len, tables)))[:-1])
    frames = [of[profile.stacks.frames] for of, profile in zip(own, profiles, strict=True)]
    depths = np.concatenate([np.diff(profile.stacks.starts) for profile in profiles])
    functions = functions.drop_duplicates(FUNCTIONS[:2], ignore_index=True)
    stacks, moved = Stacks(functions, np.concatenate(frames), np.r_[0, depths.cumsum()]).distinct()
    places = np.split(moved, np.cumsum([len(profile.stacks) for profile in profiles])[:-1])

    def shifted(name: str) -> pd.DataFrame:
        rows = zip((getattr(p, name) for p in profiles), places, first_intervals, strict=True)
        parts = (
            table.assign(stack=np.r_[at, -1][table["stack"]], interval=table["interval"] + first)
            for table, at, first in rows
        )
        return pd.concat(parts, ignore_index=True)

    doubt = max(profile.doubt for profile in profiles)
    failures = tuple(code for profile in profiles for code in profile.exit_codes)
    return Profile(stacks, shifted("samples"), shifted("waits"), doubt, failures)
