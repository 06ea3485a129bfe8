"""The functions of each phase, and their changes between two sides, in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corecast.phases.code.changes import MISSED
from corecast.phases.code.lead import Lead
from corecast.phases.code.names import short
from corecast.phases.code.usage import Usage
from corecast.phases.explain.analysis import Analysis
from corecast.phases.explain.ledger import WAITING
from corecast.readers.traces.stacks.profile import BASE, BUNDLED, KERNEL, MANAGED, UNKNOWN
from corecast.readers.traces.stacks.recorded import INTERRUPTED
from corecast.report.numbers import number
from corecast.report.phase_sections import Section, called, cells

IN_THE_TERMINAL, IN_THE_PAGE = 3, 10
_LEAST_LISTED, _NOTABLE, _MOST_CHANGES = 0.02, 0.15, 12
LEGEND = (
    "These are shares of each phase's CPU time, or of the waiting. The first is the time in the "
    "function itself. The charged time adds the kernel, the standard library and any interpreter "
    "that work for it. The last adds all that it calls."
)


def hottest(usage: Usage, phase: int, count: int) -> pd.DataFrame:
    """The rows of the functions' table that are worth showing."""
    own = usage.table[usage.table["phase"] == phase]
    size = own[["share", "charged_share"]].max(axis=1)
    return own.loc[size[size >= min(_LEAST_LISTED, size.max())].nlargest(count).index]


def function_cells(rows: pd.DataFrame) -> pd.DataFrame:
    return cells(
        {
            "Function": (rows["function"].map(short), "{}"),
            "Module": (rows["module"], "{}"),
            "Itself": (rows["share"], "{:.1%}"),
            "Charged": (rows["charged_share"], "{:.1%}"),
            "With callees": (rows[["total_share", "charged_share"]].max(axis=1), "{:.1%}"),
        }
    )


def section(run: Analysis) -> Section | None:
    if not run.usage or run.usage.table.empty:
        return None
    rows = pd.concat(hottest(run.usage, part, IN_THE_TERMINAL) for part in run.phases["phase"])
    table = function_cells(rows)
    table.insert(0, "Phase", rows["phase"].astype(str).where(rows["phase"] > WAITING, "waiting"))
    return Section("Functions", [LEGEND], table, [], is_in_page=False)


def where(run: Analysis, phase: int) -> str:
    """The functions that take a phase's time, or in which the program waits."""
    if not (usage := run.usage) or phase not in usage.totals.index:
        return ""
    charged, itself = (
        (table.loc[phase] / usage.totals[phase]).nlargest(2)
        for table in (usage.charged, usage.at_leaves(usage.stacks))
    )
    if phase == WAITING and charged.iloc[0] < _NOTABLE:
        return ""
    rows = [charged.index[0], *charged.index[1:][charged[1:] >= _NOTABLE]]
    unknown = 1 - usage.charged.loc[phase].sum() / usage.totals[phase]
    least = "at least " if phase == WAITING and unknown > MISSED else ""
    named = " and ".join(f"{_name(usage, row)} ({least}{charged[row]:.0%})" for row in rows)
    text = f"It waits in {named}." if phase == WAITING else f"Its CPU time goes to {named}."
    leaf, is_base = itself.index[0], usage.functions["origin"].iloc[itself.index[0]] == BASE
    if is_base and leaf not in rows and itself.iloc[0] >= 2 * _NOTABLE:
        text += f" That includes {_name(usage, leaf, True)}, which has {itself.iloc[0]:.0%}."
    if least:
        text += f" The recording shows no function for {unknown:.0%} of the waiting."
    return text


def short_waits(run: Analysis, phase: int) -> str:
    """Where a phase that is mostly off the CPU leaves it."""
    if not (run.code and run.usage):
        return ""
    shares = run.code.short_waits(run.side, run.samples["interval"][run.phase == phase])
    if shares.empty or shares.iloc[0] < 0.5:
        return ""
    return f"Most of those waits begin in {_name(run.usage, shares.index[0])}."


def cautions(runs: Sequence[Analysis]) -> list[str]:
    """What a reader must know before acting on the functions' names."""
    found = []
    for run, side in zip(runs, ["", ""] if len(runs) == 1 else [" before", " after"], strict=False):
        if (profile := run.selection.profile) and (codes := profile.exit_codes):
            some = f" in {len(codes)} of {run.repeats} runs" * (run.repeats > 1)
            how = "was stopped" if codes[0] == INTERRUPTED else f"ended with exit code {codes[0]}"
            found.append(f"The command{side} {how}{some}, so it may not have done all of its work.")
    found += {run.selection.profile.doubt for run in runs if run.selection.profile}
    if len(runs) > 1 and not runs[0].code and any(run.selection.profile for run in runs):
        found.append("Only one side has stacks, so no functions are compared.")
    return [*filter(None, found), *_doubts(runs[-1].usage)]


