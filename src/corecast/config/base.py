"""The parts that every section of the config shares."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=80)]
"""Text that becomes a folder name."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


def _distinct(values: list[object]) -> list[object]:
    return list(dict.fromkeys(values))


Distinct = AfterValidator(_distinct)
"""Marks a list in which naming something twice means the same as once."""
