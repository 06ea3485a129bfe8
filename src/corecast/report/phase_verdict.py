"""The finding on one trace: which phase to look at first, when, why, and what is at stake."""

import pandas as pd

from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.bottleneck import AMONG_THE_FASTEST
from corecast.phases.explain.ledger import UNCOUNTED, WAITING
from corecast.phases.explain.stakes import Stake, stakes
from corecast.phases.features import cpu_seconds_of, has_cpi, seconds_of
from corecast.phases.metrics import run_starts
from corecast.report.numbers import counted, number
from corecast.report.phase_functions import short_waits, where
from corecast.report.phase_sections import Section, called

_NAMED_STAYS, _SHORT_PERIOD, _UNSTEADY, _MOSTLY_OFF = 3, 30, 1.5, 0.5
_BEHIND = {
    "cpi": ("Its CPI is {} against {} in {}", "At that CPI", "{:.2f}"),
    "ghz": ("Its clock is {} GHz against {} GHz in {}", "At that clock", "{:.2f}"),
    "busy_cpus": ("The number of busy CPUs is {} against {} in {}", "On that many", "{:.3g}"),
    "retiring": ("It retires work in {} of its slots against {} in {}", "At that rate", "{:.0%}"),
}


def section(run: Analysis) -> Section:
    phases = run.phases.set_index("phase")
    first, *others = stakes(phases, bool((run.samples["cycles"] > 0).any()))
    row, is_flat = phases.loc[first.phase], (phases.index > WAITING).sum() == 1
    whole = f"the run's {number(phases['seconds'].sum())} s" if run.is_timed else "the intervals"
    taken = f"{number(row['seconds'])} s, " * run.is_timed + f"{row['share']:.0%} of {whole}"
    is_alone = is_flat and first.phase > WAITING and not others
    if is_alone:
        length = f" for {number(row['seconds'])} s" * run.is_timed
        lines = [f"The program has no distinct, lasting phases: it behaves alike{length}."]
    else:
        lines = [f"Look at {called(first.phase, row['name'])} first: it takes {taken}."]
        lines.append(_when(run, first.phase))
    lines += [where(run, first.phase), _why(run, phases, first)]
    lines += [_off_cpu(run, row) or _unsteady(run, first.phase)]
    if is_flat and not run.code and (period := run.outlook.period) and period <= _SHORT_PERIOD:
        lines = ["The phases are too short for this recording."] if is_alone else lines
        lines.append(_too_short(run, period))
    elif is_flat and not is_alone:
        lines.append("While it runs, the program has no distinct, lasting phases.")
    if others:
        lines.append(_next(run, phases, others[0]))
    if run.repeats > 1:
        lines.append(f"The durations are means of {run.repeats} runs.")
    return Section("Finding", list(filter(None, lines)), pd.DataFrame(), [])


def _next(run: Analysis, phases: pd.DataFrame, stake: Stake) -> str:
    name, amount = called(stake.phase, phases["name"][stake.phase]), _amount(run, stake.share)
    size = f"which takes {amount}" if stake.is_only_long else f"with {amount} at stake"
    return f"Next comes {name}, {size}. {where(run, stake.phase)}".strip()


def _amount(run: Analysis, share: float) -> str:
    if not run.is_timed:
        return f"{share:.0%} of the run"
    return f"{number(share * run.phases['seconds'].sum())} s ({share:.0%} of the run)"


def when(run: Analysis, phase: int) -> str:
    """To follow a verb, as in: it runs from 6.00 to 12.0 s."""
    parts = run.typical
    if phase > WAITING:  # a brief wait does not end a stretch
        own = run.stretches[run.stretches["start_interval"].isin(parts.index)]
        begins, ends = (own[f"{edge}_interval"] for edge in ("start", "end"))
    else:
        firsts = run_starts(parts["phase"].to_numpy())
        begins, ends = parts.index[firsts], parts.index[[*(firsts[1:] - 1), -1]]
    stays = parts.loc[begins].assign(end=parts["end"].loc[ends].to_numpy())
    stays = stays[stays["phase"] == phase]
    if stays.empty:
        return "in some of the runs"
    which = f" in run {parts['repeat'].iloc[0] + 1} of {run.repeats}, the one of median length"
    which *= run.repeats > 1

    def span(stay: pd.Series) -> str:
        if run.is_timed:
            return f"from {number(stay['start'])} to {number(stay['end'])} s"
        return f"from interval {stay['start']:,.0f} to {stay['end'] - 1:,.0f}"

    if len(stays) > _NAMED_STAYS:
        longest = stays.loc[(stays["end"] - stays["start"]).round(9).idxmax()]
        return f"{counted(len(stays), 'time')}, the longest {span(longest)}{which}"
    *earlier, last = [span(stay) for _, stay in stays.iterrows()]
    return " and ".join(filter(None, [", ".join(earlier), last])) + which


def _when(run: Analysis, phase: int) -> str:
    return f"It {'runs' if phase > WAITING else 'occurs'} {when(run, phase)}."


def _why(run: Analysis, phases: pd.DataFrame, stake: Stake) -> str:
    row = phases.loc[stake.phase]
    if stake.phase == WAITING and run.samples["busy_cpus"].notna().any():
        return "The recorded CPUs are then idle: the program waits, or runs on others."
    if stake.phase == WAITING:
        return "The program is then on no CPU, or nearly so: look for I/O, locks and sleeps."
    if stake.phase == UNCOUNTED:
        return "The trace has no counts there. Record fewer events, so that all get a counter."
    limit = row["bottleneck"].removeprefix(f"{AMONG_THE_FASTEST}.")
    if stake.is_only_long:
        apart = f"Against the mean it has {row['signature']}." * bool(row["signature"])
        apart *= not run.code
        longest = "It is the longest phase." * int((phases.index > WAITING).sum() > 1)
        return f"{longest} {limit or apart}".strip()
    behind, remedy, form = _BEHIND[stake.factor]
    values = (form.format(phases[stake.factor][phase]) for phase in (stake.phase, stake.best))
    gap = behind.format(*values, called(stake.best, phases["name"][stake.best]))
    cause = {"ghz": run.selection.clock_doubt, "busy_cpus": ""}.get(stake.factor, limit)
    saving = f"{remedy}, it would save {_amount(run, stake.share)}."
    return " ".join(filter(None, [f"{gap}.", saving, cause]))


def _unsteady(run: Analysis, phase: int) -> str:
    busy = (cpu_seconds_of(run.samples) / seconds_of(run.samples))[run.phase == phase]
    low, high = busy.quantile([0.1, 0.9])
    if has_cpi(run.samples) or not high > _UNSTEADY * low:
        return ""
    return (
        f"The work stays the same, but its busy CPUs vary from {low:.2g} to {high:.2g}. "
        "It may share the CPUs with other programs, or wait in short spells."
    )


def _off_cpu(run: Analysis, row: pd.Series) -> str:
    if not (row.name > WAITING and row["busy_cpus"] < _MOSTLY_OFF):
        return ""
    return (
        f"It is mostly off the CPU, and uses {row['busy_cpus']:.2g} CPUs on average: look for "
        "short waits for I/O or locks, and for other programs that take the CPU. "
        + short_waits(run, row.name)
    ).strip()


def _too_short(run: Analysis, period: int) -> str:
    step = run.timeline["seconds"].median()
    shorter = f", such as -I {max(round(100 * step), 1)}" if step > 0.001 else ""
    return (
        f"The counts repeat every {period} intervals, too quickly to tell the phases apart. "
        f"Record with a shorter -I{shorter}."
    )
