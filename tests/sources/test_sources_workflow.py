import gzip
import hashlib
import json
import os
import re
import signal
import subprocess
from datetime import date

import pandas as pd
import pytest
import yaml
from support import BIN, ROOT, snakemake

pytestmark = pytest.mark.workflow

SUITE = "results/mine/sources/suites/crawled.json"
WORKLOADS = {"600.perlbench_s": 0.1, "605.mcf_s": 0.5, "657.xz_s": 0.3}


def disclosure(cpu, mhz, l3_mb):
    """A synthetic result in the layout of SPEC's CSV. Speed follows the clock and the cache."""
    speeds = {name: mhz / 500 * (l3_mb / 30) ** share for name, share in WORKLOADS.items()}
    return (
        'valid,1\n"SPEC CPU2017 Integer Speed Result"\n"Selected Results Table"\n'
        'Benchmark,"Base # Threads","Base Run Time","Base Ratio"\n'
        + "".join(f"{name},8,{2000 / speed:.4f},{speed:.4f}\n" for name, speed in speeds.items())
        + f'HARDWARE\n"CPU Name","{cpu}"\n"  Nominal",{mhz}\nEnabled,"8 cores, 1 chip"\n'
        f'"  L3","{l3_mb} MB I+D on chip per chip"\nMemory,"64 GB"\nSOFTWARE\n'
    )


def study(source, catalogs=()):
    suites = [{"name": "crawled", "files": [{**source, "delay_s": 0}]}]
    cheapest = {"models": ["lr"], "cases": ["new_cpu"], "repetitions": 1}
    return {"cpu": {"catalogs": list(catalogs), "suites": suites, **cheapest}}


def run_until_killed(folder, config, site, path):
    """Kill the whole workflow while the site is being asked for `path`."""
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    flags = ["-s", ROOT / "Snakefile", "--configfile", "config.yaml", "--cores", "1", SUITE]
    site.faults[path] = [lambda: os.killpg(process.pid, signal.SIGKILL)]
    process = subprocess.Popen([BIN / "snakemake", *flags], cwd=folder, start_new_session=True)
    assert process.wait(timeout=300) == -signal.SIGKILL


