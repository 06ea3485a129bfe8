"""Telling corecast's own files from the user's.

Every folder that corecast fills holds a hidden marker, a JSON object whose `outputs` are the names
in that folder that it wrote.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from corecast.paths import write_text

MARKER = ".corecast.json"
STUDY_OUTPUTS = [
    *("report.html", "findings.txt", "advisor", "cpu", "data", "phases", "figures"),
    *("sources", "crawls", "synthetic", "logs", "benchmarks", "receipts", "checks", "earlier"),
]


def read_marker(folder: Path) -> dict[str, Any]:
    """Empty for a folder that is not corecast's."""
    with suppress(OSError, ValueError):
        marker = json.loads((folder / MARKER).read_bytes())
        if isinstance(marker, dict) and "outputs" in marker:
            return marker
    # A study that was copied without its hidden files, or that release 0.1 made.
    if (folder / "sources").is_dir() and folder.absolute().parent.name == "results":
        return {"outputs": STUDY_OUTPUTS, "synthetic": (folder / "synthetic").is_dir()}
    return {}


def write_marker(folder: Path, outputs: Any, **facts: Any) -> None:
    write_text(folder / MARKER, json.dumps({"outputs": outputs, **facts}))
