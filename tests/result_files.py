"""Synthetic files in the layouts of SPEC's and Geekbench's tools, and a way to build a suite."""

import json

from corecast.cpu.data.audit import CATALOGS, Audit
from corecast.cpu.data.catalog import build_catalog
from corecast.cpu.data.dataset import Recipe, build_dataset
from corecast.cpu.data.runs import read_runs, without_withdrawn
from corecast.sources.manifest import Entry

SPEED = ["600.perlbench_s", "602.gcc_s", "605.mcf_s", "620.omnetpp_s", "623.xalancbmk_s"]
SPEED += ["625.x264_s", "631.deepsjeng_s", "657.xz_s"]
HARDWARE = {
    "CPU Name": "Fictium Rack R100",
    "Nominal": "2400",
    "Enabled": "32 cores, 2 chips, 2 threads/core",
    "L3": "40 MB I+D on chip per chip",
    "Memory": "1 TB (16 x 64 GB 2Rx4 PC5-4800B-R)",
}


def speed_run(scale=1.0):
    """Each workload's selected seconds and ratio."""
    return {name: (scale * (200.41 + 31 * n), (8.123 + n) / scale) for n, name in enumerate(SPEED)}


def spec_csv(run, valid=1, column="Threads", copies=32, software="", **hardware):
    header = f'Benchmark,"Base # {column}","Base Run Time","Base Ratio","Base Selected"'
    return "\n".join(
        [
            f'valid,{valid}\n\n"Full Results Table"\n\n{header}',
            *(f"{name},32,999,1.5,0,S" for name in run),
            f'\n"Selected Results Table"\n\n{header}',
            *(
                f"{name},{copies},{time},{ratio},1,S,32,1,99,1,S"
                for name, (time, ratio) in run.items()
            ),
            '"Hardware avail:",Mar-2023\nHARDWARE',
            *(f'"{label}","{value}"' for label, value in (HARDWARE | hardware).items()),
            f"SOFTWARE\n{software}",
        ]
    )


def spec_text(run, title="SPEC CPU(R)2017 Integer Speed Result", column="Threads"):
    def line(name, time, ratio):
        cells = [f"{value:.3g}" if isinstance(value, float) else value for value in (time, ratio)]
        return f"{name:<16} {32:>6} {cells[0]:>10} {cells[1]:>10}  *   32   1   99  *"

    return "\n".join(
        [
            f"          {title}\nBenchmarks  {column}  Run Time  Ratio\n{'=' * 80}",
            *(line(name, *values) for name, values in run.items()),
            "\n   HARDWARE\n   --------",
            *(f"{label:>20}: {value}" for label, value in HARDWARE.items()),
            "   SOFTWARE\n",
        ]
    )


def spec_html(iterations):
    """`iterations` has each workload's (seconds, ratio) pairs."""
    rows = [
        f'<tr><td class="bm"><a>{name}</a></td><td class="basecol copies">32</td>'
        + "".join(
            f'<td class="basecol time">{time}</td><td class="basecol ratio">{ratio}</td>'
            for time, ratio in pairs
        )
        + '<td class="peakcol time">1</td><td class="peakcol ratio">99</td></tr>'
        for name, pairs in iterations.items()
    ]
    fields = "".join(f"<tr><th>{key}:</th><td>{value}</td></tr>" for key, value in HARDWARE.items())
    return (
        "<html><head><title>CPU2017 Integer Speed Result: Fictium</title></head><body>"
        f"<table>{fields}</table><table>{''.join(rows)}</table></body></html>"
    )


def spec_dump(rows, extra=""):
    """`rows` are (benchmark, CPU, base result, id, and a cell for each `extra` heading)."""
    header = 'Benchmark,"Hardware Vendor\t","Base Result","# Cores","# Chips ",'
    header += '"# Enabled Threads Per Core","Processor ","Processor MHz",Memory,Disclosure'
    lines = [
        f'{kind},Fictium,{base},32,2,2,{cpu},2400,"1 TB (16 x 64 GB)",'
        f'"<A HREF=""/cpu2017-20240101-{number:05}.html"">HTML</A>"'
        + "".join(f",{c}" for c in more)
        for kind, cpu, base, number, *more in rows
    ]
    return "\n".join([header + extra, *lines])


def geekbench_json(name, cpuid, topology=(1, 4, 8), clock="2.60 GHz", version=6, score=1000):
    values = {7: cpuid, 8: name, 9: "A Wrong Guess 9999", 15: clock, 23: "16.0 MB", 29: "15.3 GB"}
    values |= dict(zip((14, 13, 12), topology, strict=True))
    sections = [
        {"name": mode, "workloads": [{"name": "Toy", "score": score * factor, "valid": 1}]}
        for mode, factor in (("Single-Core", 1), ("Multi-Core", topology[1]))
    ]
    metrics = [{"id": id, "value": str(value)} for id, value in values.items()]
    return json.dumps(
        {"version": f"Geekbench {version}.1.0 Pro", "metrics": metrics, "sections": sections}
    )


def entries(folder, files):
    """Write the files, given as name and text, and list them."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [Entry(str(folder / name), name, "", "") for name in files]


def suite_of(files, catalogs=(), **recipe):
    """The measurements and the audit of a suite, from manifest entries."""
    listed, _ = build_catalog(catalogs, Audit(CATALOGS), 2011)
    audit = Audit("toy")
    rows, withdrawn = read_runs(files, audit)
    rows = without_withdrawn(rows, withdrawn, audit)
    return build_dataset(rows, listed, Recipe("toy", 2011, **recipe), audit), audit.table()
