"""The catalog of cloud instances, their benchmark results and their prices."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from corecast.cpu.data.audit import Audit
from corecast.cpu.data.instance_prices import chosen, matched
from corecast.cpu.data.instance_runs import KEY, read_runs
from corecast.cpu.data.instance_siblings import placed_by_family
from corecast.cpu.data.instance_types import TRAITS, family_of, has_trait
from corecast.cpu.data.microarchitectures import UNIDENTIFIED
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.cpu.data.schemas import INSTANCE_RESULTS, INSTANCES
from corecast.readers.base import Reading, UnusableFileError
from corecast.readers.cloud.own_table import read_own_prices, read_own_results
from corecast.readers.cloud.prices.european import NO_RATE, in_dollars
from corecast.readers.cloud.prices.lists import is_price_list, read_price_list
from corecast.readers.cloud.prices.table import ON_DEMAND, PRICE, PRICES
from corecast.readers.cloud.spare_cores import place_of
from corecast.readers.input_file import InputFile
from corecast.readers.member import file_of
from corecast.sources.manifest import Entry
from corecast.tables import Schema, conform, stack

CLOUD = "(cloud)"
"""Stands in the audit's `suite` column."""

_DESCRIBED: Schema = INSTANCES | dict.fromkeys(["vcpus", "estimated_gb", *TRAITS], float)
_DESCRIBED |= {"file": str}
_OFFERED: Schema = _DESCRIBED | {"usd_per_eur": float}
_SCORED: Schema = INSTANCE_RESULTS | {"file": str}


