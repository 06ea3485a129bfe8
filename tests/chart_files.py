"""Synthetic files in the layouts of the public charts. All values are made up."""

import json


def passmark(*rows):
    usual = {"price": "NA", "cpumark": "10,000", "thread": "2,000", "tdp": "NA", "cat": "Desktop"}
    usual |= {"date": "Feb 2024", "speed": "3000", "turbo": "NA", "cpuCount": 1, "cores": "8"}
    usual |= {"logicals": "2", "secondaryCores": 0, "secondaryLogicals": 0, "samples": "50"}
    return json.dumps({"data": [usual | row for row in rows]})


def geekbench_chart(*rows):
    usual = {"samples": 7, "score": 1000, "multicore_score": 5000, "family": "", "frequency": 3}
    usual |= {"boost_frequency": 4, "cores": 8, "efficiency_cores": None, "threads": 16}
    return json.dumps({row["name"]: usual | row for row in rows})


def nanoreview(name, cores=12, physics="500 Frames/sec"):
    sections = {
        "cinebench": {"r23": "12345"},
        "passmark": {"physics": physics, "integer_math": "-"},
        "geekbench_v6": {"ray_tracing": "2.5 Mpixels/sec"},
        "performance_per_watt": {"blender_watt": "0.5 PPW"},
        "general": {"released": "August 9, 2023", "type": "Laptop", "instruction_set": "ARMv8"},
        "cpu": {"total_cores": str(cores), "p_cores": str(cores - 4), "e_cores": "4"}
        | {"total_threads": str(cores), "base_frequency_p": "3.3 GHz"},
        "package": {"tdp_pl1": "10-40 W  (configurable)"},
        "memory_support": {"memory_types": "- LPDDR5-6000", "max_memory_bandwidth": "99.5 GB/s"},
    }
    benchmarks = {section: {"metrics": metrics} for section, metrics in sections.items()}
    return json.dumps({"1": {"name": name, "nanoreview_score": "1", "benchmarks": benchmarks}})


def openbenchmarking(**tests):
    """Each test is a list of (name, value), the fastest first."""
    lines = [",idproc,descproc,percentile,nbproc,perf,sys"]
    for test, rows in tests.items():
        for at, (name, value) in enumerate(rows):
            lines.append(f"0,/s/x,{name},{99 - at}th,4,{value},pts-{test.replace('_', '-')}")
    return "\n".join(lines)
