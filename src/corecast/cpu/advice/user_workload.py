"""A user's workload, inferred from its measurements, and what those measurements are worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.bounds import bounds
from corecast.cpu.advice.likeness import Likeness, is_one_program
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import Design
from corecast.cpu.advice.model.posterior import Posterior
from corecast.cpu.advice.model.updating import Hint
from corecast.cpu.advice.own_curve import OwnCurve
from corecast.cpu.advice.size_curves import on_lawful_curves
from corecast.cpu.advice.speeds import Speeds
from corecast.cpu.advice.usage import MOSTLY_WAITS

FEWEST_TO_CHECK = 3
_NOISES_APART = 1.5
"""Measurements that spread by less than so many times their noise say nothing."""
_ABSURD_LOG_BAYES_FACTOR = -1.0
_LEAST_LOG_BAYES_FACTOR = 0.8
"""On five machines, nine in ten real programs reach it, and one random set in twenty."""
_LARGEST_USEFUL_ERROR = np.log(2)
_GROSS = 0.4
"""A measurement with so much oddness says nothing of the other sizes of its product."""
_ODD = np.log(1.5)
"""An outlier that the others miss by so much, beyond their own errors, is worth a second look."""


@dataclass(frozen=True)
class UserWorkload:
    market: Market
    machines: Design
    log_speed: np.ndarray
    noise: np.ndarray
    likeness: Likeness | None = None
    hints: Sequence[Hint] = ()
    wait: float = 0.0
    """A time that no machine shortens. `log_speed` is that of the rest."""
    busy: float = np.nan
    """The most CPUs that a run kept busy."""

    @cached_property
    def posterior(self) -> Posterior:
        like = self.likeness.chosen if self.likeness else None
        return Posterior.fit(
            self.market.fits, self.machines, self.log_speed, self.noise, like, self.hints
        )

    def quantiles(self, machines: Design) -> np.ndarray:
        """Log speed at the median and at the 5% and 95% points, as three columns."""
        found, shift = self._with_shift(machines)
        return self._with_wait(found + shift)

    def speeds(self, machines: Design) -> Speeds:
        found, shift = self._with_shift(machines)
        draws = self.posterior.sample(machines) + shift.astype(np.float32)
        return Speeds(self._with_wait(found + shift), self._with_wait(draws))

    def _with_shift(self, machines: Design) -> tuple[np.ndarray, np.ndarray]:
        """The posterior's quantiles, and what moves each machine onto its curve."""
        found, sound = self.posterior.quantiles(machines), self._sound
        own = self.machines[sound], self.log_speed[sound]
        has_steps = self.likeness is not None and is_one_program(self.market, self.likeness)
        lawful = on_lawful_curves(
            self.market, machines, self._median, *own, has_steps, self._needs_bandwidth
        )
        shift = np.where(np.isnan(lawful), self._beyond_own_curve(machines), lawful - found[:, 0])
        return found, np.where(np.isin(machines.size, self.machines.size), 0, shift)[:, None]

    def _with_wait(self, log_speed: np.ndarray) -> np.ndarray:
        return -np.log(np.exp(-log_speed) + float(self.wait)) if self.wait else log_speed

    @cached_property
    def _needs_bandwidth(self) -> bool:
        return any("bandwidth" in bound.traits for bound in bounds(self.posterior, False))

    @property
    def _sound(self) -> np.ndarray:
        return self.posterior.oddness < _GROSS**2

    def _median(self, machines: Design) -> np.ndarray:
        return self.posterior.quantiles(machines)[:, 0] + self._beyond_own_curve(machines)

    def _beyond_own_curve(self, machines: Design) -> np.ndarray:
        if not (curve := OwnCurve.of(self.machines[self._sound], self.log_speed[self._sound])):
            return np.zeros(len(machines))
        # A larger size may show a limit that the curve knows nothing of.
        is_limited = (
            any(hint.is_a_limit for hint in self.hints)
            and curve.machines.threads.max() < self.machines.threads.max()
        )
        return curve.shift(
            self.market,
            machines,
            lambda these: self.posterior.quantiles(these)[:, 0],
            not (self.likeness or is_limited),
        )

    def resembles(self, count: int = 3) -> pd.DataFrame:
        table = self.market.workloads.assign(probability=self.posterior.resemblance)
        return table.nlargest(count, "probability")[["suite", "workload", "probability"]]

    @cached_property
    def _largest(self) -> np.ndarray:
        """Each machine's largest size. Its other sizes would make any check too easy."""
        order = np.argsort(-self.machines.size, kind="stable")
        return np.sort(order[np.unique(self.machines.machine[order], return_index=True)[1]])

    @cached_property
    def _checked(self) -> Posterior:
        if len(at := self._largest) == len(self.log_speed):
            return self.posterior
        given = {name: getattr(self, name)[at] for name in ("machines", "log_speed", "noise")}
        return replace(self, **given).posterior

    @cached_property
    def left_out(self) -> pd.DataFrame | None:
        """Log errors on machines left out one at a time: the model's, and the others' mean's."""
        if (count := len(y := self.log_speed[self._largest])) < FEWEST_TO_CHECK:
            return None
        of_mean = (y - y.mean()) * count / (count - 1)
        return pd.DataFrame({"model": self._checked.left_out_errors(), "mean": of_mean})

    @cached_property
    def objection(self) -> answers.Objection | None:
        """Why the measurements support no ranking; None if they do, or are too few to tell."""
        if self.busy < MOSTLY_WAITS:
            return answers.Objection("waits")
        if self.left_out is None:
            return None
        # Three values say too little to ask that they prove themselves; they must not be absurd.
        at, needed = self._largest, _LEAST_LOG_BAYES_FACTOR
        needed = needed if len(at) > FEWEST_TO_CHECK else _ABSURD_LOG_BAYES_FACTOR
        if self.log_speed[at].std(ddof=1) < _NOISES_APART * np.sqrt(self.noise[at].mean()):
            return answers.Objection("noise")
        if self._checked.log_bayes_factor < needed:
            return answers.Objection("random")
        if self.left_out["model"].abs().median() > _LARGEST_USEFUL_ERROR:
            return answers.Objection("missed")
        return None

    def worth(self, names: pd.Series) -> list[Remark]:
        """What the measurements, on the machines of these names, show and cannot show."""
        remarks: list[Remark] = [self.objection] if self.objection else []
        if self.wait:
            remarks.append(answers.Waits(self.wait / (self.wait + np.exp(-self.log_speed.max()))))
        if len(names := names.iloc[self._largest]) <= FEWEST_TO_CHECK:
            count = len(names) if len(names) == FEWEST_TO_CHECK else len(set(self.machines.offer))
            remarks.append(answers.FewMachines(count, self.likeness is not None))
        if self.left_out is None:
            return remarks
        errors = self.left_out["model"]
        worst = int(errors.abs().argmax())
        if self._checked.oddness[worst] and abs(errors[worst]) > _ODD + 3 * errors.abs().median():
            remarks.append(answers.OddMachine(names.iloc[worst], np.exp(errors[worst])))
        model, mean, most = map(typical, (errors, self.left_out["mean"], errors[[worst]]))
        return [*remarks, answers.LeftOutError(len(names), model, mean, names.iloc[worst], most)]

    def scaling(self) -> answers.Scaling:
        chance = self.posterior.chance_of_scaling if self.market.fits.scales.any() else None
        alike = self.resembles().itertuples(index=False)
        return answers.Scaling(chance, [(name, share) for _, name, share in alike])


def typical(log_errors: pd.Series) -> float:
    return float(np.expm1(log_errors.abs().mean()))
