"""What the advice gives back: a table, and remarks on it. `report/` puts both into words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, dataclass_transform

import numpy as np
import pandas as pd

from corecast.readers.base import Rejection

if TYPE_CHECKING:
    from corecast.cpu.advice.likeness import Likeness
    from corecast.cpu.advice.months import Ownership


@dataclass_transform(frozen_default=True)
class Remark:
    """Each kind is a frozen dataclass of the facts that its sentence needs."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


@dataclass(frozen=True)
class Unit:
    """That of an answer. By default a speed relative to one machine."""

    label: str = "relative speed"
    lower_is_better: bool = False
    seconds: float = np.nan
    """In one unit, if it is a time."""

    def values(self, log_speed: np.ndarray) -> np.ndarray:
        return np.exp(-log_speed if self.lower_is_better else log_speed)

    def intervals(self, log_speed: np.ndarray) -> np.ndarray:
        """From the columns estimate, low and high of log speed, the same three in this unit."""
        return self.values(log_speed[:, [0, 2, 1]] if self.lower_is_better else log_speed)

    def performance(self, log_speed: np.ndarray) -> np.ndarray:
        """Runs an hour for a time, else the score or the inverse of what is better when lower."""
        return np.exp(log_speed) * (3600 / self.seconds if self.seconds > 0 else 1)


@dataclass(frozen=True)
class Answer:
    table: pd.DataFrame
    remarks: list[Remark]


@dataclass(frozen=True)
class Comparison(Answer):
    """The first row is the machine that the others are relative to."""


@dataclass(frozen=True)
class Ranking(Answer):
    """Best first."""

    by: str
    compared: int
    """How many candidates have the figures to be ranked so."""
    unit: Unit
    chance_of_scaling: float
    leave_one_out_error: float | None
    resembles: list[dict]
    within: float | None
    demand: float | None
    by_month: bool


@dataclass(frozen=True)
class Fleet(Answer):
    """A row for each of an inventory's. The totals are of those that have a price."""

    current_monthly_usd: float
    monthly_usd: float
    saving: float
    saving_low: float
    saving_high: float


# The advisor.


class Synthetic(Remark):
    pass


class OldAdvisor(Remark):
    rebuild: str
    change: str | None
    """What is newer than it; None if it is of an earlier format."""


# The user's files.


class OfFile(Remark):
    file: str
    sentence: str
    """From the file's reader."""


class RowsLeftOut(Remark):
    file: str
    rejection: Rejection


class FailuresCounted(Remark):
    file: str
    heading: str
    place: str
    """Of the row with the most."""


class ExitCodeByDesign(Remark):
    workload: str | None
    code: int


class NamesCountAsOne(Remark):
    names: list[str]


class CountAsRepeats(Remark):
    names: list[str]
    """Of files without a workload's name, or of the Phoronix Test Suite's systems."""


class WildRepeats(Remark):
    machine: str
    runs: list[tuple[str, float]]
    """The place and the value of its lowest and its highest run."""
    left_out: int
    count: int
    others: int
    """How many further machines or workloads have such runs."""


class TakenAs(Remark):
    name: str
    machine: str
    why: Literal["file", "instance", "variant"]


class KnownByGeneration(Remark):
    name: str
    generation: str


class OtherLoad(Remark):
    machine: str
    share: float


class TooManySockets(Remark):
    cpu: str
    sockets: int


# What was understood.


class Quantity(Remark):
    heading: str
    workload: str | None
    unit: Unit
    is_assumed: bool
    """Whether it is a time that names no unit."""


class Understood(Remark):
    quantities: list[Quantity]
    weights: list[float]
    unit: Unit
    first: str
    """The machine that scores 1 in a mix of other things than times."""
    threads: list[int]
    """The sizes that were measured, unless all were whole machines."""
    unchosen: int


class WithoutARun(Remark):
    machines: list[str]


class JudgedBy(Remark):
    likeness: "Likeness"


