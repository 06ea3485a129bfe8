"""Whether a trace is predictable, and what comes next, in words."""

from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.outlook import LEAST_TRANSITIONS, Outlook
from corecast.phases.metrics import run_lengths, run_starts
from corecast.report.phase_sections import Section, cells

_CLEARLY = 0.9
"""One error is clearly below another at this share of it."""
_PREDICTORS = {"blend": "corecast's forecast", "last_value": "last value", "constant": "constant"}


def section(run: Analysis) -> Section:
    outlook = run.outlook
    scores, forecast = outlook.scores, outlook.forecast
    table = cells(
        {
            "Predictor": (scores["predictor"].map(_PREDICTORS), "{}"),
            "Phases right": (scores["accuracy"], "{:.1%}"),
            "CPI error": (scores["cpi_error"], "{:.4f}"),
            "Within the 90% interval": (scores["coverage"], "{:.1%}"),
        }
    )
    before = [
        f"Forecasts of the next {run.options.horizon} samples, each made from earlier counts "
        f"alone, and tested against the phases above on the last {outlook.tested:,} samples."
    ]
    after = [_verdict(outlook)]
    if outlook.period:
        step = run.selection.intervals["time_s"].diff().median() * outlook.period
        seconds = f" ({step:.3g} s)" * bool(step > 0)
        after.append(f"The trace repeats with a period of {outlook.period} samples{seconds}.")
    own, baseline = scores["cpi_error"][0], scores["cpi_error"][1:].min()
    if own < _CLEARLY * baseline:
        after.append(
            f"CPI is forecast with {1 - own / baseline:.0%} less error than by a baseline."
        )
    upcoming = forecast["phase"].to_numpy()
    runs = zip(upcoming[run_starts(upcoming)], run_lengths(upcoming), strict=True)
    steps = ", then ".join(f"phase {phase} for {length}" for phase, length in runs)
    estimate = f"Estimate for the {len(upcoming)} samples after the trace: {steps}."
    if forecast["cpi"].notna().all():
        first = forecast.iloc[0]
        estimate += f" The next CPI is {first['cpi']:.3g} (90%: {first['low']:.3g} to "
        estimate += f"{first['high']:.3g})."
    return Section("Predictability", before, table, [*after, estimate])


def _verdict(outlook: Outlook) -> str:
    errors, (earlier, tested) = 1 - outlook.scores["accuracy"], outlook.transitions
    own, best = errors[0], errors[1:].min()
    if errors.isna().all():
        return "Predictability is unknown: there are not enough samples to test on."
    if not tested:
        return "The phase does not change in the tested part, so there is nothing to predict."
    if earlier < LEAST_TRANSITIONS:
        return "Predictability is unknown: there are not enough transitions to learn from."
    if own >= _CLEARLY * best:
        return "Not predictable beyond the baselines: the forecast is no clear gain on them."
    grade = "Very predictable" if own < best / 2 else "Somewhat predictable"
    return f"{grade}: the forecast has {1 - own / best:.0%} fewer wrong phases than a baseline."
