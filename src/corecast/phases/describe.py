"""What a classification says about a trace: its quality, and what each phase is like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.classify import Labelling
from corecast.phases.features import cpi_of, events_of, scaled_features
from corecast.phases.metrics import ccov, cov, mean_duration, run_lengths, run_starts

_NOTABLE = 1.25
_NAMED_EVENTS = 3


@dataclass(frozen=True)
class Description:
    """Rows of schemas.CLASSIFIERS, PHASES and SIGNATURES, without trace and classifier."""

    quality: pd.DataFrame
    phases: pd.DataFrame
    signatures: pd.DataFrame


def describe(samples: pd.DataFrame, phase: np.ndarray, labelling: Labelling) -> Description:
    """`phase` numbers the labelling's phases from 1."""
    cpi = cpi_of(samples)
    quality = {
        "ccov": ccov(cpi, phase),
        "mean_duration": mean_duration(phase),
        "phases": phase.max(),
        "trace_cov": cov(cpi),
        "setting": labelling.setting,
    }
    signatures = _signatures(samples, phase)
    by_phase = pd.Series(cpi).groupby(phase)
    seconds = samples["duration_s"].fillna(samples["duration_s"].median()).fillna(1)
    runs = np.bincount(phase[run_starts(phase)])[1:]
    typical = _representatives(samples, phase)
    names = labelling.labels[typical] if labelling.labels.dtype == object else None
    phases = pd.DataFrame(
        {
            "name": names,
            "share": seconds.groupby(phase).sum() / seconds.sum(),
            "samples": by_phase.size(),
            "runs": runs,
            "mean_duration": by_phase.size() / runs,
            "cpi": by_phase.mean(),
            "cpi_cov": by_phase.std() / by_phase.mean(),
            "representative_interval": samples["interval"].to_numpy()[typical],
            "representative_time_s": samples["time_s"].to_numpy()[typical],
            "signature": [_in_words(rows) for _, rows in signatures.groupby("phase")],
        }
    )
    return Description(pd.DataFrame([quality]), phases.reset_index(names="phase"), signatures)


def _signatures(samples: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """Each event's mean rate in each phase, over the samples that count it."""
    parts = []
    for event in ("cycles", *events_of(samples)):
        rate = 1000 * samples[event] / samples["instructions"]
        means = rate.groupby(phase).mean()
        columns = {"per_1000_instructions": means, "relative_to_trace": means / rate.mean()}
        parts.append(pd.DataFrame({"event": event, **columns}).reset_index(names="phase"))
    return pd.concat(parts).sort_values("phase", kind="stable", ignore_index=True)


def _in_words(signature: pd.DataFrame) -> str:
    """The events that set a phase apart the most."""
    ratio = signature.set_index("event")["relative_to_trace"].drop("cycles").dropna()
    distance = np.log(ratio.clip(lower=0.01)).abs()
    notable = distance[distance >= np.log(_NOTABLE)].nlargest(_NAMED_EVENTS)
    return ", ".join(f"{event} x{ratio[event]:.2f}" for event in notable.index)


def _representatives(samples: pd.DataFrame, phase: np.ndarray) -> np.ndarray:
    """For each phase the sample nearest to its median, if possible not alone in its run."""
    features = scaled_features(samples, len(samples))
    lengths = run_lengths(phase)
    alone = np.repeat(lengths == 1, lengths)
    chosen = []
    for number in range(1, phase.max() + 1):
        rows = np.flatnonzero(phase == number)
        rows = rows if alone[rows].all() else rows[~alone[rows]]
        members = features[rows]
        chosen.append(rows[np.abs(members - np.median(members, axis=0)).sum(axis=1).argmin()])
    return np.array(chosen)
