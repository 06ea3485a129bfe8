"""One catalog from many, and a user's table of CPUs that are in none."""

from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from corecast.cpu.data import microarchitectures
from corecast.cpu.data.audit import Audit
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.cpu.data.schemas import CATALOG, SPECIFICATIONS
from corecast.errors import InputError
from corecast.paths import RESOURCES
from corecast.readers.base import Reading
from corecast.readers.catalogs import own_table
from corecast.readers.catalogs.table import LISTING
from corecast.readers.registry import read_file
from corecast.readers.tabular.sheet import Sheet
from corecast.sources.manifest import Entry
from corecast.tables import conform, stack

RELATIONS = "sku_relations.csv"
_EPYC_4004_LAUNCH = 2024.25  # long after the other Zen 4 parts
_ROWS = {**LISTING, "source": str, "file": str, "key": str}


def build_catalog(
    entries: Iterable[Entry], audit: Audit, since_year: int, named: Collection[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every CPU that the files list, and those of them that can be modelled and recommended.

    Field by field, the user's own tables beat the vendors', and later files beat earlier ones.
    """
    vendors: list[pd.DataFrame] = []
    own: list[pd.DataFrame] = []
    for entry, format, reading in audit.read(entries, "catalogs", named):
        table = reading.table.assign(file=entry.origin, source=entry.origin)
        (own if format is own_table.FORMAT else vendors).append(table)
    rows = _vendor_rows(vendors, audit)
    rows = stack([rows, _relatives(_merged(rows))], _ROWS)
    for table in own:
        rows = stack([_own_rows(table, rows.drop_duplicates("key")), rows], _ROWS)
    listed = _complete_catalog(_merged(rows))

    rows = rows.dropna(subset="file")
    for left_out, reason in [
        (too_old(listed, since_year), too_old_reason(since_year)),
        (~is_specified(listed), "no catalog gives its cores and clock"),
    ]:
        rows = audit.without(rows, rows.key.isin(listed.key[left_out]), reason)
    rows = audit.without(rows, rows.key.duplicated(), "another row has the same CPU", "merged")
    audit.record(rows, "kept", "in the catalog")
    return listed, listed[~too_old(listed, since_year) & is_specified(listed)]


def is_specified(cpus: pd.DataFrame) -> pd.Series:
    return cpus.cores.notna() & cpus.base_ghz.fillna(cpus.turbo_ghz).notna()


def too_old(cpus: pd.DataFrame, since_year: int) -> pd.Series:
    """A microarchitecture that only the user's catalog knows is never too old."""
    launch = cpus.microarchitecture.map(microarchitectures.known("launch_year")).astype(float)
    unidentified = cpus.microarchitecture == microarchitectures.UNIDENTIFIED
    return launch.mask(unidentified, cpus.launch_year) < since_year


def too_old_reason(since_year: int) -> str:
    return f"its microarchitecture is from before {since_year} (cpu.since_year)"


def complete(cpus: pd.DataFrame) -> pd.DataFrame:
    """Fill in what follows from the other columns. What does not follow stays missing."""
    family = cpus.microarchitecture.fillna(microarchitectures.UNIDENTIFIED)
    usual_isa = family.map(microarchitectures.known("isa_level")).astype(float)
    turbo = cpus.turbo_ghz.fillna(cpus.base_ghz.where(cpus.turbo_boost == 0))
    threads = cpus.threads.fillna(cpus.cores.where(cpus.hyper_threading == 0))
    vendor = cpus.cpu.map(lambda cpu: parse_name(cpu).vendor or cpu.split()[0])
    return cpus.assign(
        vendor=cpus.vendor.str.lower()
        .map({"intel": "Intel", "amd": "AMD"})
        .fillna(cpus.vendor)
        .fillna(vendor),
        microarchitecture=family,
        efficient_cores=cpus.efficient_cores.fillna(0),
        threads=threads,
        turbo_ghz=turbo,
        turbo_boost=_exceeds(turbo, cpus.base_ghz).fillna(cpus.turbo_boost),
        hyper_threading=_exceeds(threads, cpus.cores).fillna(cpus.hyper_threading),
        # Intel switched AVX off in most Pentiums and Celerons.
        isa_level=cpus.isa_level.fillna(usual_isa.mask(cpus.cpu.str.contains("Pentium|Celeron"))),
    )


def read_specifications(path: str | Path, catalog: pd.DataFrame | None = None) -> pd.DataFrame:
    """The SPECIFICATIONS of the CPUs in a file, missing where the file does not give them.

    `generation` is missing for an unknown microarchitecture. Pass the workflow's `catalog` to
    number generations as it does when it has microarchitectures of its own, like the example's.
    `attrs["remarks"]` names the columns that were not used.
    """
    return _specifications(read_file(path, "catalogs"), catalog)


def specifications_from(
    frame: pd.DataFrame, label: str, catalog: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The same as `read_specifications`, from a DataFrame that messages call `label`."""
    sheet = Sheet.of_frame(frame, label)
    if not own_table.is_header(sheet.headings):
        raise sheet.error("needs a column `cpu`, and specifications such as cores and base_ghz.")
    return _specifications(own_table.parse(sheet), catalog)


def _specifications(reading: Reading, catalog: pd.DataFrame | None) -> pd.DataFrame:
    table, places = reading.table, microarchitectures.generations(catalog)
    spellings = {name.casefold(): name for name in places}
    cpus = complete(_identified(table.assign(cpu=table.cpu.map(_tidy_name))))
    family = cpus.microarchitecture.str.casefold().map(spellings).fillna(cpus.microarchitecture)
    family = family.mask(family == microarchitectures.UNIDENTIFIED)
    cpus = cpus.assign(microarchitecture=family, generation=family.map(places), in_catalog=False)
    cpus = conform(cpus, SPECIFICATIONS)
    cpus.attrs["remarks"] = reading.remarks
    return cpus


def _exceeds(values: pd.Series, base: pd.Series) -> pd.Series:
    return (values > base).astype(float).where(values.notna() & base.notna())


def _tidy_name(written: str) -> str:
    name = parse_name(written)
    return name.text if name.model else written


def _key(cpu: str) -> str:
    name = parse_name(cpu)
    return name.key if name.model else cpu.casefold()


def _identified(rows: pd.DataFrame) -> pd.DataFrame:
    code_names = rows.microarchitecture.fillna("")
    found = list(map(microarchitectures.identify, rows.cpu, code_names))
    return rows.assign(microarchitecture=pd.Series(found, index=rows.index, dtype=str))


def _merged(rows: pd.DataFrame) -> pd.DataFrame:
    """Each CPU's first value of every field."""
    return rows.groupby("key", as_index=False).first()


def _complete_catalog(cpus: pd.DataFrame) -> pd.DataFrame:
    cpus = complete(_identified(cpus)).assign(in_catalog=True)
    # AMD gives no date for its older EPYCs, which came a whole series at a time.
    series = cpus.microarchitecture.map(microarchitectures.known("launch_year")).astype(float)
    series = series.mask(cpus.cpu.str.contains(r"EPYC 4\d\d4"), _EPYC_4004_LAUNCH)
    cpus["launch_year"] = cpus.launch_year.fillna(series.where(cpus.cpu.str.contains("EPYC")))
    places = microarchitectures.generations(cpus)
    cpus["generation"] = microarchitectures.generation_of(cpus, places)
    return conform(cpus.sort_values("cpu"), CATALOG)


def _vendor_rows(tables: list[pd.DataFrame], audit: Audit) -> pd.DataFrame:
    """The rows under corecast's names, best first."""
    # ARK lists some CPUs a second time as embedded parts.
    ordered = (
        t.sort_values("segment", key=lambda s: s == "embedded", kind="stable") for t in tables[::-1]
    )
    rows = stack(ordered, _ROWS)
    numbered = rows.cpu.map(lambda cpu: bool(parse_name(cpu).model) and "Hz, " not in cpu)
    bundled = rows.cpu.str.contains(r"i\d\+")
    rows = audit.without(rows, bundled, "a bundle of a CPU and Optane memory")
    rows = audit.without(rows, ~numbered[rows.index].astype(bool), "the name has no model number")
    rows = rows.assign(cpu=rows.cpu.map(_tidy_name))
    return rows.assign(key=rows.cpu.map(_key))


def _relatives(cpus: pd.DataFrame) -> pd.DataFrame:
    """SKUs that ARK no longer lists, from the SKU that each is like. Their price is another."""
    relations = pd.read_csv(RESOURCES / RELATIONS)
    relations = relations[relations.like.isin(cpus.cpu) & ~relations.cpu.isin(cpus.cpu)]
    models = cpus.set_index("cpu").loc[relations.like].set_axis(relations.index)
    relatives = relations.combine_first(models.drop(columns=["price_usd", "file"]))
    return relatives.assign(key=relations.cpu.map(_key), source="like " + relations.like)


def _own_rows(table: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """The user's rows under the names of the CPUs that they mean."""
    index, label, names = CpuIndex(known.cpu), table.file.iloc[0], {}
    for written in table.cpu.unique():
        try:
            names[written] = index.find(written) if index.matches(written) else _tidy_name(written)
        except InputError as error:
            raise InputError(f"{label}: {error}") from None
    rows = table.assign(cpu=table.cpu.map(names), key=table.cpu.map(names).map(_key))
    differing = rows.drop(columns="cpu").groupby("key").nunique() > 1
    if differing.any(axis=None):
        key, column = differing.stack().idxmax()
        raise InputError(
            f"{label}: {rows.cpu[rows.key == key].iloc[0]} is listed twice, with different "
            f"values of {column}. Keep one of the rows."
        )
    return rows
