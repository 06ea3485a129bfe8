"""What each CPU or thread does in each phase."""

import numpy as np
import pandas as pd

from corecast.phases.samples import Selection

COLUMNS = ["unit", "phase", "cycles", "instructions", "cpi", "cycle_share"]


def busy_cells(selection: Selection, phase: np.ndarray) -> pd.DataFrame | None:
    """The counts of CPUs or threads that went into the samples, with each one's `phase`."""
    if selection.units is None:
        return None
    by_interval = np.zeros(len(selection.intervals), int)
    by_interval[selection.samples["interval"]] = phase
    cells = selection.units[selection.units["interval"] < len(by_interval)]
    cells = cells.assign(phase=by_interval[cells["interval"]])
    cells = cells[cells["busy"] & (cells["phase"] > 0) & (cells["cycles"] > 0)]
    return cells.astype({"cycles": float, "instructions": float}) if len(cells) else None


def unit_table(selection: Selection, phase: np.ndarray) -> pd.DataFrame:
    """COLUMNS. `cycle_share` is of the phase's cycles. Empty unless the trace lists units apart."""
    if (cells := busy_cells(selection, phase)) is None:
        return pd.DataFrame(columns=COLUMNS)
    sums = cells.groupby(["unit", "phase"], observed=True)[["cycles", "instructions"]].sum()
    table = sums.assign(
        cpi=sums["cycles"] / sums["instructions"].replace(0, np.nan),
        cycle_share=sums["cycles"] / sums["cycles"].groupby("phase").transform("sum"),
    )
    return table.reset_index().astype({"unit": str})
