"""Filling the pages under `templates/`, in which every value is escaped and so stays text."""

import base64
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2


@dataclass(frozen=True)
class Picture:
    caption: str
    png: str
    """In base64, for a data URL."""


def render(
    template: str,
    /,
    filters: dict[str, Callable[..., Any]] | None = None,
    finalize: Callable[[Any], Any] | None = None,
    **values: Any,
) -> str:
    """`finalize` gets each value just before it goes into the page."""
    loader = jinja2.PackageLoader("corecast.report")
    pages = jinja2.Environment(loader=loader, autoescape=True, finalize=finalize)
    pages.filters.update(filters or {})
    return pages.get_template(template).render(**values)


def pictures(paths: Iterable[Path]) -> list[Picture]:
    """Figures as `style.save_figures` stored them, in the order of their names."""
    return [
        Picture(
            path.with_suffix(".txt").read_text(encoding="utf-8"),
            base64.b64encode(path.read_bytes()).decode(),
        )
        for path in sorted(paths)
    ]
