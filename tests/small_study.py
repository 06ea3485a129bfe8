"""A small study on a user's own files, and ways to look at its results."""

import re

import pandas as pd

from corecast.example import write_example

HOSTILE_CPU = "Fictium <img src=x onerror=document.title=1> X9000"
HOSTILE_TRACE = "<img src=x onerror=document.title=1> $a$"

CONFIG = {
    "name": "small",
    "cpu": {
        "catalogs": ["catalog.csv"],
        "suites": [
            {"name": "server", "files": ["server.csv"], "reference": "Fictium Desk D1400"},
            {"name": "desktop", "files": ["desktop.tsv"], "reference": "Fictium Desk D1400"},
        ],
        "cases": ["new_cpu"],
        "models": ["lr", "dnn", "gp"],
        "repetitions": 1,
        "advice_trials": 1,
        "dnn": {"epochs": 3, "jobs": 1},
    },
    "phases": {"traces": ["traces/*"], "classifiers": ["gmm"], "predictors": ["dt"]},
}
_FILES = {
    "catalog.csv": "catalog.csv",
    "server.csv": "server-results.csv",
    "desktop.tsv": "desktop-results.tsv",
    "traces/solver.csv": "traces/solver.csv",
    f"traces/{HOSTILE_TRACE}.dat": "traces/encoder.dat",
}


def write_files(folder):
    for name, example in _FILES.items():
        write_example(example, folder / name)


def with_cpu(**settings):
    return CONFIG | {"cpu": CONFIG["cpu"] | settings}


def planned_outputs(dry_run):
    """The first output of every job that a dry run lists, below results/NAME."""
    return set(
        re.findall(r"^ +output: results/[^/]+/([^,\n]+)", dry_run.stdout + dry_run.stderr, re.M)
    )


def assert_same_tables(one, other):
    """Every summary table, bit for bit. Only the time for a prediction may differ."""
    names = [path.relative_to(one) for path in one.glob("*/*.parquet") if path.stem != "timing"]
    assert len(names) > 10
    for name in names:
        tables = (pd.read_parquet(results / name) for results in (one, other))
        pd.testing.assert_frame_equal(*tables, check_exact=True, obj=str(name))