class RelativeTo(Remark):
    machine: str


class CandidateSize(Remark):
    instances: bool
    cpus: bool
    threads: int | None = None
    """None for whole machines."""
    is_a_filter: bool = False
    """Whether only instances of that size are ranked, or else that part of each machine."""


class ComparedSize(Remark):
    whole: bool
    as_measured: bool


class PredictedSize(Remark):
    sockets: int


# What the measurements are worth.


class Objection(Remark):
    reason: Literal["noise", "random", "missed", "waits"]


class FewMachines(Remark):
    count: int
    has_kind: bool


class Waits(Remark):
    share: float
    """Of the fastest run."""


class LeftOutError(Remark):
    count: int
    model: float
    mean: float
    worst: str
    worst_error: float


class OddMachine(Remark):
    machine: str
    factor: float
    """Its speed over what the others suggest."""


class Scaling(Remark):
    chance: float | None
    """None if no known workload scales."""
    resembles: list[tuple[str, float]]


class Bound(Remark):
    traits: list[str]
    serial_share: float


class Slowdown(Remark):
    machine: str
    best_threads: int
    factor: float


class BeyondMeasured(Remark):
    machine: str
    threads: int
    fewest: int
    most: int


class LittleEvidence(Remark):
    machine: str


class Burstable(Remark):
    instance: str


# The candidates.


class Lacking(Remark):
    what: str
    count: int
    out_of: int
    kinds: dict[str, int]
    left_out: bool
    """Or else ranked last."""


class MixedPrices(Remark):
    kinds: dict[str, int]
    own_over_listed: float


class MixedRegions(Remark):
    counts: dict[str, int]


@dataclass(frozen=True)
class PriceGroup:
    """One provider's prices of one kind."""

    provider: str
    kind: str
    regions: list[str]
    dates: list[str]
    """Oldest first."""
    rates: dict[str, float]
    """US dollars for one of each currency that was converted."""


class PriceSources(Remark):
    groups: list[PriceGroup]


class OldPrices(Remark):
    groups: list[PriceGroup]


class PricesUnused(Remark):
    file: str
    kinds: list[str]
    regions: list[str]


class OnlyProviders(Remark):
    regions: dict[str, list[str]]


class Unlisted(Remark):
    instance: str
    close: list[str]


class Platform(Remark):
    by: str
    each: dict[str, float]
    """By platform, or under an empty name if the user gave it."""


class LostFromShortlist(Remark):
    cpus: dict[str, Literal["threads", "sockets", "unknown"]]


class SpecialTypesLeftOut(Remark):
    counts: dict[str, int]


class MemoryFloor(Remark):
    gb: float
    source: Literal["peak", "instance", "kind"]
    gb_per_thread: float = 0
    vcpus: int = 1
    kind: str = ""
    """Of program, if the floor is what such programs are assumed to need."""


class TooLittleMemory(Remark):
    instances: list[str]
    peak_gb: float


class MemoryUnknown(Remark):
    pass


class HeldBack(Remark):
    machine: str


class UnseenGeneration(Remark):
    cpu: str


# Months and moves.


class Month(Remark):
    ownership: "Ownership"
    has_cpus: bool
    has_counts: bool


class MovesKeep(Remark):
    provider: bool
    size: bool
    has_cpus: bool


class ArchitectureChange(Remark):
    rows: int
    to: str | None
    """None for an inventory."""


class AlreadyBought(Remark):
    machine: str
    month_usd: float
    running_usd: float


class NotCompared(Remark):
    machines: list[str]
    in_the_totals: bool
    """Whether they have a price themselves, and only lack others to compare it with."""


class NoPricesThere(Remark):
    problem: str


class MissDeadline(Remark):
    machines: list[str]


class OwnAgainstListed(Remark):
    pass


# Plans.


class FiltersAim(Remark):
    pass


class PlanCost(Remark):
    usd: float
    unpriced: int


class NoneLeft(Remark):
    instances: bool
