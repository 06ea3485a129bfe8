"""The time that each stack and each function takes in each phase."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.phases.code.marks import once_each
from corecast.readers.traces.stacks.profile import UNKNOWN, Stacks

KEYS = ["function", "module"]


@dataclass(frozen=True)
class Usage:
    """Of one side."""

    stacks: Stacks
    marks: Stacks
    rows: pd.DataFrame
    """By `repeat`, `phase` and `stack`: `samples`, and `seconds`. Those are CPU time in a phase,
    and wall time in the waiting, where the stack is -1 if it is not known."""
    repeats: int

    @property
    def functions(self) -> pd.DataFrame:
        """The marks' begin with the stacks'."""
        return self.marks.functions

    @cached_property
    def labels(self) -> np.ndarray:
        """Each function's name, or its module's if it has none."""
        function, module = self.functions["function"], self.functions["module"]
        return function.mask((function == UNKNOWN) & (module != ""), module).to_numpy(object)

    @cached_property
    def known(self) -> pd.DataFrame:
        return self.rows[self.rows["stack"] >= 0]

    @cached_property
    def by_stack(self) -> pd.DataFrame:
        """`phase`, `stack`, and the `samples` of all repeats with the `seconds` of one."""
        sums = self.known.groupby(["phase", "stack"], as_index=False)[["samples", "seconds"]].sum()
        return sums.assign(seconds=sums["seconds"] / self.repeats)

    @cached_property
    def totals(self) -> pd.Series:
        """Each phase's seconds in one repeat."""
        return self.rows.groupby("phase")["seconds"].sum() / self.repeats

    def at_leaves(self, stacks: Stacks) -> pd.DataFrame:
        """[phase, function]: the seconds in which it is the leaf of these stacks."""
        return self._by_phase(stacks.leaves, slice(None))

    def within(self, stacks: Stacks) -> pd.DataFrame:
        """The same, for the seconds in which it is anywhere in them."""
        each = once_each(stacks)
        return self._by_phase(each.frames, each.owners)

    @cached_property
    def marked(self) -> pd.DataFrame:
        return self.within(self.marks)

    @cached_property
    def charged(self) -> pd.DataFrame:
        return self.at_leaves(self.marks)

    def seconds_of_stacks(self, phase: int | None) -> np.ndarray:
        """In one phase or the waiting, or else in all phases."""
        part, stack, seconds = (self.by_stack[n].to_numpy() for n in ("phase", "stack", "seconds"))
        is_own = part > 0 if phase is None else part == phase
        return np.bincount(stack, seconds * is_own, len(self.stacks))

    def _by_phase(self, functions: np.ndarray, stacks: np.ndarray | slice) -> pd.DataFrame:
        rows = [
            np.bincount(functions, self.seconds_of_stacks(phase)[stacks], len(self.functions))
            for phase in self.totals.index
        ]
        return pd.DataFrame(np.reshape(rows, (-1, len(self.functions))), self.totals.index)

    @cached_property
    def table(self) -> pd.DataFrame:
        """What functions.csv holds."""
        shares = {
            "share": self.at_leaves(self.stacks),
            "total_share": self.within(self.stacks),
            "charged_share": self.charged,
        }
        phase, row = np.nonzero((shares["total_share"] + shares["charged_share"]).to_numpy())
        totals = self.totals.iloc[phase]
        table = self.functions.iloc[row][KEYS].reset_index(drop=True)
        table.insert(0, "phase", totals.index)
        for name, seconds in shares.items():
            table[name] = seconds.to_numpy()[phase, row] / totals.to_numpy()
        table["seconds"] = table["share"] * totals.to_numpy()
        # A program is the root of all its stacks, which says nothing unless it is charged.
        table = table[(table["module"] != "") | (table["charged_share"] > 0)]
        order = np.lexsort(
            (-table["total_share"], -table["share"], table["phase"], table["phase"] == 0)
        )
        return table.iloc[order].reset_index(drop=True)
