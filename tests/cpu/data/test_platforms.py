"""Sockets and power under load, from catalogs with made-up CPUs in the vendors' layouts."""

import pytest
from chart_files import passmark
from result_files import entries

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog, read_specifications
from corecast.cpu.data.platforms import load_watts, platform_of, segment_among

ARK = """CpuName,Product Collection,Vertical Segment,Total Cores,Processor Base Frequency,\
Max Turbo Frequency,Processor Base Power,Maximum Turbo Power,Sockets Supported
Intel Core i9-13999F,X,Desktop,24,2 GHz,5 GHz,65 W,219 W,FCLGA1700
Intel Core i5-13599,X,Desktop,14,2 GHz,5 GHz,65 W,154 W,FCLGA1700
Intel Core i5-13499,X,Desktop,10,2 GHz,5 GHz,65 W,148 W,FCLGA1700
Intel Core i9-10999,X,Desktop,10,2 GHz,5 GHz,65 W,,FCLGA1200
Intel Core i3-8199,X,Desktop,4,3 GHz,,65 W,,FCLGA1151
Intel Core i7-10999H,X,Mobile,8,2 GHz,5 GHz,40 W,,FCBGA1440
Intel Core i9-10999X,X,Desktop,18,3 GHz,4 GHz,160 W,,FCLGA2066
Intel Xeon w7-2599X,X,Workstation,26,2 GHz,4 GHz,250 W,300 W,FCLGA4677
Intel Xeon Gold 6499,X,Server,32,2 GHz,4 GHz,250 W,,FCLGA4677
Intel Xeon 6399P,X,Server,8,3 GHz,5 GHz,100 W,,FCLGA1700
Intel Xeon D-1799,X,Server,8,2 GHz,3 GHz,60 W,,FCBGA2227
"""
AMD = """Name,Series,Form Factor,# of CPU Cores,Base Clock,Max. Boost Clock,Default TDP,CPU Socket
AMD Ryzen 7 9799X,X,Desktops,8,3 GHz,5 GHz,65W,"AM5, A620, X670"
AMD Ryzen 7 8899U,X,Laptops,8,3 GHz,5 GHz,28W,"FP7, FP7r2"
AMD Ryzen Threadripper PRO 9999WX,X,Desktops,24,4 GHz,5 GHz,350W,sTR5
AMD EPYC 4994P,X,Servers,16,4 GHz,5 GHz,120W,AM5
AMD EPYC 9995,X,Servers,24,3 GHz,4 GHz,200W,SP5
"""
CHARTED = ["Intel Core i5-13498F", "AMD Ryzen 5 7599F", "AMD EPYC 4995P", "Intel Xeon w5-3499"]
CHARTED += ["Apple M4 10 Core", "Apple M4 Pro 14 Core", "Apple M3 Pro 12 Core"]


def catalog(folder, **own):
    rows = [{"name": name, "cores": "10", "tdp": "65", "turbo": "5000"} for name in CHARTED]
    files = {"ark": ARK, "amd": AMD, "chart": passmark(*rows), **own}
    cpus = build_catalog(entries(folder, files), Audit(CATALOGS), 2011)[0]
    cpus = cpus.assign(platform=platform_of(cpus), watts=load_watts(cpus))
    return cpus.set_index(cpus.cpu.str.replace("^(Intel|AMD) ", "", regex=True))


@pytest.fixture(scope="module")
def cpus(tmp_path_factory):
    return catalog(tmp_path_factory.mktemp("catalogs"))


@pytest.mark.parametrize(
    ("cpu", "platform", "watts"),
    [
        ("Core i9-13999F", "desktop", 219),
        ("Core i9-10999", "desktop", 208),
        ("Core i3-8199", "desktop", 65),
        ("Core i7-10999H", "mobile", 100),
        ("Core i9-10999X", "high-end desktop", 200),
        ("Xeon w7-2599X", "workstation", 300),
        ("Xeon Gold 6499", "server", 250),
        ("Xeon 6399P", "desktop", 140),
        ("Xeon D-1799", "embedded", 60),
        ("Ryzen 7 9799X", "desktop", 88),
        ("Ryzen 7 8899U", "mobile", 56),
        ("Ryzen Threadripper PRO 9999WX", "workstation", 350),
        ("EPYC 4994P", "desktop", 162),
        ("EPYC 9995", "server", 200),
        # Only the chart has these.
        ("Core i5-13498F", "desktop", 148),
        ("Ryzen 5 7599F", "desktop", 88),
        ("EPYC 4995P", "desktop", 88),
        ("Xeon w5-3499", "workstation", 81),
    ],
)
def test_the_platform_and_the_power_under_load(cpus, cpu, platform, watts):
    assert cpus.loc[cpu, ["platform", "watts"]].tolist() == [platform, watts]


def test_what_the_models_see_stays_as_the_vendor_has_it(cpus):
    seen = cpus.loc[["Core i9-13999F", "EPYC 4994P"], ["tdp_w", "segment", "socket"]]
    assert seen.to_numpy().tolist() == [[65, "desktop", "LGA1700"], [120, "server", "AM5"]]


def test_own_facts_win_and_say_nothing_of_siblings(tmp_path):
    own = "cpu,socket,load_w,tdp_w\ni5-13499,,50,\nEPYC 9995,Socket AM5,,\ni9-13999F,,,250"
    cpus = catalog(tmp_path, own=f"{own}\ni9-10999,,,125")
    assert cpus.watts[["Core i5-13499", "Core i5-13498F"]].tolist() == [50, 148]
    assert cpus.platform["EPYC 9995"] == "desktop"
    assert cpus.watts[["Core i9-13999F", "Core i9-10999"]].tolist() == [250, 250]


@pytest.mark.parametrize(("written", "socket"), [("lga 1851", "LGA1851"), ("2", ""), ("2P", "")])
def test_a_count_is_no_socket(tmp_path, written, socket):
    (tmp_path / "specs.csv").write_text(f"cpu,cores,socket,PPT (W)\nNext one,8,{written},90")
    specs = read_specifications(tmp_path / "specs.csv")
    assert (specs.socket.fillna("").item(), specs.load_w.item()) == (socket, 90)
    assert bool(specs.attrs["remarks"]) == (not socket)


def test_the_chips_of_desktop_macs_are_in_both_segments(cpus):
    apple = cpus[cpus.vendor == "Apple"]
    desktops = apple.index[segment_among(apple, {"desktop"}) == "desktop"]
    assert list(desktops) == ["Apple M4 10-core", "Apple M4 Pro 14-core"]
    assert list(segment_among(apple, {"mobile"})) == ["mobile"] * 3
