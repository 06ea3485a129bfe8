"""The table that every trace reader ends with: one row per interval, CPUs combined."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from corecast.readers.input_file import InputFile
from corecast.readers.traces.choice import candidates, choose, fill_gaps, merged_names, metric_basis
from corecast.readers.traces.events import is_metric, is_uncore, parse
from corecast.readers.traces.units import ASIDE, Units

BOOKKEEPING = ("interval", "time_s", "duration_s", "busy_cpus")
"""The columns that are not events, each missing where the file does not say.

`time_s` is the interval's end, and `duration_s` the time that its counts cover.
"""

EVENT_LIMIT = 2_000
CELL_LIMIT = 100_000_000
"""Intervals times columns, which is what a trace occupies in memory."""


def combine(
    counts: np.ndarray, names: Sequence[str], cpus: Sequence[str], units: Units
) -> pd.DataFrame:
    """Add up counts[interval, CPU, event] over core types and over each interval's busy CPUs.

    Metrics are averaged over the same CPUs, by their cycles.
    """
    columns: dict[str, list[int]] = {}
    for index, name in enumerate(merged_names(names)):
        columns.setdefault(name, []).append(index)
    events = fill_gaps(
        {
            name: counts[:, :, parts[0]] if len(parts) == 1 else _total(counts[:, :, parts], 2)
            for name, parts in columns.items()
        }
    )
    if counts.shape[1] == 1:
        only = {name: event[:, 0] for name, event in events.items()}
        return pd.DataFrame({"busy_cpus": np.full(len(counts), np.nan), **only})
    counted = [name for name in events if not np.isnan(events[name]).all()]
    (cycles, instructions), basis = choose(counted), metric_basis(counted)
    weight = np.nan_to_num(events[basis]) if basis else np.ones(counts.shape[:2])
    if instructions is None:
        sums = {
            name: _mean(event, weight) if is_metric(name) else _total(event, 1)
            for name, event in events.items()
        }
        return pd.DataFrame({"busy_cpus": np.full(len(counts), np.nan), **sums})
    work = events[instructions]
    effort = events[cycles] if cycles else np.full_like(work, np.nan)
    busy = units.busy(cpus, effort, work, parse(instructions).scope == "u") & ~np.isnan(work)
    present = (~np.isnan(work)).sum(axis=1)
    combined = {"busy_cpus": (busy & (work > 0)).sum(axis=1).astype(float)}
    for name, event in events.items():
        if is_metric(name):
            combined[name] = _mean(event, weight * busy)
            continue
        # A gap on one busy CPU stays a gap: the rest would not match the instructions.
        combined[name] = np.where(present > 0, np.where(busy, event, 0).sum(axis=1), np.nan)
        # perf lists a socket's events under one of its CPUs, which need not be a busy one.
        spelling = names[columns[name][0]]
        shared = is_uncore(spelling) | (4 * (~np.isnan(event)).sum(axis=1) <= present)
        if shared.any() and not (parse(spelling).core_type or parse(name).meaning):
            combined[name][shared] = _total(event[shared], 1)
    return pd.DataFrame(combined)


def _mean(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weighted mean over those CPUs that have a value."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values * weight, axis=1) / (weight * ~np.isnan(values)).sum(axis=1)


def _total(counts: np.ndarray, axis: int) -> np.ndarray:
    """A sum that stays missing where nothing was counted."""
    return np.where(np.isnan(counts).all(axis=axis), np.nan, np.nansum(counts, axis=axis))


def spread(
    file: InputFile, values: np.ndarray, places: Sequence[np.ndarray], shape: Sequence[int]
) -> np.ndarray:
    """An array of `shape` with the values added up at their places, and missing elsewhere."""
    check_size(file, math.prod(shape))
    counted = ~np.isnan(values)
    flat = np.ravel_multi_index(tuple(places), tuple(shape))[counted]
    sums = np.bincount(flat, values[counted], math.prod(shape))
    filled = np.zeros(len(sums), bool)
    filled[flat] = True
    return np.where(filled, sums, np.nan).reshape(shape)


def number_repeats(
    names: Sequence[str], codes: np.ndarray, within: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """Number an event that recurs `within` one sample, since it may mean another thing."""
    keys = pd.Series(within.astype(np.int64) * len(names) + codes)
    repeat = keys.groupby(keys).cumcount().to_numpy() if keys.duplicated().any() else 0
    numbered, used = pd.factorize(repeat * len(names) + codes)
    pairs = (divmod(code, len(names)) for code in used)
    return [f"{names[code]} #{turn + 1}" if turn else names[code] for turn, code in pairs], numbered


def check_size(file: InputFile, cells: int, events: int = 0) -> None:
    if events > EVENT_LIMIT:
        raise file.error(f"has more than the limit of {EVENT_LIMIT:,} events. Record fewer.")
    if cells > CELL_LIMIT:
        raise file.error(
            f"holds more than the limit of {CELL_LIMIT:,} counts. Split it, or record fewer "
            "events or longer intervals."
        )


def gather(file: InputFile, pieces: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The pieces one below the other, refused as soon as they outgrow the limits."""
    kept, rows, columns = [], 0, set()
    for piece in pieces:
        kept.append(piece)
        rows += len(piece)
        columns |= set(piece) - {*BOOKKEEPING, *ASIDE}
        check_size(file, rows * (len(BOOKKEEPING) + len(columns)), len(columns))
    return pd.concat(kept, ignore_index=True) if kept else pd.DataFrame()


def finish(combined: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
    """Number the intervals and put cycles and instructions first, remarking on what is odd."""
    events = [name for name in combined if name not in (*BOOKKEEPING, *ASIDE)]
    counted = [name for name in events if combined[name].notna().any()]
    chosen = dict(zip(("cycles", "instructions"), choose(counted, events), strict=True))
    table = combined.reset_index(drop=True)
    front = table.reindex(columns=BOOKKEEPING).assign(interval=np.arange(len(table)))
    shares_alone = bool(events) and all(map(is_metric, events))
    for meaning, name in chosen.items():
        front[meaning] = table[name] if name else np.nan
        if not (name or shares_alone):
            remarks.append(_why_absent(meaning, events))
    if len({parse(name).scope for name in chosen.values() if name}) > 1:
        remarks.append(
            f"{chosen['cycles']} and {chosen['instructions']} do not count the same code, so their "
            "ratio is not a true CPI. Record both with the same modifier."
        )
    if never := [name for name in events if name not in counted]:
        remarks.append(f"Never counted: {', '.join(never)}.")
    others = table[[name for name in events if name not in chosen.values()]]
    others = others.rename(columns={meaning: f"{meaning} (unused)" for meaning in chosen})
    whole = pd.concat([front, others, table.filter(ASIDE)], axis=1)
    whole.attrs["user_only"] = parse(chosen["cycles"] or "").scope == "u"
    return whole


def _why_absent(meaning: str, events: list[str]) -> str:
    meanings = {parse(name).meaning: name for name in events}
    if found := candidates(events, meaning):
        return (
            f"The trace has no {meaning}: {found[0]} was never counted. Virtual machines "
            "often lack hardware counters; record on one that has them."
        )
    cause = "no event counts them"
    if meaning in meanings:
        cause = f"the code {meanings[meaning]} counts them only on another vendor's processors"
    elif meaning == "cycles" and "reference_cycles" in meanings:
        cause = f"{meanings['reference_cycles']} ticks at a fixed rate, not with the core"
    return f"The trace has no {meaning}: {cause}. Record it again with cycles and instructions."
