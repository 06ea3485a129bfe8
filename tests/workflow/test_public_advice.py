"""The advisor of the public data, on questions whose answers the hardware decides.

All timings are made up.
"""

import re

import numpy as np
import pandas as pd
import pytest
from manual import blocks, checkout, shell
from support import ROOT

from corecast import api
from corecast.cpu.advice import building
from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.model import fit
from corecast.cpu.advice.store import load_advisor, save_advisor

pytestmark = pytest.mark.workflow
MEASURED, SHOWN = blocks(ROOT / "README.md", "console")[:2]


@pytest.fixture(scope="module")
def readme(mirror, tmp_path_factory):
    """The folder in which the README's questions were asked, and what each of the two printed."""
    folder = checkout(tmp_path_factory.mktemp("public"))

    def printed(block):
        steps = re.split(r"^\$ ", block, flags=re.M)[1:]
        commands = (re.match(r"[^\n]*<<'EOF'\n.*?\nEOF|[^\n]*", step, re.S)[0] for step in steps)
        return "".join(shell(command, folder).stdout for command in commands)

    return folder, printed(MEASURED), printed(SHOWN)


@pytest.fixture(scope="module")
def public(readme):
    return readme[0] / "results/public"


def runs(heading, values):
    return pd.DataFrame({"cpu": list(values), heading: list(values.values())})


def speeds(public, *names, **given):
    return api.compare(list(names), results=public, **given)["relative_speed"].to_numpy()


def test_the_readmes_purchase_question_gets_the_answer_shown(readme):
    row = r"^ +\d+  (\S.*?)  .*? (\d{3}) "
    ours, theirs = (dict(re.findall(row, text, re.M)) for text in (readme[2], SHOWN))
    assert len(theirs) == 3 and set(ours) == set(theirs)
    assert [int(ours[cpu]) for cpu in theirs] == pytest.approx([*map(int, theirs.values())], 0.02)


def test_the_readme_goes_from_a_command_to_an_answer(readme, public):
    said, table = " ".join(readme[1].split()), pd.read_csv(readme[0] / "runs.csv")
    assert re.search(r"Fastest of [\d,]+: .* To learn most, rent .*an hour.* Best value of", said)
    assert table["threads"].min() == 1 and table["workload"].str.startswith("xz").all()
    ranking = api.rank(readme[0] / "runs.csv", results=public)
    assert ranking["estimate"][0] < table["seconds"].median() and ranking["supported"].all()


def test_a_generation_stands_in_for_its_cpus_with_wider_intervals(public):
    def answer(name):
        sizes = np.array([1, 2, 4])
        sweep = pd.DataFrame({"cpu": name, "cores": sizes, "threads": sizes, "seconds": 80 / sizes})
        table = api.rank(sweep, cloud=True, results=public)
        return table.set_index("instance").loc["c8g.xlarge"], " ".join(table.attrs["caveats"])

    (known, _), (vague, said) = answer("c7a.xlarge"), answer("AMD EPYC (Zen 4)")
    assert vague["low"] < known["estimate"] < vague["high"] and "only by its generation" in said
    assert vague["high"] / vague["low"] > known["high"] / known["low"]
    for name in ("AMD EPYC-Genoa Processor", "AMD EPYC 9Z99 (Genoa)"):
        assert answer(name)[0]["estimate"] == pytest.approx(vague["estimate"])
    with pytest.raises(api.InputError, match=r"names no model.*corecast measure"):
        answer("AMD EPYC")
    with pytest.raises(api.InputError, match="how large it is"):
        api.rank(runs("seconds", {"AMD EPYC (Zen 4)": 5}), like="compile", results=public)


def test_twice_the_rounds_give_the_same_answer(public, tmp_path, monkeypatch):
    market = load_advisor(public / "advisor").market
    monkeypatch.setattr(fit, "TOLERANCE", 0)
    monkeypatch.setattr(fit, "MOST_ROUNDS", 2 * len(market.moves))
    longer = building.without(market, pd.Series(False, market.workloads.index))
    save_advisor(Advisor(longer), tmp_path / "advisor")
    filters = api.Filters(segment="server", since=2023, budget=4000)
    build = public.parents[1] / "build.csv"
    before, after = (
        api.rank(build, filters=filters, results=of).set_index(["cpu", "sockets"])
        for of in (public, tmp_path)
    )
    moved = (after["estimate"] / before["estimate"] - 1).abs()
    assert moved.median() < 0.01 and moved.max() < 0.03
    assert list(after.index[:3]) == list(before.index[:3])
    assert (after["chance_best"] - before["chance_best"]).abs().max() < 0.03


