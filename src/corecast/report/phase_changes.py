"""What changed between two runs, in words."""

import pandas as pd

from corecast.phases.explain.analysis import Analysis
from corecast.report.phase_sections import Section, cells

_SAME = 0.02
"""A change below this share of the whole is taken for none."""
_UNITS = {"time_s": ("Time (s)", "{:,.2f}", "s"), "cycles": ("Cycles", "{:.3g}", "cycles")}
_UNITS |= {"samples": ("Samples", "{:,.0f}", "samples")}


def section(changes: pd.DataFrame, before: Analysis, after: Analysis) -> Section:
    unit = changes["unit"][0]
    heading, form, word = _UNITS[unit]
    signed = form.replace(":", ":+")
    old, new = changes[f"{unit}_before"], changes[f"{unit}_after"]
    in_both, moved = (old > 0) & (new > 0), changes["change"].abs() >= _SAME * old.sum()
    differs = abs(new.sum() / old.sum() - 1) >= _SAME
    work = changes["instructions_after"] / changes["instructions_before"] - 1
    table = cells(
        {
            "Phase": (changes["phase"], "{}"),
            f"{heading} before": (old, form),
            "After": (new, form),
            "Change": (changes["change"], signed),
            "Of the difference": (changes["share_of_change"].where(moved & differs), "{:.0%}"),
            "Instructions": (work.where(in_both), "{:+.1%}"),
            "CPI before": (changes["cpi_before"], "{:.2f}"),
            "CPI after": (changes["cpi_after"], "{:.2f}"),
        }
    )
    lines = [
        f"The phases take {form.format(old.sum())} {word} before and {form.format(new.sum())} "
        f"after ({new.sum() / old.sum() - 1:+.1%})."
    ]
    lead = changes.iloc[0]
    if not moved.any():
        lines.append(f"No phase changed by as much as {_SAME:.0%} of the run.")
    else:
        cause = f"it occurs only {'before' if old[0] else 'after'}"
        if in_both[0]:
            cause = "it lasts longer" if lead["change"] > 0 else "it ends sooner"
        if in_both[0] and pd.notna(lead["cpi_before"]):
            cause = (
                f"its CPI went from {lead['cpi_before']:.2f} to {lead['cpi_after']:.2f}, and its "
                f"instructions changed by {work[0]:+.1%}"
            )
        change = f"{signed.format(lead['change'])} {word}"
        lines.append(f"Phase {lead['phase']} changed most, by {change}: {cause}.")
    gaps = [run.selection.intervals["left_out"].notna().sum() for run in (before, after)]
    idle = f"Idle or uncounted intervals are in no phase: {gaps[0]:,} before, {gaps[1]:,} after."
    return Section("What changed", lines, table, [idle] * any(gaps))
