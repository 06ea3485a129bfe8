"""One trace's analysis in words and tables, for the terminal and for a page of its own."""

from dataclasses import dataclass
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd

from corecast.paths import atomic, write_text
from corecast.phases.analysis import Analysis
from corecast.phases.metrics import run_lengths, run_starts
from corecast.phases.schemas import SCORED
from corecast.report.phase_timeline import trace_figures
from corecast.report.style import save_figures
from corecast.report.templating import pictures, render
from corecast.tables import spreadsheet_safe

FILES = ("report.html", "labels.csv", "phases.csv", "forecast.csv", "timeline.png", "signature.png")

_CLEARLY = 0.9
"""One error is clearly below another at this share of it."""
_WEAK_PHASES = 0.8
_PREDICTORS = {"rhythm": "rhythm (corecast)", "last_value": "last value", "constant": "constant"}


@dataclass(frozen=True)
class Section:
    title: str
    before: list[str]
    table: pd.DataFrame
    """Its cells are text, ready to show."""
    after: list[str]

    def as_text(self) -> str:
        rows = [list(self.table), *self.table.to_numpy()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        before, after = ([fill(line, 100) for line in lines] for lines in (self.before, self.after))
        return "\n".join([self.title, *before, "", *table, "", *after, ""])


def sections(analysis: Analysis) -> list[Section]:
    return [_phases(analysis), _forecast(analysis)]


def write_outputs(analysis: Analysis, trace: str, folder: Path) -> None:
    """Write FILES, and each figure's caption."""
    description, upcoming = analysis.description, analysis.upcoming
    tables = [
        table.assign(trace=trace, classifier=analysis.classifier)
        for table in (description.quality, description.phases, description.signatures)
    ]
    figures = trace_figures(analysis.selection.samples, [analysis.phase], *tables)
    save_figures(figures, folder, synthetic=False)
    analysis.write_labels(folder / "labels.csv")
    forecast = pd.DataFrame({"samples_ahead": np.arange(len(upcoming)) + 1, "phase": upcoming})
    for name, table in {"phases.csv": description.phases, "forecast.csv": forecast}.items():
        with atomic(folder / name) as partial:
            spreadsheet_safe(table).to_csv(partial, index=False, float_format="%.10g")

    shown = pictures(folder / f"{item.name}.png" for item in figures)
    text = render("phase_page.html", trace=trace, sections=sections(analysis), pictures=shown)
    write_text(folder / "report.html", text)


def _phases(analysis: Analysis) -> Section:
    status, phases = analysis.selection.status, analysis.description.phases
    quality = analysis.description.quality.iloc[0]
    timed = phases["representative_time_s"].notna().all()
    columns = {
        "Phase": phases["phase"].astype(str),
        "Name": phases["name"].fillna(""),
        "Time": phases["share"].map("{:.1%}".format),
        "CPI": phases["cpi"].map("{:.2f}".format),
        "Runs": phases["runs"].map("{:,}".format),
        "Samples a run": phases["mean_duration"].map("{:,.1f}".format),
        "Typical interval": phases["representative_interval"].astype(str)
        + (phases["representative_time_s"].map(" ({:.2f} s)".format) if timed else ""),
        "Against the mean, per instruction": phases["signature"],
    }
    table = pd.DataFrame({name: cells for name, cells in columns.items() if cells.ne("").any()})
    before = [
        f"{status['samples']:,} of {status['intervals']:,} intervals are used; {status['idle']:,} "
        f"are idle and {status['uncounted']:,} lack a valid count of cycles or instructions.",
        *filter(None, [status["remarks"]]),
    ]
    after = [
        f"With the {analysis.classifier} classifier, CPI varies by {quality['ccov']:.1%} within "
        f"phases (CCoV), against {quality['trace_cov']:.1%} over the whole trace."
    ]
    if quality["ccov"] >= _WEAK_PHASES * quality["trace_cov"]:
        after.append("So phases explain little: the program has no distinct, lasting phases.")
    return Section("Phases", before, table, after)


def _forecast(analysis: Analysis) -> Section:
    scores = analysis.scores.reindex(columns=["predictor", "status", "accuracy", "cpi_error"])
    scored = scores["status"] == SCORED
    table = pd.DataFrame(
        {
            "Predictor": scores["predictor"].map(_PREDICTORS),
            "Phases right": scores["accuracy"].map("{:.1%}".format).where(scored, scores["status"]),
            "CPI error": scores["cpi_error"].map("{:.3f}".format).where(scored, ""),
        }
    )
    before = [
        f"Forecasts of the next {analysis.horizon} samples, tested on the last "
        f"{analysis.selection.status['test_samples']:,}. Their phases and models are learned from "
        "the earlier samples alone."
    ]
    after = [_verdict(analysis.scores)]
    if len(upcoming := analysis.upcoming):
        runs = zip(upcoming[run_starts(upcoming)], run_lengths(upcoming), strict=True)
        steps = ", then ".join(f"phase {phase} for {length}" for phase, length in runs)
        after.append(f"Estimate for the {len(upcoming)} samples after the trace: {steps}.")
    return Section("Predictability", before, table, after)


def _verdict(scores: pd.DataFrame) -> str:
    own, baselines = scores.iloc[0], scores.iloc[1:]
    if own["status"] != SCORED:
        return f"Predictability is unknown: there are {own['status']} to learn from and test on."
    errors, best = 1 - own["accuracy"], 1 - baselines["accuracy"].max()
    if best == 0:
        return "The phase does not change in the tested part, so there is nothing to predict."
    if errors > _CLEARLY * best:
        return "Not predictable beyond the baselines: rhythm is no clear gain on them."
    grade = "Very predictable" if errors < best / 2 else "Somewhat predictable"
    return f"{grade}: rhythm makes {1 - errors / best:.0%} fewer errors than the better baseline."
