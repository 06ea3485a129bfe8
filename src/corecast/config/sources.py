"""The ways in which a config can name a file."""

from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from corecast.config.base import Section


class Pinned(Section):
    url: str = Field(pattern=r"^https?://", description="Where to download the file.")
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    git_blob: str | None = Field(None, pattern=r"^[0-9a-fA-F]{40}$")
    credit: str = ""

    @model_validator(mode="after")
    def _has_one_hash(self) -> Self:
        if (self.sha256 is None) == (self.git_blob is None):
            raise ValueError("a download needs exactly one of sha256 and git_blob")
        return self


class PinnedList(Section):
    pinned_list: str = Field(description="A file with one URL and its SHA-256 on each line.")
    credit: str = ""


class Example(Section):
    example: str = Field(description="A file of the synthetic example.")


_KEYS = ("pinned_list", "example")


def _kind(source: Any) -> str | None:
    if isinstance(source, str):
        return "<path>"
    if isinstance(source, dict | Section):
        return next((f"<{key}>" for key in _KEYS if key in dict(source)), "<url>")
    return None


Source = Annotated[
    Annotated[str, Tag("<path>")]
    | Annotated[Pinned, Tag("<url>")]
    | Annotated[PinnedList, Tag("<pinned_list>")]
    | Annotated[Example, Tag("<example>")],
    Discriminator(
        _kind,
        custom_error_type="source",
        custom_error_message="a source is a path, a glob or {url: ..., sha256: ...}",
    ),
]
