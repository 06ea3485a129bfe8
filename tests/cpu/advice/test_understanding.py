"""What the advice makes of directions, sizes, repeats and prices, and where it says so."""

import json

import pandas as pd
import planted
import pytest
from support import corecast

from corecast import api

CPUS = planted.catalog().set_index("cpu", drop=False)
RENDER = planted.LAWS["render"]
SECONDS = planted.true_seconds(CPUS, RENDER)
LARGE = CPUS[CPUS["cores"] >= 16]
JOBS = (600 / planted.instance_speed(0.9))[["ant.4x", "bee.4x", "cat.4x", "dog.4x", "fox.4x"]]


def table(heading, values, count=6):
    return values[:count].reset_index(name=heading)


def part(cpus, cores):
    return planted.true_seconds(cpus.assign(cores=cores), RENDER)


def above(answer):
    return " ".join(answer.attrs["understood"] + answer.attrs["caveats"])


def test_numbers_that_run_against_the_known_speeds_are_asked_about(results):
    times, rates = table("score", SECONDS), table("seconds", 1000 / SECONDS)
    for runs, meant, read in ((times, "lower", "higher"), (rates, "higher", "lower")):
        with pytest.raises(api.InputError, match=f"as if {read} were better.*--better"):
            api.rank(runs, results=results)
        answer = api.rank(runs, better=meant, results=results)
        assert SECONDS[answer["cpu"][0]] < 1.05 * SECONDS.min()
        assert f"{meant} is better" in above(answer)
        assert not api.rank(runs, better=read, results=results)["supported"].any()
    stated = table("score (higher is better)", SECONDS)
    assert not api.rank(stated, results=results)["supported"].any()


def test_one_reversed_workload_of_a_mix_is_named(results):
    runs = table("build (s)", SECONDS).assign(**{"render (score)": SECONDS[:6].to_numpy()})
    with pytest.raises(api.InputError, match="'render' reads as if higher were better"):
        api.rank(runs, results=results)


@pytest.mark.parametrize("heading", ["seconds", "score (lower is better)"])
def test_an_option_against_the_table_and_the_speeds_is_refused(results, heading):
    with pytest.raises(api.InputError, match="says that lower is better, but --better says higher"):
        api.rank(table(heading, SECONDS), better="higher", results=results)


def test_compare_is_at_the_measured_size(results):
    cpus = LARGE[:5]
    runs = table("seconds", part(cpus, 8)).assign(threads=8)
    # The last one ran on more, so that not all have one size.
    runs.loc[4, ["threads", "seconds"]] = 16, part(cpus, 16).iloc[4]
    small, large = (cpus[:4].query(f"cores == {cores}")["cpu"].iloc[0] for cores in (16, 32))
    answer = api.compare(small, large, measured=runs, results=results)
    truth = part(cpus, 8)[small] / part(cpus, 8)[large]
    assert answer["relative_speed"][1] == pytest.approx(truth, rel=0.03)
    assert f"{large} on 8 threads" in answer.attrs["verdict"]
    ranked = api.rank(runs, results=results).dropna(subset="measured").set_index("cpu")
    assert ranked["estimate"][small] / ranked["estimate"][large] == pytest.approx(truth, rel=0.03)
    whole = api.compare(f"1x {small}", f"1x {large}", measured=runs, results=results)
    assert whole["relative_speed"][1] > 1.3 * truth


def test_compare_is_at_the_measured_sockets(results):
    runs = table("seconds", planted.true_seconds(LARGE, RENDER), 4).assign(sockets=[2, 1, 1, 1])
    runs.loc[0, "seconds"] /= 2**0.9
    answer = api.compare(list(runs["cpu"][:2]), measured=runs, results=results)
    assert list(answer["sockets"]) == [2, 1]
    assert answer["relative_speed"][1] == pytest.approx(runs.seconds[0] / runs.seconds[1], rel=0.03)


def test_an_unmeasured_cpu_is_compared_at_the_one_measured_size(results):
    runs = table("seconds", part(LARGE, 4), 4).assign(threads=4)
    answer = api.compare(list(LARGE["cpu"][3:5]), measured=runs, results=results)
    assert list(answer["threads"]) == [4, 4]


def test_threads_get_a_core_each_and_vcpus_share_theirs(results):
    for heading, cores in (("threads", 8), ("vcpus", 4)):
        runs = table("seconds", part(LARGE, cores)).assign(**{heading: 8})
        ranked = api.rank(runs, results=results).set_index("cpu")
        assert set(ranked["cores"][LARGE["cpu"]]) == {cores} and set(ranked["threads"]) == {8}


def test_an_instances_run_on_one_thread_tells_of_scaling(results):
    runs = table("seconds", JOBS).assign(threads=4)
    runs.loc[5] = "cat.4x", JOBS["cat.4x"] * 4**0.9, 1
    answer = api.rank(runs, results=results).set_index("instance")
    assert answer["measured"]["cat.4x"] == pytest.approx(JOBS["cat.4x"])
    assert answer["estimate"]["cat.4x"] == pytest.approx(JOBS["cat.4x"], rel=0.03)
    assert answer["estimate"]["cat.16x"] == pytest.approx(JOBS["cat.4x"] / 4**0.9, rel=0.15)


