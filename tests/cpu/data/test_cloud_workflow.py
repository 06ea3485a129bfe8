import re

import pandas as pd
import pytest
import yaml
from git_server import git_server, pin_of
from support import ROOT, snakemake

from corecast.config.root import load_config
from corecast.cpu.data.microarchitectures import known
from corecast.errors import InputError
from corecast.example import cpus, instances
from corecast.facts import facts
from corecast.jobs.groups import Groups

SOURCE = {"git": "https://example.org/a/b", "commit": "c" * 40, "sha256": "f" * 64, "paths": ["x"]}


@pytest.mark.workflow
def test_one_fetch_feeds_the_catalog_a_suite_and_the_instances(tmp_path):
    files = {name: write().encode() for name, write in (cpus.FILES | instances.FILES).items()}
    (tmp_path / "paths.txt").write_text("# synthetic\n*.?sv\n")
    with git_server(tmp_path / "server") as server:
        source = {"git": server.url, "commit": server.commit(files), "sha256": pin_of(files)}
        source |= {"paths": ["cloud"], "path_list": "paths.txt"}
        only = {name: [source | {"only": [name]}] for name in files}
        cpu = {
            "catalogs": only["catalog.csv"],
            "suites": [{"name": "toy", "files": only["desktop-results.tsv"]}],
            "cloud": {"results": only["cloud/results.csv"], "prices": only["cloud/prices.csv"]},
        }
        offline = {"CORECAST_MIRROR": "", "no_proxy": "127.0.0.1"}
        done = snakemake(tmp_path, {"cpu": cpu}, "data", env=offline)
    assert len(server.packs) == 2  # the trees, and the blobs
    assert "no price for 1 of 31 instances" in done.stderr
    data = tmp_path / "results" / "mine" / "data"
    assert len(pd.read_csv(data / "instances.csv")) == 31
    assert len(pd.read_parquet(data / "instance_results.parquet")) == 31 * 11
    audit = pd.read_csv(data / "audit.csv").groupby(["suite", "reason"]).rows.sum()["(cloud)"]
    assert audit.to_dict() == {
        "a price": 30,
        "a score": 31 * 11,
        "an instance with a price": 30,
        "an instance without a price": 1,
    }


def assert_prices_are_the_raw_files(prices, mirror):
    """Each expected price is cut out of its file's text, with none of the readers' code."""

    def raw(name, pattern):
        (path,) = mirror.glob(f"*/*/*/{name}")
        return float(re.search(pattern, path.read_text(), re.DOTALL)[1])

    def google(key):
        return raw("pricing.yml", rf"    c3d-standard-8:.*?europe-west4:.*? {key}: ([\d.]+)")

    def azure(name, product, sku):
        pattern = (
            rf'"Virtual Machines {product}",\s+"retailPrice": ([\d.]+),[^}}]*"skuName": "{sku}"'
        )
        return raw(f"data/latest/vm-{name}.json", pattern)

    def european(provider, name, key="price_hourly"):
        return raw(f"prices/{provider}.json", rf'"id": "{name}".*?"{key}": ([\d.]+)')

    rate = raw("prices/aws.json", r'"USD": ([\d.]+)')
    expected = {
        "c7g.xlarge us-east-1 on-demand": raw(
            "fixtures/aws/index.json", r'"c7g xlarge US.*?"price":"(.*?)"'
        ),
        "c6a.large eu-central-1 on-demand": european("aws", "c6a.large", "price_usd_hourly"),
        "m5.2xlarge eu-west-1 spot": raw(
            "fixtures/aws/spot.json", r'"eu-west-1".*?"m5.2xlarge".*?"linux".*?"USD":"(.*?)"'
        ),
        "c3d-standard-8 europe-west4 on-demand": google("hour"),
        "c3d-standard-8 europe-west4 spot": google("hour_spot"),
        "c3d-standard-8 europe-west4 1y": google("month_1y") / 730,
        "c3d-standard-8 europe-west4 3y": google("month_3y") / 730,
        "Standard_D8s_v5 westeurope on-demand": azure("eu-west", "Dsv5 Series", "Standard_D8s_v5"),
        "Standard_D8s_v5 northeurope spot": azure(
            "northeurope", "Dsv5 Series", "Standard_D8s_v5 Spot"
        ),
        "Standard_B16as_v2 westeurope on-demand": azure("eu-west", "Basv2 Series", "B16as v2"),
        "ccx33 eu on-demand": european("hetzner", "ccx33") * rate,
        "c3-16 eu on-demand": european("ovh", "c3-16") * rate,
        "PREMIUM-4xCPU-8GB eu on-demand": european("upcloud", "premium-4xCPU-8GB") * rate,
    }
    keys = prices.instance.str.cat(prices[["price_region", "price_kind"]], sep=" ")
    found = prices.price_usd_per_hour.set_axis(keys)[list(expected)]
    assert keys.is_unique and found.to_dict() == pytest.approx(expected)
    assert set(prices.price_kind[prices.provider == "azure"]) == {"on-demand", "spot"}


