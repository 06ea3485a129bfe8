"""Real files against values read off them by eye."""

import pytest

from corecast.errors import InputError
from corecast.readers.registry import read_file

# Intervals, and the first one's cycles and instructions.
FIRST_INTERVALS = {
    "emon/502.gcc_r.dat.gz": (185, 209_864_343, 199_633_948),
    "emon/503.bwaves_r.dat.gz": (489, 209_892_627, 68_323_647),
    "emon/557.xz_r.dat.gz": (420, 209_904_262, 70_795_409),
    "perf/csv-tonto.csv": (496, 2_493_813_353, 6_899_636_299),
    "perf/csv-wrf.csv": (388, 2_493_803_969, 6_163_187_767),
    "perf/human-cactuBSSN.txt.gz": (3077, 236_701_437, 425_731_926),
    "perf/human-hybrid.txt.gz": (1406, 23_184_887, 36_002_204),
    "perf/human-indian-grouping.txt.gz": (1447, 475_419_401, 1_116_768_890),
    "perf/human-xz.txt.gz": (1577, 91_204_949, 5_092_084),
    "perf/lkp-1.txt": (2, 3_969_592_418, 4_961_431_499),
    "perf/lkp-4.txt": (4, 7_983_519_073, 8_096_587_122),
    "perf/per-cpu.gz": (10, 3_178_995_051, 5_610_327_810),
    "perf/script-cumulative-508.txt.gz": (
        1265,
        149_321_565 * 442_024_839 / 70_585_568,
        353_089_967 * 442_043_673 / 86_582_197,
    ),
}


@pytest.mark.parametrize("name", FIRST_INTERVALS)
def test_first_interval_and_length(samples, name):
    table = read_file(samples / name, "traces").table
    found = (len(table), *table.loc[0, ["cycles", "instructions"]])
    assert found == pytest.approx(FIRST_INTERVALS[name], rel=1e-12)


def test_polling_cpus_do_not_hide_xz(samples):
    table = read_file(samples / "emon/557.xz_r.dat.gz", "traces").table
    assert (table["cycles"] / table["instructions"]).mean() == pytest.approx(1.2, abs=0.05)


def test_a_task_on_both_core_types_counts_once(samples):
    table = read_file(samples / "perf/human-hybrid.txt.gz", "traces").table.set_index("time_s")
    expected = (109_599_720 * 74.56 + 76_539_483 * 5.33) / (74.56 + 5.33)
    assert table.loc[11.913588847, "instructions"] == pytest.approx(expected)


def test_files_without_a_cpi_say_why(samples):
    reading = read_file(samples / "perf/cgroup-no-cycles.csv.gz", "traces")
    assert reading.table.loc[0, "slots"] == 1_755_533_874 + 1_730_831_418 + 765_094_020
    assert any("has no cycles" in remark for remark in reading.remarks)
    with pytest.raises(InputError, match="recorded without -I"):
        read_file(samples / "perf/totals-only-comma-decimal.txt", "traces")


def test_a_thread_is_followed_between_cpus(mirror):
    table = read_file(next(mirror.glob("esalcort/*/*/*/*/600.perlbench_s0.csv")), "traces").table
    assert len(table) == 10_682
    assert table["instructions"].tolist()[:2] == [25_469_493, 28_058_527]
