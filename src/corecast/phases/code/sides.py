"""The stacks of one or two sides on common terms, and what they say of a division into phases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.phases.code.marks import ENTRIES, marks_of, places_of
from corecast.phases.code.stages import distance, find_stages
from corecast.phases.code.usage import Usage
from corecast.phases.explain.ledger import PAUSE
from corecast.phases.features import cpu_seconds_of, seconds_of
from corecast.phases.samples import Selection
from corecast.readers.traces.stacks.profile import PROGRAM, UNKNOWN, Profile, Stacks, joined
from corecast.readers.traces.stacks.symbols import program_of

_ROUNDING_S = 1e-6
_THREAD_NAME = 15
"""The characters that Linux keeps of a program's name."""
_FORECAST_PLACES = 24


@dataclass(frozen=True)
class Code:
    """A *row* is one of the sides' samples of counters, the second side's after the first's."""

    sides: Sequence[Selection]
    profile: Profile

    @classmethod
    def of(cls, sides: Sequence[Selection]) -> "Code | None":
        """None unless every side has stacks."""
        profiles = [side.profile for side in sides if side.profile]
        if len(profiles) < len(sides):
            return None
        if len(profiles) > 1:
            profiles[0] = _as_later(*profiles)
        return cls(sides, joined(profiles, [0, len(sides[0].intervals)][: len(sides)]))

    @cached_property
    def marks(self) -> Stacks:
        return marks_of(self.profile)

    @cached_property
    def _rows(self) -> pd.DataFrame:
        parts = [
            pd.DataFrame(
                {
                    "side": number,
                    "interval": side.samples["interval"] + number * len(self.sides[0].intervals),
                    "repeat": side.intervals["repeat"].to_numpy()[side.samples["interval"]],
                    "seconds": seconds_of(side.samples),
                    "cpu_s": cpu_seconds_of(side.samples),
                }
            )
            for number, side in enumerate(self.sides)
        ]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def _samples(self) -> pd.DataFrame:
        """With their `row` and `place`. Those of an idle interval have no row, and go."""
        samples = self.profile.samples
        row = pd.Index(self._rows["interval"]).get_indexer(samples["interval"])
        samples = samples.assign(row=row)[row >= 0]
        counts = np.bincount(samples["stack"], minlength=len(self.marks))
        return samples.assign(place=places_of(self.marks, counts)[samples["stack"]])

    def stages(self, count: int | None) -> np.ndarray:
        rows, samples = self._rows, self._samples
        rows = rows.assign(run=rows.groupby(["side", "repeat"]).ngroup()).fillna({"cpu_s": 0})
        rows["spell"] = ((rows["interval"].diff() > PAUSE) | (rows["run"].diff() > 0)).cumsum()
        return find_stages(rows, samples["row"].to_numpy(), samples["place"].to_numpy(), count)

    def distances(self, labels: np.ndarray) -> pd.DataFrame:
        """[label, label]: how unlike their code is, from 0 to 1."""
        counts = pd.crosstab(labels[self._samples["row"]], self._samples["place"].to_numpy())
        counts = counts.reindex(np.unique(labels), fill_value=0)
        rows = counts.to_numpy(float)
        return pd.DataFrame(
            [[distance(a, b) for b in rows] for a in rows], counts.index, counts.index
        )

    def shares(self, side: int) -> np.ndarray:
        """[row of that side, place], for the commonest places. An empty row repeats the last."""
        row, place = (self._samples[name].to_numpy() for name in ("row", "place"))
        ranks = np.argsort(-np.bincount(place), kind="stable").argsort().clip(max=_FORECAST_PLACES)
        width = _FORECAST_PLACES + 1
        counts = np.bincount(row * width + ranks[place], minlength=len(self._rows) * width)
        table = pd.DataFrame(counts.reshape(-1, width), dtype=np.float32)
        shares = table.iloc[:, : min(len(ranks), width - 1)].div(table.sum(axis=1), axis=0)
        shares = shares.ffill().fillna(0)
        return shares[self._rows["side"] == side].to_numpy(np.float32)

    def short_waits(self, side: int, intervals: np.ndarray) -> pd.Series:
        """The shares of the charged functions from which threads left their CPUs in these."""
        waits = self.profile.waits
        stacks = waits["stack"][
            (waits["interval"] - side * len(self.sides[0].intervals)).isin(intervals)
        ]
        return pd.Series(self.marks.leaves[stacks[stacks >= 0]]).value_counts() / len(stacks)

    def usage(self, side: int, timeline: pd.DataFrame) -> Usage:
        """The samples share out the CPU time of each phase in each repeat."""
        first, keys = side * len(self.sides[0].intervals), ["repeat", "phase"]
        own = self._samples[self._rows["side"].to_numpy()[self._samples["row"]] == side]
        by_part = timeline.groupby(keys)
        part, parts = by_part.ngroup().to_numpy(), by_part.size().index
        # One number for each part and stack, since grouping by three columns is far slower.
        pair, pairs = pd.factorize(part[own["interval"] - first] * len(self.marks) + own["stack"])
        at, stack = np.divmod(pairs.to_numpy(), len(self.marks))
        sums = {"samples": own["weight"], "seconds": own["seconds"]}
        rows = pd.DataFrame({name: np.bincount(pair, of) for name, of in sums.items()}, parts[at])
        rows = rows.assign(stack=stack).set_index("stack", append=True)
        busy = self._rows[self._rows["side"] == side]
        own_parts = [timeline[key].to_numpy()[busy["interval"] - first] for key in keys]
        cpu_s = busy["cpu_s"].groupby(own_parts).sum().rename_axis(keys)
        scale = (cpu_s.where(cpu_s > 0) / rows["seconds"].groupby(keys).sum()).fillna(1)
        rows["seconds"] *= scale.reindex(rows.index.droplevel("stack")).to_numpy()
        waits = _waits(self.profile.waits, timeline, first)
        rows = pd.concat([rows.reset_index(), waits], ignore_index=True)
        return Usage(self.profile.stacks, self.marks, rows, int(timeline["repeat"].max()) + 1)


