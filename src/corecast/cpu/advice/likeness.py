"""What `--like` takes: kinds of real programs, single programs, and benchmarks."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import SCALING, Design
from corecast.cpu.advice.predict import published_or_fitted
from corecast.cpu.advice.size_curves import on_lawful_curves
from corecast.errors import InputError
from corecast.facts import facts

_SYNONYMS = {
    "build": "compile", "compiling": "compile", "compilation": "compile", "compiler": "compile",
    "rendering": "render", "encode": "video", "encoding": "video", "transcode": "video",
    "compression": "compress", "db": "database", "hpc": "science", "simulation": "science",
    "ai": "ml", "inference": "ml", "photo": "image", "scripting": "script", "encryption": "crypto",
    "python": "script", "jvm": "java", "llama": "llm", "http": "web", "bandwidth": "memory",
}  # fmt: skip
_MODES = {"serial": False, "parallel": True}
_OWN_SHARE = 0.6
"""Of a program's difference from its class: what another program of its kind is likely to share."""
_NOTABLE_GB = 3
LISTED = ["kind", "workload", "suite", "machines", "scales", "description"]


@dataclass(frozen=True)
class Likeness:
    chosen: np.ndarray
    """A mask of the market's workloads."""
    title: str
    is_kind: bool = False
    modes: tuple[int, int] = (0, 0)
    """How many of a kind's programs use many cores, and how many do not."""
    kind: str = ""
    variants: tuple[str, ...] = ()
    """The workloads of a kind that has only one program, such as language models of all sizes."""


@dataclass(frozen=True)
class Room:
    """The smallest instance for a program."""

    gb: float = 0
    """0 if nothing is known."""
    vcpus: int = 1
    assumed_for: str = ""
    """The kind whose usual needs these are. Empty if `gb` is the least on which it has run."""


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


def mean_log_speed(market: Market, likeness: Likeness, machines: pd.DataFrame) -> np.ndarray:
    """The geometric mean over those workloads, up to a constant.

    Named ones count as `predict` gives them. The programs of a kind stand for another one, so their
    quirks are drawn towards their class.
    """
    fits, columns = market.fits, np.flatnonzero(likeness.chosen)
    if not likeness.is_kind:
        each = published_or_fitted(market, machines, columns)[0]
        return np.average(each, axis=1, weights=fits.weight[columns])
    design, weights = market.design(machines), fits.weight[columns] / fits.weight[columns].sum()
    usual, is_one = (
        weights @ fits.class_mean[fits.scaling_class[columns]],
        is_one_program(market, likeness),
    )
    share = 1 if is_one else _OWN_SHARE
    theta = usual + share * (weights @ fits.theta[columns] - usual)
    if not is_one and market.workloads["parallel"][columns].all():
        # Many published tests are too short for a large machine, so the better ones set the curve.
        slopes = fits.theta[columns, SCALING].cumsum(axis=1)
        theta[SCALING] = np.diff(np.quantile(slopes, 0.75, axis=0), prepend=0)
    quirks = share * fits.quirks[:, columns] @ weights

    def estimate(these: Design) -> np.ndarray:
        return these.features @ theta + quirks[these.quirk]

    lawful = on_lawful_curves(market, design, estimate, design[[]], np.zeros(0), is_one)
    return np.where(np.isnan(lawful), estimate(design), lawful)


def is_one_program(market: Market, likeness: Likeness) -> bool:
    """As the language models are. Its published results then say how each size does."""
    return market.workloads["family"][likeness.chosen].nunique() <= 1


def least_room(market: Market, likeness: Likeness | None) -> Room:
    """A benchmark runs in less than real work of its kind needs, so the larger need counts."""
    if likeness is None:
        return Room()
    ran_in, programs = _least_memory(market, likeness), market.workloads[likeness.chosen]
    for usual in facts("kind_sizes.csv"):
        if (programs["kind"] == usual["kind"]).all():
            vcpus = int(usual["vcpus"]) if programs["parallel"].any() else 1
            return Room(max(float(usual["memory_gb"]), ran_in), vcpus, usual["kind"])
    return Room(ran_in)


def _least_memory(market: Market, likeness: Likeness) -> float:
    """The GB of the smallest instance that ran the typical one of these; 0 if that is any size."""
    results = market.results[likeness.chosen[market.results["column"]]]
    memory = pd.Series(market.table["memory_gb"].to_numpy()[results["row"]], results["column"])
    least = memory.groupby(level=0).min().dropna().quantile(0.5, interpolation="higher")
    return least if least >= _NOTABLE_GB else 0


def _of_kind(market: Market, word: str) -> Likeness | None:
    """`render`, or its programs that use one thread or many: `render-serial`, `render-parallel`."""
    stem, _, mode = re.sub(r"[ :](?=(serial|parallel)$)", "-", word).rpartition("-")
    stem, mode = (stem, mode) if mode in _MODES else (word, "")
    kind, table = _SYNONYMS.get(stem, stem), market.workloads
    kinds = table["kind"].where(
        table["kind"] == kind, table["kind"].str.replace(r"-.*", "", regex=True)
    )
    of_kind = (kinds == kind).to_numpy() if stem else market.real_programs()
    if not of_kind.any() or not (stem or mode):
        return None
    parallel = table["parallel"].to_numpy()
    if not mode:
        counts = int((of_kind & parallel).sum()), int((of_kind & ~parallel).sum())
        found = Likeness(of_kind, f"{of_kind.sum()} {kind} programs", True, counts, kind)
        has_variants = of_kind.sum() > 1 and is_one_program(market, found)
        return replace(found, variants=tuple(table["workload"][of_kind]) * bool(has_variants))
    if not (chosen := of_kind & (parallel == _MODES[mode])).any():
        return _of_kind(market, mode)
    return Likeness(chosen, " ".join(f"{chosen.sum()} {mode} {kind} programs".split()), True)


def listing(market: Market, word: str | None, cloud: bool) -> pd.DataFrame:
    """The workloads that a word stands for, or all, with real programs first. With `cloud`, only
    those that ran on instances."""
    table = market.workloads.assign(scales=market.fits.scales)
    table = table if word is None else table[like(market, word).chosen]
    if cloud:
        table = table[
            table.index.isin(market.results["column"][market.is_instance[market.results["row"]]])
        ]
    return table.sort_values(["kind", "suite", "workload"])[LISTED].reset_index(drop=True)
