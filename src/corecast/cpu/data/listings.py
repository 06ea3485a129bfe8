"""The rows of vendors', charts' and users' catalogs, under corecast's names."""

import re
from collections.abc import Callable

import pandas as pd

from corecast.cpu.data import microarchitectures
from corecast.cpu.data.audit import Audit
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.errors import InputError
from corecast.facts import facts
from corecast.readers.catalogs.charts import CHARTED
from corecast.readers.catalogs.table import LISTING
from corecast.tables import Schema, stack

ROWS: Schema = {**LISTING, **CHARTED, "lister": str, "source": str, "file": str, "key": str}
"""`lister` is `own`, `vendor`, `series` or `chart`."""

_NO_NUMBER = "the name has no model number"
_VIRTUAL = "a virtual machine, or a core and not a CPU"
# A cloud's own CPUs are seen only from guests, and some rows count just a guest's cores.
_CLOUD, _FEWEST_CLOUD_CORES = r"Xeon (?:Platinum|\d+P-C)|EPYC [79][A-Z]", 12
_NO_PRODUCT = re.compile(r"^(arm|aarch64|virt|qemu|neoverse|cortex)|virtual|xx\b", re.IGNORECASE)


def tidy_name(written: str) -> str:
    name = parse_name(written)
    return name.text if name.model else written


def key_of(cpu: str) -> str:
    name = parse_name(cpu)
    return name.key if name.model else cpu.casefold()


def merged(rows: pd.DataFrame) -> pd.DataFrame:
    """Each CPU's first value of every field."""
    return rows.groupby("key", as_index=False).first()


def vendor_rows(tables: list[pd.DataFrame], audit: Audit) -> pd.DataFrame:
    """The rows, best first."""
    # ARK lists some CPUs a second time as embedded parts.
    ordered = (
        t.sort_values("segment", key=lambda s: s == "embedded", kind="stable") for t in tables[::-1]
    )
    rows = stack(ordered, ROWS)
    numbered = rows.cpu.map(lambda cpu: bool(parse_name(cpu).model) and "Hz, " not in cpu)
    bundled = rows.cpu.str.contains(r"i\d\+")
    rows = audit.without(rows, bundled, "a bundle of a CPU and Optane memory")
    rows = audit.without(rows, ~numbered[rows.index].astype(bool), _NO_NUMBER)
    rows = _keyed(rows, rows.cpu.map(tidy_name))
    return stack([rows, _relatives(merged(rows))], ROWS)


def chart_rows(tables: list[pd.DataFrame], vendors: pd.DataFrame, audit: Audit) -> pd.DataFrame:
    """The rows, best first. Charts copy what machines call themselves, which may be anything."""
    rows = stack((t.sort_values("samples", ascending=False) for t in tables[::-1]), ROWS)
    if rows.empty:
        return rows
    written = [_with_cores(cpu, cores) for cpu, cores in zip(rows.cpu, rows.cores, strict=True)]
    rows = _keyed(rows, pd.Series(map(tidy_name, written), dtype=str))
    sliced = (rows.cores < _FEWEST_CLOUD_CORES) | (rows.threads > 2 * rows.cores)
    sliced &= rows.cpu.str.contains(_CLOUD) & ~rows.key.isin(vendors.key)
    rows = audit.without(rows, sliced, _VIRTUAL)
    new = rows.cpu[~rows.key.isin(vendors.key)]
    untiered = set(vendors.cpu.map(_without_tier))
    checks: dict[str, Callable[[str], object]] = {
        _VIRTUAL: _NO_PRODUCT.search,
        _NO_NUMBER: _is_a_family,
        "its vendor has that number under another name": lambda cpu: _without_tier(cpu) in untiered,
    }
    for reason, is_wrong in checks.items():
        rows = audit.without(rows, rows.cpu.isin(list(filter(is_wrong, new))), reason)
    code_names = rows.microarchitecture.fillna("").str.replace(r" \(.*", "", regex=True)
    # A chart's code name is trusted only where the model number says nothing.
    families = [
        microarchitectures.from_name(cpu) or microarchitectures.from_code_name(code_name)
        for cpu, code_name in zip(rows.cpu, code_names, strict=True)
    ]
    return rows.assign(microarchitecture=families)


def own_rows(table: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The user's rows under the names of the CPUs that they mean."""
    index, label, names = CpuIndex(known.cpu), table.file.iloc[0], {}
    for written in table.cpu.unique():
        try:
            names[written] = index.find(written) if index.matches(written) else tidy_name(written)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    rows = _keyed(table, table.cpu.map(names))
    differing = rows.drop(columns="cpu").groupby("key").nunique() > 1
    if differing.any(axis=None):
        key, column = differing.stack().idxmax()
        raise InputError(
            f"{label}: {rows.cpu[rows.key == key].iloc[0]} is listed twice, with different "
            f"values of {column}. Keep one of the rows."
        )
    return rows


def series_rows(cpus: pd.DataFrame) -> pd.DataFrame:
    """What resources/series.csv says of these CPUs: a row for each pattern that a name fits."""
    series = _with_numbers("series.csv", "name", "segment", "price_date")
    pairs = [
        (at, cpu, key)
        for at, pattern in enumerate(map(re.compile, series.name))
        for cpu, key in zip(cpus.cpu.tolist(), cpus.key.tolist(), strict=True)
        if pattern.search(cpu)
    ]
    rows = pd.DataFrame(pairs, columns=["at", "cpu", "key"]).astype({"at": int}).join(series, "at")
    return rows.assign(lister="series", price_kind="list")


def _with_numbers(name: str, *texts: str) -> pd.DataFrame:
    """A table of facts, in which all columns but the `texts` are numbers."""
    table = pd.DataFrame(facts(name)).replace("", None)
    return table.astype({column: "str" if column in texts else float for column in table})


def _keyed(rows: pd.DataFrame, names: pd.Series) -> pd.DataFrame:
    return rows.assign(cpu=names, key=names.map(key_of))


def _relatives(cpus: pd.DataFrame) -> pd.DataFrame:
    """SKUs that ARK no longer lists, from the SKU that each is like. Their price is another."""
    relations = _with_numbers("sku_relations.csv", "cpu", "like")
    relations = relations[relations.like.isin(cpus.cpu) & ~relations.cpu.isin(cpus.cpu)]
    models = cpus.set_index("cpu").loc[relations.like].set_axis(relations.index)
    relatives = relations.combine_first(models.drop(columns=["price_usd", "file"]))
    return relatives.assign(key=relations.cpu.map(key_of), source="like " + relations.like)


def _with_cores(written: str, cores: float) -> str:
    name = parse_name(written)
    lacks_them = name.cores == 0 and cores > 0 and name.text.startswith("Apple M")
    return f"{name.text} {cores:.0f}-core" if lacks_them else written


def _is_a_family(cpu: str) -> bool:
    """Such as `Pentium 4`, which only its clock tells from its siblings."""
    name = parse_name(cpu)
    return not (name.cores or re.search(r"\d.*\d|^(z|sq|a)\d|^\dc", name.model))


def _without_tier(cpu: str) -> str:
    return re.sub(r" [im]?[3579](?= )", "", key_of(cpu))