def _waits(waits: pd.DataFrame, timeline: pd.DataFrame, first: int) -> pd.DataFrame:
    """Each wait gets the waiting that it overlaps. What is left has no known stack."""
    seconds, at = timeline["seconds"] * (timeline["phase"] == 0), waits["interval"] - first
    is_own = (at >= 0) & (at < len(timeline)) & (waits["stack"] >= 0)
    waits, at = waits[is_own], at[is_own].to_numpy(int)
    since, until = (
        np.interp(at + waits[end], np.arange(len(timeline) + 1), np.r_[0, seconds.cumsum()])
        for end in ("since", "until")
    )
    known = waits[["stack"]].assign(repeat=timeline["repeat"].to_numpy()[at], seconds=until - since)
    rest = seconds.groupby(timeline["repeat"]).sum().rename("seconds")
    rest = rest.sub(known.groupby("repeat")["seconds"].sum(), fill_value=0)
    found = pd.concat([known, rest.reset_index().assign(stack=-1)]).assign(phase=0)
    return (
        found[found["seconds"] > _ROUNDING_S]
        .groupby(["repeat", "phase", "stack"])["seconds"]
        .agg(samples="size", seconds="sum")
        .reset_index()
    )


def _as_later(earlier: Profile, later: Profile) -> Profile:
    """With the later name of each file that was renamed, as from app-1.2 to app-1.3. That is the
    new one which has most of its functions."""
    old, new = earlier.stacks.functions, later.stacks.functions
    gone, come = (a[~a["module"].isin(b["module"])] for a, b in ((old, new), (new, old)))
    gone = gone[(gone["function"] != UNKNOWN) & ~gone["function"].str.fullmatch(ENTRIES)]
    pairs = gone.merge(come, on=["function", "origin"]).value_counts(["module_x", "module_y"])
    pairs = pairs[pairs.div(gone["module"].value_counts(), level="module_x") >= 0.5].rename("count")
    pairs = pairs.reset_index().drop_duplicates("module_x").drop_duplicates("module_y")
    modules = dict(zip(pairs["module_x"], pairs["module_y"], strict=True))
    programs = {
        program_of(a[:_THREAD_NAME])[0]: program_of(b[:_THREAD_NAME])[0] for a, b in modules.items()
    }
    functions = old.assign(
        module=old["module"].replace(modules),
        function=old["function"].mask(old["origin"] == PROGRAM, old["function"].replace(programs)),
    )
    return replace(earlier, stacks=replace(earlier.stacks, functions=functions))
