"""Every candidate CPU, ranked for a user's workload."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor, whole_machines
from corecast.cpu.advice.filters import Filters, with_totals, without
from corecast.cpu.advice.machines import machines_of
from corecast.cpu.advice.predict import in_unit
from corecast.cpu.advice.user_workload import UserWorkload, average_repeats
from corecast.cpu.models.gaussian.posterior import Posterior
from corecast.cpu.models.gaussian.profiles import Profiles
from corecast.errors import InputError

FEWEST_CPUS, MOST_MACHINES = 3, 300
ORDERS = {"performance": None, "dollar": "price_usd", "watt": "tdp_w"}
_CONTENDERS, _DRAWS, _SURE = 200, 4000, 0.9


def measured_machines(advisor: Advisor, runs: pd.DataFrame, label: str) -> pd.DataFrame:
    """The machine of each run. An error names the run's place in the file."""
    names = {}
    for text, place in runs.drop_duplicates("cpu")[["cpu", "place"]].itertuples(index=False):
        try:
            names[text] = advisor.index.find(text)
        except InputError as error:
            raise InputError(f"{label}, {place}: {error}") from None
    cpus = advisor.cpus.set_index("cpu").loc[runs["cpu"].map(names)].rename_axis("cpu")
    sizes = runs[["sockets", "cores", "threads"]].to_numpy(dtype=float)
    machines = machines_of(cpus.reset_index(), *sizes.T)
    for size in ("cores", "threads"):
        most = machines[size] * machines["sockets"]
        if (over := (machines[f"enabled_{size}"] > most) & machines["in_catalog"]).any():
            row = over.idxmax()
            raise InputError(
                f"{label}, {runs['place'][row]}: {machines['sockets'][row]:.0f} socket(s) of "
                f"{machines['cpu'][row]} have only {most[row]:.0f} {size}. "
                f"Correct `{size}`, or give `sockets`."
            )
    per_socket = (machines["sockets"] > 1) & (runs["cores"] == machines["cores"])
    if (unclear := per_socket & runs["threads"].isna()).any():
        row = unclear.idxmax()
        raise InputError(
            f"{label}, {runs['place'][row]}: `cores` is that of one socket, but must count the "
            f"whole machine. Write {machines['cores'][row] * machines['sockets'][row]:.0f}, or add "
            "`threads` if only part of the machine was used."
        )
    return machines


def rank(
    advisor: Advisor,
    runs: pd.DataFrame,
    label: str,
    sockets: Sequence[int],
    filters: Filters,
    by: str,
    remarks: list[str],
) -> pd.DataFrame:
    """Best first. Without `sockets`, CPUs stand at one socket and at each measured count."""
    if by not in ORDERS:
        raise InputError(f"Cannot rank by '{by}'. Choose from: {', '.join(ORDERS)}.")
    unit = "score" if "score" in runs else "seconds"
    sign = -1 if unit == "score" else 1
    machines = measured_machines(advisor, runs, label)
    means = average_repeats(machines["configuration"], sign * np.log(runs[unit].to_numpy()))
    machines = machines.drop_duplicates("configuration").reset_index(drop=True)
    _check_size(machines, label)
    values, noise = means["value"].to_numpy(), means["noise"].to_numpy()
    workload = UserWorkload(advisor.knowledge, advisor.profiles(machines), values, noise)
    remarks += _describe(workload, machines)
    for row in machines[machines["sockets"] > machines["max_sockets"]].itertuples():
        remarks.append(f"Check `sockets`: {row.cpu} is not known to fit {row.sockets:.0f}.")

    counts = sorted(set(sockets) or {1, *machines["sockets"].astype(int)})
    if (candidates := whole_machines(advisor.cpus, counts)).empty:
        raise InputError(
            f"No CPU with a known core count fits {counts[0]} socket(s). "
            "Ask for fewer, or add a catalog."
        )
    candidates = filters.apply(candidates, remarks)
    profiles, table = advisor.profiles(candidates), with_totals(candidates)
    log_runtime = workload.posterior.quantiles(profiles)
    divisor = ORDERS[by]
    cost = np.log(table[divisor].to_numpy()) if divisor else np.zeros(len(table))
    if np.isnan(cost).all():
        raise InputError(f"No candidate has a {divisor}. Add a catalog that gives it.")
    if divisor and (lacking := without(table, divisor)):
        remarks.append(f"Ranked last for want of a {divisor}: {lacking}.")
    table[["estimate", "low", "high"]] = in_unit(log_runtime, unit == "score")
    performance = table["estimate"] if unit == "score" else 3600 / table["estimate"]
    measured = np.exp(sign * table["configuration"].map(means["value"]))
    table = table.assign(
        unit=unit,
        measured=measured,
        chance_best=_chance_of_best(
            workload.posterior, profiles, log_runtime + cost[:, None], cost
        ),
        performance_per_dollar=performance / table["price_usd"],
        performance_per_watt=performance / table["tdp_w"],
        evidence=np.where(measured.notna(), "your measurement", advisor.evidence(table)),
        supported=not workload.objection,
    ).iloc[np.argsort(log_runtime[:, 0] + cost, kind="stable")]
    shown = ["cpu", "sockets", "estimate", "low", "high", "unit", "measured", "chance_best"]
    shown += ["price_usd", "tdp_w", "performance_per_dollar", "performance_per_watt", "evidence"]
    shown += ["supported", "vendor", "segment", "microarchitecture", "launch_year", "enabled_cores"]
    table = table[shown].rename(columns={"enabled_cores": "cores"}).reset_index(drop=True)
    table.insert(0, "rank", table.index + 1)
    table.attrs |= {
        "leave_one_out_error": _typical(workload.left_out["model"]),
        "chance_of_scaling": workload.chance_of_scaling,
        "resembles": workload.resembles().to_dict("records"),
    }
    return table.astype({"sockets": int, "cores": "Int64"})


