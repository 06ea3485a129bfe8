"""The config's sources, resolved into groups of files that are read together.

Every group (the catalogs, one suite, one trace) has its own manifest, so that a change to one file
travels down only that group's path through the workflow.
"""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import ValidationError

from corecast.config.root import Config
from corecast.config.sources import Crawl, Example, Git, Pages, Pinned, PinnedList, Source, SpecOrg
from corecast.errors import InputError
from corecast.paths import WORKFLOW_ROOT, file_digest, file_stamp, slug
from corecast.sources.local import expand, listed

Item = dict[str, Any]
"""One resolved source, with a `path`, `url`, `git`, `example` or `crawl` key."""

_ENDINGS = {".gz", ".bz2", ".xz", ".csv", ".tsv", ".txt", ".dat", ".json", ".jsonl", ".log"}
_ENDINGS |= {".parquet", ".xlsx", ".out", ".perf"}
_NOTES = {"credit": "", "retrieved": None}


class Groups:
    def __init__(self, config: Config) -> None:
        self.items: dict[str, list[Item]] = {"catalogs": resolve(config.cpu.catalogs)}
        for suite in config.cpu.suites:
            self.items[f"suites/{suite.name}"] = resolve(suite.files)
        self.items["cloud/results"] = resolve(config.cpu.cloud.results)
        self.items["cloud/prices"] = resolve(config.cpu.cloud.prices)
        self.crawls = {
            i["crawl"]: i for group in self.items.values() for i in group if "crawl" in i
        }
        """Each crawl by its name. Groups that name the same crawl share it."""
        if any(isinstance(source, Crawl) for source in config.phases.traces):
            raise InputError("phases.traces: a crawl brings no traces. Name files or downloads.")
        if any(isinstance(source, Git) for source in config.phases.traces):
            raise InputError("phases.traces: takes no git source. Name files or downloads.")
        self.traces: dict[str, str] = {}
        """The name of each trace, by its folder name."""
        for name, item in _name_traces(resolve(config.phases.traces)).items():
            self.traces[trace_folder(name)] = name
            self.items[f"traces/{trace_folder(name)}"] = [item]
        # Snakemake asks for a job's params several times, and a trace can be gigabytes.
        self._planned: dict[str, tuple[list[int], str]] = {}

    def digest(self, path: str) -> str:
        """Of a file of the user's, as it was when the run was planned."""
        if path not in self._planned:
            self._planned[path] = file_stamp(path), file_digest(path)
        return self._planned[path][1]

    def changed_since_planning(self) -> list[str]:
        return [
            path
            for path, (stamp, digest) in self._planned.items()
            if file_stamp(path) != stamp
            if not os.access(path, os.R_OK) or file_digest(path) != digest
        ]

    def named(self, key: str, group: str | None = None) -> list[str]:
        """Each `path`, `example` or `crawl` of one group, or of all."""
        groups = [self.items[group]] if group else self.items.values()
        return [item[key] for items in groups for item in items if key in item]

    def retrieval_dates(self, group: str) -> dict[str, str | None]:
        return {item["url"]: item["retrieved"] for item in self.items[group] if "url" in item}

    def fingerprinted(self, group: str) -> list[Item]:
        """The group's items, each local file with the hash of its content."""
        return [
            {**item, "sha256": self.digest(item["path"])} if "path" in item else item
            for item in self.items[group]
        ]


def trace_folder(name: str) -> str:
    # Snakemake takes a wildcard that ends by repeating itself for endless recursion.
    return slug(name + " " * bool(re.search(r"(.+)\1{19}$", name[-80:])))


def named_one_by_one(sources: Iterable[Source]) -> list[str]:
    """Paths and URLs as the config writes them. A file in a folder or a glob is not among them."""
    return [source if isinstance(source, str) else getattr(source, "url", "") for source in sources]


def resolve(sources: Iterable[Source]) -> list[Item]:
    """One item per file or crawl, in the config's order; one named twice counts once."""
    items: dict[object, Item] = {}
    for source in sources:
        for item in _items(source):
            same = Path(item["path"]).resolve() if "path" in item else repr(item | _NOTES)
            items.setdefault(same, item)
    return list(items.values())


def _items(source: Source) -> Iterator[Item]:
    match source:
        case str():
            for path in expand(source):
                if not os.access(path, os.R_OK):
                    raise InputError(f"{path}: cannot be read. Check its permissions.")
                yield {"path": path}
        case PinnedList():
            yield from (pin.model_dump() for pin in _pins(source))
        case Git():
            lists = _lists(source.path_list) if source.path_list else []
            more = [" ".join(words) for path in lists for _, words in listed(path)]
            yield source.model_dump(exclude={"path_list"}) | {"paths": [*source.paths, *more]}
        case Pages():
            urls = [*source.pages, *(_urls_in(source.page_list) if source.page_list else [])]
            if not urls:
                raise InputError("a source of `pages` names no page. Add a URL, or remove it.")
            yield _crawl(urls[0], source.model_dump(exclude={"page_list"}) | {"pages": urls})
        case SpecOrg():
            yield _crawl(source.spec_org, source.model_dump(mode="json"))
        case Pinned() | Example():
            yield source.model_dump()


def _lists(pattern: str) -> list[str]:
    """The user's own lists, or else one that comes with corecast."""
    shipped = WORKFLOW_ROOT / pattern
    return expand(pattern if Path(pattern).exists() or not shipped.exists() else str(shipped))


def _pins(source: PinnedList) -> Iterator[Pinned]:
    for path in _lists(source.pinned_list):
        for number, (url, *rest) in listed(path):
            try:
                yield Pinned(url=url, sha256=" ".join(rest), git_blob=None, credit=source.credit)
            except ValidationError:
                problem = "write a URL, a space and its SHA-256."
                raise InputError(f"{path}, line {number}: {problem}") from None


def _urls_in(pattern: str) -> Iterator[str]:
    for path in expand(pattern):
        for number, words in listed(path):
            try:
                (url,) = Pages.model_validate({"pages": words}).pages
            except ValueError:
                raise InputError(f"{path}, line {number}: write one URL on a line.") from None
            yield url


def _crawl(url: str, settings: Item) -> Item:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]
    return {"crawl": f"{slug(str(urlsplit(url).hostname))}-{digest}", **settings}


def _name_traces(items: list[Item]) -> dict[str, Item]:
    """Name each trace after its file, with as much of the path as tells it from the others."""
    paths = [PurePosixPath(_location(item)) for item in items]
    names = [_stem(path) for path in paths]
    for depth in range(1, max((len(path.parts) for path in paths), default=0) + 1):
        # Names become folders, and some file systems ignore letter case.
        uses = Counter(name.lower() for name in names)
        names = [
            name if uses[name.lower()] == 1 else str(PurePosixPath(*path.parts[-depth:]))
            for name, path in zip(names, paths, strict=True)
        ]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"phases.traces: two traces have the path {twice[0]}. Remove one.")
    return dict(zip(names, items, strict=True))


def _location(item: Item) -> str:
    if "url" in item:
        return unquote(item["url"].partition("://")[2].partition("?")[0])
    return os.fsencode(item.get("path") or item["example"]).decode(errors="backslashreplace")


def _stem(path: PurePosixPath) -> str:
    while path.suffix.lower() in _ENDINGS:
        path = path.with_suffix("")
    return path.name
