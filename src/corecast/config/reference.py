"""docs/reference/config.md, written from the config's classes so that the two agree."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from corecast.config import sources
from corecast.config.models import Model
from corecast.config.root import Config

_OPENING = """# Config reference

A config names only what differs from the defaults below, and an unknown key is an error. One that
names no catalog, suite or trace changes the example instead. Paths are relative to the folder that
you run in. With `--configfile a.yaml b.yaml`, the later file wins: mappings merge, and lists are
replaced.
"""
_SOURCES = """
## Sources

Wherever a config lists files, an entry is a path, a folder, a glob or one of these mappings.
[Sources](sources.md) explains them.
"""
_SOURCE_KINDS: dict[str, type[BaseModel]] = {
    "A pinned download": sources.Pinned,
    "A list of pinned downloads": sources.PinnedList,
    "Files of a git commit": sources.Git,
    "A crawl of spec.org": sources.SpecOrg,
    "A list of pages": sources.Pages,
}


def reference_page() -> str:
    kinds = (f"\n### {title}\n{_table(kind)}" for title, kind in _SOURCE_KINDS.items())
    return "".join([_OPENING, *_sections(Config, ""), _SOURCES, *kinds])


def _sections(section: type[BaseModel], path: str) -> Iterator[str]:
    yield f"\n## {f'`{path}`' if path else 'Top level'}\n{_table(section)}"
    if "models" in section.model_fields:
        yield f"\n## Every model's section\n{_table(Model)}"
    for name, field in section.model_fields.items():
        if child := _section_in(field.annotation):
            many = "[]" if get_origin(field.annotation) is list else ""
            yield from _sections(child, f"{path}.{name}{many}".lstrip("."))


def _table(section: type[BaseModel]) -> str:
    rows = ["", "| Key | Default | Meaning |", "|---|---|---|"]
    for name, field in section.model_fields.items():
        is_inherited = Model in section.__bases__ and name in Model.model_fields
        if field.description and not (is_inherited and name not in section.__annotations__):
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
            among = f" One of {', '.join(f'`{c}`' for c in choices)}." if choices else ""
            rows.append(f"| `{name}` | {_default(field)} | {field.description}{among} |")
    return "\n".join(rows) + "\n"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    text = json.dumps(value, ensure_ascii=False).replace('"', "")
    return "" if value in (None, "", []) else f"`{text}`"


def _section_in(annotation: Any) -> type[BaseModel] | None:
    inner = get_args(annotation)[0] if get_origin(annotation) is list else annotation
    return inner if isinstance(inner, type) and issubclass(inner, BaseModel) else None


if __name__ == "__main__":
    print(reference_page(), end="")
