"""The data stage, tried on the files of a first config so that the config is sure to run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import yaml

from corecast.config.root import Config
from corecast.config.suites import CpuData
from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.dataset import Recipe, build_dataset
from corecast.cpu.data.runs import read_runs, without_withdrawn
from corecast.errors import InputError
from corecast.paths import WORKFLOW_ROOT
from corecast.sources.manifest import Entry, cache_folder
from corecast.sources.pinned import Pin, fetch

_SINCE_YEAR = CpuData.model_fields["since_year"].default
_ENOUGH = 0.5
"""The share of a suite's rows that the user's own catalogs must cover to stand alone."""


@dataclass
class Suite:
    name: str
    files: list[str] = field(default_factory=list)
    benchmark: str | None = None


@dataclass(frozen=True)
class _Outcome:
    kept: float
    """The share of the suite's rows that reach its data set."""
    problem: str = ""


def public_catalogs() -> list[dict[str, Any]]:
    public = yaml.safe_load((WORKFLOW_ROOT / "config" / "public.yaml").read_text(encoding="utf-8"))
    return list(public["cpu"]["catalogs"])


def try_out(
    catalogs: list[str], suites: list[Suite], say: Callable[[str], None]
) -> tuple[list[str], bool, list[Suite]]:
    """The catalogs that can be used, whether the public ones are needed, and the usable suites."""
    if not suites:
        return catalogs, False, []
    usable, listed, specified = _usable(catalogs, [], say)
    outcomes = [_outcome(suite, listed) for suite in suites]
    public, is_short = specified == 0, any(outcome.kept < _ENOUGH for outcome in outcomes)
    # Beside the public catalogs, a name in the user's own may turn out to be ambiguous.
    if is_short or (public and usable):
        try:
            downloads = _download(say)
        except InputError as error:
            say(f"Without the public catalogs, your CPUs' names are not checked. {error}")
            if public:
                return usable, True, suites
        else:
            beside, listed, _ = _usable(usable, downloads, say)
            with_public = [_outcome(suite, listed) for suite in suites]
            if public or sum(o.kept for o in with_public) > sum(o.kept for o in outcomes):
                usable, outcomes, public = beside, with_public, True
    kept = [suite for suite, outcome in zip(suites, outcomes, strict=True) if not outcome.problem]
    for suite, outcome in zip(suites, outcomes, strict=True):
        if outcome.problem:
            more = f" and {len(suite.files) - 1:,} more" * (len(suite.files) > 1)
            say(f"Left out {suite.files[0]}{more}: {outcome.problem}")
    return usable, public and bool(kept), kept


def _download(say: Callable[[str], None]) -> list[Entry]:
    say("Looking your CPUs up in the public catalogs.")
    pins = [Pin(source["url"], source["sha256"]) for source in public_catalogs()]
    with cache_folder(Config.model_fields["cache"].default) as cache:
        return [Entry(str(fetch(pin, cache, say)), pin.url, "", "") for pin in pins]


def _entries(paths: list[str]) -> list[Entry]:
    return [Entry(path, path, "", "") for path in paths]


def _usable(
    paths: list[str], public: list[Entry], say: Callable[[str], None]
) -> tuple[list[str], pd.DataFrame, int]:
    """The catalogs that merge, every CPU that they list, and how many of those they specify."""
    try:
        listed, specified = build_catalog(public + _entries(paths), Audit(CATALOGS), _SINCE_YEAR)
    except InputError as error:
        others = [path for path in paths if not str(error).startswith((f"{path}:", f"{path},"))]
        if others == paths:
            raise
        say(f"Left out {error}")
        return _usable(others, public, say)
    return paths, listed, len(specified)


def _outcome(suite: Suite, listed: pd.DataFrame) -> _Outcome:
    audit = Audit(suite.name)
    try:
        rows, withdrawn = read_runs(_entries(suite.files), audit)
        rows = without_withdrawn(rows, withdrawn, audit)
        recipe = Recipe(suite.name, _SINCE_YEAR, benchmark=suite.benchmark)
        table = build_dataset(rows, listed, recipe, audit)
    except InputError as error:
        return _Outcome(0, str(error))
    wanted = rows.benchmark.eq(suite.benchmark).sum() if suite.benchmark else len(rows)
    return _Outcome(table.submissions.sum() / wanted)
