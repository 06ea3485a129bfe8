"""Only like runs are averaged. All CPUs and results here are synthetic."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from result_files import entries, geekbench_json, spec_csv, speed_run, suite_of

CATALOG = """cpu,uarch,launch,cores,efficient_cores,threads,base_ghz,max_sockets
Fictium Rack R100,Brook,2023,16,0,32,2.4,2
Fictium Rack R200,Brook,2023,16,0,16,2.4,2
Fictium Desk D900,Brook,2023,10,4,16,2.4,1
"""
DUMP = "Benchmark,Hardware Vendor,System,Base Result,# Cores,# Chips,# Enabled Threads Per Core,"
DUMP += "Processor,Memory,Parallel\n"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("like")

    def build_suite(files, **recipe):
        catalogs = entries(folder, {"catalog.csv": CATALOG})
        table, audit = suite_of(entries(folder, files), catalogs, **recipe)
        return table, audit.groupby("reason").rows.sum().to_dict()

    return build_suite


def rate(score, copies, **hardware):
    return spec_csv({"505.mcf_r": (300, score)}, column="Copies", copies=copies, **hardware)


def line(score, cpu="R100", size="32,2,2", system="Box", gb=512, kind="CINT2017rate", parallel=""):
    return f"{kind},Fictium,{system},{score},{size},{cpu},{gb} GB,{parallel}\n"


def sizes(table):
    return table[["sockets", "enabled_cores", "enabled_threads"]].to_numpy().tolist()


def test_one_copy_is_a_single_thread_result_beside_the_full_run(build):
    table, _ = build({"one.csv": rate(8, 1), "all.csv": rate(250, 64)})
    assert table.set_index("workload").runtime.to_dict() == {
        "505.mcf_r": 1 / 250,
        "505.mcf_r (1 copy)": 1 / 8,
    }
    assert list(table.parallel) == [True, False]


def test_a_suite_of_one_copy_runs_keeps_its_names(build):
    table, _ = build({"one.csv": rate(8, 1, Enabled="-1 cores, -1 chips, -1 threads/core")})
    assert (table.workload[0], table.parallel[0]) == ("505.mcf_r", False)
    assert table.enabled_cores.isna().all()


def test_fewer_copies_are_a_smaller_machine(build):
    table, audit = build({"a.csv": rate(60, 8), "b.csv": rate(200, 32), "c.csv": rate(250, 64)})
    assert sizes(table) == [[2, 8, 8], [2, 32, 32], [2, 32, 64]]
    assert list(table.runtime) == [1 / 60, 1 / 200, 1 / 250]
    assert audit["in the data set; it used only part of its machine"] == 1


def test_a_guests_copies_are_threads(build):
    table, _ = build({"vm.csv": rate(30, 8, software="Hypervisor vendor: KVM")})
    assert sizes(table) == [[1, 4, 8]]


@pytest.mark.parametrize("system", ["Virtual Machine on Box", "Box (8 vCPU)", "2-Chip VM"])
def test_guests_that_give_their_hosts_size_are_dropped_even_in_the_majority(build, system):
    guests = "".join(line(score, system=system) for score in (30, 31, 32))
    table, audit = build(
        {"dump.csv": DUMP + guests + line(250) + line(28, size="4,1,2", system="VM")}
    )
    assert list(table.runtime) == [1 / 28, 1 / 250]
    assert audit["ran in a virtual machine, and gives only its host's size"] == 3


def test_a_speed_run_without_openmp_counts_for_its_serial_workloads_alone(build):
    other = {"CPU Name": "Fictium Rack R200", "Enabled": "32 cores, 2 chips"}
    files = {
        "threaded.csv": spec_csv(speed_run(), software="Parallel,Yes"),
        "serial.csv": spec_csv(speed_run(1.1), software="Parallel,No", **other),
    }
    table, audit = build(files, reference="R100")
    assert table.groupby("cpu").size().tolist() == [8, 7]
    assert audit["the reference CPU has no result for 657.xz_s (built without OpenMP)"] == 1


@pytest.mark.parametrize("kind", ["CFP2017", "CINT2017"])
def test_so_it_is_for_overall_scores(build, kind):
    runs = line(100, kind=kind, parallel="Yes") + line(70, kind=kind, parallel="No")
    table, _ = build({"dump.csv": DUMP + runs})
    assert list(table.runtime) == [1 / 100, 1 / 70]
    assert table.workload[1].endswith("_speed (built without OpenMP)")


def test_only_a_hybrid_cpus_large_cores_have_two_threads(build):
    table, audit = build(
        {"dump.csv": DUMP + "".join(line(n, "D900", "10,1,2") for n in (70, 71, 72))}
    )
    assert sizes(table) == [[1, 10, 16]]
    assert table.threads[0] == 16
    assert audit["in the data set; it states more threads than its CPU has"] == 1


@pytest.mark.parametrize(("results", "threads"), [(2, 16), (3, 32)])
def test_many_results_overrule_a_catalogs_threads(build, results, threads):
    table, _ = build({"dump.csv": DUMP + "".join(line(200 + n, "R200") for n in range(results))})
    assert (table.threads[0], table.enabled_threads[0]) == (threads, 2 * threads)


def test_dies_are_no_sockets(build):
    assert sizes(build({"dump.csv": DUMP + line(250, size="32,4,2")})[0]) == [[2, 32, 64]]


def test_half_the_cores_at_full_speed_is_a_typo_and_at_half_speed_is_not(build):
    halves = line(249, size="16,2,2") + line(130, size="16,2,2", gb=256)
    table, audit = build({"dump.csv": DUMP + line(250) + halves})
    assert list(table.runtime) == [1 / 130, 1 / 250]
    assert audit["states fewer cores than its speed shows"] == 1


def test_a_far_submission_sets_no_value_except_by_the_papers_key(build):
    files = {"dump.csv": DUMP + line(200) + line(200) + line(200) + line(125) + line(130, gb=64)}
    table, audit = build(files)
    assert list(table.runtime) == pytest.approx([1 / 200])
    assert audit["far from the other submissions for its machine"] == 2
    table, _ = build(files, configuration_key="paper")
    assert list(table.runtime) == pytest.approx([1 / 130, (3 / 200 + 1 / 125) / 4])


def test_a_throttled_guest_is_told_by_its_single_thread_scores(build):
    cpuid = "GenuineIntel Family 6 Model 85 Stepping 4"
    files = {
        f"{cores}.json": geekbench_json(
            "Fictium Rack R100", cpuid, (1, cores, 2 * cores), score=score
        )
        for cores, score in [(1, 1000), (2, 1010), (4, 400), (8, 1020)]
    }
    assert set(build(files)[0].enabled_cores) == {1, 2, 8}


@settings(max_examples=10)
@given(st.lists(st.floats(100, 190), min_size=3, max_size=8), st.sampled_from([0.5, 5e4]))
def test_own_repeats_all_count_unless_wildly_off(build, times, wild):
    rows = "".join(f"R100,w,{time:.6f}\n" for time in [*times, wild])
    table, _ = build({"own.csv": "cpu,workload,seconds\n" + rows})
    assert table.runtime[0] == pytest.approx(sum(times) / len(times))
