"""What an advisor was built from, and whether that has changed since.

The record is a JSON object. `tables` has the SHA-256 of each data table, by its path below the
results folder. `files` has the hash, size and time of each of the user's own files, by its path
from the folder of the run, and `patterns` is how the config named those.

The config itself is noted in the study's marker, whenever a run finds or makes the advisor current.
So a run ends the remark about an edit even if the edit leaves it nothing to do.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from corecast import rerun
from corecast.errors import InputError
from corecast.outputs import read_marker
from corecast.paths import file_digest, file_stamp
from corecast.sources.local import expand
from corecast.sources.manifest import Entry

ADVISOR_CONFIG = "advisor_config"
"""The marker's key for a `config_record`."""
_DATA_KEYS = ("catalogs", "suites", "cloud", "since_year")
_LISTS_OF_SOURCES = ("catalogs", "files", "results", "prices")
_WITHOUT_EFFECT = ("credit", "delay_s")
# As in corecast.config, which takes too long to import.
_DEFAULTS = {"since_year": 2011, "study": True, "configuration_key": "machine"}


def record(
    results: Path, tables: Iterable[str], entries: Iterable[Entry], patterns: list[str]
) -> dict[str, Any]:
    local = (entry for entry in entries if entry.path == entry.origin)
    return {
        "tables": {str(Path(path).relative_to(results)): file_digest(path) for path in tables},
        "files": {entry.path: [entry.sha256, *_stamp_if_as_read(entry)] for entry in local},
        "patterns": patterns,
    }


def config_record(recipe: dict[str, Any], run: Path) -> dict[str, Any] | None:
    """What a config says of the advisor's data, and the hashes that spare reading it again."""
    hashes, values = _hashes(recipe, run), rerun.config_values(recipe, run)
    if values is None or not isinstance(cpu := values.get("cpu") or {}, dict):
        return None
    data = {key: cpu.get(key) for key in _DATA_KEYS}
    return {"recipe": recipe, "hashes": hashes, "name": values.get("name") or "mine", "data": data}


def changes(results: Path, built_from: dict[str, Any]) -> Iterator[str]:
    """What is no longer as it was. An advisor that has been moved without its data has none."""
    run, now = rerun.run_folder(results) or results.resolve().parent.parent, set()
    yield from _config_changes(read_marker(results), run)
    for pattern in built_from.get("patterns", []):
        with suppress(InputError):
            now |= set(map(Path, expand(pattern, run)))
    before = {run / name: (name, facts) for name, facts in built_from.get("files", {}).items()}
    for path, (name, (digest, *stamp)) in before.items():
        if path in now and file_stamp(path) != stamp and file_digest(path) != digest:
            yield f"{name} has changed"
        elif now and path not in now:
            yield f"{name} is gone"
    for path in sorted(now - set(before)):
        yield f"{path.name} is new"
    for name, digest in built_from.get("tables", {}).items():
        if (results / name).is_file() and file_digest(results / name) != digest:
            yield f"{name} has changed"


def _config_changes(marker: dict[str, Any], run: Path) -> Iterator[str]:
    then, recipe = marker.get(ADVISOR_CONFIG), marker.get("recipe")
    if not (then and recipe) or (then["recipe"], then["hashes"]) == (recipe, _hashes(recipe, run)):
        return
    now = config_record(recipe, run)
    # Under another name, the config is another study's.
    if now and now["name"] == then["name"]:
        before, after = (_meaning(config["data"], run) for config in (then, now))
        place = ", ".join(recipe["files"]) or "the config"
        for key in _DATA_KEYS:
            if before.get(key) != after.get(key):
                yield f"cpu.{key} has changed in {place}"


def _hashes(recipe: dict[str, Any], run: Path) -> list[str] | None:
    with suppress(InputError):
        return [file_digest(path) for path in rerun.config_files(recipe, run)]
    return None


def _meaning(value: Any, run: Path, key: str = "") -> Any:
    """Part of a config without its defaults and notes, and with files in place of patterns."""
    if isinstance(value, dict):
        parts = {k: _meaning(v, run, k) for k, v in value.items() if k not in _WITHOUT_EFFECT}
        return {k: v for k, v in parts.items() if v not in (None, [], {}, _DEFAULTS.get(k))}
    if not isinstance(value, list):
        return value
    items: list[Any] = []
    for item in value:
        is_a_pattern = key in _LISTS_OF_SOURCES and isinstance(item, str)
        items += _files(item, run) if is_a_pattern else [_meaning(item, run)]
    return list(dict.fromkeys(json.dumps(item, sort_keys=True) for item in items))


def _files(pattern: str, run: Path) -> list[str]:
    with suppress(InputError):
        return [os.path.realpath(path) for path in expand(pattern, run)]
    return [pattern]


def _stamp_if_as_read(entry: Entry) -> list[int]:
    """A stamp spares reading a file that nobody has written to. One saved since gets none."""
    stamp = file_stamp(entry.path)
    with suppress(InputError):
        return stamp if file_digest(entry.path) == entry.sha256 else []
    return []