def _doubts(usage: Usage | None) -> list[str]:
    if not usage or not (total := usage.totals.drop(WAITING, errors="ignore").sum()):
        return []
    functions = usage.functions

    def share(seconds: pd.DataFrame, which: pd.Series) -> float:
        return seconds.drop(WAITING, errors="ignore").sum()[which].sum() / total

    managed = share(usage.charged, functions["origin"].isin([MANAGED, BUNDLED]))
    is_python = functions["function"].str.match("_?PyEval_EvalFrame")
    if share(usage.within(usage.stacks), is_python) > _NOTABLE + managed:
        return [
            "These are the functions of Python's interpreter. To see your own, record Python 3.12 "
            "or later with its option -X perf."
        ]
    if share(usage.charged, functions["module"].str.fullmatch(r".*\.[cm]?js")) > _NOTABLE:
        return [
            "Node.js puts new code where old code was, and its map does not say when. So early "
            "time may bear the name of a later function."
        ]
    is_nowhere = (functions["module"] == UNKNOWN) & (functions["function"] == UNKNOWN)
    if is_nowhere[functions["module"] != ""].all():
        return ["The samples name no code. Give the text of a plain `perf script`."]
    if (unmapped := share(usage.at_leaves(usage.stacks), is_nowhere)) > _NOTABLE + managed:
        return [
            f"{unmapped:.0%} of the CPU time is in code that no file holds. For names, start Java "
            "with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, or Node.js with "
            "--perf-basic-prof."
        ]
    is_unnamed = (functions["function"] == UNKNOWN) & (functions["module"] != KERNEL)
    if (unnamed := share(usage.charged, is_unnamed | (functions["module"] == ""))) > _NOTABLE:
        return [
            f"{unnamed:.0%} of the CPU time is in code without symbols, for which its program or "
            "library stands. For functions, record a build that is not stripped."
        ]
    stacks, seconds = usage.stacks, usage.seconds_of_stacks(None)
    is_placed = ~functions["module"].isin(["", KERNEL, UNKNOWN]).to_numpy()[stacks.frames]
    is_lone = np.bincount(stacks.owners, is_placed) < 2
    if (lone := seconds[is_lone].sum() / seconds.sum()) > 0.5:
        return [
            f"{lone:.0%} of the samples have no callers, so stages that share their functions look "
            "alike. `corecast record` finds the callers, if a static program is linked with "
            "-Wl,--eh-frame-hdr."
        ]
    return []


def lead_sentence(lead: Lead | None, usage: Usage | None) -> str:
    if not (lead and usage):
        return ""
    (before, after), kind = lead.seconds, "waiting" if lead.is_wait else "CPU"
    way = "grew" if (lead.sure or after - before) > 0 else "fell"
    text = f"The function whose time {way} most is {_name(usage, lead.function)}"
    if lead.caller is not None:
        text += f", called from {_name(usage, lead.caller)}"
    if np.isnan(after - before):
        return (
            f"{text}: its waiting time {way} by at least {number(abs(lead.sure))} s. The "
            "recordings do not show the function of every wait."
        )
    text += f": its {kind} time went from {number(before)} to {number(after)} s"
    if lead.inner != lead.function:
        text += f" with its callees, mostly in {_name(usage, lead.inner)}"
    return text + ("." if lead.sure else ", though that could be noise.")


def changes_section(changes: pd.DataFrame) -> Section:
    """The largest, and each phase's largest."""
    is_shown = (np.arange(len(changes)) < _MOST_CHANGES / 2) | ~changes["phase"].duplicated()
    rows = changes[is_shown | changes["significant"]][: 2 * _MOST_CHANGES]
    phases = rows["phase"].map(lambda part: called(part, None).split()[-1])
    table = cells(
        {
            "Phase": (phases, "{}"),
            "Function": (rows["function"].map(short), "{}"),
            "Module": (rows["module"], "{}"),
            "Before (s)": (rows["before"], "{:,.3f}"),
            "After (s)": (rows["after"], "{:,.3f}"),
            "Change (s)": (rows["change"], "{:+z,.3f}"),
            "Verdict": (
                rows["significant"].map({True: "changed", False: "within the noise"}),
                "{}",
            ),
        }
    )
    legend = (
        "Each function's CPU time, with that of the kernel, the standard library and any "
        f"interpreter. function_changes.csv has all {len(changes):,}, with their intervals."
    )
    if rows["change"].isna().any():
        legend += " A waiting time is blank where perf missed the function of some waits."
    return Section("What changed, by function", [legend], table, [])


def _name(usage: Usage, row: int, with_module: bool = False) -> str:
    function, module = usage.functions[["function", "module"]].iloc[row]
    if module == KERNEL:
        return "the kernel" if function == UNKNOWN else f"the kernel's {short(function)}"
    place = f" of {module}" * (with_module and function != UNKNOWN)
    return short(usage.labels[row]) + place
