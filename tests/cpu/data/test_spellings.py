import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.names import CpuIndex, parse_name
from corecast.sources.manifest import Entry
from corecast.sources.pinned import Pin

SPELLINGS = {
    "Apple M3 Pro 12-core": [
        "Apple M3 Pro 12 Core",
        "Apple M3 Pro",
        "m3 pro",
        "M3Pro",
        "MacBook Pro M3 Pro (12-core CPU, 18-core GPU)",
        "Apple M3 Pro (GPU - 18 cores)",
    ],
    "Apple M3 Pro 11-core": ["Apple M3 Pro (11-Core)", "Apple M3 Pro (14-core GPU)", "M3 Pro 11c"],
    "Apple M3 8-core": ["Apple M3", "MacBook Air M3", "Apple M3 8 Core 4000 MHz"],
    "Intel Core m3-7Y30": ["m3-7Y30", "Intel(R) Core(TM) m3-7Y30 CPU @ 1.00GHz", "m3 7Y30"],
    "Qualcomm Snapdragon X Elite X1E-78-100": [
        "Snapdragon X Elite X1E-78-100",
        "Snapdragon(R) X Elite - X1E78100 - Qualcomm(R) Oryon(TM) CPU",
        "Snapdragon X Elite (X1E 78 100)",
    ],
    "AMD Ryzen AI 9 HX 370": ["Ryzen AI 9 HX 370 w/ Radeon 890M", "Ryzen AI 9 HX370 12 Core"],
    "AMD Ryzen AI 9 HX PRO 370": ["Ryzen AI 9 HX Pro 370", "Ryzen AI 9 PRO HX 370"],
    "AMD Ryzen AI Max+ 395": ["RYZEN AI MAX+ 395 w/ Radeon 8060S", "Ryzen AI Max Plus 395"],
    "AMD Ryzen Threadripper PRO 7995WX": ["Threadripper Pro 7995WX 96-Cores", "TR PRO 7995WX"],
    "AMD A10-7870K": ["AMD A10-7870K Radeon R7, 12 Compute Cores 4C+8G"],
    "Intel Core i7-6700K": ["Core i7 6700K", "Quad-Core Intel Core i7-6700K", "i7 6700K Quad Core"],
    "Intel Core i7-720QM": ["Intel(R) Core(TM) i7 CPU Q 720 @ 1.60GHz", "Core i7 720Q"],
    "Intel Core Ultra 9 285K": ["Ultra 9 285K", "Intel(R) Core(TM) Ultra 9 285K"],
    "Ampere Altra Q80-30": ["Ampere Altra", "Ampere Altra ARMv8 Neoverse-N1 80-Core", "Q80-30"],
    "Ampere Altra Max M128-30": ["Ampere(R) Altra(R) Max", "ARM Neoverse-N1 128 Core 3000 MHz"],
}
INDEX = CpuIndex(SPELLINGS)


@pytest.mark.parametrize(
    ("name", "text"), [(name, text) for name, texts in SPELLINGS.items() for text in texts]
)
def test_usual_spellings_are_found(name, text):
    assert INDEX.find(text) == name


@pytest.mark.parametrize(
    "text",
    [
        "Apple M3 Max",
        "Apple M3 Pro 10 Core",
        "Apple M3 (Virtual)",
        "m3.large",
        "Snapdragon X Elite",
        "Snapdragon X Elite X1E-80-100",
        "Ampere Altra Q80-33",
        "Ampere Altra ARMv8 Neoverse-N1 160-Core",
        "Core Ultra 9 285K Plus",
        "NVIDIA Tesla M3",
    ],
)
def test_another_cpu_is_never_taken_for_these(text):
    assert INDEX.matches(text) == []


@given(st.sampled_from([text for texts in SPELLINGS.values() for text in texts]))
def test_a_tidied_name_means_the_same_cpu(text):
    assert parse_name(parse_name(text).text).key == parse_name(text).key


def test_the_public_catalogs_know_todays_cpus_as_a_review_site_writes_them(mirror, samples):
    config = yaml.safe_load((ROOT / "config" / "public.yaml").read_text(encoding="utf-8"))
    urls = [source["url"] for source in config["cpu"]["catalogs"]]
    files = [Entry(str(mirror / Pin(url).url_path), url, "", "") for url in urls]
    index = CpuIndex(build_catalog(files, Audit(CATALOGS), 2011)[0].cpu)
    rows = json.loads((samples / "cinebench" / "r23-multi.json").read_text(encoding="utf-8"))
    assert sum(len(index.matches(row["nameDetail"])) == 1 for row in rows) >= 0.97 * len(rows)
