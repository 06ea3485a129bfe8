"""A list of the machines that a user has, as people and the providers' consoles write it."""

from dataclasses import replace

import pandas as pd

from corecast.readers.measurements import roles
from corecast.readers.measurements.own_table import Table, listed, sheet_of_names
from corecast.readers.measurements.source import Source
from corecast.readers.tabular import columns
from corecast.readers.tabular.money import is_price
from corecast.readers.tabular.sheet import Column, Sheet, plain

LIMIT_ROWS = 20_000
_NOUNS = ("instances", "machines", "servers", "nodes", "vms", "hosts", "units")
_COUNT = Column(
    (
        *("count", "quantity", "qty", "number", "amount", "anzahl", "n", *_NOUNS),
        *(f"{start}{noun}" for start in ("numberof", "noof", "num", "of") for noun in _NOUNS),
        *(f"{noun[:-1]}count" for noun in _NOUNS),
    )
)
_STATE = Column(("state", "instancestate", "status", "powerstate"))
_STOPPED = r"(?i)stop|terminat|dealloc|suspend|shut|delet|^off$"
_PLACE = Column(("region", "location", "availabilityzone", "zone"))
_ZONE = r"(?<=-\d)[a-z]$|(?<=[a-z]\d)-[a-z]$"
_LIFECYCLE = Column(("instancelifecycle", "lifecycle", "provisioningmodel", "priority"))
_LIFECYCLES = {"normal": "", "regular": "", "standard": "", "preemptible": "spot"}


def read_inventory(given: Table) -> Source:
    """Machines with a `count` each, and any of `memory_gb`, a price and its terms."""
    sheet = _with_usual_terms(sheet_of_names(given, "a column `count`"))
    if not 0 < len(sheet.cells) <= LIMIT_ROWS:
        raise sheet.error(f"must have 1 to {LIMIT_ROWS:,} rows. Give each type with its `count`.")
    if (at := sheet.position(_COUNT)) == roles.name_column(sheet)[0]:  # `instances` may be either
        at = None
    # A cost may be that of all the row's machines, where a price is that of one.
    costs = [
        n for n, text in enumerate(sheet.headings) if is_price(text) and "price" not in text.lower()
    ]
    found = listed(sheet, True, costs, [at, *map(sheet.position, (roles.MEMORY_GB, _STATE))])
    sheet = replace(sheet, cells=sheet.cells.loc[found.table.index])
    table = found.table.assign(
        count=1.0 if at is None else columns.within(sheet, _COUNT, 0, 1e7),
        memory_gb=columns.within(sheet, roles.MEMORY_GB, 0.1, 1e5),
    )
    sheet.refuse(
        ~(table["count"] % 1 == 0), lambda _: "has no whole `count`. Write one, such as 12."
    )
    none, stopped = table["count"] == 0, sheet.text(_STATE).str.contains(_STOPPED, na=False)
    if (none | stopped).all():
        raise sheet.error("has no machine that runs. List those that do, each with its `count`.")
    gone = columns.left_out(sheet, none, "its count is 0")
    gone += columns.left_out(sheet, stopped & ~none, "it does not run")
    table = table[~(none | stopped)]
    if at is None:
        table = _pooled(table)
        found = replace(
            found, remarks=[*found.remarks, "It has no column `count`, so each row is one machine."]
        )
    return replace(found, table=table, rejected=found.rejected + gone, is_list=False)


def _with_usual_terms(sheet: Sheet) -> Sheet:
    """A zone stands for its region, and a lifecycle for the way to pay."""
    headings, cells, known = (
        sheet.headings.copy(),
        sheet.cells.copy(),
        set(map(plain, sheet.headings)),
    )
    if (at := sheet.position(_PLACE)) is not None:
        headings[at], cells[at] = "region", cells[at].str.replace(_ZONE, "", regex=True)
    if (at := sheet.position(_LIFECYCLE)) is not None and "pricing" not in known:
        words = cells[at].str.lower().replace(_LIFECYCLES)
        if words.isin(["", "spot", "on-demand"]).all():
            headings[at], cells[at] = "pricing", words
    return replace(sheet, headings=headings, cells=cells)


def _pooled(table: pd.DataFrame) -> pd.DataFrame:
    keys = table.drop(columns=["count", "place"]).assign(cpu=table["cpu"].str.casefold())
    same = keys.groupby(list(keys), dropna=False, sort=False).ngroup()
    return table.assign(count=same.map(same.value_counts()).astype(float))[~same.duplicated()]
