"""The machines that a ranking chooses among."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.costs import with_costs
from corecast.cpu.advice.filters import Filters, plain_types
from corecast.cpu.advice.likeness import least_memory
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.placing import at_size
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.unlisted import is_unlisted
from corecast.errors import InputError


def candidates_for(market: Market, question: Question, remarks: list[Remark]) -> pd.DataFrame:
    """With their costs, and within the filters."""
    measured, filters, listed = question.measured, question.filters, question.shortlist
    own = measured.largest if measured else market.machines(np.zeros(0, int))
    if listed is None:
        # What the user measured is a candidate, however old or rare.
        rows = np.union1d(np.flatnonzero(market.table["candidate"]), own["row"])
        rows, stated = rows[market.is_instance[rows] == question.cloud], own[:0]
    else:
        listed = listed[~is_unlisted(listed)]
        sized = listed["stated_sockets"].notna() | (listed["sized"] & ~listed["whole"])
        rows, stated = listed["row"][~sized].unique(), listed[sized]
    size = None if measured is None or question.sockets else measured.one_size(question.cloud)
    machines = (
        _at_one_size(market, rows, size, own, question)
        if size is not None
        else _whole(market, rows, own, question.sockets)
    )
    mine = own[own["row"].isin(rows)][: 0 if question.sockets else None]
    machines = pd.concat([stated, machines, mine])[machines.columns].drop_duplicates(
        "configuration"
    )
    if listed is not None and len(lost := listed[~listed["row"].isin(machines["row"])]):
        why = np.where(lost["cores"] > 0, "sockets" if size is None else "threads", "unknown")
        remarks.append(
            answers.LostFromShortlist(
                dict(zip(lost["instance"].fillna(lost["cpu"]), why, strict=True))
            )
        )
    if machines.empty:
        raise InputError(
            "No candidate fits so many sockets or threads. Ask for fewer, or add a catalog."
        )
    kinds = set(machines["instance"].notna())
    said = answers.CandidateSize(
        True in kinds, False in kinds, None if size is None else int(size.item())
    )
    if listed is None and question.cloud:
        filters, said = _vouched_for(filters, own, machines, said, remarks)
        if filters.min_memory is None and (least := least_memory(market, question.likeness)):
            filters = replace(filters, min_memory=least)
            remarks.append(answers.MemoryFloor(least, is_measured=False))
    machines = filters.apply(with_costs(machines, market.newest, question.platform_usd), remarks)
    if listed is None and question.cloud and question.by == "dollar":
        machines = plain_types(machines, filters, remarks)
    remarks.append(said)
    return machines


def _whole(
    market: Market, rows: np.ndarray, own: pd.DataFrame, sockets: Sequence[int]
) -> pd.DataFrame:
    """Without `sockets`, CPUs stand at one socket and at each measured count."""
    return market.whole_machines(rows, sorted(set(sockets) or {1, *own["sockets"].astype(int)}))


def _at_one_size(
    market: Market, rows: np.ndarray, size: pd.Series, own: pd.DataFrame, question: Question
) -> pd.DataFrame:
    offers = market.table.iloc[np.setdiff1d(rows, own["row"])]
    offers = offers[offers["threads"] >= size.item()]
    is_free = question.shortlist is None and not (question.filters.segment or question.cloud)
    if is_free and "vcpus" in size:  # virtual machines run on servers
        offers = offers[offers["segment"].isin(own["segment"].fillna("server"))]
    return at_size(market, offers.index.to_numpy(), size)


def _vouched_for(
    filters: Filters,
    own: pd.DataFrame,
    every: pd.DataFrame,
    said: answers.CandidateSize,
    remarks: list[Remark],
) -> tuple[Filters, answers.CandidateSize]:
    """Where the user sets none, the limits that measurements on instances vouch for."""
    if own["instance"].isna().any() or own.empty:
        return filters, said
    if own["is_one_size"].all() and filters.vcpus is None and said.threads is None:
        filters = replace(filters, vcpus=int(own["vcpus"].iloc[0]))
        said = replace(said, threads=int(own["vcpus"].iloc[0]), instead=_other_size(every, own))
    if filters.min_memory is None and (least := own["memory_gb"].min()) > 0:
        filters = replace(filters, min_memory=least)
        remarks.append(answers.MemoryFloor(least))
    return filters, said


def _other_size(every: pd.DataFrame, own: pd.DataFrame) -> str:
    """A sibling of a measured type, as near as can be to four times its size, and cheap."""
    size = own["vcpus"].iloc[0]
    siblings = every.merge(own[["provider", "family"]].drop_duplicates())
    siblings = siblings[(siblings["vcpus"] != size) & siblings["bare_metal"].ne(True)]
    siblings = siblings.assign(apart=np.log(siblings["vcpus"] / size / 4).abs())
    names = siblings.sort_values(["apart", "price_usd_per_hour"])["instance"]
    return next(iter(names), "one of another size")
