"""The ways in which a config can name a file."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Discriminator, Field, Tag, field_validator, model_validator

from corecast.config.base import Section

_CREDIT = "Who made the data, for the report."


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("an address starts with http:// or https:// and a host")
    return url


Url = Annotated[str, AfterValidator(_web_address)]


class Pinned(Section):
    url: Url = Field(description="Where to download the file.")
    sha256: str | None = Field(
        None, pattern=r"^[0-9a-fA-F]{64}$", description="The file's SHA-256."
    )
    git_blob: str | None = Field(
        None, pattern=r"^[0-9a-fA-F]{40}$", description="Its git blob id, in place of sha256."
    )
    credit: str = Field("", description=_CREDIT)
    retrieved: str | None = Field(
        None,
        pattern=r"^\d{4}-(0[1-9]|1[0-2])(-\d\d)?$",
        description="When a catalog was saved, as 2025-02 or 2025-02-14. It dates the prices.",
    )

    @field_validator("retrieved", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return value.isoformat() if isinstance(value, date) else value

    @model_validator(mode="after")
    def _has_one_hash(self) -> Self:
        if (self.sha256 is None) == (self.git_blob is None):
            raise ValueError("a download needs exactly one of sha256 and git_blob")
        return self


class PinnedList(Section):
    pinned_list: str = Field(description="A file with one URL and its SHA-256 on each line.")
    credit: str = Field("", description=_CREDIT)


def _git_address(url: str) -> str:
    parts = urlsplit(url)
    if not re.fullmatch(r"(https?|git)://[^\s-]\S*", url) or not parts.hostname or parts.password:
        raise ValueError(
            "a git address starts with https://, http:// or git://, and has no password"
        )
    return url


class Git(Section):
    git: Annotated[str, AfterValidator(_git_address)] = Field(
        description="The repository's address."
    )
    commit: str = Field(pattern=r"^[0-9a-fA-F]{40}$", description="The commit's full id.")
    paths: list[str] = Field([], description="Patterns for the files to fetch.")
    path_list: str | None = Field(None, description="A file with one such pattern on each line.")
    sha256: str = Field(
        pattern=r"^[0-9a-fA-F]{64}$", description="The hash of those files' paths and contents."
    )
    only: list[str] = Field(
        [], description="Patterns for the fetched files to use here; by default all."
    )
    credit: str = Field("", description=_CREDIT)

    @model_validator(mode="after")
    def _names_files(self) -> Self:
        if not self.paths and not self.path_list:
            raise ValueError("a git source needs paths or a path_list")
        return self


class Crawl(Section):
    delay_s: float = Field(
        1, ge=0, le=3600, description="Seconds between requests, unless robots.txt asks for more."
    )
    credit: str = Field("", description=_CREDIT)


class SpecOrg(Crawl):
    spec_org: Url = Field(description="An index page of SPEC CPU results to crawl.")
    since: date | None = Field(None, description="Only results submitted on this day or later.")
    until: date | None = Field(None, description="Only results submitted on this day or earlier.")
    system: str | None = Field(
        None, description="Only systems whose name holds this text, in any letter case."
    )
    metric: Literal["speed", "rate"] | None = Field(
        None, description="Only this kind of result; the page of a quarter lists both."
    )
    credit: str = Field("SPEC CPU® results from spec.org", description=_CREDIT)

    @field_validator("since", "until", mode="before")
    @classmethod
    def _is_a_day(cls, value: Any) -> Any:
        if isinstance(value, int | float):  # would pass as seconds since 1970
            raise ValueError("write a day, such as 2024-01-31")
        return value


class Pages(Crawl):
    pages: list[Url] = Field(
        default_factory=list, description="Result or product pages to fetch, by URL."
    )
    page_list: str | None = Field(None, description="A file with one such URL on each line.")


class Example(Section):
    example: str = Field(description="A file of the synthetic example.")


_TAGS = {key: f"<{key}>" for key in ("pinned_list", "git", "spec_org", "pages", "example")}
_TAGS["page_list"] = "<pages>"


def _kind(source: Any) -> str | None:
    if isinstance(source, str):
        return "<path>"
    if isinstance(source, dict | Section):
        return next((tag for key, tag in _TAGS.items() if key in dict(source)), "<url>")
    return None


Source = Annotated[
    Annotated[str, Field(min_length=1), Tag("<path>")]
    | Annotated[Pinned, Tag("<url>")]
    | Annotated[PinnedList, Tag("<pinned_list>")]
    | Annotated[Git, Tag("<git>")]
    | Annotated[SpecOrg, Tag("<spec_org>")]
    | Annotated[Pages, Tag("<pages>")]
    | Annotated[Example, Tag("<example>")],
    Discriminator(
        _kind,
        custom_error_type="source",
        custom_error_message="a source is a path, a glob, {url}, {git}, {spec_org} or {pages}",
    ),
]
