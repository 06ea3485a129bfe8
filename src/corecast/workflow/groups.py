"""The config's sources, resolved into groups of files that are read together.

Every group (the catalogs, one suite, one trace) has its own manifest, so that a change to one file
travels down only that group's path through the workflow.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from corecast.config.root import Config
from corecast.config.sources import Example, Pinned, PinnedList, Source
from corecast.errors import InputError
from corecast.paths import WORKFLOW_ROOT, slug
from corecast.sources.local import expand
from corecast.sources.manifest import file_digest
from corecast.sources.pinned import Pin, read_pin_list

Item = dict[str, Any]
"""One resolved source, with a `path`, `url` or `example` key."""

_ENDINGS = {".gz", ".bz2", ".xz", ".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".log"}
_ENDINGS |= {".parquet", ".xlsx", ".out", ".perf"}


class Groups:
    def __init__(self, config: Config) -> None:
        self.items: dict[str, list[Item]] = {"catalogs": resolve(config.cpu.catalogs)}
        for suite in config.cpu.suites:
            self.items[f"suites/{suite.name}"] = resolve(suite.files)
        self.traces: dict[str, str] = {}
        """The name of each trace, by its folder name."""
        for name, item in _name_traces(resolve(config.phases.traces)).items():
            self.traces[slug(name)] = name
            self.items[f"traces/{slug(name)}"] = [item]

    def fingerprinted(self, group: str) -> list[Item]:
        """The group's items, each local file with the hash of its content."""
        return [
            {**item, "sha256": file_digest(item["path"])} if "path" in item else item
            for item in self.items[group]
        ]


def resolve(sources: Iterable[Source]) -> list[Item]:
    """One item per file, in the config's order; a file named twice counts once."""
    items = (item for source in sources for item in _items(source))
    return list({repr(item): item for item in items}.values())


def _items(source: Source) -> Iterator[Item]:
    match source:
        case str():
            yield from ({"path": path} for path in expand(source))
        case PinnedList():
            shipped = WORKFLOW_ROOT / source.pinned_list
            own = Path(source.pinned_list).exists() or not shipped.exists()
            for path in expand(source.pinned_list if own else str(shipped)):
                for pin in read_pin_list(Path(path)):
                    yield {**vars(pin), "credit": source.credit}
        case Pinned() | Example():
            yield source.model_dump()


def _name_traces(items: list[Item]) -> dict[str, Item]:
    """Name each trace after its file, with as much of the path as tells it from the others."""
    paths = [PurePosixPath(_location(item)) for item in items]
    names = [_stem(path) for path in paths]
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        uses = Counter(names)
        names = [
            name if uses[name] == 1 else "/".join(path.parts[-depth:])
            for name, path in zip(names, paths, strict=True)
        ]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"phases.traces: two traces have the path {twice[0]}. Remove one.")
    return dict(zip(names, items, strict=True))


def _location(item: Item) -> str:
    return item.get("path") or item.get("example") or Pin(item["url"]).url_path


def _stem(path: PurePosixPath) -> str:
    while path.suffix.lower() in _ENDINGS:
        path = path.with_suffix("")
    return path.name
