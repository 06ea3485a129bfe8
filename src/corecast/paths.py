"""Where the workflow's own files are, and how to tell that a file has changed."""

import hashlib
import os
import re
from pathlib import Path

from corecast.errors import InputError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a checkout has it two levels up.
WORKFLOW_ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESOURCES = WORKFLOW_ROOT / "resources"


def public_advisor_note() -> Path:
    """The file that says where the public advisor was last built, so that any folder finds it."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "corecast/public")


def file_digest(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be opened ({error.strerror}). Check the path.") from error


def file_stamp(path: str | Path) -> list[int]:
    """Differs after any write, even one that is undone. Empty for a file that is gone."""
    try:
        status = Path(path).stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def slug(name: str) -> str:
    """A file name for any text; different names never share one."""
    plain = re.sub(r"[^A-Za-z0-9._-]+", "_", name).strip("._-")[:80]
    if plain == name:
        return name
    return f"{plain or 'x'}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"
