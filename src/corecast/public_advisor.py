"""Where the public advisor is, so that the commands find it from any folder."""

import os
from contextlib import suppress
from pathlib import Path

from corecast.outputs import WriteError, atomic
from corecast.paths import public_advisor_note


def remembered() -> Path | None:
    """The study's folder, which may be gone."""
    with suppress(OSError, RuntimeError):
        if noted := public_advisor_note().read_bytes().rstrip(b"\n"):
            return Path(os.fsdecode(noted))
    return None


def is_remembered(results: Path) -> bool:
    return (noted := remembered()) is not None and noted.resolve() == results.resolve()


def remember(results: Path, has_public_data: bool) -> list[str]:
    """Note the place of a study named `public`, if it has an advisor. Returns remarks.

    One of other data does not take the place of an advisor that is still there.
    """
    if not _has_an_advisor(results) or is_remembered(results):
        return []
    if (noted := remembered()) and _has_an_advisor(noted) and not has_public_data:
        return [f"In other folders, the advice commands go on using {noted}."]
    try:
        with atomic(public_advisor_note()) as partial:
            partial.write_bytes(os.fsencode(results.absolute()))
    except (WriteError, RuntimeError):  # a home that cannot be written costs only this
        return [f"In other folders, give the advice commands --results {results.absolute()}."]
    instead = f", in place of {noted}" if noted else ""
    return [f"In any folder, the advice commands now use {results.absolute()}{instead}."]


def _has_an_advisor(results: Path) -> bool:
    return os.path.isfile(results / "advisor/advisor.json")  # noqa: PTH113
