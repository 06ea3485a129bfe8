"""A run deletes only what it has made. Whatever else is in its way moves to earlier/."""

import os
import shutil
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from pathlib import Path

from corecast.outputs import writing_to


def set_aside(results: Path, paths: Sequence[Path]) -> Path:
    """Move the paths to a folder named after this moment, and return that."""
    moment = f"{datetime.now():%Y-%m-%d_%H%M%S}"
    folders = (results / "earlier" / (f"{moment}-{n}" if n > 1 else moment) for n in count(1))
    names = [path.relative_to(results) for path in paths]
    folder = next(f for f in folders if not any(os.path.lexists(f / name) for name in names))
    with writing_to(folder):
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(results / name, folder / name)
    return folder


def rescue(results: Path, paths: Sequence[Path]) -> str:
    """The same for files that are not known to be as corecast wrote them. Returns a remark."""
    more = f" and {len(paths) - 1:,} more" * (len(paths) > 1)
    return f"Moved {paths[0]}{more} to {set_aside(results, paths)}, in case it holds work of yours."