def build_instances(
    results: list[Entry],
    prices: list[Entry],
    catalog: pd.DataFrame,
    audit: Audit,
    named: Collection[str] = (),
    dates: Mapping[str, str | None] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The tables INSTANCES, INSTANCE_RESULTS and PRICES. `dates` says when each list was saved."""
    places = [(place_of(entry.member or entry.origin), entry) for entry in results]
    machines, scores = read_runs(((at, file_of(entry)) for at, entry in places if at), audit)
    tables = (entry for at, entry in places if not at)
    own = list(_read(tables, read_own_results, audit, named, dates or {}))
    described = stack([machines, *own], _DESCRIBED)
    scores = stack([scores, *own], _SCORED)
    offers = stack([*own, *_read(prices, read_prices, audit, named, dates or {})], _OFFERED)

    instances = _in_catalog_terms(_merged(described, audit), catalog)
    scores = _one_each(scores, instances, audit)
    if scores.empty:
        raise audit.nothing_left("cpu.cloud.results", "docs/reference/cpu-data.md has the format.")
    offers = in_dollars(offers.assign(cpu=offers.instance).dropna(subset="price_usd_per_hour"))
    offers = audit.without(offers, offers.price_usd_per_hour.isna(), NO_RATE)
    listed = offers[offers.provider.notna() & offers.vcpus.notna()]
    listed = listed[~_keys(listed).isin(instances.index)].drop_duplicates(KEY, keep="last")
    placed = placed_by_family(_merged(listed.assign(cpu=None), audit), instances)
    instances, offers = _priced(pd.concat([instances, placed]).sort_index(), offers, audit)
    instances["memory_gb"] = instances.memory_gb.fillna(instances.estimated_gb)
    is_priced = instances.price_usd_per_hour.notna()
    audit.record(placed, "kept", "an instance with a price, placed by its family")
    audit.record(
        instances[is_priced & instances.sibling.isna()], "kept", "an instance with a price"
    )
    audit.record(instances[~is_priced], "kept", "an instance without a price")
    return conform(instances, INSTANCES), conform(scores, INSTANCE_RESULTS), conform(offers, PRICES)


def read_prices(file: InputFile) -> Reading:
    """A provider's price list or the user's own table: instance, provider and the price."""
    return read_price_list(file) if is_price_list(file) else read_own_prices(file)


def _read(
    entries: Iterable[Entry],
    read: Callable[[InputFile], Reading],
    audit: Audit,
    named: Collection[str],
    dates: Mapping[str, str | None],
) -> Iterator[pd.DataFrame]:
    for entry in entries:
        try:
            reading = read(file_of(entry))
        except UnusableFileError as error:
            if entry.origin in named:
                raise
            audit.skip(entry.origin, error)
            continue
        audit.note(entry.origin, reading)
        # The day of a download says nothing about the age of its prices.
        is_local = not entry.synthetic and "://" not in entry.origin
        date = entry.retrieved if is_local else dates.get(entry.origin)
        table = reading.table.assign(file=entry.origin)
        stated = table.get("price_date", pd.Series(index=table.index, dtype=str))
        yield table.assign(price_date=stated.where(stated.notna(), date or None))


def _keys(table: pd.DataFrame) -> pd.Series:
    return (table.provider + "/" + table.instance.str.lower()).rename("key")


def _merged(described: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """One row for each instance. What a later file says about it wins, except its spelling."""
    groups = described.drop(columns=list(PRICE)).groupby(_keys(described))
    table = groups.last().assign(instance=groups.instance.first())
    audit.record(table[table.vcpus.isna()].assign(cpu=table.instance), "dropped", "no vcpus given")
    table = table[table.vcpus.notna()]
    names = list(zip(table.provider, table.instance, strict=True))
    table["family"] = table.family.where(table.family.notna(), [family_of(*n) for n in names])
    for trait in TRAITS:
        by_name = [float(has_trait(*name, trait)) for name in names]
        table[trait] = table[trait].where(table[trait].notna(), by_name).astype(bool)
    return table


def _in_catalog_terms(instances: pd.DataFrame, catalog: pd.DataFrame) -> pd.DataFrame:
    """A CPU that the catalog has takes its name, vendor and microarchitecture from there."""
    index, written = CpuIndex(catalog.cpu), instances.cpu.dropna().unique()
    # A masked CPU's generation and clock stand in brackets, and are no model number.
    found = {name: index.matches(name) for name in written if not name.endswith(")")}
    cpu = instances.cpu.replace({name: fit[0] for name, fit in found.items() if len(fit) == 1})
    known = catalog.drop_duplicates("cpu").set_index("cpu").reindex(cpu).set_axis(instances.index)
    by_name = instances.cpu.map({name: parse_name(name).vendor or None for name in written})
    vendor = known.vendor.where(known.vendor.notna(), by_name)
    design = known.microarchitecture.where(known.microarchitecture != UNIDENTIFIED)
    return instances.assign(
        cpu=cpu,
        vendor=vendor.mask(vendor.isna() & (instances.architecture == "arm64"), "Arm"),
        microarchitecture=design.fillna(instances.microarchitecture),
    )


def _one_each(scores: pd.DataFrame, instances: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """The geometric mean of a workload's repeats."""
    rows = scores.assign(cpu=scores.instance, instance=_keys(scores).map(instances.instance))
    rows = audit.without(rows, rows.instance.isna(), "no vcpus given")
    rows = audit.without(rows, rows.score.isna(), "the cell for the measurement is empty")
    same = [*KEY, "suite", "workload", "threads"]
    repeats = np.log(rows.score).groupby(rows.groupby(same, dropna=False).ngroup())
    mean = np.exp(repeats.transform("mean"))
    rows = rows.assign(score=rows.score.where(repeats.transform("size") == 1, mean))
    rows = audit.without(rows, rows.duplicated(same), "a repeat of a workload", "merged")
    audit.record(rows, "kept", "a score")
    return rows.sort_values(same)


def _priced(
    instances: pd.DataFrame, offers: pd.DataFrame, audit: Audit
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The instances with their default price, and all their prices. Later files win."""
    offers = matched(offers.assign(price_kind=offers.price_kind.fillna(ON_DEMAND)), instances)
    reason = (
        "a price whose instance has no results, is ambiguous, or cannot be placed by its family"
    )
    offers = audit.without(offers, offers.instance.isna(), reason)
    offers = offers.assign(key=_keys(offers))
    memory_gb = offers.groupby("key").memory_gb.last()
    terms = ["key", "price_region", "price_kind"]
    offers = offers.drop_duplicates([*terms, "file"])  # a table of results repeats it in each row
    replaced = offers.duplicated(terms, keep="last")
    offers = audit.without(offers, replaced, "a later file gives the price", "merged")
    audit.record(offers, "kept", "a price")
    priced = instances.join(chosen(offers).set_index("key")[list(PRICE)])
    return priced.assign(memory_gb=priced.memory_gb.fillna(memory_gb)), offers
