"""The figures of one trace of the phase study."""

import pandas as pd

from corecast.phases.classifiers import DEFAULT_CLASSIFIER
from corecast.report.phase_maps import signature
from corecast.report.phase_timeline import Track, timeline
from corecast.report.style import Captioned


def trace_figures(
    samples: pd.DataFrame,
    labels: dict[str, pd.DataFrame],
    quality: pd.DataFrame,
    phases: pd.DataFrame,
    signatures: pd.DataFrame,
) -> list[Captioned]:
    """A timeline with a track for each classifier, and one classifier's phase signatures."""
    tracks = []
    for row in quality.itertuples():
        title = (
            f"{row.classifier}: {row.phases} phase{'s' * (row.phases > 1)}, CCoV "
            f"{row.ccov:.3f}, mean duration {row.mean_duration:,.1f} samples"
        )
        tracks.append(Track(title, samples, labels[row.classifier]["phase"].to_numpy()))
    shown = DEFAULT_CLASSIFIER if DEFAULT_CLASSIFIER in labels else next(iter(labels))
    phases, signatures = (table[table["classifier"] == shown] for table in (phases, signatures))
    subject = f"{row.trace}, as {shown} finds them"
    return [timeline(tracks, row.trace), signature(phases, signatures, subject)]
