"""A user's workload, inferred from its measurements, and what those measurements are worth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.cpu.advice.knowledge import Knowledge
from corecast.cpu.models.gaussian.posterior import Posterior
from corecast.cpu.models.gaussian.profiles import Profiles

_RUN_NOISE = 0.02
_SCALES_ABOVE = 0.25
_MOST_LEFT_OUT = 20
_SKILL_NEEDED = 0.8
_LARGEST_USEFUL_ERROR = np.log(2)


@dataclass(frozen=True)
class UserWorkload:
    knowledge: Knowledge
    machines: Profiles
    log_runtime: np.ndarray
    noise: np.ndarray

    @cached_property
    def posterior(self) -> Posterior:
        return self._given(np.arange(len(self.machines)))

    @property
    def chance_of_scaling(self) -> float:
        """The probability that more cores make it faster."""
        return float(self.posterior.resemblance[self._scales].sum())

    def resembles(self, count: int = 3) -> pd.DataFrame:
        table = self.knowledge.workloads.assign(probability=self.posterior.resemblance)
        return table.nlargest(count, "probability")[["suite", "workload", "probability"]]

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """Log errors on machines left out one at a time: the model's, and the others' mean's."""
        everyone = np.arange(len(self.machines))
        rows = {}
        for row in everyone[:: -(-len(everyone) // _MOST_LEFT_OUT)]:
            others = everyone[everyone != row]
            estimate = self._given(others).quantiles(self.machines[np.array([row])])[0, 0]
            rows[row] = (
                np.array([estimate, self.log_runtime[others].mean()]) - self.log_runtime[row]
            )
        return pd.DataFrame.from_dict(rows, orient="index", columns=["model", "mean"])

    @property
    def objection(self) -> str:
        """Why the measurements support no ranking; empty if they do."""
        model, mean = self.left_out.abs().mean()
        if self.log_runtime.std(ddof=1) < 1.5 * np.sqrt(self.noise.mean()):
            return "they differ by no more than their noise"
        if model > _SKILL_NEEDED * mean:
            return "a left-out machine is predicted little better than by the average of the others"
        if model > _LARGEST_USEFUL_ERROR:
            return "a left-out machine is typically missed by more than a factor of two"
        return ""

    @cached_property
    def _scales(self) -> np.ndarray:
        return self.knowledge.workloads["scaling"].to_numpy() > _SCALES_ABOVE

    def _given(self, rows: np.ndarray) -> Posterior:
        # Scaling and not scaling start even, however many benchmarks there are of each.
        odds = 1 / np.where(self._scales, self._scales.sum(), (~self._scales).sum())
        anchors = self.knowledge.prior.components
        measured = self.machines[rows], self.log_runtime[rows], self.noise[rows]
        return Posterior.fit(anchors, *measured, odds)


def average_repeats(names: pd.Series, log_runtime: np.ndarray) -> pd.DataFrame:
    """Each machine's median and that median's variance, in order of first appearance."""
    runs = pd.Series(log_runtime).groupby(names.to_numpy(), sort=False)
    count, squares = runs.size(), (runs.var() * (runs.size() - 1)).fillna(0)
    # A machine's own scatter counts, steadied by that of all machines and by a usual value.
    pooled = (squares.sum() + _RUN_NOISE**2) / ((count - 1).sum() + 1)
    variance = (squares + 2 * pooled) / (count + 1)
    return pd.DataFrame({"value": runs.median(), "noise": variance / count})