def sweep(tmp_path, form):
    """Of a CPU with 16 cores and 32 threads. More threads than that make it slower."""
    cpu, times = LARGE.query("cores == 16")["cpu"].iloc[0], {1: 900, 4: 260, 32: 70, 64: 90}
    if form == "long":
        return cpu, pd.DataFrame({"cpu": cpu, "threads": list(times), "seconds": times.values()})
    if form == "wide":
        return cpu, pd.DataFrame([{"cpu": cpu} | {f"{n} threads (s)": t for n, t in times.items()}])
    results = [
        {"command": "build", "mean": time, "parameters": {form: str(n)}}
        if form != "flag"
        else {"command": f"make -j{n}", "mean": time}
        for n, time in times.items()
    ]
    (path := tmp_path / f"{cpu}.json").write_text(json.dumps({"results": results}))
    return cpu, path


@pytest.mark.parametrize("form", ["long", "wide", "threads", "flag"])
def test_a_sweep_is_a_scaling_curve_however_it_is_written(results, tmp_path, form):
    cpu, runs = sweep(tmp_path, form)
    answer = api.rank(runs, like="render", results=results)
    assert answer.dropna(subset="measured")[["cpu", "measured"]].to_numpy().tolist() == [
        [cpu, pytest.approx(70)]
    ]
    assert "on 1, 4 and 32 threads" in above(answer)
    assert "it ran more threads than the machine has" in " ".join(answer.attrs["remarks"])


def test_an_unknown_parameter_is_asked_about_and_one_size_can_be_chosen(results, tmp_path):
    with pytest.raises(api.InputError, match="scans the parameter 'n'"):
        api.rank(sweep(tmp_path, "n")[1], like="render", results=results)
    for form, name in (("n", "n 4"), ("flag", "make -j4"), ("threads", "threads 4")):
        answer = api.rank(sweep(tmp_path, form)[1], like="render", workload=name, results=results)
        assert list(answer["measured"].dropna()) == pytest.approx([260])


def test_google_benchmarks_threads_add_up_to_a_throughput(results, tmp_path):
    for count, time in ((2, 10), (8, 10.2), (32, 10.6)):
        entry = {"name": f"BM_Work/threads:{count}", "real_time": time, "time_unit": "ms"}
        document = {"context": {"library_version": "v1.9.1"}, "benchmarks": [entry]}
        (tmp_path / f"cat.{count}x.json").write_text(json.dumps(document))
    answer = api.rank(sorted(tmp_path.iterdir()), results=results).set_index("instance")
    assert list(answer["measured"][["cat.2x", "cat.32x"]]) == pytest.approx([200, 32 / 0.0106])


def phoronix(tmp_path, compilers):
    """Systems that all report one processor."""
    systems = "".join(
        f"<System><Identifier>{name}</Identifier><Hardware>Processor: Synthetica Q1001</Hardware>"
        f"<Software>OS: Toy 1, Compiler: {compiler}</Software></System>"
        for name, compiler in compilers.items()
    )
    entries = "".join(
        f"<Entry><Identifier>{name}</Identifier><Value>{JOBS.get(name, 50)}</Value></Entry>\n"
        for name in compilers
    )
    (path := tmp_path / "composite.xml").write_text(
        f"<PhoronixTestSuite>{systems}<Result><Title>Build</Title><Scale>Seconds</Scale>"
        f"<Proportion>LIB</Proportion><Data>{entries}</Data></Result></PhoronixTestSuite>"
    )
    return path


def test_phoronix_systems_are_instances_or_repeats_or_told_apart(results, tmp_path):
    answer = api.rank(phoronix(tmp_path, dict.fromkeys(JOBS.index, "GCC")), results=results)
    assert answer["measured"].count() == 5 and "repeats" not in " ".join(answer.attrs["remarks"])
    twins = api.rank(phoronix(tmp_path, {"a": "GCC", "b": "GCC"}), like="parse", results=results)
    assert "'a', 'b' count as repeats" in above(twins)
    with pytest.raises(api.InputError, match="'Compiler: GCC', 'Compiler: Clang'"):
        api.rank(phoronix(tmp_path, {"a": "GCC", "b": "Clang"}), like="parse", results=results)


def test_repeats_that_are_ten_times_apart_are_named_and_spoil_nothing(results):
    runs = table("seconds", SECONDS)
    typo = pd.concat([runs, runs[3:4].assign(seconds=10 * runs["seconds"][3])])
    answer = api.rank(typo, results=results)
    assert "10.0 times apart" in above(answer)
    assert "row 4" in above(answer) and "row 7" in above(answer)
    without = api.rank(runs.drop(3), results=results)
    assert answer["supported"].all() and list(answer["estimate"]) == list(without["estimate"])
    with pytest.raises(api.InputError, match=r"row 3: .* its repeat in measurements, row 4"):
        api.rank(typo.iloc[[0, 1, 3, 6]], results=results)


