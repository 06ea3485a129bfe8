"""The everyday study of one trace: its phases, when and why they occur, and what comes next."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.phases.classifiers import DEFAULT_CLASSIFIER, MANUAL
from corecast.phases.classify import Labelling, label, manual, numbered
from corecast.phases.explain.describe import Description, describe
from corecast.phases.explain.outlook import Outlook, outlook
from corecast.phases.explain.representatives import Representatives
from corecast.phases.explain.stretches import outliers, stretches
from corecast.phases.explain.units import unit_table
from corecast.phases.features import cpi_of, has_cpi, log_features
from corecast.phases.samples import Selection


@dataclass(frozen=True)
class Analysis:
    selection: Selection
    classifier: str
    labelling: Labelling
    phase: np.ndarray
    """Of each sample, numbered from 1."""
    horizon: int

    @property
    def samples(self) -> pd.DataFrame:
        return self.selection.samples

    @cached_property
    def features(self) -> np.ndarray:
        return log_features(self.samples, len(self.samples))

    @cached_property
    def description(self) -> Description:
        return describe(self.samples, self.phase, self.labelling)

    @cached_property
    def outlook(self) -> Outlook:
        return outlook(self.samples, self.features, self.phase, self.horizon)

    @cached_property
    def outlier(self) -> np.ndarray:
        return outliers(self.features[:, 0], self.phase) & has_cpi(self.samples)

    @cached_property
    def stretches(self) -> pd.DataFrame:
        return stretches(self.selection, self.phase)

    @cached_property
    def representatives(self) -> pd.DataFrame:
        return Representatives(self.samples, self.features, self.phase).table()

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
        return rows.assign(outlier=rows["interval"].isin(found.index[self.outlier]))


def analyse(
    selection: Selection,
    classifier: str = DEFAULT_CLASSIFIER,
    phases: int | None = None,
    horizon: int = 20,
    label_file: str | Path | None = None,
) -> Analysis:
    samples = selection.samples
    if label_file:
        classifier, whole = MANUAL, manual(samples, label_file, len(selection.intervals))[0]
    else:
        whole = label(samples, classifier, len(samples), phases, 0, hindsight=True)
    return Analysis(selection, classifier, whole, numbered(samples, whole.labels), horizon)
