"""What a classification says about a trace: its quality, and what each phase is like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corecast.phases.classify import Labelling
from corecast.phases.explain.bottleneck import bottlenecks, miss_costs, stalls_and_misses
from corecast.phases.explain.representatives import Representatives
from corecast.phases.explain.roles import roles_of
from corecast.phases.explain.topdown import topdown
from corecast.phases.features import (
    basis_of,
    cpi_of,
    has_cpi,
    is_clock,
    log_features,
    rate_by_phase,
    rated_events,
    seconds_of,
)
from corecast.phases.metrics import ccov, cov, mean_duration, run_starts
from corecast.phases.schemas import MISSES, STALLS

_NOTABLE = 1.25
"""An event is in a phase's signature if its rate is off the trace's by this factor."""
_NAMED_EVENTS = 3


@dataclass(frozen=True)
class Description:
    """Rows of schemas.CLASSIFIERS, PHASES and SIGNATURES, without trace and classifier."""

    quality: pd.DataFrame
    phases: pd.DataFrame
    signatures: pd.DataFrame
    remarks: list[str]
    """On the top-down shares."""


def describe(
    samples: pd.DataFrame,
    phase: np.ndarray,
    labelling: Labelling,
    features: np.ndarray | None = None,
    core: str | None = None,
) -> Description:
    """`phase` numbers the labelling's phases from 1. `features` are the study's unless given."""
    cpi, seconds, work = cpi_of(samples), seconds_of(samples), samples["instructions"]
    quality = {
        "ccov": ccov(cpi, phase),
        "mean_duration": mean_duration(phase),
        "phases": len(np.unique(phase)),
        "trace_cov": cov(cpi),
        "setting": labelling.setting,
    }
    by_phase, signatures = pd.Series(cpi).groupby(phase), _signatures(samples, phase)
    runs = pd.Series(phase[run_starts(phase)]).value_counts()
    features = log_features(samples, len(samples)) if features is None else features
    slots = topdown(samples, phase, core)
    typical = Representatives(samples, features, phase).one_for_each_phase()
    phases = pd.DataFrame(
        {
            "name": labelling.labels[typical] if labelling.labels.dtype == object else None,
            "share": seconds.groupby(phase).sum() / seconds.sum(),
            "samples": by_phase.size(),
            "runs": runs,
            "mean_duration": by_phase.size() / runs,
            "cpi": rate_by_phase(samples["cycles"], work, phase) if has_cpi(samples) else np.nan,
            "cpi_cov": by_phase.std() / by_phase.mean(),
            "representative_interval": samples["interval"].to_numpy()[typical],
            "representative_time_s": samples["time_s"].to_numpy()[typical],
            "signature": _in_words(samples, signatures) if len(signatures) else "",
            "instruction_share": work.groupby(phase).sum() / (work.sum() or np.nan),
        },
        np.unique(phase),
    ).join([slots.shares, stalls_and_misses(samples, phase)])
    phases = phases.join(bottlenecks(phases, miss_costs(samples))).reset_index(names="phase")
    return Description(pd.DataFrame([quality]), phases, signatures, slots.remarks)


def _signatures(samples: pd.DataFrame, phase: np.ndarray) -> pd.DataFrame:
    """Each event's rate in each phase: per 1,000 instructions or, without a CPI, per second
    of CPU time where that is known."""
    basis, parts = basis_of(samples), []
    for event in rated_events(samples):
        rate = rate_by_phase(samples[event], basis, phase).reindex(np.unique(phase))
        whole = samples[event].sum() / basis[samples[event].notna()].sum()
        own = {"per_1000_instructions": 1000 * rate} if has_cpi(samples) else {"per_second": rate}
        columns = {"event": event, **own, "relative_to_trace": rate / whole}
        parts.append(pd.DataFrame(columns).reset_index(names="phase"))
    if not parts:
        return pd.DataFrame(columns=["phase", "event", "per_second", "relative_to_trace"])
    return pd.concat(parts).sort_values("phase", kind="stable", ignore_index=True)


def telling_events(samples: pd.DataFrame) -> list[str]:
    """Those worth naming. Clocks only repeat the CPI, and slots are told as top-down shares."""
    roles = roles_of(samples)
    slots = set(roles.values()) - {roles.get(role) for role in (*MISSES, *STALLS)}
    return [event for event in rated_events(samples) if not (event in slots or is_clock(event))]


def _in_words(samples: pd.DataFrame, signatures: pd.DataFrame) -> pd.Series:
    """For each phase, the events that set it apart the most."""
    ratios = signatures["relative_to_trace"].where(
        signatures["event"].isin(telling_events(samples))
    )

    def words(ratio: pd.Series) -> str:
        distance = np.log(ratio.clip(lower=0.01)).abs()
        notable = distance[distance >= np.log(_NOTABLE)].nlargest(_NAMED_EVENTS)
        return ", ".join(f"{signatures['event'][row]} x{ratio[row]:.2f}" for row in notable.index)

    return ratios.groupby(signatures["phase"]).apply(words)
