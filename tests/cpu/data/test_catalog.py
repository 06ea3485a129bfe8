import pandas as pd
import pytest
from result_files import entries

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog, read_specifications, specifications_from
from corecast.cpu.data.schemas import FITTING, SPECIFICATIONS
from corecast.errors import InputError

# Made-up values in ARK's layout.
ARK = """CpuName,Product Collection,Code Name,Vertical Segment,Launch Date,\
Total Cores,Total Threads,\
Processor Base Frequency,Max Turbo Frequency,Cache,Memory Types,Max # of Memory Channels,\
Recommended Customer Price
Intel® Xeon® Gold 6140 Processor,X,Products formerly Skylake,Embedded,Q3'17,9,9,1 GHz,,1 MB,,,
Intel® Xeon® Gold 6140 Processor,X,Products formerly Skylake,Server,Q3'17,10,20,2.00 GHz,3 GHz,\
20 MB,DDR4-2500. LPDDR4-4000,6,$100.00-$120.00
Intel® Xeon® Processor X5999,X,Products formerly Westmere EP,Server,Q1'10,6,6,900 MHz,,512 KB,,,
Intel® Pentium® Processor G3299,X,Products formerly Haswell,Desktop,Q1'14,2,2,3 GHz,,3 MB,,,
"""
COMPARISON = """ARK | Intel® Product Specification Comparison
 ,Intel® Core™ i5-9998 Processor (9M Cache, up to 4 GHz) ,Intel® Core™ i7 processor 9999
Essentials
Processor Number,i5-9998,i7-9999
Recommended Customer Price,$1.00,$2.00,$3.00
Total Cores,6,8
Grundtaktfrequenz des Prozessors,3 | 70 GHz,
"""


def catalog_of(folder, files):
    audit = Audit(CATALOGS)
    _, catalog = build_catalog(entries(folder, files), audit, 2011)
    return catalog.set_index("cpu"), audit.table()


def test_a_vendor_table_is_parsed_merged_and_accounted_for(tmp_path):
    catalog, audit = catalog_of(tmp_path, {"ark.csv": ARK})
    expected = {"segment": "server", "launch_year": 2017.5, "cores": 10, "turbo_boost": 1}
    expected |= {"hyper_threading": 1, "memory_bandwidth_gbs": 6 * 2.5 * 8, "price_usd": 100}
    assert catalog.loc["Intel Xeon Gold 6140", list(expected)].to_dict() == expected
    pentium = catalog.loc["Intel Pentium G3299"]
    assert [pentium.turbo_ghz, pentium.turbo_boost] == [3, 0]
    assert pentium[["price_usd", "isa_level", "ecc", "tdp_w"]].isna().all()
    assert pentium.generation < catalog.generation["Intel Xeon Gold 6140"]
    assert audit.groupby("outcome").rows.sum().to_dict() == {"kept": 3, "merged": 1}
    assert "Intel Xeon X5999" not in catalog.index  # too old for the study


def test_an_m_variant_has_its_siblings_specifications_but_not_its_price(tmp_path):
    variant = catalog_of(tmp_path, {"ark.csv": ARK})[0].loc["Intel Xeon Gold 6140M"]
    assert variant.cores == 10
    assert pd.isna(variant.price_usd)


@pytest.mark.parametrize("order", [1, -1])
def test_an_own_table_overrides_field_by_field_wherever_it_stands(tmp_path, order):
    files = [("mine.csv", 'CPU,Price\nxeon 6140,"$1,250"\nG3299,\nXeon 6141,9'), ("ark.csv", ARK)]
    catalog, audit = catalog_of(tmp_path, dict(files[::order]))
    assert list(catalog.loc["Intel Xeon Gold 6140", ["price_usd", "cores"]]) == [1250, 10]
    mistyped = audit[(audit.file == "mine.csv") & (audit.outcome == "dropped")]
    assert list(mistyped.examples) == ["Intel Xeon 6141"]


def test_unknown_microarchitectures_are_ordered_by_launch(tmp_path):
    own = "cpu,uarch,launch,cores,ghz\nA1,Young,2030,4,3\nB2,Old,Q2 1990,4,3\nC3,Mid,2015-01-05,4,3"
    catalog, _ = catalog_of(tmp_path, {"ark.csv": ARK, "mine.csv": own})
    order = catalog.sort_values("generation").microarchitecture.unique()
    assert list(order) == ["Old", "Haswell", "Mid", "Skylake", "Young"]


@pytest.mark.parametrize(
    ("own", "message"),
    [
        ("cpu,price\nXeon 6140,100\nXeon Gold 6140,200", "listed twice, with different .*price"),
        ("cpu,price (EUR)\nA1,100", "not in US dollars"),
        ("cpu,price_eur\nA1,100", "not in US dollars"),
        ("cpu,price\nA1,100 €", "line 2: .*not in US dollars"),
        ("cpu,base_ghz\nA1,2400", "line 2: base_ghz is 2400"),
        ("cpu,base_ghz,turbo_ghz\nA1,3,2", "turbo_ghz is below base_ghz"),
        ("cpu,launch\nA1,03/10/2024", "line 2: launch is '03/10/2024'"),
    ],
)
def test_mistakes_in_an_own_table_are_named(tmp_path, own, message):
    with pytest.raises(InputError, match=message):
        catalog_of(tmp_path, {"ark.csv": ARK, "mine.csv": own})


def test_one_date_settles_day_and_month_for_its_column(read):
    table = read("cpu,launch\nA1,03/10/2024\nB2,24/02/2020", "catalogs").table
    assert list(table.launch_year) == [2024.75, 2020]


def test_a_comparison_never_pairs_a_name_with_anothers_values(read):
    reading = read(COMPARISON, "catalogs")
    assert list(reading.table.cores) == [6, 8]
    assert reading.table.base_ghz[0] == 3.7
    assert reading.table.price_usd.isna().all()
    assert "3 values for 2 CPUs" in reading.remarks[0]
    with pytest.raises(InputError, match="out of step"):
        read(COMPARISON.replace("i5-9998,i7-9999", "i7-9999,i5-9998"), "catalogs")


def test_specifications_of_unreleased_cpus(tmp_path):
    frame = pd.DataFrame(
        {"cpu": ["Next A", "Next B"], "cores": 8, "Base (MHz)": 2500, "uarch": ["zen 5", "Zen 9"]}
    )
    frame.to_csv(tmp_path / "next.csv", index=False)
    table = specifications_from(frame, "specs")
    pd.testing.assert_frame_equal(table, read_specifications(tmp_path / "next.csv"))
    assert list(table) == list(SPECIFICATIONS | FITTING)
    assert list(table.microarchitecture) == ["Zen 5", "Zen 9"]
    assert list(table.generation.isna()) == [False, True]
    assert list(table.base_ghz) == [2.5, 2.5]
    assert table[["turbo_ghz", "threads", "l3_mb", "price_usd"]].isna().all(axis=None)
