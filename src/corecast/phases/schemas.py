"""The tables of the phase study. docs/reference/outputs.md explains each column."""

from collections.abc import Iterable

from corecast.tables import Schema

STUDIED = "studied"
SKIPPED = "skipped"
UNREADABLE = "unreadable"
SCORED = "scored"
FEW_SAMPLES = "not enough samples"

TOPDOWN = ("retiring", "frontend_bound", "bad_speculation", "backend_bound")
STALLS = ("frontend_stalls", "backend_stalls", "memory_stalls")
MISSES = tuple(
    f"{what}_mpki" for what in ("cache", "llc", "l2", "l1d", "l1i", "branch", "dtlb", "itlb")
)


def samples(columns: Iterable[str]) -> Schema:
    """Each trace has events of its own, and so a schema of its own."""
    return {**dict.fromkeys(columns, float), "interval": int, "test": bool}


TRACES: Schema = {
    "trace": str,
    "status": str,  # STUDIED, SKIPPED or UNREADABLE
    "reason": str,
    "intervals": int,  # the sum of the next three
    "samples": int,
    "idle": int,
    "uncounted": int,
    "test_samples": int,
    "events": int,
    "remarks": str,
    "cycles_left_out": float,
}

LABELS: Schema = {
    "phase": int,  # from a fit to the whole trace, numbered from 1 by rising CPI
    "online_phase": int,  # from a fit to the training part, numbered from 0 as they first occur
    "known_until": int,  # the last sample whose online_phase is known once this one is taken
}

CLASSIFIERS: Schema = {
    "trace": str,
    "classifier": str,
    "ccov": float,
    "mean_duration": float,
    "phases": int,
    "trace_cov": float,
    "setting": str,
}

PHASES: Schema = {
    "trace": str,
    "classifier": str,
    "phase": int,
    "name": str,
    "share": float,
    "samples": int,
    "runs": int,
    "mean_duration": float,
    "cpi": float,
    "cpi_cov": float,
    "representative_interval": int,
    "representative_time_s": float,
    "signature": str,
    "instruction_share": float,
    **dict.fromkeys((*TOPDOWN, "memory_bound", *STALLS, *MISSES), float),
    "bottleneck": str,
}

SIGNATURES: Schema = {
    "trace": str,
    "classifier": str,
    "phase": int,
    "event": str,
    "per_1000_instructions": float,
    "relative_to_trace": float,
}

_PAIR: Schema = {"trace": str, "classifier": str, "predictor": str, "kind": str}

PREDICTORS: Schema = {
    **_PAIR,
    "status": str,  # SCORED, or why there is no score
    "accuracy": float,
    "cpi_error": float,
    "efp": float,
    "mean_duration": float,
    "next_phase_accuracy": float,
    "duration_mae": float,
    "duration_mae_vs_lv": float,
    "horizon": int,
    "trained_on": int,
    "tested_on": int,
    "setting": str,
    "coverage": float,  # this and the next only in rows of the kind `cpi`
    "persistence_cpi_error": float,
}

TIMING: Schema = {**_PAIR, "prediction_ms": float}
SCORES: Schema = {**PREDICTORS, **TIMING}

BEST: Schema = {
    **_PAIR,
    "status": str,
    "accuracy": float,
    "cpi_error": float,
    "constant_cpi_error": float,
    "efp": float,
    "persistence_cpi_error": float,
}