def test_a_smaller_size_loses_at_least_what_the_next_doubling_gains(public):
    measured = runs("minutes", {"m7a.2xlarge": 90, "m7a.4xlarge": 50, "m7a.8xlarge": 42})
    measured.loc[3] = "m6i.2xlarge", 150
    table = api.rank(measured, filters=api.Filters(min_memory=0), results=public).set_index(
        "instance"
    )
    assert table["estimate"]["m7a.xlarge"] >= 0.999 * 90 * 90 / 50
    assert table["estimate"]["m7a.16xlarge"] >= 0.999 * 42 * 42 / 50
    assert table["estimate"]["m8g.xlarge"] > 0.95 * 90 / 50 * table["estimate"]["m8g.2xlarge"]
    assert table["beyond_measured"]["m7a.xlarge"] and not table["beyond_measured"]["c7g.4xlarge"]


@pytest.mark.parametrize("serial", [0, 0.01, 0.05])
@pytest.mark.parametrize("family", ["m7a", "m8g"])
def test_sizes_that_follow_amdahls_law_go_on_doing_so(public, family, serial):
    sizes = {"large": 2, "xlarge": 4, "2xlarge": 8, "4xlarge": 16, "48xlarge": 192}
    times = {f"{family}.{name}": serial + (1 - serial) / cores for name, cores in sizes.items()}
    measured = runs("hours", times)
    found = speeds(public, *measured["cpu"][3:], measured=measured[:4])[1]
    assert found == pytest.approx(measured["hours"][3] / measured["hours"][4], rel=0.08)


def test_a_workload_that_follows_the_bandwidth_gains_little_from_faster_cores(public):
    # A fifth of the GB/s: two channels of DDR4 or DDR5, and eight or twelve.
    rates = {"Ryzen 7 5700X": 10, "Ryzen 9 5900X": 10.3, "Ryzen 7 7700X": 16, "Ryzen 9 7900X": 16.5}
    measured = runs("tokens/s", rates | {"EPYC 7543P": 38, "EPYC 9454P": 80})
    table = api.compare("Ryzen 9 7900X", "Ryzen 9 9900X", measured=measured, results=public)
    assert 1 <= table["relative_speed"][1] <= 1.3
    assert "bound by memory bandwidth" in " ".join(table.attrs["caveats"])


def test_bandwidth_carries_from_servers_to_instances_and_their_second_socket(public):
    peak = {"EPYC 7543": 205, "EPYC 7713": 205, "2x EPYC 7713": 410, "EPYC 9454": 461}
    measured = runs("score", peak | {"2x EPYC 9554": 922, "Xeon 8468": 307, "Ryzen 9 7900X": 83})
    names = "EPYC 9454", "m7a.24xlarge", "m7a.48xlarge", "m6a.48xlarge", "m7a.2xlarge"
    found = speeds(public, *names, measured=measured)
    assert list(found[:4]) == pytest.approx([1, 1, 2, 410 / 461], rel=0.25) and found[4] < 0.3


def test_a_desktop_reads_memory_at_most_of_its_peak(public):
    table = api.predict("Ryzen 9 7900X", suite="memory", results=public).set_index("workload")
    assert 2 / 3 < table["estimate"]["memory-read"] / 83_200 <= 1


def test_a_gain_from_one_unit_is_named_and_carries_to_other_cpus(public):
    without = {"Core i7-8700K": 500, "Core i9-10900K": 560, "Xeon Gold 6230": 420}
    having = {"Ryzen 7 3800X": 1900, "Core i7-11700K": 2000, "Ryzen 5 5600X": 2200}
    measured = runs("MB/s", without | having).assign(threads=1)
    table = api.compare("Xeon Gold 6240", "Xeon Gold 6338", measured=measured, results=public)
    assert table["relative_speed"][1] > 2 and "cryptography" in " ".join(table.attrs["caveats"])
    seconds = {"5700X": 75, "5700X3D": 55, "7700": 60, "7800X3D": 41, "9700X": 52, "5700G": 92}
    measured = runs("seconds", {f"Ryzen 7 {name}": time for name, time in seconds.items()})
    assert "large cache" in " ".join(api.rank(measured, results=public).attrs["caveats"])


def test_what_only_instances_ran_carries_to_the_cpus_of_their_designs(public):
    names = "Xeon 8280", "Xeon 8380", "c5.12xlarge", "c6i.16xlarge"
    table = api.predict(names, suite="openssl", results=public).query(
        "workload == 'openssl-sha256'"
    )
    per_core = table["estimate"].to_numpy() / [28, 40, 24, 32]  # Ice Lake has SHA instructions
    assert list(table["kind"]) == ["estimated"] * 2 + ["measured"] * 2
    assert per_core[:2] == pytest.approx(per_core[2:], rel=0.3)


