import json

import pytest

from corecast.phases.features import events_of
from corecast.phases.samples import select_samples


def separated(time, cpu, counts, metrics, group="TopdownL1"):
    start = f"{time:.9f}," + (f"{cpu}," + "2," * cpu.startswith("S") if cpu else "")
    lines = [f"{start}{count},,{event},900,100.00,1.5,GHz" for event, count in counts.items()]
    lines.append(f"{start}900,100.00,,,,{group}")
    return lines + [f"{start},,,,,{value},%  {name}" for name, value in metrics.items()]


def human(time, cpu, counts, metrics, group="TopdownL1"):
    start = f"{time:16.9f} {cpu} " + "   2 " * cpu.startswith("S")
    lines = [f"{start}{count:18,}      {event}   #  1.5 GHz" for event, count in counts.items()]
    return lines + [
        f"{start}{'' if n else group:>30}   #  {value:6} %  {name}   (50.00%)"
        for n, (name, value) in enumerate(metrics.items())
    ]


def as_json(time, cpu, counts, metrics, group="TopdownL1", placed=True):
    key = "cpu" if cpu.startswith("CPU") else "core" if cpu.startswith("S") else "thread"
    start = {"interval": time} | ({key: cpu.removeprefix("CPU")} if cpu else {})
    rows = [start | {"counter-value": f"{n:f}", "event": event} for event, n in counts.items()]
    rows.append(start | {"event-runtime": 900, "metricgroup": group})
    for name, value in metrics.items():
        metric = {"metric-value": f"{value:f}", "metric-unit": f"%  {name}"}
        rows.append((start if placed else {}) | metric)
    return list(map(json.dumps, rows))


def json_without_times(*row, **options):
    return as_json(*row, **options, placed=False)


STYLES = pytest.mark.parametrize("style", [separated, human, as_json, json_without_times])
PAIR = {"cycles": 4000, "instructions": 5000}


@STYLES
@pytest.mark.usefixtures("small_batches")
def test_percentages_are_kept_as_they_are(read, style):
    shares = [{"tma_retiring": 30.5 + n, "tma_backend_bound": 12.0 - 4 * n} for n in range(5)]
    lines = [line for n, row in enumerate(shares) for line in style(n + 1.5, "", PAIR, row)]
    reading = read("\n".join(lines) + "\n")
    assert reading.table.loc[:, "cycles":].to_dict("records") == [PAIR | row for row in shares]
    assert reading.rejected == []


@STYLES
@pytest.mark.parametrize("unit", ["CPU{}", "S0-D0-C{}", "solver-1{}"])
def test_cpus_and_threads_are_weighted_by_their_cycles(read, style, unit):
    work = [(3000, 900, 20.0), (1000, 800, 60.0)] + [(4000, 1, 99.0)] * ("solver" not in unit)
    lines = [
        line
        for n, (c, i, share) in enumerate(work)
        for line in style(1.5, unit.format(n), {"cycles": c, "instructions": i}, {"tma_x": share})
    ]
    table = read("\n".join(lines) + "\n").table
    expected = {"cycles": 4000, "instructions": 1700, "tma_x": pytest.approx(30)}
    assert table.loc[0, "cycles":].to_dict() == expected


@STYLES
def test_core_types_are_weighted_by_their_cycles(read, style):
    counts = {"cpu_core/cycles/": 900, "cpu_atom/cycles/": 100}
    lines = style(1.5, "", counts, {"tma_retiring": 50.0}, group="TopdownL1 (cpu_core)")
    lines += style(1.5, "", {}, {"tma_retiring": 10.0}, group="TopdownL1 (cpu_atom)")
    assert read("\n".join(lines) + "\n").table["tma_retiring"].tolist() == pytest.approx([46])


def test_a_metric_beside_a_count_under_another_vendors_name(read):
    table = read("1.0,77,,ex_ret_ops,9,100.00,41.5,%  retiring\n").table
    assert table.loc[0, "ex_ret_ops":].to_dict() == {"ex_ret_ops": 77, "tma_retiring": 41.5}


def test_percentages_in_a_table_are_no_counts_and_no_features(read):
    text = "time,cpu,cycles,instructions,misses,tma_retiring\n" + "".join(
        f"{n},0,300,500,1,20\n{n},1,100,500,1,60\n" for n in range(1, 151)
    )
    samples = select_samples(read(text).table).samples
    assert set(samples["tma_retiring"]) == {30}
    assert events_of(samples) == ["misses"]


def test_amds_units_its_sibling_thread_and_its_second_level(read):
    metrics = ["2.5,%ops  bad_speculation", "30.0,%slots  smt_contention"]
    metrics.append("12.0,%slots  retiring_from_microcode")
    table = read("".join(f"1.0,7,,r{n},9,100.00,{text}\n" for n, text in enumerate(metrics))).table
    assert table.filter(like="tma_").iloc[0].to_dict() == {
        "tma_bad_speculation": 2.5,
        "tma_smt_contention": 30,
        "tma_retiring_from_microcode": 12,
    }
