"""A repair of perf.data, without which perf loses the callers of the C library in half of all
programs that another one started.

perf keeps a process's mappings across exec, and unwinds a library from the lowest address at which
it has seen it, which may be the earlier program's. It tells files apart by their inode's
generation, so each mapping's is raised by the number of execs that led to it. The layout is that of
perf_event_open(2).
"""

import mmap
import struct
from collections import Counter
from pathlib import Path

_COMM, _FORK, _MMAP2 = 3, 7, 10
_IS_EXEC, _HAS_BUILD_ID = 1 << 13, 1 << 14
_IN_THE_TRAILER = 1 << 1 | 1 << 2 | 1 << 6 | 1 << 7 | 1 << 9 | 1 << 16
"""The fields at the end of a record: the thread, the time, two ids, the CPU and another id."""
_SECTIONS, _SAMPLE_TYPE, _GENERATION = 24, 24, 56
"""Places in the file's header, in an event's attributes, and in a mapping's record."""


def tell_programs_apart(path: Path) -> None:
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as data:
        attributes, _, at, length = struct.unpack_from("4Q", data, _SECTIONS)
        fields = struct.unpack_from("Q", data, attributes + _SAMPLE_TYPE)[0] & _IN_THE_TRAILER
        records, end = [], min(at + length, len(data))
        while at + 8 <= end and (header := struct.unpack_from("IHH", data, at))[2]:
            kind, flags, size = header
            if kind in (_COMM, _FORK, _MMAP2):
                time = struct.unpack_from("Q", data, at + size - 8 * fields.bit_count() + 8)[0]
                records.append((time, at, kind, flags))
            at += size
        execs = Counter[int]()
        for _, at, kind, flags in sorted(records):
            pid, parent = struct.unpack_from("II", data, at + 8)
            if kind == _FORK:
                execs[pid] = execs[parent]
            elif kind == _COMM:
                execs[pid] += bool(flags & _IS_EXEC)
            elif not flags & _HAS_BUILD_ID:
                # To perf, 0 matches any generation.
                generation = struct.unpack_from("Q", data, at + _GENERATION)[0] + execs[pid] + 1
                struct.pack_into("Q", data, at + _GENERATION, generation % 2**64)
