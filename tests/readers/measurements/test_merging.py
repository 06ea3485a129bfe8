"""Several files as one table, and tables of instances."""

import pytest

from corecast.errors import InputError
from corecast.readers.measurements.cpu_list import read_cpu_list
from corecast.readers.measurements.own_table import read_measurements


def test_a_workload_keeps_the_unit_of_its_first_file(save, hyperfine):
    table = save("runs.csv", "cpu,Build (ms),serve (kreq/s)\nR100,500,2")
    other = save("more.csv", "cpu,serve (requests/s)\nR300,3000")
    runs = read_measurements([table, hyperfine("R200.json", {"build": [2]}), other])
    assert list(runs.workload) == ["Build", "serve", "Build", "serve"]
    assert list(runs.value) == pytest.approx([500, 2, 2000, 3])
    assert list(runs.unit) == ["ms", "kreq/s"] * 2
    assert list(runs.seconds_per_unit.fillna(0)) == [0.001, 0] * 2
    assert list(runs.file_name.fillna("")) == ["", "", "R200", ""]
    assert runs.place[0] == f"{table}, line 2"


@pytest.mark.parametrize(
    ("heading", "cell", "value", "unit", "seconds"),
    [
        ("time", "3", 3, "seconds", 1),
        ("time", "1:30", 90, "seconds", 1),
        ("time (h:mm)", "1:30", 5400, "seconds", 1),
        ("minutes", "3", 3, "minutes", 60),
        ("score", "3", 3, "score", 0),
        ("score (lower is better)", "3", 3, "score", 0),
    ],
)
def test_every_value_has_a_unit_to_answer_in(save, heading, cell, value, unit, seconds):
    run = read_measurements(save("runs.csv", f"cpu,{heading}\nR100,{cell}")).fillna(
        {"seconds_per_unit": 0}
    )
    assert (run.value[0], run.unit[0], run.seconds_per_unit[0]) == (value, unit, seconds)
    assert run.workload.isna().all()


def test_one_command_in_each_file_is_one_workload(save, hyperfine):
    paths = [hyperfine("R100.json", {"make -j32": [3]}), hyperfine("R200.json", {"make -j16": [5]})]
    runs = read_measurements([*paths, save("runs.csv", "cpu,seconds\nR300,7")])
    assert list(runs.workload) == ["make -j32"] * 3
    assert "('make -j32', 'make -j16'). They count as one" in runs.attrs["remarks"][0]


def test_workloads_stay_apart_if_a_machine_tried_both(hyperfine):
    folders = [hyperfine(f"{name}/R100.json", {name: [3]}) for name in ("build", "test")]
    assert list(read_measurements(folders).workload) == ["build", "test"]
    failed = [
        hyperfine("R100.json", {"a": [1], "b": [-1]}),
        hyperfine("R200.json", {"a": [-1], "b": [1]}),
    ]
    assert list(read_measurements(failed).workload) == ["a", "b"]
    cased = [hyperfine(f"R{n}00.json", {"grep -i": [1], "grep -I": [2]}) for n in (1, 2)]
    assert read_measurements(cased).workload.nunique() == 2


def test_files_that_do_not_fit_together_are_named(save, hyperfine):
    scores = save("scores.csv", "cpu,score\nR200,7")
    with pytest.raises(InputError, match=r"scores.csv, line 2: 'a' is given in points .*R100.json"):
        read_measurements([hyperfine("R100.json", {"a": [1]}), scores])
    with pytest.raises(InputError, match=r"scores\.csv: names no workload"):
        read_measurements([hyperfine("R100.json", {"a": [1], "b": [2]}), scores])
    again = read_measurements([scores, save("again.csv", "cpu,score\nR200,8")])
    assert "count as repeats of one" in again.attrs["remarks"][0]


@pytest.mark.parametrize("header", ["instance,cpu", "Instance Type,processor", "vm_size,CPU model"])
def test_instances_take_the_place_of_cpus(save, header):
    path = save(
        "runs.csv", f"{header},seconds,price,cost\nx1.large,R100,30,1.224,9\nx2.large,,20,,8"
    )
    runs = read_measurements(path)
    assert runs[["cpu", "value"]].to_numpy().tolist() == [["x1.large", 30], ["x2.large", 20]]
    assert list(runs.price_usd.fillna(0)) == [1.224, 0]
    listed = read_cpu_list(path)
    assert list(listed.cpu) == list(runs.cpu)
    assert runs.attrs["instances"] and listed.attrs["instances"]


def test_numbered_instances_are_no_cloud(save):
    runs = read_measurements(save("runs.csv", "cpu,instance,seconds\nR100,1,30\nR200,1,20"))
    assert (list(runs.cpu), runs.attrs["instances"]) == (["R100", "R200"], False)
