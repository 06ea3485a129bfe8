"""Expected values were read off the files, or are printed in them by the tool that wrote them."""

from statistics import geometric_mean

import pytest
import yaml
from result_files import suite_of
from support import ROOT

from corecast.cpu.data import microarchitectures
from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.errors import InputError
from corecast.readers.registry import read_file
from corecast.readers.results.spec_workloads import REFERENCE_SECONDS
from corecast.sources.manifest import Entry
from corecast.sources.pinned import Pin

PUBLIC = yaml.safe_load((ROOT / "config" / "public.yaml").read_text(encoding="utf-8"))["cpu"]


def mirrored(mirror, sources):
    return [Entry(str(mirror / Pin(s["url"]).url_path), s["url"], "", "") for s in sources]


@pytest.mark.parametrize(
    ("name", "overall", "cpu", "machine"),
    [
        ("cfp2006-example.csv", 66.515561, "E5-4607 v2", [4, 24, 48, 256]),
        ("cint2006-example.csv", 38.121805, "E5-4607 v2", [4, 24, 48, 256]),
        ("cint2006-rates-example.csv", 416.443094, "E5-2620 v2", [2, 12, 24, 128]),
        ("cfp2017-rates-example.csv", 315.95593, "E7-8890 v4", [4, 96, 192, 512]),
        ("cint2017-speed-example.csv", 5.309293, "E7-8890 v4", [16, 384, 768, 4096]),
        ("epyc-fp-rate.csv", 609.928969, "EPYC 7713", [2, 128, 128, 1024]),  # one copy a core
        ("epyc-int-speed.csv", 12.279658, "EPYC 7763", [2, 128, 256, 1024]),
    ],
)
def test_disclosures_add_up_to_their_overall_score(samples, name, overall, cpu, machine):
    table = read_file(samples / "spec" / name, "results").table
    assert geometric_mean(table.score) == pytest.approx(overall, rel=1e-5)
    assert table.cpu[0].endswith(cpu)
    assert list(table.loc[0, ["sockets", "cores", "threads", "memory_gb"]]) == machine
    for row in table[table.unit == "seconds"].itertuples():
        assert row.seconds * row.score == pytest.approx(REFERENCE_SECONDS[row.workload], rel=1e-3)


@pytest.mark.parametrize("stem", ["epyc-fp-rate", "epyc-int-speed"])
def test_csv_and_text_twins_agree_and_count_once(samples, stem):
    paths = [samples / "spec" / f"{stem}.{ending}" for ending in ("csv", "txt")]
    csv, text = (read_file(path, "results").table for path in paths)
    values = ["seconds", "score"]
    assert csv.drop(columns=values).equals(text.drop(columns=values))
    assert text[values].to_numpy() == pytest.approx(csv[values].to_numpy(), rel=0.005)
    table, _ = suite_of([Entry(str(path), path.name, "", "") for path in paths])
    assert set(table.submissions) == {1}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("invalid-run.csv", "invalid: .*flags in the unknown category"),
        ("invalid-test-size.html", "invalid: .*set to 'test'"),
        ("index/cint2017.html", "index pages"),
        ("index/cpu2006-res2017q2.html", "index pages"),
        ("index/cpu2017-res2017q2.html", "index pages"),
    ],
)
def test_spec_files_without_a_valid_result(samples, name, cause):
    with pytest.raises(InputError, match=cause):
        read_file(samples / "spec" / name, "results")


def test_a_run_that_names_no_cpu_says_so(samples):
    reading = read_file(samples / "spec" / "int-rate-base-only.txt", "results")
    assert list(reading.table.loc[2, ["workload", "seconds", "score"]]) == ["505.mcf_r", 1043, 99.1]
    assert "names no CPU" in reading.remarks[0]


@pytest.mark.parametrize(
    ("name", "workloads", "first", "scores", "threads"),
    [
        ("geekbench3.json", 27, "AES", [2515, 9661], 16),
        ("geekbench3.txt", 27, "Twofish", [2623, 26747], 16),
        ("geekbench5.txt", 21, "Rigid Body Physics", [867, 28127], 64),
        ("geekbench6.txt", 16, "HDR", [1200, 4281], 8),
        ("geekbench6-c7a.4xlarge.html", 16, "File Compression", [1820, 9139], 16),
        ("geekbench6-c7i.metal-48xl.html", 16, "File Compression", [1950, 10647], 192),
    ],
)
def test_geekbench_runs(samples, name, workloads, first, scores, threads):
    table = read_file(samples / "geekbench" / name, "results").table
    assert len(table) == 2 * workloads
    assert list(table.score[table.workload.str.startswith(f"{first} (")]) == scores
    assert set(table.benchmark) == {f"Geekbench {name[9]}"}
    assert set(table.threads) == {threads}


