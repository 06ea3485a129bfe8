import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from chart_files import geekbench_chart, nanoreview, passmark
from result_files import entries, suite_of

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog, specifications_from
from corecast.cpu.data.schemas import CATALOG, FITTING, SPECIFICATIONS
from corecast.tables import conform, read_table

CPU = "Intel Core i5-13999"
# Made-up values in ARK's layout.
ARK = f"""CpuName,Product Collection,Vertical Segment,Launch Date,Total Cores,\
Processor Base Frequency,Recommended Customer Price
{CPU},X,Desktop,Q3'23,6,2.5 GHz,$200.00
"""


@pytest.fixture
def listed(tmp_path):
    def build(files, **options):
        audit = Audit(CATALOGS)
        return build_catalog(entries(tmp_path, files), audit, 2011, **options)[0].set_index("cpu")

    return build


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ("$150.00", [150, "street", "2024-02"]),
        ("$150.00*", [200, "list", "2023-07"]),
        ("$301.00", [200, "list", "2023-07"]),
        ("$99.00", [200, "list", "2023-07"]),
    ],
)
def test_a_sane_street_price_beats_the_list_price(listed, offer, expected):
    cpus = listed({"ark": ARK, "chart": passmark({"name": CPU, "price": offer})})
    assert cpus.loc[CPU, ["price_usd", "price_kind", "price_date"]].tolist() == expected


def test_own_prices_win_and_old_cpus_are_second_hand(listed):
    old = {"name": "AMD Ryzen 5 1999", "price": "$30.00", "date": "Mar 2017"}
    files = {"own": "cpu,price\ni5 13999,170", "chart": passmark({"name": CPU, "price": "$9"}, old)}
    cpus = listed(files, dates={"own": "2024-05-06"})
    assert cpus[["price_usd", "price_kind", "price_date"]].values.tolist() == [
        [30, "last seen", "2024-02"],
        [170, "own", "2024-05-06"],
    ]


def test_a_chart_only_fills_gaps_and_never_contradicts_the_vendor(listed):
    chart = passmark({"name": f"{CPU} @ 3.00GHz", "turbo": "4400", "tdp": "65"})
    cpu = listed({"ark": ARK, "chart": chart}).loc[CPU]
    assert (cpu.cores, cpu.base_ghz, cpu.turbo_ghz, cpu.tdp_w) == (6, 2.5, 2.5, 65)
    assert pd.isna(cpu.threads)
    assert (cpu.launch_year, cpu.from_chart) == (2023.5, False)


def test_only_what_people_can_buy_is_a_candidate(listed):
    names = ["AMD Ryzen 7 7999X", "MediaTek MT9999", "AMD EPYC 7Z13", "Apple M4 Ultra", "Apple A99"]
    names += ["ARM Neoverse-V2 4 Core 0 MHz", "Intel Xeon @ 2.00GHz", "Intel Core i7-13999"]
    rows = [{"name": name, "cores": "16"} for name in names]
    rows += [{"name": name, "samples": "2"} for name in ("AMD Ryzen 7 7998X", CPU)]
    rows += [{"name": "Intel Xeon Platinum 8999C", "cores": "2"}]
    cpus = listed({"ark": ARK, "chart": passmark(*rows)})
    assert list(cpus.index[cpus.candidate]) == ["AMD Ryzen 7 7999X", CPU]
    assert len(cpus) == 7


def test_the_variants_of_an_apple_chip_stay_apart_across_charts(listed):
    rows = [{"name": f"Apple M2 Max {cores} Core 3000 MHz", "cores": cores} for cores in (9, 13)]
    cpus = listed({"a": passmark(*rows), "b": nanoreview("Apple M2 Max", cores=13)})
    assert cpus[["vendor", "microarchitecture", "cores", "launch_year"]].T.to_dict("list") == {
        "Apple M2 Max 13-core": ["Apple", "Apple M2", 13, 2023.5],
        "Apple M2 Max 9-core": ["Apple", "Apple M2", 9, 2024],
    }


def test_a_series_dates_a_cpu_before_its_first_result_does(listed):
    cpus = listed({"a": passmark({"name": "AMD EPYC 4994P", "date": "Jan 2026"})})
    assert cpus.launch_year.tolist() == [2024.25]


@pytest.mark.parametrize(("samples", "year"), [("50", 2025.25), ("3", 2023.75)])
def test_a_rare_cpus_first_result_may_be_long_after_its_launch(listed, samples, year):
    row = {"name": "AMD Ryzen 5 5999X", "date": "Apr 2025", "samples": samples}
    assert listed({"a": passmark(row)}).launch_year.tolist() == [year]


def test_a_code_name_is_no_vendor():
    frame = pd.DataFrame({"cpu": ["Next big one", "Other one"], "uarch": ["Zen 5", "Mystery"]})
    cpus = specifications_from(frame.assign(cores=8), "specs")
    assert cpus.vendor.fillna("").tolist() == ["AMD", ""]


def test_scores_are_weighed_by_their_samples(tmp_path):
    rows = [
        {"name": "AMD Ryzen 7 7999X", "score": 1000, "samples": 3},
        {"name": "AMD Ryzen 7 7999X 8-Core", "score": 500, "samples": 1},
    ]
    files = entries(tmp_path, {"chart": geekbench_chart(*rows)})
    single = suite_of(files, files)[0].set_index("workload").loc["Single-Core"]
    assert (single.runtime, single.submissions) == (pytest.approx(5 / 4000), 4)


def test_an_unstudied_suite_keeps_old_cpus_and_every_workload(tmp_path):
    rows = [{"name": "AMD Ryzen 7 7999X", "thread": "NA"}, {"name": "Intel Xeon X5699"}]
    rows += [{"name": "AMD Ryzen 7 7999X", "cpuCount": 2, "thread": "NA"}]
    files = entries(tmp_path, {"chart": passmark(*rows)})
    assert len(suite_of(files, files, reference="7999X")[0]) == 1
    table, audit = suite_of(files, files, reference="7999X", study=False)
    assert table.relative_runtime.fillna(9).tolist() == [0, 0, 9]
    assert audit.rows[audit.reason.str.contains("sockets")].tolist() == [1]


def test_a_catalog_of_format_1_opens_with_the_new_columns(tmp_path):
    columns = {"key": ["a", "b", "c"], "price_usd": [5.0, 6.0, None]}
    columns["source"] = ["https://example.org/ark.csv", "prices.csv", "prices.csv"]
    old = conform(pd.DataFrame(columns), {"key": str, **SPECIFICATIONS, "source": str})
    stored = pa.Table.from_pandas(old).replace_schema_metadata({"corecast.format": "1"})
    pq.write_table(stored, tmp_path / "catalog.parquet")
    catalog = read_table(tmp_path / "catalog.parquet")
    assert list(catalog) == list(CATALOG)
    assert catalog.price_kind.fillna("").tolist() == ["list", "own", ""]
    assert catalog.candidate.all()


def test_a_catalog_of_format_2_opens_whole_with_the_new_columns(listed, tmp_path):
    old = listed({"ark": ARK}).reset_index()[[name for name in CATALOG if name not in FITTING]]
    stored = pa.Table.from_pandas(old).replace_schema_metadata({"corecast.format": "2"})
    pq.write_table(stored, tmp_path / "catalog.parquet")
    pd.testing.assert_frame_equal(read_table(tmp_path / "catalog.parquet"), conform(old, CATALOG))