@pytest.mark.workflow
def test_the_public_instances(mirror, tmp_path):
    public = yaml.safe_load((ROOT / "config" / "public.yaml").read_text(encoding="utf-8"))
    target = "results/public/data/instances.parquet"
    snakemake(tmp_path, public, target, env={"CORECAST_MIRROR": str(mirror)})
    table = pd.read_parquet(tmp_path / target).set_index("instance")
    assert table.index.is_unique and len(table) == 3765 and table.sibling.count() == 151
    priced = table.groupby("provider").price_usd_per_hour.count()
    assert (priced / table.provider.value_counts())[["aws", "azure", "gcp"]].min() >= 0.95
    assert set(priced.index[priced == 0]) == {"alicloud", "vultr"}
    assert_prices_are_the_raw_files(
        pd.read_parquet((tmp_path / target).with_stem("prices")), mirror
    )
    assert list(table.burstable[["c7i-flex.large", "c7i.large", "cpx42"]]) == [True, False, True]
    shown = table[["family", "cpu", "vcpus", "cores", "memory_gb"]]
    assert list(shown.loc["c7g.xlarge"]) == ["c7g", "Graviton3", 4, 4, 8]
    assert list(shown.loc["Standard_D4ps_v6"]) == ["Dps_v6", "Cobalt 100", 4, 4, 16]
    assert list(shown.loc["n1-standard-4"].drop("cpu")) == ["n1-standard", 4, 2, 15]
    assert list(shown.loc["c4a-standard-4"]) == ["c4a-standard", "Axion", 4, 4, 16]
    assert list(shown.loc["ccx33"]) == ["ccx3", "AMD EPYC (Zen 3, hetzner)", 8, 4, 32]
    assert table.price_date["n2-standard-4"] == "2026-07-30"
    assert table.cpu["c4-standard-4"] == "Intel Xeon Platinum 8581C"
    assert set(table.microarchitecture) - set(known("launch_year")) == {"Cortex-A72"}
    scores = pd.read_parquet(tmp_path / target.replace("instances", "instance_results"))
    chosen = {row["program"] for row in facts("cloud_programs.csv")}
    assert (scores.workload.value_counts()[sorted(chosen)] > 150).all()
    # The first of Graviton3's cores reads memory at 29 GB/s, and all 64 at 283.
    read = scores[scores.workload == "memory-read"].set_index("instance").score
    assert list((read[["c7g.medium", "c7g.16xlarge"]] / 1000).round()) == [29, 283]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"git": "--upload-pack=x"}, "a git address starts with"),
        ({"git": "ext::sh -c x"}, "a git address starts with"),
        ({"git": "git://-x/a"}, "a git address starts with"),
        ({"git": "https://me:word@example.org/a"}, "has no password"),
        ({"commit": "main"}, "commit"),
        ({"paths": []}, "needs paths or a path_list"),
    ],
)
def test_a_bad_git_source_is_refused_with_the_config(change, message):
    with pytest.raises(InputError, match=message):
        load_config({"cpu": {"suites": [{"name": "s", "files": [SOURCE | change]}]}})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"phases": {"traces": [SOURCE]}}, "takes no git source"),
        ({"cpu": {"cloud": {"prices": [SOURCE]}}}, "prices but no results"),
        ({"cpu": {"cloud": {"results": [SOURCE]}}}, "needs cpu.suites"),
    ],
)
def test_sources_that_cannot_be_used_are_explained(values, message):
    with pytest.raises(InputError, match=message):
        Groups(load_config(values))