def test_a_ratio_of_published_results_lies_inside_its_interval(public):
    """The larger one spans two sockets, and is far slower on this model."""
    names = "c8g.24xlarge", "c8g.48xlarge"
    for like in ("llm-7b-generation", "llm-generation"):
        row = api.compare(names, like=like, results=public).iloc[1]
        assert row["low"] < row["relative_speed"] < row["high"] < 1 and row["chance_faster"] < 0.05


def test_desktops_alone_do_not_rule_out_the_bandwidth(public):
    rates = {"5700X": 40, "5900X": 40.5, "3900X": 40, "7700X": 64, "7950X": 65, "9950X": 70}
    table = api.compare("7950X", "EPYC 9554", measured=runs("score", rates), results=public)
    assert table["low"][1] < 0.9 and table["high"][1] > 4  # one slower core, or twelve channels


@pytest.mark.parametrize("key", ["cpu", "instance"])
def test_every_name_in_a_ranking_is_read_back_as_that_machine(public, tmp_path, key):
    asked = {"like": "compress-serial", "filters": api.Filters(), "results": public}
    if key == "instance":
        asked |= {"cloud": True, "filters": api.Filters(min_memory=0)}
    ranked = api.rank(**asked)
    ranked[[key]].to_csv(tmp_path / "names.csv", index=False)
    again = api.rank(**asked, candidates=tmp_path / "names.csv")
    assert sorted(again[key]) == sorted(ranked[key]) and len(ranked) > 3000


def test_a_kind_of_one_program_names_its_sizes(public):
    table = api.compare("7950X", "EPYC 9654", like="llm-generation", results=public)
    assert "settings of one program, such as 'llm-" in " ".join(table.attrs["understood"])


def test_a_large_model_is_ranked_only_where_it_fits(public):
    table = api.rank(like="llm-70b-generation", cloud=True, by="dollar", results=public)
    assert table["memory_gb"].min() > 70 / 2  # 4 bits a weight


def test_a_cpu_with_two_results_stays_near_its_sibling_and_does_not_lead(public):
    assert 1 < speeds(public, "Xeon 6724P", "Xeon 6725P", like="database-serial")[1] < 1.2
    table = api.rank(like="database-serial", filters=api.Filters(segment="server"), results=public)
    assert table.set_index("cpu")["evidence"]["Intel Xeon 6725P"] == "few results"
    assert table["evidence"][0] == "benchmarked"


def test_large_cpus_render_nearer_to_their_specrates_than_passmark_does(public):
    names = "EPYC 7763", "EPYC 9654", "EPYC 9754", "Xeon 8490H"
    found = speeds(public, *names, like="render-parallel")
    specrate, passmark = np.array([[1, 1.9, 2.1, 1.1], [1, 1.25, 1.23, 1.26]])
    assert found == pytest.approx(specrate, rel=0.15)
    assert (abs(found - specrate) <= abs(passmark - specrate)).all()


def test_types_without_results_are_known_and_compare_with_cpus(public):
    names = "EPYC 7763", "c7a.4xlarge", "c4-standard-4", "c4a-standard-4"
    whole, sixteen_cores, *small = speeds(public, *names, like="compress-parallel")
    assert whole > sixteen_cores > max(small) and min(small) > sixteen_cores / 10


@pytest.mark.parametrize("kind", ["llm", "llm-prompt", "llm-generation", "web", "memory"])
def test_each_new_kind_ranks_cpus_and_instances(public, kind):
    for cloud in (False, True):
        table = api.rank(like=kind, cloud=cloud, results=public)
        assert len(table) > 1000 and table["estimate"].between(1e-5, 2).all()
    assert gains_by_doubling(table).max() < 1.01


def gains_by_doubling(table):
    """The exponent from each size of a family to the next."""
    table = table[(table["vcpus"] > 1) & ~table["bare_metal"] & ~table["burstable"]]
    speed = np.log(table["estimate"]) * (-1 if table.attrs["lower_is_better"] else 1)
    curves = speed.groupby(
        [table[name] for name in ("provider", "family", "cpu", "vcpus")]
    ).median()
    sizes = np.log(curves.index.to_frame()["vcpus"].astype(float))
    gains = curves.groupby(level=[0, 1, 2]).diff() / sizes.groupby(level=[0, 1, 2]).diff()
    assert gains.count() > 1000
    return gains