def test_a_machine_that_the_others_contradict_is_pointed_out(results):
    runs = table("seconds", SECONDS, 8)
    runs.loc[2, "seconds"] /= 3
    assert f"You measured {runs['cpu'][2]} " in above(api.rank(runs, results=results))


@pytest.mark.parametrize(
    ("name", "price"), [("bee.4x", 131), ("bee.4x", 4.3), ("hen.4x", 150), ("bee.4x", 0.00005)]
)
def test_a_rent_far_from_the_usual_one_is_refused(results, name, price):
    prices = pd.DataFrame({"instance": [name], "price": [price]})
    with pytest.raises(api.InputError, match=f"row 1: .* no plausible price for {name}"):
        api.rank(table("seconds", JOBS), prices=prices, results=results)


@pytest.mark.parametrize("price", [412_125, 1.299])
def test_so_is_a_cpus_price(results, price):
    prices = pd.DataFrame({"cpu": ["Q1001"], "price": [price]})
    with pytest.raises(api.InputError, match="no plausible price"):
        api.rank(table("seconds", SECONDS), prices=prices, results=results)


def test_discounts_among_list_prices_stand_beside_the_verdict(results, tmp_path):
    table("seconds", JOBS).to_csv(tmp_path / "jobs.csv", index=False)
    (tmp_path / "prices.csv").write_text(
        "instance,price,unit\nant.4x,58.4,month\nbee.4x,65.7,month"
    )
    options = ["--by", "dollar", "--prices", tmp_path / "prices.csv"]
    shown = corecast("rank", tmp_path / "jobs.csv", *options, "--results", results).stdout
    top = " ".join(shown.split("\n\n")[0].split())
    assert "bee.4x" in top and "$0.0900 an hour" in top
    assert "3 on-demand, 2 of your own. Yours are typically 50% of the list prices" in top


def test_a_page_names_no_folder(results, tmp_path):
    runs = table("seconds", SECONDS).assign(rack="B7")
    runs.to_csv(tmp_path / "runs.csv", index=False)
    api.rank(tmp_path / "runs.csv", html=tmp_path / "page.html", results=results)
    page = (tmp_path / "page.html").read_text()
    assert "runs.csv: Columns" in page and tmp_path.name not in page


@pytest.mark.parametrize(
    "call",
    [
        lambda **given: api.rank({"cpu": ["Q1001"], "seconds": [1]}, **given),
        lambda **given: api.rank([("Q1001", 1)], **given),
        lambda **given: api.rank(like=["parse"], **given),
        lambda **given: api.rank(like="parse", filters={"budget": 1}, **given),
        lambda **given: api.rank(like="parse", filters=api.Filters(budget="900"), **given),
        lambda **given: api.rank(like="parse", prices={"Q1001": 5}, **given),
        lambda **given: api.rank(like="parse", sockets="2", **given),
        lambda **given: api.rank(like="parse", by=1, **given),
        lambda **given: api.compare(1001, 1002, **given),
        lambda **given: api.plan(2.5, **given),
        lambda **given: api.predict("Q1001", specs={"cpu": "A"}, **given),
        lambda **given: api.workloads(3, **given),
    ],
)
def test_a_wrong_type_gets_a_plain_message(results, call):
    with pytest.raises(api.InputError, match=r"^\w+: cannot be .* Give "):
        call(results=results)


def test_two_measured_machines_are_compared_at_their_largest_sizes(results):
    small, large = (LARGE.query(f"cores == {cores}")["cpu"].iloc[0] for cores in (16, 32))
    runs = pd.DataFrame({"cpu": [small, small, large, large], "threads": [1, 16, 1, 32]})
    runs["seconds"] = [250, 20, 300, 12.5]
    answer = api.compare(small, large, measured=runs.set_index("cpu"), results=results)
    assert answer["relative_speed"][1] == pytest.approx(1.6, rel=0.03)
    with pytest.raises(api.InputError, match="cannot be estimated from 2 measured"):
        api.compare(
            small, CPUS["cpu"][CPUS["cores"] == 4].iloc[0], measured=runs[1::2], results=results
        )


def test_workloads_that_differ_in_an_unknown_options_number_are_not_added_unasked(results):
    runs = pd.DataFrame({"cpu": "Q1001", "workload": ["zip -p 1", "zip -p 8"], "seconds": [8, 1]})
    with pytest.raises(api.InputError, match="differ only in a number"):
        api.rank(runs, like="parse", results=results)
    answer = api.rank(runs, like="parse", workload=list(runs["workload"]), results=results)
    assert list(answer["measured"].dropna()) == pytest.approx([9])


def test_two_threads_of_large_instances_admit_the_small_ones(results):
    answer = api.rank(table("seconds", JOBS).assign(threads=2), by="dollar", results=results)
    assert set(answer["threads"]) == {2} and answer["vcpus"][0] == 4  # the least with 16 GB
    assert answer["vcpus"].max() == 32
