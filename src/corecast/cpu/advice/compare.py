"""A few machines against the first of them."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Comparison, Remark
from corecast.cpu.advice.likeness import Likeness, like
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.measured import Measured, shows_scaling
from corecast.cpu.advice.placing import at_size
from corecast.cpu.advice.unmeasured import speeds_like
from corecast.errors import InputError

MOST_COMPARED = 200


def compare(
    market: Market,
    machines: pd.DataFrame,
    measured: Measured | None,
    likeness: Likeness | None,
    remarks: list[Remark],
) -> Comparison:
    """Ratios come from joint draws, so what two machines have in common cancels."""
    if not 2 <= len(machines) <= MOST_COMPARED:
        raise InputError(
            f"Name 2 to {MOST_COMPARED} CPUs or instances to compare, not {len(machines)}."
        )
    rows = set(measured.machines["row"]) if measured else set()
    is_enough = not measured or likeness or shows_scaling(measured.machines)
    if not is_enough and not rows >= set(machines["row"]):
        raise InputError(
            f"Other machines cannot be estimated from {len(rows)} measured. Time the workload on "
            "several numbers of cores with `corecast measure`, or say what it is `--like`."
        )
    named, machines = machines, _as_measured(market, machines, measured) if measured else machines
    resized = (named["configuration"] != machines["configuration"]).any()
    remarks.append(answers.ComparedSize(machines["whole"].all(), resized))
    market.check_comparable(machines, *[measured.machines] if measured else [])
    # The estimates are those of `rank`.
    if measured:
        workload = measured.workload(market, likeness)
        remarks += measured.findings(workload, machines["enabled_threads"].nunique() > 1)
        if need := measured.memory:
            small = machines[machines["memory_gb"] < need.on(machines["enabled_threads"])]
            remarks += [answers.TooLittleMemory(list(small["instance"]), need.peak_gb)] * bool(
                len(small)
            )
        remarks += measured.extrapolations(machines)[-1:]
        speeds = workload.speeds(market.design(machines))
    else:
        likeness = likeness or like(market, None)
        workload, speeds = speeds_like(market, likeness, machines)
    remarks += [answers.JudgedBy(likeness)] if likeness else []
    remarks += map(
        answers.LittleEvidence,
        names_of(machines)[
            np.isin(market.evidence(machines), ["few results", "same family"])
            & ~machines["row"].isin(measured.machines["row"] if measured else [])
        ].unique(),
    )
    others = (machines["configuration"] != machines["configuration"][0]).to_numpy()
    speeds, rented = speeds.relative_to(0), machines["instance"].notna()
    middle, low, high = np.exp(speeds.quantiles).T
    table = machines[
        ["instance"] * bool(rented.any()) + ["cpu"] + ["sockets"] * (not rented.all())
    ].assign(
        relative_speed=middle,
        low=low,
        high=high,
        chance_faster=np.where(others, (speeds.draws > 0).mean(axis=1), np.nan),
        supported=not workload.objection,
        threads=machines["enabled_threads"].astype("Int64"),
        whole=machines["whole"],
    )
    return Comparison(table.astype({"sockets": int}) if "sockets" in table else table, remarks)


def _as_measured(market: Market, named: pd.DataFrame, measured: Measured) -> pd.DataFrame:
    """If all were measured, a name without a size means the largest measured size."""
    own = measured.machines[measured.machines["row"].isin(named["row"])]
    # Of a CPU that was measured on one socket and on two, the plain name means one.
    own = own[own["sockets"] == own.groupby("row")["sockets"].transform("min")]
    own = own.sort_values(["enabled_threads", "enabled_cores"], ascending=False)
    rows, size = named["row"].to_numpy(), measured.one_size(named["instance"].notna().all())
    sockets = own.groupby("row")["sockets"].first().reindex(rows).fillna(1).to_numpy()
    if size is not None:
        meant = at_size(market, rows, pd.DataFrame({**size, "sockets": sockets}))
    else:
        meant = at_size(market, rows, pd.DataFrame({"sockets": sockets}))
    if named["row"].isin(own["row"]).all():
        meant = own.drop_duplicates("row").set_index("row", drop=False).loc[rows]
    columns = meant.columns.intersection(named.columns)
    meant = meant[columns].set_axis(named.index)
    return pd.concat([named[columns][named["sized"]], meant[~named["sized"]]]).sort_index()