@pytest.mark.parametrize(
    "asked",
    [
        {"like": "render-parallel"},
        {"like": "web"},
        {
            "measurements": runs(
                "minutes",
                {"m7a.2xlarge": 90, "m7a.4xlarge": 50, "m7a.8xlarge": 42, "m6i.2xlarge": 150},
            )
        },
        {
            "measurements": runs(
                "seconds", {"5700X": 410, "7950X": 175, "EPYC 7543P": 170, "EPYC 9454P": 105}
            )
        },
    ],
)
def test_in_every_family_a_doubling_gains_no_more_than_the_last(public, asked):
    table = api.rank(**asked, cloud=True, filters=api.Filters(min_memory=0), results=public)
    gains = gains_by_doubling(table)
    assert gains.max() < 1.01 and gains.groupby(level=[0, 1, 2]).diff().max() < 0.05


def test_a_curve_that_flattens_on_a_desktop_does_not_hold_back_more_bandwidth(public):
    sweep = [("Ryzen 9 7900X", *run) for run in [(1, 4), (2, 7), (4, 10.5), (8, 14), (12, 15.5)]]
    others = [("Ryzen 9 5900X", 12, 10), ("EPYC 7543P", 12, 23), ("EPYC 9454P", 12, 33)]
    measured = pd.DataFrame(sweep + others, columns=["cpu", "threads", "score"])
    found = speeds(public, "1x Ryzen 9 7900X", "1x EPYC 9454P", measured=measured)[1]
    assert 33 / 15.5 < found < 1.1 * 461 / 83  # from what 12 of its cores do to the GB/s of both


def test_more_cores_of_any_cpu_gain_at_most_in_proportion_and_ever_less(public):
    """Of every known workload's fit, and so of every mixture of them."""
    market = load_advisor(public / "advisor").market
    rows = np.flatnonzero(~market.is_instance & (market.table["cores"] >= 8))
    cores = market.table["cores"].to_numpy()[rows]
    curve = []
    for share in (1 / 8, 1 / 4, 1 / 2, 1):
        used = cores // 8 * 8 * share
        sizes = pd.DataFrame({"sockets": 1.0, "enabled_cores": used, "enabled_threads": used})
        curve.append(market.design(market.machines(rows, sizes)).features @ market.fits.theta.T)
    gains = np.diff(curve, axis=0) / np.log(2)
    assert gains.max() < 1.001 and np.quantile(np.diff(gains, axis=0), 0.999) < 0.02


def test_one_core_of_a_design_differs_little_beyond_its_clock(public):
    table = api.rank(like="compress-serial", filters=api.Filters(since=2017), results=public)
    market = load_advisor(public / "advisor").market
    clocks = market.table[~market.is_instance].set_index("cpu")["turbo_ghz"]
    table = table[table["segment"].isin(["server", "desktop"]) & (table["sockets"] == 1)]
    per_clock = np.log(table["estimate"] / table["cpu"].map(clocks))
    apart = per_clock - per_clock.groupby([table["microarchitecture"], table["segment"]]).transform(
        "median"
    )
    assert apart.count() > 1000 and apart.abs().quantile(0.99) < 0.15 and apart.max() < 0.2


def test_real_cpus_have_the_platform_of_their_socket_and_their_power_under_load(public):
    right = {
        "AMD Ryzen Threadripper PRO 9965WX": ["workstation", 350],
        "AMD EPYC 9255": ["server", 200],
        "AMD EPYC 4565P": ["desktop", 230],
        "AMD Ryzen 7 9700X": ["desktop", 88],
        "Intel Xeon w7-2595X": ["workstation", 300],
        "Intel Core i9-13900F": ["desktop", 219],
        "Intel Core i7-13790F": ["desktop", 219],
    }
    table = api.rank(like="compile", by="watt", candidates=list(right), results=public)
    assert table.set_index("cpu")[["platform", "load_w"]].T.to_dict("list") == right


def test_the_best_value_for_a_database_has_room_for_one(public):
    best = api.rank(like="database", cloud=True, by="dollar", results=public).iloc[0]
    assert best["vcpus"] >= 2 and best["memory_gb"] >= 8


def test_a_move_keeps_what_a_type_is_rented_for(public):
    special = {
        "g4dn.xlarge": "has a GPU",
        "i3.2xlarge": "is made for storage",
        "Standard_DC8as_cc_v5": "is confidential",
    }
    rows = pd.DataFrame({"instance": [*special, "m5d.2xlarge"], "count": 50})
    fleet = api.rank(like="compile", current=rows, results=public).set_index("current")
    assert list(fleet["move"][list(special)]) == list(special)
    assert dict(fleet["note"][list(special)]) == special
    assert re.match(r"[mr][6-9][a-z]*d", fleet["move"]["m5d.2xlarge"])
