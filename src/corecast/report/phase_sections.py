"""Where one trace is slow and why, in words and tables for the terminal and the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.classifiers.merging import LEAST_CPI_STEP
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.ledger import WAITING
from corecast.phases.explain.topdown import LEVEL_1
from corecast.phases.features import has_cpi
from corecast.phases.schemas import MISSES, STALLS, TOPDOWN

_LISTED = 12
_WEAK_PHASES = 0.8
"""Phases explain little if CPI varies within them by this share of its whole variation."""
_TEXT: tuple[str, ...] = (
    "Name",
    "CPU or thread",
    "Predictor",
    "Against the mean",
    "Factor",
    "Verdict",
)
_TEXT += ("Function", "Module")
HEADINGS = dict(
    zip(
        LEVEL_1,
        ("Retiring", "Frontend", "Bad speculation", "Backend", "Sibling thread"),
        strict=True,
    )
)
HEADINGS |= {name: name.replace("_", " ").capitalize() for name in STALLS}
HEADINGS |= dict(
    zip(MISSES, ("Cache", "LLC", "L2", "L1d", "L1i", "Branch", "dTLB", "iTLB"), strict=True)
)


@dataclass(frozen=True)
class Section:
    title: str
    before: list[str]
    table: pd.DataFrame
    """Its cells are text, ready to show."""
    after: list[str]
    is_in_page: bool = True

    @property
    def numeric(self) -> list[str]:
        return [heading for heading in self.table if heading not in _TEXT]


def cells(columns: dict[str, tuple[pd.Series, str]]) -> pd.DataFrame:
    """Each heading's values in their format. A column without any is left out."""
    texts = {
        heading: values.map(form.format, na_action="ignore").astype(object).fillna("")
        for heading, (values, form) in columns.items()
    }
    return pd.DataFrame({heading: text for heading, text in texts.items() if text.ne("").any()})


def called(phase: int, name: object) -> str:
    """A part of the run, as a sentence names it."""
    if phase <= WAITING:
        return "the waiting" if phase == WAITING else "the uncounted time"
    return f"phase {phase}" + f" ({name})" * isinstance(name, str)


def remarks(run: Analysis) -> list[str]:
    status = run.selection.status
    used = (
        f"{status['samples']:,} of {status['intervals']:,} intervals are used; {status['idle']:,} "
        f"are idle and {status['uncounted']:,} lack a valid count."
    )
    if pd.notna(status["cycles_left_out"]):
        used += f" In all, {status['cycles_left_out']:.1%} of the cycles are left out."
    notes = [used, status["remarks"], *run.description.remarks]
    if run.code and (profile := run.selection.profile):
        notes.append(f"The functions come from {len(profile.samples):,} samples of call stacks.")
    elif not has_cpi(run.samples):
        has_shares = run.phases["retiring"].notna().any()
        basis = "top-down shares" if has_shares else "rates of the events that were counted"
        notes.append(f"Without a CPI, the phases come from the {basis}.")
    if run.phases["ghz"].notna().any():
        notes.append(run.selection.clock_doubt)
    elif has_cpi(run.samples) and run.is_timed:
        notes.append(
            "The clock and the busy CPUs are unknown. Record a program with task-clock or -x, and "
            "a whole machine with -a -A."
        )
    found = run.phases["phase"].max()
    if run.options.count and found < run.options.count:
        notes.append(
            f"Only {found} of the {run.options.count} phases of --count can be told apart."
        )
    if run.repeats > 1:
        notes.append(
            f"It holds {run.repeats} runs. The tables' intervals and times go on across them."
        )
    return list(filter(None, notes))


def notes(runs: Sequence[Analysis]) -> Section:
    lines = remarks(runs[0])
    if len(runs) > 1:
        later = remarks(runs[1])
        lines = [
            *(f"Before: {text}" for text in lines if text not in later),
            *(f"After: {text}" for text in later if text not in lines),
            *(text for text in lines if text in later),
        ]
    return Section("About the recording", lines, pd.DataFrame(), [])


def where_and_why(run: Analysis) -> list[Section]:
    return list(filter(None, [_phases(run), why(run, "Why"), _stretches(run), _units(run)]))


