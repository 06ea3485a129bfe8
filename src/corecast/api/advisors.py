"""Finding the advisor that a question is for, and opening it."""

import os
from dataclasses import dataclass
from pathlib import Path

from corecast import public_advisor, rerun
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.provenance import changes
from corecast.cpu.advice.store import INDEX, DamagedError, load_advisor
from corecast.errors import InputError
from corecast.outputs import read_marker

_BUILD_PUBLIC = "`corecast run --preset public advisor`"


@dataclass(frozen=True)
class Opened:
    advisor: Advisor
    folder: Path
    """The study's, results/NAME."""
    change: str | None
    """What is newer than the advisor, such as `runs.csv has changed`."""
    rebuild: str
    """The command that builds it again, when run in the current folder."""


def open_advisor(results: str | Path | None) -> Opened:
    """Without a folder, the only one under results/, where the example counts only when it is
    alone; else the public one, wherever it was built."""
    if not isinstance(results, str | os.PathLike | None):
        raise InputError(f"results: is of type {type(results).__name__}. Give a folder's path.")
    folder = _found() if results is None else Path(results)
    if not _has_a_model(folder):
        remedy = f"Build one from public data with {_BUILD_PUBLIC}, or check --results."
        if _should_have_a_model(folder):
            remedy = _remedy(folder)
        raise InputError(f"{folder}: holds no fitted model. {remedy}")
    try:
        advisor = load_advisor(folder / "advisor")
    except DamagedError as error:
        raise InputError(f"{error} {_remedy(folder)}") from error
    change = next(changes(folder, advisor.built_from), None)
    return Opened(advisor, folder, change, rerun.command(folder, "advisor"))


def _found() -> Path:
    studies = sorted(filter(_should_have_a_model, Path("results").glob("*")))
    found = [folder for folder in studies if folder.name != "example"]
    found = found or list(filter(_has_a_model, studies))
    if len(found) > 1:
        raise InputError(f"Choose with --results among: {', '.join(map(str, found))}.")
    if found:
        return found[0]
    if (public := public_advisor.remembered()) is None:
        return Path("results")
    if not os.path.isdir(public):  # noqa: PTH112
        raise InputError(
            f"{public}: the public advisor is no longer there. Run {_BUILD_PUBLIC}: in the folder "
            "that now holds results/public, that only notes the new place."
        )
    return public


def _has_a_model(folder: Path) -> bool:
    """Whole or not."""
    return any(os.path.isfile(folder / "advisor" / name) for name in (INDEX, "arrays.npz"))  # noqa: PTH113


def _should_have_a_model(folder: Path) -> bool:
    """A damaged or missing one must not give way to another study's without a word."""
    marker = read_marker(folder)
    # Earlier releases did not note it.
    makes_one = marker.get("makes_advisor", os.path.exists(folder / "data/catalog.parquet"))  # noqa: PTH110
    return _has_a_model(folder) or (isinstance(marker.get("outputs"), list) and makes_one)


def _remedy(folder: Path) -> str:
    command = rerun.command(folder, "advisor")
    if rerun.run_folder(folder):
        return f"Build it with `{command}`."
    return f"Copy it again, or build another with `{command}` and leave out --results."
