"""From the candidates' speeds and costs to their order, for what the user wants of them."""

from dataclasses import dataclass, replace

import numpy as np

from corecast.cpu.advice.speeds import Speeds, with_interval

SURE_OF_A_DEADLINE = 0.9
SURE_OF_A_SAVING, LEAST_SAVING = 0.8, 0.03
"""A move is worth its trouble if it saves so much, and has this chance of saving anything."""
_ROUNDING = 1e-6
"""So that a count which is whole but for floating point is not rounded up."""


@dataclass(frozen=True)
class Goal:
    """Speeds are in the unit of `Speeds`."""

    least_log_speed: float | None = None
    """That of a deadline."""
    total_log_speed: float | None = None
    """That of a demand, which several machines may share."""
    today: int | None = None
    """The place of the user's present machine."""
    count_today: float | None = None
    pays_by_machine: bool = False
    """Whether a machine costs its whole price however quick it is, and not only a run's share."""

    @property
    def counts_machines(self) -> bool:
        return self.total_log_speed is not None or self.count_today is not None

    def counts(self, log_speed: np.ndarray) -> np.ndarray:
        """For [machines, cases] of log speed: how many meet the demand, or do today's work."""
        total = self.total_log_speed
        if total is None:
            total = log_speed[self.today] + np.log(self.count_today or 1, dtype=log_speed.dtype)
        counts = np.ceil(np.exp(total - log_speed) * (1 - _ROUNDING)).clip(min=1)
        if self.count_today is not None:
            counts[self.today] = self.count_today
        return counts

    def log_spending(self, log_speed: np.ndarray, cost: np.ndarray) -> np.ndarray:
        if self.counts_machines:
            # Rounded, so that four at $1 and two at $2 are equals, whatever the last bit.
            total = (cost[:, None] * self.counts(log_speed)).astype(np.float32)
            return np.log(total, dtype=log_speed.dtype)
        log_cost = np.log(cost, dtype=log_speed.dtype)[:, None]
        return log_cost - log_speed * (not self.pays_by_machine)


@dataclass(frozen=True)
class Decision:
    order: np.ndarray
    columns: dict[str, np.ndarray]
    """By their names in a ranking, in the order in which the candidates were given."""
    held_back: int | None
    """One that looks better than the first, but is too little known to lead."""


def decide(
    speeds: Speeds,
    cost: np.ndarray,
    divisor: np.ndarray | None,
    known: np.ndarray,
    goal: Goal,
) -> Decision:
    """Best first: by speed over `divisor`, or without one by what the goal's work would `cost`.

    Those that meet a deadline come first. Of those, the ones that clearly save come before today's
    machine, and the rest after it. Candidates whose merit is NaN come last.
    """

    def merit(log_speed: np.ndarray) -> np.ndarray:
        if divisor is None:
            return -goal.log_spending(log_speed, cost)
        return log_speed - np.log(divisor, dtype=log_speed.dtype)[:, None]

    middle, columns = speeds.quantiles[:, :1], dict[str, np.ndarray]()
    value, drawn, tier = merit(speeds.quantiles), merit(speeds.draws), np.zeros(len(middle))
    if goal.counts_machines:
        counts = with_interval(goal.counts(middle)[:, 0], goal.counts(speeds.draws))
        columns |= dict(zip(("count", "count_low", "count_high"), counts.T, strict=True))
    if goal.today is not None:
        saving, savings = (_savings(of, cost, goal) for of in (middle, speeds.draws))
        ends = with_interval(saving[:, 0], savings).T
        columns |= dict(zip(("saving", "saving_low", "saving_high"), ends, strict=True))
        is_clear = ((savings > 0).mean(axis=1) >= SURE_OF_A_SAVING) & (ends[0] >= LEAST_SAVING)
        if divisor is None:
            tier = np.where(is_clear, 0.0, 2.0)
            tier[goal.today] = 1
    if goal.least_log_speed is not None:
        in_time = speeds.draws >= goal.least_log_speed
        columns["chance_within"] = chance = in_time.mean(axis=1)
        tier = np.where(chance >= SURE_OF_A_DEADLINE, tier, 4 - chance - _ROUNDING * middle[:, 0])
        drawn = np.where(in_time, drawn, -np.inf)
    is_ranked = np.isfinite(value[:, 0])
    tier[~is_ranked] += 5
    leads = tier == tier.min()
    order = order_of(value, known & leads, middle[:, 0])
    order = order[np.argsort(tier[order], kind="stable")]
    better = np.flatnonzero(leads & (value[:, 0] > value[order[0], 0]))
    columns["chance_best"] = np.where(is_ranked, _chance_of_best(drawn, is_ranked), np.nan)
    return Decision(order, columns, int(better[0]) if len(better) else None)


def order_of(value: np.ndarray, known: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """By the median of `value`, whose other columns are its interval; where missing, by speed.

    Among thousands of CPUs with few results or none, some will look best by luck. So one leads
    the best known CPU only if it does at the slow end of their intervals too, and else follows it.
    """
    key, lucky = value[:, 0].copy(), np.full(len(value), False)
    if (rivals := known & np.isfinite(key)).any():
        best = np.flatnonzero(rivals)[np.lexsort([-speed[rivals], -key[rivals]])[0]]
        lucky = ~known & (key > key[best]) & (value[:, 1] < value[best, 1])
        key[lucky] = key[best]
    return np.lexsort([-speed, lucky, -key])


def best_known(estimate: np.ndarray, cost: np.ndarray, known: np.ndarray) -> int:
    """The machine that speeds without a level are relative to."""
    return int((np.nan_to_num(estimate - np.log(cost), nan=-1e6) - 1e3 * ~known).argmax())


def _savings(log_speed: np.ndarray, cost: np.ndarray, goal: Goal) -> np.ndarray:
    spending = goal.log_spending(log_speed, cost)
    return 0 - np.expm1(spending - spending[goal.today])


def _chance_of_best(drawn: np.ndarray, is_ranked: np.ndarray) -> np.ndarray:
    """Equals share a draw. One in which all miss the deadline has no winner."""
    drawn[~is_ranked] = -np.inf
    wins = (drawn == drawn.max(axis=0)) & np.isfinite(drawn)
    return wins.astype(np.float32) @ (1 / wins.sum(axis=0).clip(min=1)) / drawn.shape[1]


def among(goal: Goal, rows: np.ndarray, today: int, count: float | None) -> Goal:
    """For the machines at these `rows`, one of which is `today`'s."""
    return replace(goal, today=int(np.flatnonzero(rows == today)[0]), count_today=count)
