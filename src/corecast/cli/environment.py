"""The environment in which a user's command runs."""

import os
import sys
from pathlib import Path


def restore_the_environment() -> None:
    """corecast limits its own threads, and Python may change its locale. The command must not."""
    if sys.platform == "linux":
        pairs = Path("/proc/self/environ").read_bytes().split(b"\0")
        os.environb.clear()
        os.environb.update(pair.partition(b"=")[::2] for pair in pairs if pair[:1] not in b"=")