@pytest.mark.parametrize(
    ("name", "cpus", "cpu", "values"),
    [
        ("ark-product-page.html", 1, "14900K", {"cores": 24, "base_ghz": 3.2, "l3_mb": 36}),
        ("ark-comparison-2.csv", 200, "i3-1315URE", {"price_usd": 338}),
        ("ark-comparison-5.csv", 200, "i5-8310Y", {"price_usd": 281, "segment": "mobile"}),
        ("ark-comparison-16.csv", 18, "6768P-B", {"cores": 64, "base_ghz": 2.2, "l3_mb": 256}),
        ("ark-comparison-german.csv", 56, "i7-7700K", {"base_ghz": 4.2, "price_usd": 339}),
    ],
)
def test_ark_files(samples, name, cpus, cpu, values):
    table = read_file(samples / "catalog" / name, "catalogs").table
    assert len(table) == cpus
    assert table[table.cpu.str.contains(cpu)].iloc[0][list(values)].to_dict() == values
    assert table.price_usd.isna().all() == (name == "ark-comparison-16.csv")


def test_the_papers_spec_data_has_its_skus(samples, mirror):
    path = samples / "spec" / "spec_speed.rebuilt.json.gz"
    catalogs = mirrored(mirror, PUBLIC["catalogs"][:1])
    table, audit = suite_of([Entry(str(path), "spec", "", "")], catalogs, reference="Xeon E3-1230")
    assert table.cpu.nunique() == pytest.approx(371, abs=3)
    assert audit.rows.sum() == 157_187


def test_the_dump_is_kept_and_joined_to_cpus_of_its_own_clock_and_cache(mirror):
    files = mirrored(mirror, PUBLIC["suites"][2]["files"])
    table, audit = suite_of(files, mirrored(mirror, PUBLIC["catalogs"]))
    runs = read_file(files[0].path, "results").table
    assert audit.rows.sum() == 46_139
    assert table.submissions.sum() > 0.99 * len(runs)
    assert table.submissions[table.in_catalog].sum() > 0.97 * len(runs)
    written = runs.cpu.str.casefold()
    assert set(table.cpu[table.in_catalog].str.casefold()) <= set(written)
    stated = runs.groupby(written)[["mhz", "l3_mb"]].median()
    cpus = table[table.in_catalog].drop_duplicates("cpu")
    stated = stated.loc[cpus.cpu.str.casefold()]
    # These two are disclosed at 4,700 MHz, which AMD lists for neither; cores and cache agree.
    other_clock = abs(cpus.base_ghz * 1000 / stated.mhz.to_numpy() - 1) > 0.01
    assert list(cpus.cpu[other_clock]) == ["AMD EPYC 4464P", "AMD EPYC 4484PX"]
    # These two are disclosed with half of their L3; cores and clock agree.
    other_cache = abs(cpus.l3_mb / stated.l3_mb.to_numpy() - 1) > 0.03
    assert list(cpus.cpu[other_cache]) == ["Intel Xeon E5-2680 v3", "Intel Xeon E5-2680 v4"]


def test_model_numbers_agree_with_arks_code_names(mirror):
    _, catalog = build_catalog(mirrored(mirror, PUBLIC["catalogs"]), Audit(CATALOGS), 2011)
    intel = catalog[catalog.vendor == "Intel"]
    numbered = intel.cpu.map(microarchitectures.from_name).dropna()
    assert len(numbered) > 1800
    assert (numbered == intel.microarchitecture[numbered.index]).mean() > 0.995


def test_reference_times_agree_with_published_runs(mirror):
    for entry in mirrored(mirror, PUBLIC["suites"][0]["files"]):
        table = read_file(entry.path, "results").table
        implied = (table.seconds * table.score).groupby(table.workload).median().to_dict()
        assert implied == pytest.approx({name: REFERENCE_SECONDS[name] for name in implied}, 1e-3)