def crawl_through_trouble(folder, config, site):
    """Every result must arrive exactly once, through 429, 500, a cut-off body and a kill."""
    results = [path for path in site.pages if path.endswith(".csv")]
    site.faults[results[1]] = [{"status": 429, "headers": {"Retry-After": "1"}}]
    site.faults[results[2]] = [{"status": 500}]
    site.faults[results[-2]] = [{"cut": 100}]
    run_until_killed(folder, config, site, results[len(results) // 2])
    snakemake(folder, config, "results/mine/cpu/accuracy.parquet", cores=1)
    assert not any(site.faults.values())
    assert sorted(site.delivered) == sorted(site.pages)
    stored = {
        entry["origin"].removeprefix(site.url): (folder / entry["path"]).read_text()
        for entry in json.loads((folder / SUITE).read_text())
    }
    assert stored == {path: site.pages[path] for path in results}
    return pd.read_parquet(folder / "results/mine/cpu/accuracy.parquet").query("model == 'lr'")


def test_a_troubled_crawl_flows_on_to_a_model_and_can_be_refreshed(tmp_path, site, publish):
    cpus = [(f"Acme Z{100 + n}", 2000 + 40 * n, 20 + n * 7 % 20) for n in range(30)]
    results = [("20200105", cpu[0], "Integer Speed", disclosure(*cpu)) for cpu in cpus]
    (tmp_path / "cpus.csv").write_text(
        "cpu,microarchitecture,cores,threads,base_ghz,l3_mb\n"
        + "".join(f"{cpu},Zephyr,8,8,{mhz / 1000},{l3_mb}\n" for cpu, mhz, l3_mb in cpus)
    )
    config = study({"spec_org": publish(results), "since": date(2020, 1, 1)}, ["cpus.csv"])
    accuracy = crawl_through_trouble(tmp_path, config, site)
    assert accuracy["mape"].mean() < 0.1

    site.delivered.clear()
    publish([*results, results[0]])
    snakemake(tmp_path, config, SUITE, "--forcerun", "crawl", cores=1)
    assert [path[-9:] for path in site.delivered] == ["ndex.html", "00030.csv"]
    assert len(json.loads((tmp_path / SUITE).read_text())) == 31


def test_the_same_with_a_real_index_page_and_catalog(tmp_path, site, samples, mirror):
    index = (samples / "spec/index/cint2017.html").read_bytes()
    site.pages["/cpu2017/results/cint2017.html"] = index
    rows = re.findall(
        r'(?s)class="hw_model">(.*?)<.*?href="([^"]+)\.html"', index.decode("latin-1")
    )
    for system, link in rows:
        cpu = re.search(r"(Platinum|Gold|Silver|Bronze) +\d{4}[A-Z]?|$", system)[0]
        ghz = re.search(r"(\d\.\d+) ?GHz", system)
        content = disclosure(f"Intel Xeon {cpu}", int(1000 * float(ghz[1] if ghz else 2)), 30)
        site.pages[f"/cpu2017/results/{link}.csv"] = content
    assert len(site.pages) == 1 + 183
    catalog = next(mirror.glob("JosuaCarl/*/*/dataset/intel-cpus.csv"))
    config = study({"spec_org": f"{site.url}/cpu2017/results/cint2017.html"}, [str(catalog)])
    assert crawl_through_trouble(tmp_path, config, site)["mape"].mean() < 0.1


def test_listed_pages_serve_as_a_catalog_and_odd_names_as_traces(tmp_path, site):
    site.pages["/sku/1/specifications.html"] = "<html>synthetic</html>"
    (tmp_path / "my {run} <b>.csv").write_text("cycles,instructions\n1,2\n")
    config = study({"pages": [f"{site.url}/sku/1/specifications.html"]})
    config["cpu"]["catalogs"] = config["cpu"]["suites"][0]["files"]
    config["phases"] = {"traces": ["*.csv"]}
    trace = (
        "results/mine/sources/traces/my_run_b-" + hashlib.sha256(b"my {run} <b>").hexdigest()[:8]
    )
    targets = [SUITE, "results/mine/sources/catalogs.json", f"{trace}.json"]
    snakemake(tmp_path, config, *targets, cores=1)
    origins = [json.loads((tmp_path / target).read_text())[0]["origin"] for target in targets]
    assert origins == [*[f"{site.url}/sku/1/specifications.html"] * 2, "my {run} <b>.csv"]
    assert site.delivered == ["/sku/1/specifications.html"]


@pytest.mark.usefixtures("no_mirror")
@pytest.mark.parametrize("cause", ["wrong hash", "no such file", "no connection", "too many"])
def test_a_source_that_fails_gives_one_message(tmp_path, site, unreachable, cause):
    site.pages["/t.csv"] = "cycles\n1\n"
    site.faults["/t.csv"] = [{"status": 429, "headers": {"Retry-After": "9999"}}] * (
        cause == "too many"
    )
    source = {
        "too many": {"url": f"{site.url}/t.csv", "sha256": "a" * 64},
        "wrong hash": {"url": f"{site.url}/t.csv", "sha256": "a" * 64},
        "no such file": "t.csv",
        "no connection": {"url": f"{unreachable}/t.csv", "sha256": "a" * 64},
    }[cause]
    target = "results/mine/sources/traces/t.json"
    done = snakemake(tmp_path, {"phases": {"traces": [source]}}, target, cores=1, check=False)
    output = done.stdout + done.stderr
    (message,) = re.findall(r"corecast: error: (.*)", output)
    assert done.returncode and "t.csv" in message and cause in message
    assert "Traceback" not in output


@pytest.mark.usefixtures("no_mirror")
def test_downloads_are_paced_and_a_gz_keeps_its_bytes(tmp_path, site):
    packed, traces = gzip.compress(b"cycles,instructions\n1,2\n"), []
    for path in ("/a.csv.gz", "/b.csv.gz"):
        site.faults[path] = [{"body": packed, "headers": {"Content-Encoding": "gzip"}}]
        traces.append({"url": site.url + path, "sha256": hashlib.sha256(packed).hexdigest()})
    snakemake(tmp_path, {"phases": {"traces": traces}}, "data")
    assert site.requests[1].at - site.requests[0].at >= 0.5
    assert [file.read_bytes() for file in tmp_path.glob("cache/downloads/*/*.gz")] == [packed] * 2
