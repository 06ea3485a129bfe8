"""One catalog from many, and a user's table of CPUs that are in none."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import pandas as pd

from corecast.cpu.data import listings, market, microarchitectures
from corecast.cpu.data.audit import Audit
from corecast.cpu.data.listings import ROWS
from corecast.cpu.data.names import parse_name
from corecast.cpu.data.schemas import CATALOG, FITTING, SPECIFICATIONS
from corecast.readers.base import Reading
from corecast.readers.catalogs import charts, own_table
from corecast.readers.registry import read_file
from corecast.readers.tabular.sheet import Sheet
from corecast.sources.manifest import Entry
from corecast.tables import conform, stack

_YEARS_OF_LEAKS = 0.75
"""Results of samples appear before a launch, but not this long before."""
_RARE_SAMPLES = 20
_YEARS_OF_LAUNCHES = 3
"""How long after a microarchitecture's first CPU its last one usually comes."""


def build_catalog(
    entries: Iterable[Entry],
    audit: Audit,
    since_year: int,
    named: Collection[str] = (),
    dates: Mapping[str, str] | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every CPU that the files list, and those of them that the study takes.

    Field by field, the user's own tables beat the vendors', those beat the charts, and later files
    beat earlier ones. `dates` says when the files of some origins were saved.
    """
    tables: dict[str, list[pd.DataFrame]] = {"own": [], "vendor": [], "chart": []}
    for entry, format, reading in audit.read(entries, "catalogs", named):
        is_own, is_chart = format is own_table.FORMAT, format in charts.FORMATS
        lister = "own" if is_own else "chart" if is_chart else "vendor"
        table = reading.table.assign(file=entry.origin, source=entry.origin, lister=lister)
        tables[lister].append(_priced(table, entry, (dates or {}).get(entry.origin)))
    rows = listings.vendor_rows(tables["vendor"], audit)
    charted = listings.chart_rows(tables["chart"], rows, audit)
    for table in tables["own"]:
        known = stack([rows, charted], ROWS).drop_duplicates("key")
        rows = stack([listings.own_rows(table, known), rows], ROWS)
    series = listings.series_rows(stack([rows, charted], ROWS).drop_duplicates("key"))
    rows = stack([rows, series, charted], ROWS)
    listed = _catalog_of(rows)

    rows = rows.dropna(subset="file")
    vague = rows.key.isin(listed.key[~is_specified(listed)])
    rows = audit.without(rows, vague, "no catalog gives its cores and clock")
    rows = audit.without(rows, rows.key.duplicated(), "another row has the same CPU", "merged")
    unstudied = {
        too_old_reason(since_year): too_old(listed, since_year),
        "only a chart has it, and it is not for sale": listed.from_chart & ~listed.candidate,
    }
    for reason, left_out in unstudied.items():
        gone = rows.key.isin(listed.key[left_out])
        rows = audit.without(rows, gone, f"listed, but not in the catalog: {reason}", "kept")
    audit.record(rows, "kept", "in the catalog")
    return listed, listed[is_specified(listed) & ~pd.DataFrame(unstudied).any(axis=1)]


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
    vendor = cpus.cpu.map(lambda cpu: parse_name(cpu).vendor or None).astype(str)
    return cpus.assign(
        vendor=cpus.vendor.str.lower()
        .map({"intel": "Intel", "amd": "AMD"})
        .fillna(cpus.vendor)
        .fillna(vendor)
        .fillna(family.map(microarchitectures.vendors()).astype(str)),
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
    """The SPECIFICATIONS and FITTING of the CPUs in a file, missing where it does not give them.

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
    cpus = complete(_identified(table.assign(cpu=table.cpu.map(listings.tidy_name))))
    family = cpus.microarchitecture.str.casefold().map(spellings).fillna(cpus.microarchitecture)
    family = family.mask(family == microarchitectures.UNIDENTIFIED)
    cpus = cpus.assign(microarchitecture=family, generation=family.map(places), in_catalog=False)
    if catalog is not None:
        makers = catalog.groupby("microarchitecture").vendor.first()
        named = _first_words(cpus).where(lambda words: words.isin(catalog.vendor))
        cpus["vendor"] = cpus.vendor.fillna(named).fillna(family.map(makers).astype(str))
    cpus = conform(cpus, SPECIFICATIONS | FITTING)
    cpus.attrs["remarks"] = reading.remarks
    return cpus


def _first_words(cpus: pd.DataFrame) -> pd.Series:
    return cpus.cpu.str.extract(r"^([^\W\d]+) ")[0]


def _exceeds(values: pd.Series, base: pd.Series) -> pd.Series:
    return (values > base).astype(float).where(values.notna() & base.notna())


def _identified(rows: pd.DataFrame) -> pd.DataFrame:
    code_names = rows.microarchitecture.fillna("")
    found = list(map(microarchitectures.identify, rows.cpu, code_names))
    return rows.assign(microarchitecture=pd.Series(found, index=rows.index, dtype=str))


def _priced(table: pd.DataFrame, entry: Entry, date: str | None) -> pd.DataFrame:
    """A vendor's undated table is at least as new as the newest CPU in it."""
    if "price_kind" in table:
        return table.assign(price_date=date) if date else table
    if (table.lister == "own").all():
        return table.assign(price_kind="own", price_date=date or entry.retrieved or None)
    if not date and (newest := table.launch_year.max()) > 0:
        date = f"{int(newest)}-{int(newest % 1 * 12) + 1:02}"
    return table.assign(price_kind="list", price_date=date)


def _catalog_of(rows: pd.DataFrame) -> pd.DataFrame:
    cpus = complete(_identified(listings.merged(_consistent(rows)))).assign(in_catalog=True)
    # A maker that corecast does not know shows as the first word of several names.
    maker = _first_words(cpus)
    cpus["vendor"] = cpus.vendor.fillna(maker.where(maker.duplicated(keep=False)))
    # A first result can precede the launch, and a rare CPU's may come years after it.
    start = cpus.microarchitecture.map(microarchitectures.known("launch_year")).astype(float)
    first_result = cpus.first_result.clip(lower=start)
    latest = (start + _YEARS_OF_LAUNCHES).where(cpus.samples < _RARE_SAMPLES)
    # AMD gives some CPUs the date of a later edition, such as the boxed one.
    relaunched = (cpus.vendor == "AMD") & (cpus.launch_year - first_result >= _YEARS_OF_LEAKS)
    cpus["launch_year"] = cpus.launch_year.mask(relaunched, first_result)
    cpus["launch_year"] = cpus.launch_year.fillna(first_result.clip(upper=latest))
    cpus["generation"] = microarchitectures.generation_of(
        cpus, microarchitectures.generations(cpus)
    )
    cpus["candidate"] = market.candidates(cpus, rows)
    described = rows.key[rows.lister.isin(["own", "vendor"]) & rows.cores.notna()]
    cpus["from_chart"] = cpus.key.isin(rows.key[rows.lister == "chart"]) & ~cpus.key.isin(described)
    cpus["load_w"] = cpus.load_w.fillna(_load_of_siblings(cpus, rows))
    prices = market.prices(rows, cpus.set_index("key").launch_year)
    cpus = cpus.assign(**{name: cpus.key.map(prices[name].to_dict()) for name in market.PRICE})
    return conform(cpus.sort_values("cpu"), CATALOG)


def _load_of_siblings(cpus: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """Of the vendor's CPUs with the same design, segment, tier and TDP, those nearest in cores.

    A user's figure may be of a CPU that they have limited, so it says nothing of others.
    """
    alike = ["vendor", "microarchitecture", "segment", "tier", "tdp_w"]
    cpus = cpus.assign(tier=cpus.cpu.str.extract(r" [iwX]?([3579])[ -]")[0].fillna(""))
    boosting = cpus[
        (cpus.turbo_boost != 0) & (cpus.microarchitecture != microarchitectures.UNIDENTIFIED)
    ].dropna(subset=[*alike, "cores"])
    stated = rows[rows.lister == "vendor"].groupby("key")[["tdp_w", "load_w"]].first().dropna()
    known = boosting.drop(columns=list(stated)).join(stated, on="key", how="inner")
    pairs = boosting[["key", "cores", *alike]].merge(known, on=alike, suffixes=("", "_known"))
    gap = (pairs.cores - pairs.cores_known).abs()
    nearest = pairs[gap == gap.groupby(pairs.key).transform("min")]
    return cpus.key.map(nearest.groupby("key").load_w.max()).astype(float)


def _consistent(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows, without what they would add that contradicts a better row."""
    best = rows.groupby("key")[["cores", "base_ghz", "turbo_boost", "tdp_w"]].transform("first")
    is_chart = rows.lister == "chart"
    other_cores = is_chart & (rows.cores != best.cores)
    no_turbo = is_chart & ((best.turbo_boost == 0) | (rows.turbo_ghz < best.base_ghz))
    return rows.assign(
        threads=rows.threads.mask(other_cores),
        efficient_cores=rows.efficient_cores.mask(other_cores),
        turbo_ghz=rows.turbo_ghz.mask(no_turbo),
        load_w=rows.load_w.clip(lower=best.tdp_w.where(rows.lister != "own")),
    )
