"""What `--like` takes: kinds of real programs, single programs, and benchmarks."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import Design
from corecast.errors import InputError

_SYNONYMS = {
    "build": "compile", "compiling": "compile", "compilation": "compile", "compiler": "compile",
    "rendering": "render", "encode": "video", "encoding": "video", "transcode": "video",
    "compression": "compress", "db": "database", "hpc": "science", "simulation": "science",
    "ai": "ml", "inference": "ml", "photo": "image", "scripting": "script", "encryption": "crypto",
    "python": "script", "jvm": "java",
}  # fmt: skip
_MODES = {"serial": False, "parallel": True}
_OWN_SHARE = 0.6
"""Of a program's difference from its class: what another program of its kind is likely to share."""
LISTED = ["kind", "workload", "suite", "machines", "scales", "description"]


@dataclass(frozen=True)
class Likeness:
    chosen: np.ndarray
    """A mask of the market's workloads."""
    title: str
    is_kind: bool = False
    hint: str = ""

    def describe(self) -> str:
        spread = "; the intervals hold their spread" if self.chosen.sum() > 1 else ""
        return f"Judged by {self.title}{spread}. {self.hint}".strip()


def like(market: Market, word: str | None) -> Likeness:
    """A kind, else a workload, else a suite, else all whose name has the word. By default all
    real programs, or all benchmarks where there are none."""
    table = market.workloads
    if word is None:
        real = market.real_programs()
        if real.any():
            return Likeness(real, f"{real.sum()} real programs of all kinds", True)
        return Likeness(np.full(len(table), True), f"{len(table)} benchmarks of all kinds")
    wanted, names = " ".join(word.casefold().split()), table["workload"].str.casefold()
    if found := _of_kind(market, wanted):
        return found
    word_in_name = names.str.contains(rf"(?<![^\W_]){re.escape(wanted)}(?![^\W_])")
    for chosen in (names == wanted, table["suite"].str.casefold() == wanted, word_in_name):
        if wanted and chosen.any():
            named = table["workload"][chosen]
            more = f" and {len(named) - 3} more" * (len(named) > 3)
            return Likeness(chosen.to_numpy(), ", ".join(named[:3]) + more)
    from rapidfuzz import process

    words = [*sorted(table["kind"].dropna().unique()), *names.unique()]
    close = [name for name, *_ in process.extract(wanted, words, limit=3, score_cutoff=75)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise InputError(f"No workload is like {word!r}.{hint} `corecast workloads` lists them.")


def mean_log_speed(market: Market, likeness: Likeness, machines: Design) -> np.ndarray:
    """The geometric mean over those workloads, up to a constant.

    The programs of a kind stand for another one, so their quirks are drawn towards their class.
    """
    fits = market.fits
    usual = fits.class_mean[fits.scaling_class]
    theta = usual + (_OWN_SHARE if likeness.is_kind else 1) * (fits.theta - usual)
    return machines.features @ np.average(theta, axis=0, weights=fits.weight * likeness.chosen)


def _of_kind(market: Market, word: str) -> Likeness | None:
    """`render`, or its programs that use one thread or many: `render-serial`, `render-parallel`."""
    stem, _, mode = re.sub(r"[ :](?=(serial|parallel)$)", "-", word).rpartition("-")
    stem, mode = (stem, mode) if mode in _MODES else (word, "")
    kind, table = _SYNONYMS.get(stem, stem), market.workloads
    of_kind = (table["kind"] == kind).to_numpy() if stem else market.real_programs()
    if not of_kind.any() or not (stem or mode):
        return None
    parallel = table["parallel"].to_numpy()
    if not mode:
        counts = (of_kind & parallel).sum(), (of_kind & ~parallel).sum()
        hint = f"{counts[0]} of them use many cores and {counts[1]} do not. If you know which "
        hint += f"yours does, say {kind}-parallel or {kind}-serial."
        return Likeness(
            of_kind, f"{of_kind.sum()} {kind} programs", True, hint if min(counts) else ""
        )
    if not (chosen := of_kind & (parallel == _MODES[mode])).any():
        return _of_kind(market, mode)
    return Likeness(chosen, " ".join(f"{chosen.sum()} {mode} {kind} programs".split()), True)


def listing(market: Market, word: str | None) -> pd.DataFrame:
    """The workloads that a word stands for, or all, with real programs first."""
    table = market.workloads.assign(scales=market.fits.scales)
    table = table if word is None else table[like(market, word).chosen]
    return table.sort_values(["kind", "suite", "workload"])[LISTED].reset_index(drop=True)
