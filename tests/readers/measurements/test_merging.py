"""Several files as one table, and tables of instances."""

import pytest
from user_files import runs_of

from corecast.api.inputs import read_names, read_runs
from corecast.errors import InputError


def test_a_workload_keeps_the_unit_of_its_first_file(save, hyperfine):
    table = save("runs.csv", "cpu,Build (ms),serve (kreq/s)\nR100,500,2")
    other = save("more.csv", "cpu,serve (requests/s)\nR300,3000")
    runs = runs_of([table, hyperfine("R200.json", {"build": [2]}), other])
    assert list(runs.workload) == ["Build", "serve", "Build", "serve"]
    assert list(runs.value) == pytest.approx([500, 2, 2000, 3])
    assert list(runs.unit) == ["ms", "kreq/s"] * 2
    assert list(runs.seconds.fillna(0)) == [0.5, 0, 2, 0]
    assert list(runs.file_name.fillna("")) == ["", "", "R200", ""]
    assert (runs.file[0], runs.place[0]) == (str(table), "line 2")


def test_one_command_in_each_file_is_one_workload(save, hyperfine):
    paths = [hyperfine("R100.json", {"make /a": [3]}), hyperfine("R200.json", {"make /b": [5]})]
    runs = runs_of([*paths, save("runs.csv", "cpu,seconds\nR300,7")])
    assert list(runs.workload) == ["make /a"] * 3
    assert "('make /a', 'make /b'). They count as one" in runs.attrs["remarks"][0]


def test_workloads_stay_apart_if_a_machine_tried_both(hyperfine):
    folders = [hyperfine(f"{name}/R100.json", {name: [3]}) for name in ("build", "test")]
    assert list(runs_of(folders).workload) == ["build", "test"]
    failed = [
        hyperfine("R100.json", {"a": [1], "b": [-1]}),
        hyperfine("R200.json", {"a": [-1], "b": [1]}),
    ]
    assert list(runs_of(failed).workload) == ["a", "b"]
    cased = [hyperfine(f"R{n}00.json", {"grep -i": [1], "grep -I": [2]}) for n in (1, 2)]
    assert runs_of(cased).workload.nunique() == 2


def test_files_that_do_not_fit_together_are_named(save, hyperfine):
    scores = save("scores.csv", "cpu,score\nR200,7")
    with pytest.raises(
        InputError, match=r"scores.csv, line 2: 'a' is given without a unit .*R100.json"
    ):
        runs_of([hyperfine("R100.json", {"a": [1]}), scores])
    with pytest.raises(InputError, match=r"scores\.csv: names no workload"):
        runs_of([hyperfine("R100.json", {"a": [1], "b": [2]}), scores])
    again = runs_of([scores, save("again.csv", "cpu,score\nR200,8")])
    assert "count as repeats of one" in again.attrs["remarks"][0]


@pytest.mark.parametrize("header", ["instance,cpu", "Instance Type,processor", "vm_size,CPU model"])
def test_instances_take_the_place_of_cpus(save, header):
    path = save(
        "runs.csv", f"{header},seconds,price,cost\nx1.large,R100,30,1.224,9\nx2.large,,20,,8"
    )
    runs = runs_of(path)
    assert runs[["cpu", "value"]].to_numpy().tolist() == [["x1.large", 30], ["x2.large", 20]]
    assert list(runs.price_usd.fillna(0)) == [1.224, 0]
    (listed,) = read_names(path, "")
    assert list(listed.runs.cpu) == list(runs.cpu)
    assert read_runs(path)[0].instances and listed.instances


def test_numbered_instances_are_no_cloud(save):
    (source,) = read_runs(save("runs.csv", "cpu,instance,seconds\nR100,1,30\nR200,1,20"))
    assert (list(source.runs.cpu), source.instances) == (["R100", "R200"], False)
