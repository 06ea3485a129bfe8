"""A user's workload, inferred from its measurements, and what those measurements are worth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.posterior import Posterior
from corecast.cpu.advice.model.prior import PLAIN_SHARE, SHRINKAGES, Shrinkage

FEWEST_TO_CHECK = 3
_RUN_NOISE = 0.02
"""The deviation of log time between runs, until repeats show another."""
_NOISES_APART = 1.5
"""Measurements that spread by less than so many times their noise say nothing."""
_ABSURD_LOG_BAYES_FACTOR = -1.0
_LEAST_LOG_BAYES_FACTOR = 0.8
"""On five machines, nine in ten real programs reach it, and one random set in twenty."""
_LARGEST_USEFUL_ERROR = np.log(2)
_SURE = 0.9
_WITHIN_A_KIND = (Shrinkage(1, 0.03, 0.7), Shrinkage(0.85, 0.3, 0.3))
"""A workload of a stated kind keeps closer to its programs than one of which nothing is said."""


@dataclass(frozen=True)
class UserWorkload:
    market: Market
    machines: Design
    log_speed: np.ndarray
    noise: np.ndarray
    likeness: Likeness | None = None

    @classmethod
    def unmeasured(cls, market: Market, reference: Design, likeness: Likeness) -> "UserWorkload":
        """Known only by its kind. Its speeds are relative to the one `reference` machine."""
        return cls(market, reference, np.zeros(1), np.full(1, 1e-6), likeness)

    @cached_property
    def posterior(self) -> Posterior:
        fits, shrinkages = self.market.fits, SHRINKAGES
        # On instances, CPU Mark underrates Arm by too much for a blend of it to be plausible.
        plain = PLAIN_SHARE if self.market.name == "cpu" and not self.likeness else 0
        if self.likeness:
            fits = fits.among(self.likeness.chosen)
            # Of programs borrowed from another market, little more is known than how they scale.
            if np.isfinite(fits.intercept[self.likeness.chosen]).all():
                shrinkages = _WITHIN_A_KIND
        return Posterior.fit(fits, self.machines, self.log_speed, self.noise, shrinkages, plain)

    def resembles(self, count: int = 3) -> pd.DataFrame:
        table = self.market.workloads.assign(probability=self.posterior.resemblance)
        return table.nlargest(count, "probability")[["suite", "workload", "probability"]]

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """Log errors on machines left out one at a time: the model's, and the others' mean's."""
        count, y = len(self.log_speed), self.log_speed
        of_mean = (y - y.mean()) * count / max(count - 1, 1)
        return pd.DataFrame({"model": self.posterior.left_out_errors(), "mean": of_mean})

    @cached_property
    def objection(self) -> str:
        """Why the measurements support no ranking; empty if they do, or are too few to tell."""
        count = len(self.log_speed)
        if count < FEWEST_TO_CHECK:
            return ""
        # Three values say too little to ask that they prove themselves; they must not be absurd.
        needed = _LEAST_LOG_BAYES_FACTOR if count > FEWEST_TO_CHECK else _ABSURD_LOG_BAYES_FACTOR
        if self.log_speed.std(ddof=1) < _NOISES_APART * np.sqrt(self.noise.mean()):
            return "they differ by no more than their noise"
        if self.posterior.log_bayes_factor < needed:
            return (
                "they follow these machines' known speeds little better than random numbers would"
            )
        if self.left_out["model"].abs().median() > _LARGEST_USEFUL_ERROR:
            return "a left-out machine is typically missed by more than a factor of two"
        return ""

    def describe(self, names: pd.Series) -> list[str]:
        """What the measurements, on the machines of these names, show and cannot show."""
        if (count := len(names)) < FEWEST_TO_CHECK:
            return [f"With {count} measured, nothing checks that the workload is of that kind."]
        errors = self.left_out
        worst = int(errors["model"].abs().argmax())
        remarks = [
            f"Leave-one-out error on your {count} machines: {typical(errors['model']):.1%} "
            f"(their average would miss by {typical(errors['mean']):.1%}). "
            f"Worst: {names.iloc[worst]}, {typical(errors['model'][[worst]]):.1%}."
        ]
        if count == FEWEST_TO_CHECK:
            remarks.append(
                "With three machines it cannot be checked that the workload follows CPU speed at "
                "all: random numbers often fit as well. Measure two more (`corecast plan`)."
            )
        return remarks

    def describe_kind(self) -> list[str]:
        chance = self.posterior.chance_of_scaling
        if not self.market.fits.scales.any():
            scaling = "No benchmark in these results uses many cores, so scaling cannot be judged."
        elif chance >= _SURE:
            scaling = f"The workload scales with cores (probability {chance:.0%})."
        elif chance <= 1 - _SURE:
            scaling = f"The workload does not scale with cores (probability {1 - chance:.0%})."
        else:
            scaling = (
                f"It is unclear whether the workload scales with cores (probability {chance:.0%}). "
                "Measure a machine with far more or fewer."
            )
        alike = self.resembles().itertuples(index=False)
        named = ", ".join(f"{name} ({share:.0%})" for _, name, share in alike if share >= 0.005)
        return [f"{scaling} It most resembles {named}." if named else scaling]


def typical(log_errors: pd.Series) -> float:
    return float(np.expm1(log_errors.abs().mean()))


def average_repeats(names: pd.Series, log_speed: np.ndarray) -> pd.DataFrame:
    """Each machine's median and that median's variance, in order of first appearance."""
    runs = pd.Series(log_speed).groupby(names.to_numpy(), sort=False)
    count, squares = runs.size(), (runs.var() * (runs.size() - 1)).fillna(0)
    # A machine's own variance counts, shrunk towards that of all machines and a usual value.
    pooled = (squares.sum() + _RUN_NOISE**2) / ((count - 1).sum() + 1)
    variance = (squares + 2 * pooled) / (count + 1)
    return pd.DataFrame({"value": runs.median(), "noise": variance / count})
