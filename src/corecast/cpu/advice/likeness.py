"""What `--like` takes: kinds of real programs, single programs, and benchmarks."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.errors import InputError

_SYNONYMS = {
    "build": "compile", "compiling": "compile", "compilation": "compile", "compiler": "compile",
    "rendering": "render", "encode": "video", "encoding": "video", "transcode": "video",
    "compression": "compress", "db": "database", "hpc": "science", "simulation": "science",
    "ai": "ml", "inference": "ml", "photo": "image", "scripting": "script", "encryption": "crypto",
}  # fmt: skip
LISTED = ["kind", "workload", "suite", "machines", "scales", "description"]


@dataclass(frozen=True)
class Likeness:
    chosen: np.ndarray
    """A mask of the market's workloads."""
    title: str


def like(market: Market, word: str | None) -> Likeness:
    """A kind, else a workload, else a suite, else all whose name has the word. By default all
    real programs, or all benchmarks where there are none."""
    table = market.workloads
    if word is None:
        real = market.real_programs()
        if real.any():
            return Likeness(real, f"{real.sum()} real programs of all kinds")
        return Likeness(np.full(len(table), True), f"{len(table)} benchmarks of all kinds")
    wanted, names = " ".join(word.casefold().split()), table["workload"].str.casefold()
    kind = _SYNONYMS.get(wanted, wanted)
    if (of_kind := (table["kind"] == kind).to_numpy()).any():
        return Likeness(of_kind, f"{of_kind.sum()} {kind} program{'s' * (of_kind.sum() > 1)}")
    word_in_name = names.str.contains(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])")
    for chosen in (names == wanted, table["suite"].str.casefold() == wanted, word_in_name):
        if wanted and chosen.any():
            found = table["workload"][chosen]
            more = f" and {len(found) - 3} more" * (len(found) > 3)
            return Likeness(chosen.to_numpy(), ", ".join(found[:3]) + more)
    from rapidfuzz import process

    words = [*sorted(table["kind"].dropna().unique()), *names.unique()]
    close = [name for name, *_ in process.extract(wanted, words, limit=3, score_cutoff=75)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"No workload is like {word!r}.{hint} `corecast workloads` lists them.")


def listing(market: Market, word: str | None) -> pd.DataFrame:
    """The workloads that a word stands for, or all, with real programs first."""
    table = market.workloads.assign(scales=market.library.scales)
    table = table if word is None else table[like(market, word).chosen]
    return table.sort_values(["kind", "suite", "workload"])[LISTED].reset_index(drop=True)
