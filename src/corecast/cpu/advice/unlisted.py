"""Instances that no catalog has, ranked by the user's own measurement and price.

They stay out of the model: nothing is known of what they are, so they teach nothing of the others.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.costs import with_costs
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.market import OFFERS, Market
from corecast.cpu.advice.measured import Measured, shows_scaling
from corecast.cpu.advice.model.draws import normals
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.speeds import Speeds
from corecast.cpu.data.instance_types import MOVE_TRAITS, plain_name
from corecast.cpu.models.gaussian.regression import Z90
from corecast.errors import InputError, some_of
from corecast.readers.measurements.source import Source
from corecast.tables import stack

_SOME_THREADS = 8
"""A machine needs a size to have its runs gathered. No estimate uses this one."""


def is_unlisted(machines: pd.DataFrame) -> pd.Series:
    return machines["instance"].notna() & machines["in_catalog"].eq(False)


def with_unlisted(market: Market, runs: list[Source], offers: list[Source]) -> Market:
    """With a row for each measured and priced instance whose name means nothing else."""
    tables = [source.table for source in runs if source.instances]
    if not tables or not market.is_instance.any():
        return market
    named, index = pd.concat(tables).query("is_instance == 1"), market.instance_index
    strange = [
        name
        for name in named["cpu"].unique()
        if not (index.knows(name) or market.cpu_index.matches(name))
    ]
    if not strange:
        return market
    prices = pd.concat([source.runs for source in (*runs, *offers) if not source.is_list])
    priced = set(prices["cpu"][prices["price_usd"].notna()].map(plain_name))
    named = named[named["cpu"].isin(strange) & named["cpu"].map(plain_name).isin(priced)]
    own = named.groupby(named["cpu"].map(plain_name), sort=False)
    threads = own[["vcpus", "cores", "threads"]].max().max(axis="columns").fillna(_SOME_THREADS)
    added = pd.DataFrame({"instance": own["cpu"].first(), "vcpus": own["vcpus"].max()}).assign(
        cores=threads,
        threads=threads,
        max_sockets=1,
        product=market.table["product"][market.is_instance].iloc[0],
        candidate=False,
        in_catalog=False,
    )
    return replace(market, table=stack([market.table, added], OFFERS))


def apart(
    market: Market, measured: Measured, needs_scaling: bool, remarks: list[Remark]
) -> tuple[Measured, Measured | None]:
    """The measurements on machines that the model knows, and the others."""
    machines = measured.machines
    if not (strange := is_unlisted(machines)).any():
        return measured, None
    known, names = machines[~strange].reset_index(drop=True), machines["instance"][strange].unique()
    if known.empty or (needs_scaling and not shows_scaling(known)):
        raise InputError(
            f"No catalog has {some_of(names)}, and the other machines are too few for a "
            "ranking. Measure more, or check the spelling."
        )
    listed = replace(market, table=market.table[~is_unlisted(market.table)]).instance_index
    remarks += [answers.Unlisted(name, listed.close_to(name)[:1]) for name in names]
    return replace(measured, machines=known), replace(measured, machines=machines[strange])


def added(
    table: pd.DataFrame, speeds: Speeds, market: Market, question: Question
) -> tuple[pd.DataFrame, Speeds]:
    """Candidates and their speeds, and then the unlisted instances that pass the user's filters."""
    if not question.unlisted:
        return table, speeds
    measured = question.unlisted.largest.set_index("row", drop=False)
    own = with_costs(measured.reset_index(drop=True), market.newest)
    if question.shortlist is not None:
        own = own[own["row"].isin(question.shortlist["row"])]
    passed = question.filters.apply(pd.concat([table, own]), [])
    own = own[own["row"].isin(passed["row"]) & question.cloud]
    own = own.assign(**dict.fromkeys([*SPECIAL, *MOVE_TRAITS, "is_current"], False))
    table = pd.concat([table, own], ignore_index=True)[table.columns]
    # Today's machine may be one of them too.
    at = np.flatnonzero(is_unlisted(table))
    runs, speeds = measured.loc[table["row"][at]], speeds + speeds[np.zeros(len(own), int)]
    log_speed, sd = runs[["log_speed"]].to_numpy(), np.sqrt(runs[["noise"]].to_numpy())
    speeds.quantiles[at] = log_speed + sd * [0, -Z90, Z90]
    speeds.draws[at] = log_speed + sd * normals(runs["row"].to_numpy(), 0)
    table.loc[at, "own_log_speed"] = log_speed[:, 0]
    table.loc[at, "enabled_threads"] = (
        runs["enabled_threads"].where(~runs["whole"], runs["vcpus"]).to_numpy()
    )
    return table, speeds
