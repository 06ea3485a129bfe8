import pandas as pd
import pytest
from result_files import (
    entries,
    geekbench_json,
    spec_csv,
    spec_dump,
    spec_text,
    speed_run,
    suite_of,
)

from corecast.cpu.data.dataset import summary
from corecast.errors import InputError
from corecast.example import cpus as example

CATALOG = """cpu,uarch,launch,cores,threads,base_ghz,turbo_ghz,price
Fictium Rack R100,Brook,2023,16,32,2.4,3.5,900
Fictium Rack R200,Brook,2023,8,16,3,4,
"""
SKYLAKE_SP = "GenuineIntel Family 6 Model 85 Stepping 4"


@pytest.fixture
def build(tmp_path):
    def build_suite(files, catalog=CATALOG, **recipe):
        catalogs = entries(tmp_path, {"catalog.csv": catalog} if catalog else {})
        return suite_of(entries(tmp_path, files), catalogs, **recipe)

    return build_suite


def rows_by(audit, column):
    return audit.groupby(column).rows.sum().to_dict()


def test_duplicates_count_once_and_resubmissions_are_averaged(build):
    own = "run,cpu,workload,seconds\n1,R100,w,100\n2,R200,w,40\n2,R200,w,40\n3,R200,W,70"
    own += "\n4,R200,w,\n5,R300,w,5"
    table, audit = build({"own.csv": own}, reference="R100")
    assert list(table.runtime) == [100, 55]
    assert list(table.relative_runtime) == pytest.approx([0, -0.45])
    assert list(table.submissions) == [1, 2]
    assert table.spread[1] == pytest.approx(450**0.5 / 55)
    assert table.configuration[1] == "Fictium Rack R200, 3000 MHz, 1 socket, 8 cores, 16 threads"
    assert list(table.price_usd.isna()) == [False, True]
    assert rows_by(audit, "outcome") == {"kept": 2, "merged": 2, "dropped": 2}


def test_a_score_is_the_inverse_of_a_runtime(build):
    table, _ = build({"own.csv": "cpu,w score\nR100,10\nR200,40"}, reference="R100")
    assert list(table.relative_runtime) == [0, -0.75]


@pytest.mark.parametrize("order", [1, -1])
def test_one_result_in_two_formats_counts_once_with_all_its_digits(build, order):
    files = [("a.txt", spec_text(speed_run())), ("b.csv", spec_csv(speed_run()))]
    table, audit = build(dict(files[::order]))
    assert table.runtime[0] == 200.41
    assert set(table.submissions) == {1}
    assert list(audit.file[audit.outcome == "merged"]) == ["a.txt"]


def test_unusable_files_are_audited_and_stop_nothing(build):
    withdrawn = spec_csv(dict.fromkeys(speed_run(), ("NC", "NC")))
    files = {
        "good.csv": spec_csv(speed_run()),
        "invalid.csv": spec_csv(speed_run(2), valid=0),
        "cpu2017-20240101-00001.csv": withdrawn,
        "cpu2017-20240101-00001.txt": spec_text(speed_run(3)),
        "too-many-cores.csv": spec_csv(speed_run(4), Enabled="64 cores, 2 chips"),
        "notes.txt": "Runs of last week",
    }
    table, audit = build(files)
    assert list(table.runtime) == [seconds for seconds, _ in speed_run().values()]
    reasons = audit.set_index("file").reason
    assert "invalid" in reasons["invalid.csv"]
    assert "marked it NC" in reasons["cpu2017-20240101-00001.csv"]
    assert "withdrew" in reasons["cpu2017-20240101-00001.txt"]
    assert "more cores" in reasons["too-many-cores.csv"]
    assert "no format" in reasons["notes.txt"]


@pytest.mark.parametrize(
    "other",
    [
        spec_csv({"502.gcc_r": (1, 2)}, column="Copies"),
        spec_csv({"403.gcc": (1, 2)}),
        spec_dump([("CINT2017", "R100", 10, 1)]),
    ],
)
def test_spec_benchmarks_never_mix(build, other):
    files = {"a.csv": spec_csv(speed_run()), "b.csv": other}
    with pytest.raises(InputError, match=r"mixes .* SPEC CPU2017 speed \(a.csv\) and SPEC"):
        build(files)
    table, audit = build(files, benchmark="spec cpu2017 speed")
    assert len(table) == len(speed_run())
    assert rows_by(audit, "outcome")["dropped"] == 1


def test_geekbench_versions_and_units_never_mix(build):
    with pytest.raises(InputError, match=r"Geekbench 5 .* and Geekbench 6"):
        build({f"{v}.json": geekbench_json("R100", SKYLAKE_SP, version=v) for v in (5, 6)})
    with pytest.raises(InputError, match="workload w is given as"):
        build({"a.csv": "cpu,w (s)\nR100,1", "b.csv": "cpu,w score\nR200,1"})


