"""Synthetic files in the layouts of Spare Cores, AWS and Google, and users' own tables."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from price_files import aws_on_demand, aws_spot, azure_item, in_euros

from corecast.cpu.data.audit import Audit
from corecast.cpu.data.instance_types import family_of, has_trait, nominal_memory_gb
from corecast.cpu.data.instances import CLOUD, build_instances
from corecast.errors import InputError
from corecast.example import instances as example
from corecast.sources.manifest import Entry

XEON = "Intel(R) Xeon(R) Gold 6999X CPU @ 2.10GHz"
TESTS = "SUMM_CPU CPU_INTEGER_MATH CPU_FLOATINGPOINT_MATH CPU_PRIME CPU_SORTING CPU_ENCRYPTION "
TESTS += "CPU_COMPRESSION CPU_PHYSICS CPU_MATRIX_MULT_SSE CPU_SINGLETHREAD SUMM_ME ME_ALLOC_S "
TESTS += "ME_READ_S ME_READ_L ME_WRITE ME_THREADED ME_LARGE"
UNPLACED = "a price whose instance has no results, is ambiguous, or cannot be placed by its family"
OWN = "instance,provider,vcpus,workload,score\nbox-2,home,2,zip,10\nbox-4,home,4,zip,18\n"


CATALOG = pd.DataFrame(
    [["AMD EPYC 7999", "AMD", "Zen 3"]], columns=["cpu", "vendor", "microarchitecture"]
)


def files(place, vcpus=4, cpu=XEON, rps=1000, **passmark):
    is_arm = cpu.startswith("Neoverse")
    fields = {"Architecture": "aarch64" if is_arm else "x86_64", "CPU(s)": vcpus, "Model name": cpu}
    fields |= {"Vendor ID": "GenuineIntel", "CPU family": 6, "Model": 106, "Stepping": 6}
    fields |= {"Thread(s) per core": 1 if is_arm else 2, "Socket(s)": 1}
    fields |= {"L3 cache": "50331648 (2 instances)"}
    fields |= {"Flags": "fp asimddp sha2 svei8mm" if is_arm else "fpu avx2 avx512_vnni sha_ni"}
    lscpu = [{"field": f"{name}:", "data": str(value)} for name, value in fields.items()]
    run = dict.fromkeys(TESTS.split(), 500) | {"ME_LATENCY": 40, "Major": 11, "Memory": 15990}
    run |= {"Results Complete": "true", "NumTestProcesses": vcpus}
    run |= {"Processor": f"ARM {cpu} {vcpus} Core 0 MHz" if is_arm else cpu} | passmark
    names = ["Score", *(f"Test {number}" for number in range(16))]
    geekbench = {
        f"{kind}-Core Performance": {name: {"score": score} for name in names}
        for kind, score in (("Single", 700), ("Multi", 2100))
    }
    return {
        f"{place}/lscpu/stdout": json.dumps({"lscpu": [{**lscpu[0], "children": lscpu[1:]}]}),
        f"{place}/passmark/stdout": "".join(f"  {key}: {value}\n" for key, value in run.items()),
        f"{place}/geekbench/results.json": json.dumps(geekbench),
        f"{place}/redis/stdout": '"operation","threads","pipeline","rps"\n'
        f'"SET",1,8,{rps * vcpus}\n"SET",2,8,1\n',
    }


@pytest.fixture
def build(tmp_path):
    """Gives the instances by name, the scores by instance and workload, and the audit. Its
    attribute `prices` is then the table of all prices."""

    def entries(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            yield Entry(str(tmp_path / name), name, "", "2020-02-02")

    def build_from(results, prices=None):
        audit, prices = Audit(CLOUD), prices or {}
        instances, scores, build_from.prices = build_instances(
            list(entries(results)), list(entries(prices)), CATALOG, audit, [*results, *prices]
        )
        counts = audit.table().groupby("reason").rows.sum().to_dict()
        return instances.set_index("instance"), scores.set_index(["instance", "workload"]), counts

    return build_from


def test_an_instance_from_its_four_files(build):
    instances, scores, audit = build(files("data/azure/Standard_B4xs_v9"))
    assert instances.iloc[0].dropna().to_dict() == {
        **{"provider": "azure", "family": "Bxs_v9", "cpu": "Intel Xeon Gold 6999X"},
        **{"microarchitecture": "Ice Lake", "architecture": "x86_64", "vcpus": 4, "cores": 2},
        **{"memory_gb": 16, "burstable": True, "gpu": False, "bare_metal": False},
        **{
            "vendor": "Intel",
            "extensions": "avx2 dot sha",
            "visible_sockets": 1,
            "visible_l3_mb": 48,
        },
    }
    rows = scores.droplevel(0)[["suite", "parallel", "score"]]
    assert list(rows.loc["CPU Mark"]) == ["passmark", True, 500]
    assert list(rows.loc["Memory Latency"]) == ["passmark", False, 25]
    assert list(rows.loc["Test 3 (multi-core)"]) == ["geekbench", True, 2100]
    assert list(rows.loc["SET, pipeline 8"]) == ["redis", True, 4000]
    assert audit == {"a score": 17 + 34 + 1, "an instance without a price": 1}


@pytest.mark.parametrize(
    ("place", "written", "name"),
    [
        ("aws/x.large", "Neoverse-V2", "Graviton4"),
        ("gcp/x-2", "Neoverse-V2", "Axion"),
        ("gcp/x-2", "Intel(R) Xeon(R) CPU @ 2.10GHz", "Intel Xeon (Ice Lake, 2.1 GHz, gcp)"),
        ("ovh/x-2", "Intel Core Processor (Icelake, no TSX)", "Intel Core (Ice Lake, ovh)"),
        ("hcloud/x21", "Neoverse-N1", "Ampere Altra Q80-30"),
        ("vultr/x-2", "Neoverse-V2", "Arm (Neoverse V2, vultr)"),
    ],
)
def test_cpus_get_readable_names(build, place, written, name):
    instances, scores, _ = build(files(place, cpu=written))
    assert list(instances.cpu) == [name] and len(scores) == 52


@pytest.mark.parametrize(
    ("change", "reason", "lost", "counted"),
    [
        ({"Processor": XEON.replace("6999X", "6998X")}, "another CPU", 17, 17),
        ({"NumTestProcesses": 2}, "number of vCPUs", 17, 17),
        ({"ME_LATENCY": 0, "SUMM_ME": "nan"}, "scored 0", 2, 2),
        ({"Results Complete": "false"}, "did not finish", 17, 1),
        ({"Major": 10}, "PerformanceTest 11", 17, 1),
    ],
)
def test_a_run_that_does_not_fit_is_left_out_and_counted(build, change, reason, lost, counted):
    _, scores, audit = build(files("aws/x.large", **change))
    assert len(scores) == 52 - lost
    assert [n for why, n in audit.items() if reason in why] == [counted]


def test_missing_empty_and_cut_files_are_counted(build):
    texts = files("aws/x.large") | files("aws/y.large")
    del texts["aws/x.large/redis/stdout"]
    texts["aws/x.large/passmark/stdout"] = texts["aws/y.large/lscpu/stdout"] = ""
    texts |= files("aws/z.large") | {"aws/z.large/geekbench/results.json": '{"Single'}
    instances, _, audit = build(texts)
    assert list(instances.index) == ["x.large", "z.large"]
    assert audit == {
        "a score": 34 + 18,
        "an instance without a price": 2,
        "the instance has no usable lscpu output to describe it": 52,
        "the whole file: is cut off or is not valid JSON": 1,
        "the whole file: is empty.": 2,
        "the whole file: is missing.": 1,
    }


def test_a_throttled_run_goes_but_a_slow_family_stays(build):
    texts = files("aws/x.32", 32, rps=300)
    for size in (2, 4, 8, 16):
        texts |= files(f"aws/x.{size}", size) | files(f"aws/slow.{size}", size, rps=300)
    instances, scores, _ = build(texts)
    assert set(instances.index) - set(scores[scores.suite == "redis"].index.unique(0)) == {"x.32"}


def test_prices_of_both_providers_and_the_users_own(build):
    regions = {"asia-x1": {"on_demand": {"y-4": 9}}}
    regions["us-central1"] = {"spot": {"y-4": 0.01}, "on_demand": {"y-4": 0.125, "y-8": 0.3}}
    prices = {
        "aws.json": json.dumps(aws_on_demand("Somewhere", {"x.large": 0.25})),
        "gcp.json": json.dumps({"prices": regions}),
        "own.csv": "My prices\n\nInstance type;Price (USD/hour)\nY-8;0,275\nabsent;1\n",
    }
    texts = files("aws/x.large") | files("gcp/y-4") | files("gcp/y-8") | files("gcp/y-16")
    instances, _, audit = build(texts, prices)
    shown = instances[["price_usd_per_hour", "price_region", "price_date", "memory_gb"]]
    assert list(shown.loc["x.large"]) == [0.25, "Somewhere", "2021-03-04", 15.25]
    assert list(shown.loc["y-4"]) == [0.125, "us-central1", "2020-02-02", 16]
    assert shown.price_usd_per_hour["y-8"] == 0.275
    assert audit["an instance without a price"] == audit[UNPLACED] == 1


def test_every_region_and_kind_is_kept_and_euros_are_converted(build):
    lists = {
        "ohio.json": aws_on_demand("US East (Ohio)", {"x.large": 0.2}),
        "old.json": aws_on_demand("US East (N. Virginia)", {"x.large": 0.4}),
        "new.json": aws_on_demand("US East (N. Virginia)", {"x.large": 0.3}),
        "spot.json": aws_spot({"us-east-1": {"x.large": 0.1}}),
        "azure.json": {"Items": [azure_item(0.5, armSkuName="", skuName="x4sv9")]},
        "ovh.json": in_euros("ovh", {"z-16": 0.5}),
        "rate.json": in_euros("hetzner", {"z-16": 1}, rate=1.25),
    }
    texts = (
        files("aws/x.large")
        | files("azure/Standard_X4s_v9")
        | files("ovh/z-16")
        | files("hcloud/z-16")
    )
    instances, _, audit = build(texts, {name: json.dumps(one) for name, one in lists.items()})
    assert build.prices.drop(columns="price_date").astype(object).fillna(
        ""
    ).to_numpy().tolist() == [
        ["aws", "x.large", 0.2, "on-demand", "us-east-2", "", ""],
        ["aws", "x.large", 0.3, "on-demand", "us-east-1", "", ""],
        ["aws", "x.large", 0.1, "spot", "us-east-1", "", ""],
        ["azure", "Standard_X4s_v9", 0.5, "on-demand", "westeurope", "", ""],
        ["ovh", "z-16", 0.625, "on-demand", "eu", "EUR", 1.25],
        ["hetzner", "z-16", 1.25, "on-demand", "eu", "EUR", 1.25],
    ]
    assert list(instances.price_usd_per_hour) == [0.3, 0.5, 1.25, 0.625]
    assert audit["a later file gives the price"] == 1
    audit = build(texts, {"ovh.json": json.dumps(lists["ovh.json"])})[2]
    assert build.prices.empty and audit["the price is in euros, and no list states their rate"] == 1


def test_a_priced_type_without_a_benchmark_takes_after_the_nearest_size(build):
    offer = "    {}: {{cpu: {}, ram: {}, cost: {{{}: {{hour: 0.5, hour_spot: 0.1}}}}}}\n".format
    prices = "---\nabout:\n  timestamp: 86400\ncompute:\n  instance:\n"
    for name, vcpus in (("y-2", 2), ("y-48", 48), ("y-64-metal", 64), ("z-4", 4), ("y-3", 0.5)):
        prices += offer(name, vcpus, 7.5, "us-central1")
    prices += offer("y-8", 8, 30, "asia-x1")
    large = XEON.replace("6999X", "6888X")
    texts = files("gcp/y-1", 1) | files("gcp/y-4") | files("gcp/y-64", 64, large)
    instances, scores, audit = build(texts, {"pricing.yml": prices})
    placed = instances.dropna(subset="sibling")
    shown = placed[["sibling", "vcpus", "cores", "visible_l3_mb", "bare_metal"]].fillna(0)
    assert shown.T.to_dict("list") == {
        "y-2": ["y-4", 2, 1, 0, False],
        "y-48": ["y-64", 48, 24, 0, False],
        "y-64-metal": ["y-64", 64, 32, 48, True],
        "y-8": ["y-4", 8, 4, 0, False],
    }
    shown = placed[["cpu", "extensions", "memory_gb", "price_usd_per_hour", "price_date"]]
    assert list(shown.loc["y-48"]) == [
        *("Intel Xeon Gold 6888X", "avx2 dot sha", 7.5, 0.5, "1970-01-02")
    ]
    assert set(scores.index.unique(0)) == {"y-1", "y-4", "y-64"}
    assert audit[UNPLACED] == 4 and pd.isna(instances.price_usd_per_hour["y-8"])


def test_the_catalog_names_a_cpu_that_it_has(build):
    own = "instance,provider,vcpus,cpu,workload,score\nbox,hcloud,2,epyc 7999,zip,10\n"
    shown = build({"own.csv": own})[0][["provider", "cpu", "vendor", "microarchitecture"]]
    assert list(shown.loc["box"]) == ["hetzner", "AMD EPYC 7999", "AMD", "Zen 3"]


def test_small_providers_share_a_name_and_make_up_their_caches(build):
    texts = files("ovh/c2-15") | files("hcloud/c2-15", Memory=15600)
    instances = build(texts | files("alicloud/c2-15", Memory=15050))[0].set_index("provider")
    assert instances.memory_gb.to_dict() == {"alicloud": 16, "hetzner": 16, "ovh": 15}
    assert instances.visible_l3_mb.dropna().to_dict() == {"alicloud": 48}


def test_vcpus_that_scale_like_cores_are_cores(build):
    llm = {"gpu_info": "", "backends": "CPU", "cpu_info": XEON, "n_threads": 2, "avg_ts": 9}
    llm |= {"model_filename": "llama-7b.Q4_K_M.gguf", "n_prompt": 128, "n_gen": 0}
    texts = {}
    for place, all_four in (("vultr/tied-4", 220), ("vultr/free-4", 390)):
        texts |= files(place) | {f"{place}/llm/stdout": json.dumps(llm)}
        texts[f"{place}/stressngfull/stdout"] = f"1,100\n2,200\n3,210\n4,{all_four}\n"
    instances, scores, audit = build(texts)
    assert instances.cores.to_dict() == {"free-4": 4, "tied-4": 2}
    threads = scores.threads.fillna(0).sort_index()
    assert threads[:, "llm-7b-prompt"].to_dict() == {"free-4": 2, "tied-4": 0}
    sweep = scores.sort_index().loc["tied-4", "stress-ng-sweep"].fillna(0)
    assert dict(zip(sweep.threads, sweep.score, strict=True)) == {1: 100, 2: 200, 0: 220}
    assert audit["a number of threads that is no power of two"] == 2


def test_a_program_that_stops_scaling_stays_but_a_stalled_or_alien_run_goes(build):
    texts = {}
    sizes = {"x.2": 2, "x.8": 8, "x.32": 32, "x.128": 128, "a.8": 8, "b.8": 8, "c.8": 8}
    for name, vcpus in sizes.items():
        texts |= files(f"aws/{name}", vcpus)
        texts[f"aws/{name}/bw_mem/stdout"] = f"rd 256.00 {30 if name == 'c.8' else 100}\n"
        texts[f"aws/{name}/stressngfull/stdout"] = f"1,{150 if name == 'x.32' else 100}\n"
    scores = build(texts)[1].reset_index().groupby("workload").instance
    assert set(sizes) - set(scores.get_group("memory-read")) == {"c.8"}
    assert set(sizes) - set(scores.get_group("stress-ng-sweep")) == {"x.32"}


def test_an_own_table_with_seconds_repeats_and_prices(build):
    instances, scores, audit = build(
        {
            "own.csv": "Instance,Provider,vCPUs,Arch,price_usd_per_hour,Workload,time_ms\n"
            "box-2,Home,2,aarch64,0.125,zip,250\nBOX-2,home,,,,zip,1000\n"
            "box-2,home,2,,0.125,zip single,100\nbox-2,home,2,,,other,\nbox-9,home,,,,zip,1\n"
        }
    )
    shown = ["family", "architecture", "vcpus", "price_usd_per_hour"]
    assert instances[shown].to_numpy().tolist() == [["box", "arm64", 2, 0.125]]
    assert list(scores.score) == pytest.approx([2, 10]) and list(scores.parallel) == [True, False]
    assert audit["a repeat of a workload"] == audit["the cell for the measurement is empty"] == 1
    assert audit["no vcpus given"] == 2


@pytest.mark.parametrize("day", ["2024-03-25 10:00", "25.03.2024", "3/25/2024", "25 Mar 2024"])
def test_a_spreadsheet_with_units_a_total_and_its_own_dates(build, day):
    prices = f"instance,price,date\n,USD/hour,\nbox-2,0.5,{day}\nTotal,0.5,\n"
    instances, _, audit = build({"own.csv": OWN}, {"prices.csv": prices})
    assert list(instances.loc["box-2", ["price_usd_per_hour", "price_date"]]) == [0.5, "2024-03-25"]
    assert audit["a total, a mean or a spread of other values"] == 1


@pytest.mark.parametrize(
    ("results", "prices", "message"),
    [
        (OWN + "box-2,home,8,tar,3\n", None, "line 4: gives box-2 another vcpus"),
        (OWN + "box-8,home,8,tar,-3\n", None, "line 4: score is -3"),
        (OWN + "box-8,,8,tar,3\n", None, "line 4: names no provider"),
        ("cpu,score\na,1\n", None, "no table with the columns instance"),
        ("instance,provider,vcpus,workload,score\n", None, "has no measurements"),
        (OWN, "instance,price\nbox-2,€0.10\n", "not in US dollars"),
        (OWN, "instance,price,currency\nbox-2,0.10,EUR\n", "not in US dollars"),
        (OWN, "instance,price\nbox-2,7000\n", "Name the price's period"),
        (OWN, "instance,price\nbox-2,0.1\nbox-2,0.2\n", "line 3: gives box-2 another price"),
        (OWN, "instance,price,date\nbox-2,0.1,01/02/2024\n", "Write it as 2026-08-31"),
        (OWN, '{"prices": {"mars": {}}}', "no price"),
        (OWN, "about:\n  a: [", "no price"),
        (OWN, "about: {}\ncompute: {instance: {}}", "no price"),
    ],
)
def test_bad_tables_are_explained(build, results, prices, message):
    with pytest.raises(InputError, match=message):
        build({"own.csv": results}, prices and {"prices.csv": prices})


@pytest.mark.parametrize(
    ("provider", "instance", "family", "traits"),
    [
        ("aws", "c7i-flex.large", "c7i-flex", ["burstable"]),
        ("aws", "t4g.nano", "t4g", ["burstable"]),
        ("aws", "trn1.2xlarge", "trn1", ["gpu"]),
        ("aws", "g5g.metal", "g5g", ["gpu", "bare_metal"]),
        ("azure", "Standard_E16-4ds_v5", "Eds_v5", []),
        ("azure", "Standard_NC24ads_A100_v4", "NCads_A100_v4", ["gpu"]),
        ("gcp", "g1-small", "g1-small", ["burstable"]),
        ("gcp", "a2-highgpu-4g", "a2-highgpu", ["gpu"]),
        ("gcp", "c4-standard-288-lssd-metal", "c4-standard-lssd", ["bare_metal"]),
        ("alicloud", "ecs.g7se.4xlarge", "g7se", []),
        ("alicloud", "ecs.mn4.large", "mn4", ["burstable"]),
        ("alicloud", "ecs.sn1.large", "sn1", []),
        ("alicloud", "ecs.gn7i-c8g1.2xlarge", "gn7i-c8g1", ["gpu"]),
        ("hetzner", "cpx42", "cpx2", ["burstable"]),
        ("hetzner", "ccx43", "ccx3", []),
        ("hetzner", "PX62-NVMe", "PX62-NVMe", ["bare_metal"]),
        ("ovh", "t1-le-45", "t1-le", ["gpu"]),
        ("ovh", "d2-8", "d2", ["burstable"]),
        ("upcloud", "4xCPU-8GB", "general", ["burstable"]),
        ("upcloud", "GPU-8xCPU-64GB-1xL4", "GPU-L4", ["burstable", "gpu"]),
        ("vultr", "voc-c-4c-8gb-75s-amd", "voc-c-amd", []),
        ("vultr", "vhp-2c-4gb-intel", "vhp-intel", ["burstable"]),
        ("vultr", "vbm-6c-32gb", "vbm-6c-32gb", ["bare_metal"]),
    ],
)
def test_what_a_name_says(provider, instance, family, traits):
    assert family_of(provider, instance) == family
    assert [
        t for t in ("burstable", "gpu", "bare_metal") if has_trait(provider, instance, t)
    ] == traits


@given(st.sampled_from([1, 1.5, 1.75]), st.integers(1, 11), st.floats(0.08, 0.18))
def test_nominal_memory_undoes_what_the_kernel_keeps(factor, doublings, kept_gb):
    sold = factor * 2**doublings
    assert nominal_memory_gb("gcp", sold * 63 / 64 - kept_gb) == sold


def test_the_example_gives_back_what_was_planted(build):
    instances, scores, _ = build(
        {"r.csv": example.FILES["cloud/results.csv"]()},
        {"p.csv": example.FILES["cloud/prices.csv"]()},
    )
    assert len(instances) == 31 and instances.burstable.sum() == 1
    assert list(instances.index[instances.price_usd_per_hour.isna()]) == [example.UNPRICED]
    assert instances.price_usd_per_hour["puff-a2-16"] == 0.624
    for (name, title), row in scores.iterrows():
        family, vcpus = example.FAMILIES[instances.family[name]], instances.vcpus[name]
        truth = example.true_score(family, vcpus, example.SUITES[row.suite][title])
        assert abs(np.log(row.score / truth)) < 0.1
