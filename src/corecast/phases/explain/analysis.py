"""The everyday study of one side: its phases, when and why they occur, and what comes next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.phases.classify import Labelling, manual, numbered
from corecast.phases.code.names import names_of
from corecast.phases.code.sides import Code
from corecast.phases.code.usage import Usage
from corecast.phases.explain.behaviour import (
    all_features,
    code_features,
    find_phases,
    telling_pace,
)
from corecast.phases.explain.describe import Description, describe
from corecast.phases.explain.ledger import NAMES, WAITING, ledger, timeline, with_rates
from corecast.phases.explain.outlook import Outlook, outlook
from corecast.phases.explain.representatives import Representatives
from corecast.phases.explain.stretches import outliers, stretches
from corecast.phases.explain.units import unit_table
from corecast.phases.features import cpi_of, has_cpi
from corecast.phases.metrics import run_starts
from corecast.phases.samples import Selection

_WHOLE_SHARE = 2
"""To the forecast, a place that takes over all samples is as an event that grows seven times."""
_OF_AN_INTERVAL = ["instruction_offset", "repeat"]


@dataclass(frozen=True)
class Options:
    classifier: str = DEFAULT_CLASSIFIER
    count: int | None = None
    horizon: int = 20
    core: str | None = None


@dataclass(frozen=True)
class Analysis:
    selection: Selection
    labelling: Labelling
    phase: np.ndarray
    """Of each sample, numbered from 1."""
    options: Options
    code: Code | None = None
    side: int = 0
    """Its place among the code's sides."""
    names: dict[int, str] = field(default_factory=dict)
    """Of the phases, from their code. `named` fills it."""

    @property
    def samples(self) -> pd.DataFrame:
        return self.selection.samples

    @cached_property
    def features(self) -> np.ndarray:
        return code_features(self.samples, self.options.core)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        return timeline(self.selection, self.phase)

    @cached_property
    def ledger(self) -> pd.DataFrame:
        return ledger(self.selection, self.timeline)

    @property
    def repeats(self) -> int:
        return int(self.timeline["repeat"].iloc[-1]) + 1

    @property
    def is_timed(self) -> bool:
        return bool(self.timeline["seconds"].notna().all())

    @cached_property
    def typical(self) -> pd.DataFrame:
        """The timeline of the repeat of median length, which stands for all in the report."""
        lengths = self.timeline.groupby("repeat")["end"].last().sort_values(kind="stable")
        return self.timeline[self.timeline["repeat"] == lengths.index[(len(lengths) - 1) // 2]]

    @cached_property
    def description(self) -> Description:
        return describe(self.samples, self.phase, self.labelling, self.features, self.options.core)

    @cached_property
    def phases(self) -> pd.DataFrame:
        """The description of the phases, with the rest of the wall time. Times are a repeat's."""
        totals = with_rates(self.ledger.groupby("phase").mean())
        totals = totals.iloc[np.argsort(totals.index <= WAITING, kind="stable")]
        table = self.description.phases.set_index("phase").reindex(totals.index)
        length, parts = totals["time_s" if self.is_timed else "samples"], self.timeline["phase"]
        stays = parts.iloc[run_starts(parts.to_numpy())].value_counts()
        names = NAMES | self.names
        table["name"] = [names.get(part, name) for part, name in table["name"].items()]
        table["share"] = length / length.sum()
        table["samples"] = table["samples"].fillna(parts.value_counts()).astype(int)
        if self.code:  # a stage that a sleep parts from its next visit has run twice
            table["runs"] = self.stretches["phase"].value_counts()
        table["runs"] = table["runs"].fillna(stays).astype(int)
        table["mean_duration"] = table["samples"] / table["runs"]
        table = table.fillna({"signature": "", "bottleneck": ""})
        table = table.astype({"representative_interval": "Int64"})
        added = totals[["time_s", "busy_cpus", "ghz"]].rename(columns={"time_s": "seconds"})
        return table.join(added).reset_index()

    @cached_property
    def outlook(self) -> Outlook:
        features = all_features(self.features, telling_pace(self.samples, self.phase))
        if self.code:
            features = np.column_stack([features, _WHOLE_SHARE * self.code.shares(self.side)])
        return outlook(self.samples, features, self.phase, self.options.horizon)

    @cached_property
    def outlier(self) -> np.ndarray:
        return outliers(self.features[:, 0], self.phase) & has_cpi(self.samples)

    @cached_property
    def stretches(self) -> pd.DataFrame:
        return stretches(self.samples, self.timeline, self.phase)

    @cached_property
    def representatives(self) -> pd.DataFrame:
        table = Representatives(self.samples, self.features, self.phase).table()
        own = self.selection.intervals.reindex(index=table["interval"], columns=_OF_AN_INTERVAL)
        work = self.samples.set_index("interval")["instructions"][table["interval"]].round()
        table["instruction_offset"] = pd.array(own["instruction_offset"], "Int64")
        table["instructions"] = pd.array(work, "Int64")
        return table.assign(repeat=own["repeat"].to_numpy() + 1) if self.repeats > 1 else table

    @cached_property
    def usage(self) -> Usage | None:
        return self.code.usage(self.side, self.timeline) if self.code else None

    @cached_property
    def units(self) -> pd.DataFrame:
        return unit_table(self.selection, self.phase)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """Every interval with its phase, or with why it has none."""
        phase = pd.array(self.phase, dtype="Int64")
        found = pd.DataFrame(
            {"cpi": cpi_of(self.samples), "phase": phase}, self.samples["interval"].to_numpy()
        )
        rows = self.selection.intervals.join(found, on="interval")
        rows = rows[["interval", "time_s", "cpi", "phase", "left_out"]]
        rows = rows.assign(outlier=rows["interval"].isin(found.index[self.outlier]))
        return rows.assign(repeat=self.timeline["repeat"] + 1) if self.repeats > 1 else rows


def analyse(
    selection: Selection, options: Options | None = None, label_file: str | Path | None = None
) -> Analysis:
    samples, options, code = selection.samples, options or Options(), Code.of([selection])
    if label_file:
        whole = manual(samples, label_file, len(selection.intervals))[0]
    else:
        whole = find_phases(samples, options.classifier, options.count, options.core, code)
    found = Analysis(selection, whole, numbers(samples, whole.labels, options.core), options, code)
    return found if label_file else named([found])[0]


def named(sides: Sequence[Analysis]) -> tuple[Analysis, ...]:
    """The sides, whose phases now have the same names, if they have stacks."""
    if usages := [side.usage for side in sides if side.usage]:
        names = names_of(usages)
        for side in sides:
            side.names.update(names)
    return tuple(sides)


def numbers(samples: pd.DataFrame, labels: np.ndarray, core: str | None) -> np.ndarray:
    """The labels from 1: by rising CPI or what stands in for it, else as they first occur."""
    if has_cpi(samples):
        return numbered(samples, labels)
    codes = pd.factorize(labels)[0]
    lead = np.bincount(codes, code_features(samples, core)[:, 0]) / np.bincount(codes)
    return lead.argsort(kind="stable").argsort()[codes] + 1