@pytest.mark.parametrize(
    ("files", "recipe", "message"),
    [
        ({"a.csv": "cpu,w (s)\nR100,1"}, {"reference": "R101"}, "reference CPU 'R101' .*Rack R100"),
        ({"a.csv": "cpu,w (s)\nR100,1"}, {"microarchitectures": ["Brok"]}, "'Brok' .* have: Brook"),
        ({"a.csv": "cpu,w (s)\nR900,1"}, {}, "no usable row.*no catalog has the CPU"),
        ({"a.csv": spec_csv(speed_run(), valid=0)}, {}, "no usable file.*a.csv.*invalid"),
        ({"a.csv": spec_csv(speed_run())}, {"benchmark": "x"}, "no results of x, only SPEC"),
    ],
)
def test_a_suite_that_cannot_be_built_says_why(build, files, recipe, message):
    with pytest.raises(InputError, match=message):
        build(files, **recipe)


def test_the_reference_is_one_whole_cpu_and_other_machines_fill_its_gaps(build):
    own = """cpu,sockets,cores,a (s),b (s),c (s)
    R100,2,32,10,20,
    R100,1,4,40,,
    R100,1,16,20,,
    R200,1,8,30,30,30"""
    table, audit = build({"own.csv": own}, reference="R100")
    assert list(table.relative_runtime[table.cpu == "Fictium Rack R200"]) == [0.5, 0.5]
    assert list(table.enabled_cores[table.reference]) == [16, 32]
    assert summary(table)["other_references"].endswith("2 sockets, 32 cores, 64 threads: b")
    assert rows_by(audit, "reason")["the reference CPU has no result for c"] == 1


def test_the_papers_key_averages_over_sockets(build):
    own = "cpu,sockets,w (s)\nR100,1,10\nR100,2,20"
    table, _ = build({"own.csv": own}, configuration_key="paper")
    assert list(table.runtime) == [15]
    assert table[["sockets", "enabled_cores", "enabled_threads"]].isna().all(axis=None)


def test_a_cpu_in_no_catalog_is_described_by_its_result(build):
    files = {"a.csv": spec_csv(speed_run())}
    expected = {"cores": 16, "threads": 32, "base_ghz": 2.4, "l3_mb": 40, "in_catalog": False}
    expected |= {"memory_generation": 5, "launch_year": 2023}
    assert build(files, catalog=None)[0].loc[0, list(expected)].to_dict() == expected
    priced, _ = build(files, catalog="cpu,price\nFictium Rack R100,700")
    assert list(priced.loc[0, ["price_usd", "cores"]]) == [700, 16]


def test_cloud_machines_get_sane_sockets_clocks_and_caches(build):
    table, _ = build(
        {
            "a": geekbench_json("Fictium Rack R100", "x", (40, 40, 40), clock="3.49 GHz"),
            "b": geekbench_json("Intel(R) Xeon(R) CPU @ 2.00GHz", SKYLAKE_SP, clock="1.20 GHz"),
        }
    )
    machines = table.drop_duplicates("cpu")
    columns = ["cpu", "mhz", "sockets", "enabled_cores", "enabled_threads"]
    assert machines[columns].to_numpy().tolist() == [
        ["Fictium Rack R100", 2400, 2, 32, 40],
        ["Intel masked CPU (Skylake, 2.0 GHz)", 2000, 1, 4, 8],
    ]
    assert machines.iloc[1][["cores", "l3_mb"]].isna().all()


def test_the_example_gives_back_its_planted_runtimes(build):
    files = {name: text() for name, text in example.FILES.items()}
    catalog = files.pop("catalog.csv")
    cpus = {cpu.name: cpu for cpu in example.cpus()}
    suites = zip(files.items(), (example.SERVER_WORKLOADS, example.DESKTOP_WORKLOADS), strict=True)
    for (name, text), workloads in suites:
        table, audit = build({name: text}, catalog, reference=example.REFERENCE)
        planted = [
            example.true_seconds(cpus[row.cpu], workloads[row.workload], row.sockets)
            for row in table.itertuples()
        ]
        seconds = table.runtime.where(table.unit == "seconds", table.runtime * 1000)
        assert (seconds / pd.Series(planted) - 1).abs().max() < 0.1
        assert list(table.parallel) == [workloads[name].cores > 0 for name in table.workload]
        assert table.generation.nunique() == 4
        assert 60 < table.cpu.nunique() < len(cpus)
        # Only a line with a run's id can be known to be pasted twice.
        assert ("the same result is counted once" in set(audit.reason)) == ("\nrun," in text)
