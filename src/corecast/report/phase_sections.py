"""Where one trace is slow and why, in words and tables for the terminal and the page."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.explain.analysis import Analysis
from corecast.phases.features import has_cpi
from corecast.phases.schemas import MISSES, STALLS, TOPDOWN

_LISTED = 12
_WEAK_PHASES = 0.8
_TEXT = ("Name", "CPU or thread", "Predictor", "Against the mean", "Because of")
_HEADINGS = dict(zip(TOPDOWN, ("Retiring", "Frontend", "Bad speculation", "Backend"), strict=True))
_HEADINGS |= {name: name.replace("_", " ").capitalize() for name in STALLS}
_HEADINGS |= dict(
    zip(MISSES, ("Cache", "LLC", "L2", "L1d", "L1i", "Branch", "dTLB", "iTLB"), strict=True)
)


@dataclass(frozen=True)
class Section:
    title: str
    before: list[str]
    table: pd.DataFrame
    """Its cells are text, ready to show."""
    after: list[str]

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


def remarks(run: Analysis) -> list[str]:
    status = run.selection.status
    used = (
        f"{status['samples']:,} of {status['intervals']:,} intervals are used; {status['idle']:,} "
        f"are idle and {status['uncounted']:,} lack a valid count."
    )
    if pd.notna(status["cycles_left_out"]):
        used += f" In all, {status['cycles_left_out']:.1%} of the cycles are left out."
    by_events = "Without a CPI, the phases come from the rates of the events that were counted."
    return [used, *filter(None, [status["remarks"]]), *[by_events] * (not has_cpi(run.samples))]


def where_and_why(run: Analysis) -> list[Section]:
    return list(filter(None, [phases(run, "Phases"), _stretches(run), _why(run), _units(run)]))


def phases(run: Analysis, title: str) -> Section:
    found, quality = run.description.phases, run.description.quality.iloc[0]
    table = cells(
        {
            "Phase": (found["phase"], "{}"),
            "Name": (found["name"], "{}"),
            "Time": (found["share"], "{:.1%}"),
            "Instructions": (found["instruction_share"], "{:.1%}"),
            "CPI": (found["cpi"], "{:.2f}"),
            "Runs": (found["runs"], "{:,}"),
            "Samples a run": (found["mean_duration"], "{:,.1f}"),
            "Typical interval": (found["representative_interval"], "{}"),
            "Against the mean": (found["signature"], "{}"),
        }
    )
    after = []
    if len(found) == 1:
        after.append("The program has no distinct, lasting phases.")
    elif has_cpi(run.samples):
        values = pd.Series(run.features[:, 0])
        within = (values - values.groupby(run.phase).transform("median")).abs()[~run.outlier].mean()
        overall = (values - values.median()).abs()[~run.outlier].mean()
        after.append(
            f"CPI strays by {np.expm1(within):.1%} from its phase's median, against "
            f"{np.expm1(overall):.1%} from the whole trace's (CCoV {quality['ccov']:.3f})."
            + " So the phases explain little of it."
            * bool(within >= _WEAK_PHASES * overall)
        )
    if count := int(run.outlier.sum()):
        after.append(f"Extreme samples, marked as outliers within their phases: {count:,}.")
    return Section(title, remarks(run), table, after)


def _stretches(run: Analysis) -> Section:
    every = run.stretches
    lengths = every["end_interval"] - every["start_interval"]
    before, shown = [], every
    if len(every) > _LISTED:
        places = lengths.groupby(every["phase"]).rank(method="first", ascending=False)
        shown = every[places <= max(_LISTED // every["phase"].nunique(), 1)]
        before.append(f"The longest of each phase. stretches.csv has all {len(every):,}.")
    table = cells(
        {
            "Phase": (shown["phase"], "{}"),
            "From (s)": (shown["start_s"], "{:,.2f}"),
            "To (s)": (shown["end_s"], "{:,.2f}"),
            "First interval": (shown["start_interval"], "{}"),
            "Last interval": (shown["end_interval"], "{}"),
            "CPI": (shown["cpi"], "{:.2f}"),
        }
    )
    return Section("Stretches", before, table, [])


def _why(run: Analysis) -> Section | None:
    found = run.description.phases
    if found[list(TOPDOWN)].notna().any(axis=None):
        shown, legend = list(TOPDOWN), "Shares of pipeline slots, by the top-down method."
    elif found[[*STALLS, *MISSES]].notna().any(axis=None):
        shown = [*STALLS, *MISSES]
        legend = "Misses per 1,000 instructions"
        legend += ", and stalls as shares of cycles." if found[list(STALLS)].count().any() else "."
    else:
        advice = "No event says why. Record stalls or misses too, or perf's -M TopdownL1."
        return Section("Why", [advice], pd.DataFrame(), []) if has_cpi(run.samples) else None
    columns = {_HEADINGS[c]: (found[c], "{:.2f}" if c in MISSES else "{:.0%}") for c in shown}
    table = cells({"Phase": (found["phase"], "{}"), "CPI": (found["cpi"], "{:.2f}"), **columns})
    said = found[found["bottleneck"] != ""]
    after = [f"Phase {row.phase}: {row.bottleneck}" for row in said.itertuples()]
    return Section("Why", [legend], table, after)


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