def _check_size(machines: pd.DataFrame, label: str) -> None:
    if (count := machines["cpu"].nunique()) < FEWEST_CPUS:
        raise InputError(
            f"{label}: has {count} CPU(s), and a ranking needs {FEWEST_CPUS}. "
            "`corecast plan --measured` says which to measure next."
        )
    if len(machines) > MOST_MACHINES:
        raise InputError(
            f"{label}: has {len(machines):,} machines, above the limit of {MOST_MACHINES}. "
            "Use so many as a suite in a config instead."
        )


def _chance_of_best(
    posterior: Posterior, machines: Profiles, quantiles: np.ndarray, cost: np.ndarray
) -> np.ndarray:
    """From joint draws, since like CPUs win and lose together. Those with no hope get 0."""
    hope = quantiles[:, :2].mean(axis=1)
    contenders = np.argsort(hope, kind="stable")[: min(_CONTENDERS, np.isfinite(hope).sum())]
    draws = posterior.sample(machines[contenders], _DRAWS, np.random.default_rng(0))
    winners = contenders[(draws + cost[contenders]).argmin(axis=1)]
    return np.where(np.isnan(cost), np.nan, np.bincount(winners, minlength=len(cost)) / _DRAWS)


def _typical(log_errors: pd.Series) -> float:
    return float(np.expm1(log_errors.abs().mean()))


def _describe(workload: UserWorkload, machines: pd.DataFrame) -> list[str]:
    errors, chance = workload.left_out, workload.chance_of_scaling
    worst = errors["model"].abs().idxmax()
    remarks = [
        f"Leave-one-out error on your {len(machines)} machines: {_typical(errors['model']):.1%} "
        f"(their average would miss by {_typical(errors['mean']):.1%}). "
        f"Worst: {machines['cpu'][worst]}, {_typical(errors['model'][[worst]]):.1%}."
    ]
    if workload.objection:
        return [
            f"These measurements support no ranking: {workload.objection}. Do not buy on the order "
            "below. Check them, or measure CPUs that differ more (`corecast plan --measured`).",
            *remarks,
        ]
    if not workload.knowledge.workloads["parallel"].any():
        scaling = "No benchmark in these results uses many cores, so scaling cannot be judged."
    elif chance >= _SURE:
        scaling = f"The workload scales with cores (probability {chance:.0%})."
    elif chance <= 1 - _SURE:
        scaling = f"The workload does not scale with cores (probability {1 - chance:.0%})."
    else:
        scaling = (
            f"It is unclear whether the workload scales with cores (probability {chance:.0%}). "
            "Measure a CPU with far more or fewer."
        )
    alike = workload.resembles().itertuples(index=False)
    named = ", ".join(
        f"{name} ({suite}, {share:.0%})" for suite, name, share in alike if share >= 0.005
    )
    return [*remarks, scaling, f"It most resembles {named}."]
