"""A user's runs as one result for each of a market's machines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers, direction, mix
from corecast.cpu.advice.answers import Remark, Unit
from corecast.cpu.advice.bounds import bounds
from corecast.cpu.advice.likeness import Likeness
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.merging import without
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.repeats import average_repeats, without_wild
from corecast.cpu.advice.usage import (
    IDLE,
    LOADED,
    MOSTLY_WAITS,
    MemoryNeed,
    scaling_hints,
    slowdown,
    stays_busy,
    waiting,
)
from corecast.cpu.advice.user_workload import FEWEST_TO_CHECK, UserWorkload
from corecast.errors import InputError
from corecast.readers.measurements.source import MACHINE, in_one_unit, refuse_unlike
from corecast.readers.tabular.headings import plain
from corecast.readers.tabular.units import HIGHER, LOWER

MOST_MACHINES = 300


@dataclass(frozen=True)
class Measured:
    machines: pd.DataFrame
    """One row for each, with its median `log_speed` and that median's variance, `noise`.
    `busy` is its CPU time over its wall time."""
    unit: Unit
    memory: MemoryNeed | None = None

    @classmethod
    def of(
        cls,
        market: Market,
        runs: pd.DataFrame,
        wanted: Mapping[str, float],
        better: str | None,
        needs_scaling: bool,
        remarks: list[Remark],
    ) -> Self:
        """From the `merged` runs, for the `wanted` workloads.

        If the question `needs_scaling`, they must show it, or be enough to show it between them.
        """
        chosen, weights = mix.choose(runs, wanted)
        if len(absent := runs.cpu[~runs.cpu.isin(chosen.cpu)].unique()):
            remarks.append(answers.WithoutARun(list(absent)))
        unchosen = runs.workload[~runs.index.isin(chosen.index)].nunique()
        for workload, code in chosen.exit_code.groupby(chosen.workload, dropna=False).max().items():
            remarks += [answers.ExitCodeByDesign(_or_none(workload), code)] * (code > 0)
        chosen = _as_throughput(in_one_unit(direction.directed(chosen, better)))
        results, wild = _results(market, chosen, remarks)
        remarks += [wild] if wild else []
        too_few = results.empty or (needs_scaling and not shows_scaling(results))
        if wild and wild.left_out == wild.count and (too_few or len(weights) > 1):
            (here, low), (there, high) = wild.runs
            raise InputError(
                f"{here}: is {low:g} for {wild.machine}, but its repeat in {there} is {high:g}. "
                "Correct or remove one of the two."
            )
        _check_counts(results, too_few)
        direction.check_against_known_speeds(market, results)
        quantities = {
            run.workload: _quantity(run)
            for _, run in results.drop_duplicates("workload").iterrows()
        }
        results["unit"] = results.unit.mask(results.unit == "", results.seconds.map(_default_label))
        if len(weights) > 1:
            machines, unit = mix.mixed(results, weights)
            machines["busy"] = machines["configuration"].map(_busy_in_a_mix(results, weights))
        else:
            machines, unit = results, next(iter(quantities.values())).unit
        sizes = [] if results["whole"].all() else results["enabled_threads"].dropna().unique()
        remarks.append(
            answers.Understood(
                [quantities[name] for name in weights.index] or list(quantities.values()),
                list(weights),
                unit,
                machines["name"].iloc[0],
                sorted(map(int, sizes)),
                unchosen,
            )
        )
        machines = machines.sort_values("configuration", ignore_index=True)
        return cls(machines, unit, MemoryNeed.of(results))

    @property
    def is_one_size(self) -> bool:
        """Whether nothing shows how it does on another number of threads, as idle CPUs would."""
        threads = self.machines["enabled_threads"]
        return threads.nunique() == 1 and not (self.machines["busy"] < IDLE * threads).all()

    def is_beyond(self, machines: pd.DataFrame) -> pd.Series:
        """Whether each has more or fewer threads than any that was measured."""
        own, threads = self.machines["enabled_threads"], machines["enabled_threads"]
        return (threads < own.min()) | (threads > own.max())

    def extrapolations(self, machines: pd.DataFrame) -> list[Remark]:
        beyond = machines.assign(name=names_of(machines))[self.is_beyond(machines)]
        own = self.machines["enabled_threads"]
        return [
            answers.BeyondMeasured(name, int(threads), int(own.min()), int(own.max()))
            for name, threads in zip(beyond["name"], beyond["enabled_threads"], strict=True)
        ]

    def workload(self, market: Market, likeness: Likeness | None) -> UserWorkload:
        own, wait = self.machines, waiting(self.machines)
        share = 1 - wait * np.exp(own["log_speed"])
        own = own.assign(log_speed=own["log_speed"] - np.log(share), busy=own["busy"] / share)
        log_speed, noise = own["log_speed"].to_numpy(), (own["noise"] / share**2).to_numpy()
        hints = slowdown(market, own)[1] or scaling_hints(market, own)
        usage = hints, wait, own["busy"].max(skipna=False)
        return UserWorkload(market, market.design(own), log_speed, noise, likeness, *usage)

    def findings(self, workload: UserWorkload, of_scaling: bool) -> list[Remark]:
        """What these measurements are worth, and what they say of the `workload`."""
        remarks = workload.worth(self.machines["name"])
        if not workload.objection:
            remarks += [workload.scaling()] * (of_scaling and not workload.likeness)
            remarks += slowdown(workload.market, self.machines)[0] or bounds(
                workload.posterior, stays_busy(self.machines)
            )
        return remarks

    def one_size(self, cloud: bool) -> pd.Series | None:
        """The `vcpus` or the `threads` that all runs had, if that is a part of some machine. Among
        CPUs, so is a whole instance."""
        threads, whole = self.machines["enabled_threads"].unique(), self.machines["whole"]
        whole = whole & (cloud | self.machines["instance"].isna())
        if not self.is_one_size or len(threads) > 1 or not threads[0] > 0 or whole.all():
            return None
        return pd.Series({"threads" if self.machines["spread"].any() else "vcpus": threads[0]})

    @property
    def largest(self) -> pd.DataFrame:
        """Each product at each of its socket counts, at the largest size that was measured."""
        by_size = self.machines.sort_values(["enabled_threads", "enabled_cores"], kind="stable")
        return by_size.drop_duplicates(["row", "sockets"], keep="last")


def shows_scaling(machines: pd.DataFrame) -> bool:
    """By CPU time, by sizes of one product, or by so many machines that they differ in it."""
    sizes = machines.groupby("product")["enabled_threads"].nunique().max()
    return (
        machines["busy"].notna().any() or sizes > 1 or machines["row"].nunique() >= FEWEST_TO_CHECK
    )


def _busy_in_a_mix(results: pd.DataFrame, weights: pd.Series) -> pd.Series:
    time = np.exp(-results["log_speed"]) * results["seconds"] * results["workload"].map(weights)
    each = pd.DataFrame({"cpu": time * results["busy"], "wall": time})
    sums = each.groupby(results["configuration"]).sum(skipna=False)
    return sums["cpu"] / sums["wall"]


def _as_throughput(runs: pd.DataFrame) -> pd.DataFrame:
    """Where each thread does the whole work, its time compares only at one count of threads."""
    counts = runs.threads.where(runs.per_thread == 1).groupby(runs.workload).transform("nunique")
    if not (rated := counts > 1).any():
        return runs
    rates = runs[rated].assign(
        value=runs.threads.fillna(1) / (runs.value * runs["size"]),
        quantity="throughput over all threads",
        unit="iterations/s",
        dimension="iteration/s",
        size=1.0,
        busy=np.nan,
        better=HIGHER,
    )
    return pd.concat([runs[~rated], rates]).sort_index()


def _results(
    market: Market, runs: pd.DataFrame, remarks: list[Remark]
) -> tuple[pd.DataFrame, answers.WildRepeats | None]:
    """A machine for each workload that ran on it, with the columns of its first run."""
    written = runs.groupby(MACHINE, dropna=False, sort=False).ngroup()
    machines = placed(market, runs[~written.duplicated()], remarks)
    machines = machines.assign(name=names_of(machines))
    own = machines[["configuration", "name", "row", "sockets", "crowded"]].iloc[written]
    runs = runs.drop(columns=MACHINE[2:]).join(own.set_axis(runs.index)).assign(machine=written)
    # More threads than a machine has are no further size of it.
    roomy = (~runs.crowded).groupby([runs.row, runs.sockets, runs.workload.fillna("")])
    gone = runs.crowded & roomy.transform("any")
    runs = without(runs, gone, "it ran more threads than the machine has", remarks)
    refuse_unlike(runs, runs.configuration)
    systems = runs.dropna(subset="setting").groupby("configuration").file_name.unique()
    remarks += [answers.CountAsRepeats(list(names)) for names in systems if len(names) > 1]
    runs = runs.assign(
        result=runs.groupby(["configuration", "workload"], dropna=False, sort=False).ngroup(),
        log_speed=np.log(runs.value) * runs.better,
    )
    runs, wild = without_wild(_undisturbed(runs, remarks))
    means = average_repeats(runs.result, runs.log_speed.to_numpy())
    first = runs.drop_duplicates("result").reset_index(drop=True)
    is_time = (first.better == LOWER) & first.dimension.str.match(r"s(?:/|$)")
    kept = [
        "workload",
        "written",
        "quantity",
        "unit",
        "dimension",
        "better",
        "sign",
        "file",
        "place",
    ]
    results = machines.iloc[first.machine].reset_index(drop=True).assign(**first[kept])
    # On a quiet machine, a run may have taken as long, or have been shorter by the whole load.
    load = runs.other_load.where(runs.other_load > LOADED, 0).groupby(runs.result, sort=False)
    noise = means["noise"].to_numpy() + (np.log1p(-load.median().clip(upper=0.9)) / 2) ** 2
    values = {"log_speed": means["value"].to_numpy(), "noise": noise.to_numpy()}
    # CPUs that other work took were not idle, so under load CPU time shows only a long wait.
    waits = runs.busy < MOSTLY_WAITS * (1 - runs.other_load).clip(lower=LOADED)
    usage = runs.assign(busy=runs.busy.mask((runs.other_load > LOADED) & ~waits))
    usage = usage.groupby("result", sort=False).agg({"busy": "median", "peak_memory_gb": "max"})
    values |= {name: usage[name].to_numpy() for name in usage}
    return results.assign(seconds=first["size"].where(is_time), **values), wild


def _undisturbed(runs: pd.DataFrame, remarks: list[Remark]) -> pd.DataFrame:
    """Runs under other load give way to their repeats, if any of those had none."""
    loaded = runs.other_load > LOADED
    always = loaded.groupby(runs.result).transform("all")
    if always.any():
        worst = runs.loc[runs.other_load[always].idxmax()]
        remarks.append(answers.OtherLoad(worst["name"], worst.other_load))
    return without(runs, loaded & ~always, "other work ran on the machine", remarks)


def _check_counts(results: pd.DataFrame, too_few: bool) -> None:
    files, count = results["file"].unique(), results["row"].nunique()
    label = "".join(files[:1]) + f" and {len(files) - 1} more" * (len(files) > 1)
    if too_few:
        raise InputError(
            f"{label}: has {count} CPU(s) or instance(s), and a ranking needs {FEWEST_TO_CHECK}, "
            "or runs on several numbers of cores. Make those with `corecast measure`, or say what "
            "the workload is `--like`."
        )
    if count < FEWEST_TO_CHECK and (busy := results["busy"].max(skipna=False)) < MOSTLY_WAITS:
        raise InputError(
            f"{label}: the program mostly waits: it was on a CPU for only {busy:.0%} of its time. "
            "A faster CPU does not shorten a wait for a disk, the network or a timer, so machines "
            "cannot be ranked. If another process does the work, such as Docker's daemon or a "
            "server, measure that one."
        )
    if (count := results["configuration"].nunique()) > MOST_MACHINES:
        raise InputError(
            f"{label}: has {count:,} machines, above the limit of {MOST_MACHINES}. "
            "Use so many as a suite in a config instead."
        )


def _default_label(seconds: float) -> str:
    return "seconds" if seconds > 0 else "score"


def _quantity(run: pd.Series) -> answers.Quantity:
    unit = Unit(run.unit or _default_label(run.seconds), run.better == LOWER, run.seconds)
    # In a wide table, the heading has the workload's name. Several headings may be its sizes.
    workload, heading = _or_none(run.workload), run.quantity
    if workload and plain(_or_none(run.written) or workload) in plain(heading):
        heading, workload = workload if "{threads}" in workload else heading, None
    return answers.Quantity(heading, workload, unit, not run.unit and run.seconds > 0)


def _or_none(name: object) -> str | None:
    return name if isinstance(name, str) else None