def _phases(run: Analysis) -> Section:
    found, quality = run.phases, run.description.quality.iloc[0]
    is_phase, is_by_code = found["phase"] > WAITING, run.code and not has_cpi(run.samples)
    table = cells(
        {
            "Phase": (found["phase"].astype(str).where(is_phase, found["name"]), "{}"),
            "Name": (found["name"].where(is_phase), "{}"),
            "Seconds": (found["seconds"], "{:,.2f}"),
            "Share of time": (found["share"], "{:.1%}"),
            "Instructions": (found["instruction_share"], "{:.1%}"),
            "CPI": (found["cpi"], "{:.2f}"),
            "Busy CPUs": (found["busy_cpus"], "{:.2f}"),
            "GHz": (found["ghz"], "{:.2f}"),
            "Stays": (found["runs"], "{:,}"),
            "Intervals a stay": (found["mean_duration"], "{:,.1f}"),
            "Against the mean": (found["signature"].where(is_phase & (not is_by_code)), "{}"),
        }
    )
    after = ["CPI is cycles per instruction, so lower is faster."] * has_cpi(run.samples)
    if has_cpi(run.samples) and found["cpi"].max() > np.exp(LEAST_CPI_STEP) * found["cpi"].min():
        values = pd.Series(run.features[:, 0])
        within = (values - values.groupby(run.phase).transform("median")).abs()[~run.outlier].mean()
        overall = (values - values.median()).abs()[~run.outlier].mean()
        after.append(
            f"CPI strays by {np.expm1(within):.1%} from its phase's median, against "
            f"{np.expm1(overall):.1%} from the whole trace's. Its coefficient of variation "
            f"within the phases (CCoV) is {quality['ccov']:.3f}."
            + " So the phases explain little of it."
            * bool(within >= _WEAK_PHASES * overall)
        )
    if count := int(run.outlier.sum()):
        after.append(f"Extreme samples, marked as outliers within their phases: {count:,}.")
    return Section("Phases", [], table, after)


def _stretches(run: Analysis) -> Section:
    every = run.stretches
    lengths = every["end_interval"] - every["start_interval"]
    before, shown = [], every
    if len(every) > _LISTED:
        places = lengths.groupby(every["phase"]).rank(method="first", ascending=False)
        shown = every[places <= max(_LISTED // every["phase"].nunique(), 1)]
        before.append(f"These are each phase's longest. stretches.csv has all {len(every):,}.")
    table = cells(
        {
            "Phase": (shown["phase"], "{}"),
            "Repeat": (shown.reindex(columns=["repeat"])["repeat"], "{}"),
            "From (s)": (shown["start_s"], "{:,.2f}"),
            "To (s)": (shown["end_s"], "{:,.2f}"),
            "First interval": (shown["start_interval"], "{}"),
            "Last interval": (shown["end_interval"], "{}"),
            "CPI": (shown["cpi"], "{:.2f}"),
        }
    )
    return Section("Stretches", before, table, [])


def why(run: Analysis, title: str) -> Section | None:
    found = run.description.phases
    if found[list(TOPDOWN)].notna().any(axis=None):
        shown, legend = list(LEVEL_1), "Shares of pipeline slots, by the top-down method."
    elif found[[*STALLS, *MISSES]].notna().any(axis=None):
        shown = [*STALLS, *MISSES]
        legend = "Misses per 1,000 instructions"
        legend += ", and stalls as shares of cycles." if found[list(STALLS)].count().any() else "."
    else:
        advice = (
            "No event says why. Add branch-misses and cache-misses to the events, or the top-down "
            "events that the manual lists for your processor."
        )
        return Section(title, [advice], pd.DataFrame(), []) if has_cpi(run.samples) else None
    columns = {HEADINGS[c]: (found[c], "{:.2f}" if c in MISSES else "{:.0%}") for c in shown}
    table = cells({"Phase": (found["phase"], "{}"), "CPI": (found["cpi"], "{:.2f}"), **columns})
    said = found[found["bottleneck"] != ""]
    after = [f"Phase {row.phase}: {row.bottleneck}" for row in said.itertuples()]
    return Section(title, [legend], table, after)


def _units(run: Analysis) -> Section | None:
    if run.units["unit"].nunique() < 2:
        return None
    cycles = run.units.groupby("unit", sort=False)["cycles"].sum()
    shown = cycles[cycles.index.isin(cycles.nlargest(_LISTED).index)]
    cpi = run.units.pivot(index="unit", columns="phase", values="cpi").reindex(shown.index)
    table = cells(
        {
            "CPU or thread": (shown.index.to_series(), "{}"),
            "Cycles": (shown / cycles.sum(), "{:.1%}"),
            **{f"Phase {number}": (cpi[number], "{:.2f}") for number in cpi},
        }
    )
    more = f" These are the busiest; units.csv has all {len(cycles):,}." * (len(cycles) > _LISTED)
    return Section("CPUs and threads", [f"Each one's CPI in each phase.{more}"], table, [])
