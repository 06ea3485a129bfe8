"""The specifications and prices in PassMark's, Geekbench's and NanoReview's charts."""

from typing import Any

import pandas as pd

from corecast.readers.base import Reading, Rejection
from corecast.readers.catalogs import fields
from corecast.readers.catalogs.table import listing
from corecast.readers.charts import GEEKBENCH, NANOREVIEW, PASSMARK
from corecast.readers.input_file import InputFile
from corecast.tables import Schema

CHARTED: Schema = {
    "samples": float,  # results behind the chart's scores
    "first_result": float,  # the year and quarter of the first of them
    "price_kind": str,
    "price_date": str,
}
"""What a chart may give beyond LISTING."""


def _passmark(file: InputFile) -> Reading:
    rows = PASSMARK.rows(file)
    large, small = rows.numbers("cores"), rows.numbers("secondaryCores").fillna(0)
    small_threads = small * rows.numbers("secondaryLogicals").fillna(1)
    sockets = rows.numbers("cpuCount").fillna(1)
    dates = pd.to_datetime(rows.text("date"), format="%b %Y", errors="coerce")
    price = rows.numbers("price") / sockets
    kinds = rows.text("price").str.endswith("*").map({True: "last seen", False: "street"})
    # Its "Mobile/Embedded" is for phones and boards. Laptops are "Laptop".
    category = rows.text("cat").str.replace("Mobile/", "")
    table = _table(
        cpu=rows.text("name"),
        segment=category.map(fields.segment_of),
        cores=large + small,
        efficient_cores=small,
        threads=large * rows.numbers("logicals") + small_threads,
        base_ghz=rows.numbers("speed") / 1000,
        turbo_ghz=rows.numbers("turbo") / 1000,
        tdp_w=rows.numbers("tdp"),
        price_usd=price,
        price_kind=kinds.where(price.notna()),
        price_date=dates.max().strftime("%Y-%m") if dates.notna().any() else None,
        samples=rows.numbers("samples"),
        first_result=_quarters(dates),
    )
    # A CPU's row for one socket has the most results behind it.
    table = table.loc[sockets.sort_values(kind="stable").index]
    again = table.cpu.duplicated()
    rejected = [Rejection("the same CPU in more sockets", int(again.sum()))] if again.any() else []
    return Reading(table[~again].sort_index(ignore_index=True), rejected=rejected)


def _geekbench(file: InputFile) -> Reading:
    rows = GEEKBENCH.rows(file)
    table = _table(
        cpu=rows.text("name"),
        microarchitecture=rows.text("family").str.partition(",")[0],
        cores=rows.numbers("cores"),
        efficient_cores=rows.numbers("efficiency_cores"),
        threads=rows.numbers("threads"),
        base_ghz=rows.numbers("frequency"),
        turbo_ghz=rows.numbers("boost_frequency"),
        tdp_w=rows.numbers("tdp"),
        samples=rows.numbers("samples"),
    )
    return Reading(table)


def _nanoreview(file: InputFile) -> Reading:
    rows = NANOREVIEW.rows(file)
    general, cpu, package, memory = (
        ("benchmarks", section, "metrics")
        for section in ("general", "cpu", "package", "memory_support")
    )
    released = pd.to_datetime(rows.text(*general, "released"), format="%B %d, %Y", errors="coerce")
    base = rows.numbers(*cpu, "base_frequency_p")
    cores, small = rows.numbers(*cpu, "total_cores"), rows.numbers(*cpu, "e_cores")
    # It counts the channels of Arm chips in no one width, and calls their L2 whatever fits.
    is_x86 = rows.text(*general, "instruction_set").str.startswith("x86")
    table = _table(
        cpu=rows.text("name"),
        microarchitecture=rows.text(*general, "codename"),
        segment=rows.text(*general, "type").map(fields.segment_of),
        launch_year=_quarters(released),
        cores=cores,
        efficient_cores=small.where(small + rows.numbers(*cpu, "p_cores") == cores),
        threads=rows.numbers(*cpu, "total_threads"),
        base_ghz=base,
        turbo_ghz=rows.numbers(*cpu, "turbo_boost_frequency_p").fillna(base.mask(is_x86)),
        l3_mb=rows.numbers(*cpu, "l3_cache").where(is_x86),
        memory_generation=rows.text(*memory, "memory_types").map(fields.memory_generation),
        memory_channels=rows.numbers(*memory, "memory_channels").where(is_x86),
        memory_bandwidth_gbs=rows.numbers(*memory, "max_memory_bandwidth"),
        tdp_w=rows.numbers(*package, "tdp_pl1"),
    )
    return Reading(table)


def _table(**columns: Any) -> pd.DataFrame:
    return listing(columns).assign(**{name: columns.get(name) for name in CHARTED})


def _quarters(dates: pd.Series) -> pd.Series:
    return dates.dt.year + (dates.dt.quarter - 1) / 4


FORMATS = [
    PASSMARK.format("catalogs", _passmark),
    GEEKBENCH.format("catalogs", _geekbench),
    NANOREVIEW.format("catalogs", _nanoreview),
]
