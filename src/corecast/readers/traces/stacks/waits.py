"""From context switches to waits: in which stack each began, and how long it stands for the run."""

import numpy as np
import pandas as pd

from corecast.readers.traces.stacks.profile import KERNEL, Stacks

_PREEMPTION = "irqentry_exit|exit_to_user_mode|preempt_schedule|cond_resched|do_notify_resume"
"""The kernel's functions that take the CPU from a thread which did not mean to wait."""
_FOR_ITS_OWN = r"(do_wait|kernel_clone|\w*sigsuspend|\w*pthread_(clock)?join\w*)$"
"""A wait for a child or a thread, whose own wait is the cause."""
_BACKGROUND = 0.5
"""A stack that waits during this share of the other threads' work, as a timer thread does, is not
what holds the program up."""


def waits_of(
    stacks: Stacks, switches: pd.DataFrame, samples: pd.DataFrame, edges: np.ndarray
) -> tuple[Stacks, pd.DataFrame]:
    """`Profile.waits`, and the stacks with theirs added. `edges` are the intervals' bounds."""
    switches = _with_ends(switches.sort_values("time", kind="stable"), samples, edges[-1])

    def passes(functions: str) -> np.ndarray:
        is_one = stacks.functions["function"].str.match(functions).to_numpy()[stacks.frames]
        return np.logical_or.reduceat(is_one, stacks.starts[:-1])[switches["stack"]]

    is_forced = passes(_PREEMPTION)
    is_background = (switches["outlasted"] >= _BACKGROUND * len(samples)) & ~is_forced
    waits = switches.assign(is_unknown=switches["has_gap"] | is_forced)
    waits = waits[~passes(_FOR_ITS_OWN) & ~is_background]
    # Of several threads' waits, the latest counts.
    until = np.fmin(waits["end"], waits["time"].shift(-1))
    since, until = (np.interp(t, edges, np.arange(len(edges))) for t in (waits["time"], until))

    # All waits end in the kernel's scheduler, so their stacks are kept up to the kernel.
    waited = np.unique(waits["stack"])
    is_user = (stacks.functions["module"] != KERNEL).to_numpy()[stacks.frames]
    kept = is_user & np.isin(stacks.owners, waited)
    ends = stacks.starts[-1] + np.bincount(stacks.owners[kept])[waited].cumsum()
    frames, starts = np.r_[stacks.frames, stacks.frames[kept]], np.r_[stacks.starts, ends]
    place = len(stacks) + np.searchsorted(waited, waits["stack"])
    return Stacks(stacks.functions, frames, starts), waits[["interval"]].assign(
        stack=np.where(waits["is_unknown"], -1, place),
        since=since - waits["interval"],
        until=until - waits["interval"],
    )


def _with_ends(switches: pd.DataFrame, samples: pd.DataFrame, last: float) -> pd.DataFrame:
    """A wait has ended when its thread is seen again, or else when any thread works again."""
    if switches.empty:
        return switches.assign(end=last, has_gap=False, outlasted=0)
    seen = [switches[["thread", "time", "period"]], samples[["thread", "time"]].assign(period=1)]
    events = pd.concat(seen, ignore_index=True).sort_values("time", kind="stable")
    after = events.groupby("thread", observed=True).shift(-1).loc[range(len(switches))]
    work = np.sort(samples["time"])
    done = np.searchsorted(work, switches["time"], side="right")
    end = np.where(after["time"].isna(), np.r_[work, last][done], after["time"])
    outlasted = (np.searchsorted(work, end) - done).clip(0)
    return switches.assign(
        end=end,
        # A period above 1 means that perf skips switches, so another wait may have followed.
        has_gap=np.fmax(switches["period"].to_numpy(), after["period"].to_numpy()) > 1,
        outlasted=np.bincount(switches["stack"], outlasted)[switches["stack"]],
    )
