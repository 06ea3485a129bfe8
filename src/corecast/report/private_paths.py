"""Pages get passed on, so they name the user's files without the folders above them."""

import re
from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any


def without_folders(paths: Iterable[str]) -> Callable[[Any], Any]:
    """A function that cuts the folders of the absolute ones among `paths` out of any text."""
    folders = {str(PurePath(path).parent) for path in paths if path.startswith(("/", "~"))} - {"/"}
    longest_first = sorted(folders - {"."}, key=len, reverse=True)
    pattern = re.compile(rf"(?<![\w./:-])({'|'.join(map(re.escape, longest_first))})/")

    def cut(value: Any) -> Any:
        # Markup is text that is escaped already, and has to keep its type.
        return pattern.sub("…/", value) if longest_first and type(value) is str else value

    return cut


def each_text(value: Any, change: Callable[[Any], Any]) -> Any:
    """A config with `change` applied to every value."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    return [each_text(item, change) for item in value] if isinstance(value, list) else change(value)
