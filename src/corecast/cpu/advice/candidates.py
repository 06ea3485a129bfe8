"""The machines that a ranking chooses among."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.costs import with_costs, with_memory
from corecast.cpu.advice.filters import Filters, plain_types, with_architecture
from corecast.cpu.advice.likeness import least_room
from corecast.cpu.advice.machines import SIZE, names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.moves import KEPT, with_traits
from corecast.cpu.advice.placing import at_size
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.unlisted import is_unlisted
from corecast.errors import InputError


def candidates_for(market: Market, question: Question, remarks: list[Remark]) -> pd.DataFrame:
    """With their costs, and within the filters. Today's machines follow, marked `is_current`."""
    measured, filters, listed = question.measured, question.filters, question.shortlist
    own = measured.largest if measured else market.machines(np.zeros(0, int))
    if listed is None:
        # What the user measured is a candidate, however old or rare.
        rows = np.union1d(np.flatnonzero(market.table["candidate"]), own["row"])
        rows, stated = (
            rows[(market.is_instance[rows] == question.cloud) | question.also_cpus],
            own[:0],
        )
    else:
        listed = listed[~is_unlisted(listed)]
        sized = listed["stated_sockets"].notna() | (listed["sized"] & ~listed["whole"])
        rows, stated = listed["row"][~sized].unique(), listed[sized]
    size = None if measured is None or question.sockets else measured.one_size(question.cloud)
    machines = (
        _at_one_size(market, rows, size, own, question)
        if size is not None
        else _whole(market, rows, pd.concat([own, question.current]), question.sockets)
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
    if filters.budget is not None and len(kinds) > 1:
        raise InputError(
            "A budget is a price to buy or one to rent, and these candidates are of both kinds. "
            "Leave it out, and read `monthly_usd`."
        )
    said = answers.CandidateSize(
        True in kinds, False in kinds, None if size is None else int(size.item())
    )
    rented = own["instance"].notna().all() and len(own) > 0
    is_open = listed is None and question.cloud and filters.vcpus is None and size is None
    if is_open and rented and measured and measured.is_one_size and question.current is None:
        filters = replace(filters, vcpus=int(own["vcpus"].iloc[0]))
        said = replace(said, threads=int(own["vcpus"].iloc[0]), is_a_filter=True)
    if True in kinds and filters.min_memory is None:
        machines, filters = _with_room(market, question, machines, filters, remarks)
    machines = filters.apply(with_costs(machines, market.newest, question.platform_usd), remarks)
    if False in kinds and (filters.min_memory or (measured and measured.memory)):
        peak = (
            measured.memory.on(machines["enabled_threads"]) if measured and measured.memory else 0
        )
        machines = with_memory(machines, peak if filters.min_memory is None else filters.min_memory)
        if machines.empty:
            raise InputError("No candidate's platform can hold the program's peak of memory.")
    if listed is None and question.cloud and question.by == "dollar":
        if question.current is not None:  # such types may replace their like
            kept = [name for name in KEPT if question.current[name].eq(True).any()]
            filters = replace(filters, include=[*filters.named("include"), *kept])
        machines = plain_types(machines, filters, remarks)
    remarks.append(said)
    machines = machines.assign(is_current=False)
    return machines if question.current is None else _with_todays(market, question, machines, size)


def _with_todays(
    market: Market, question: Question, machines: pd.DataFrame, size: pd.Series | None
) -> pd.DataFrame:
    """At the size of the candidates, and at what they cost when they were on sale."""
    assert question.current is not None
    today = named = question.current
    if size is not None and question.measured:
        is_larger = ~named["row"].isin(question.measured.machines["row"]) & (
            named["enabled_threads"] > size.item()
        )
        if is_larger.any():
            raise InputError(
                f"All measurements have {size.item():.0f} threads, which says nothing of all of "
                f"{names_of(named[is_larger]).iloc[0]}. Time several sizes with `corecast measure`."
            )
        sizes = at_size(
            market, named["row"].to_numpy(), pd.DataFrame({**size, "sockets": named["sockets"]})
        )
        today = named.assign(**sizes[[*SIZE, "configuration", "whole"]])
    costed = with_costs(today.assign(price_kind=None), market.newest, question.platform_usd)
    today = with_architecture(costed.assign(price_kind=today["price_kind"], is_current=True))
    return with_traits(pd.concat([machines, today], ignore_index=True)[machines.columns])


def _whole(
    market: Market, rows: np.ndarray, own: pd.DataFrame, sockets: Sequence[int]
) -> pd.DataFrame:
    """Without `sockets`, CPUs stand at one socket and at each count that the user has."""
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


def _with_room(
    market: Market,
    question: Question,
    machines: pd.DataFrame,
    filters: Filters,
    remarks: list[Remark],
) -> tuple[pd.DataFrame, Filters]:
    """By the program's peak of memory, else by where it or its kind is known to have run."""
    measured = question.measured
    if measured and (need := measured.memory):
        remarks.append(answers.MemoryFloor(need.peak_gb, "peak", need.gb_per_thread))
        fits = machines["memory_gb"] >= need.on(machines["enabled_threads"])
        fits |= machines["instance"].isna() | machines["row"].isin(measured.machines["row"])
        if not fits.any():
            raise InputError(
                f"No candidate has room for the program's {need.peak_gb:.3g} GB. Name larger "
                "ones, or set --min-memory."
            )
        return machines[fits], filters
    has_today = question.current is not None and question.current["memory_gb"].notna().all()
    if question.shortlist is not None or has_today:
        return machines, filters
    if measured and (least := measured.machines["memory_gb"].min(skipna=False)) > 0:
        remarks.append(answers.MemoryFloor(least, "instance"))
    elif least := (room := least_room(market, question.likeness)).gb:
        vcpus = room.vcpus if filters.vcpus is None else 1
        remarks.append(answers.MemoryFloor(least, "kind", vcpus=vcpus, kind=room.assumed_for))
        machines = machines[~(machines["vcpus"] < vcpus)]
    else:
        remarks.append(answers.MemoryUnknown())
    return machines, replace(filters, min_memory=least)
