"""Locks between processes, which a kill does not leave behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

__all__ = ["Timeout", "acquire", "held"]


def acquire(path: Path, wait: bool = True) -> BaseFileLock:
    """Take the lock, or without `wait` raise Timeout if another process has it."""
    timeout, lock = -1 if wait else 0, FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout)
        return lock
    except Timeout:
        raise
    except OSError:
        # Lustre and NFS may be mounted without flock. A file with the holder's host and process id
        # then stands in, which a later process on that host reclaims if the holder is dead.
        stand_in = SoftFileLock(f"{path}.pid", thread_local=False)
        stand_in.acquire(timeout)
        return stand_in


@contextmanager
def held(path: Path) -> Iterator[None]:
    lock = acquire(path)
    try:
        yield
    finally:
        lock.release()
