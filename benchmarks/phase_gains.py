"""`jump` against `gmm`, and `rhythm` against the paper's window predictors, on the public traces.

uv run snakemake --cores 2 --configfile config/public.yaml -- results/public/phases/traces.csv
uv run python benchmarks/phase_gains.py results/public

The predictors get the same 4-phase GMM labels and the default caps, not those of public.yaml.
"""

import sys
from pathlib import Path

import pandas as pd

from corecast.phases.classify import label, label_table
from corecast.phases.features import cpi_of, training_size
from corecast.phases.metrics import ccov, mean_duration
from corecast.phases.predictors import PAPER_WINDOW
from corecast.phases.predictors.base import Protocol
from corecast.phases.study.best import geometric_mean
from corecast.phases.study.forecast import Forecaster
from corecast.tables import read_table

DEVELOPMENT = (
    *("facesim", "fluidanimate", "streamcluster"),
    *("ferret", "625.x264_s0", "600.perlbench_s0"),
)
"""The constants of `jump` and `rhythm` were chosen on the training parts of these."""
RATIOS = ["duration_ratio", "ccov_ratio", "error_ratio"]


def compare(samples: pd.DataFrame) -> dict[str, float]:
    row = {}
    for classifier in ("gmm", "jump"):
        labels = label(samples, classifier, len(samples), None, 0).labels
        row[f"{classifier}_duration"] = mean_duration(labels)
        row[f"{classifier}_ccov"] = ccov(cpi_of(samples), labels)
    four = label(samples, "gmm", training_size(samples), 4, 0)
    forecaster = Forecaster(samples, label_table(samples, four, four), Protocol())
    scores = forecaster.scores(["last_value", *PAPER_WINDOW, "rhythm"]).set_index("predictor")
    errors = 1 - scores["accuracy"]
    # One miss is added to both sides, so that a faultless forecast has a ratio.
    one = 1 / (scores.loc["last_value", "tested_on"] * Protocol.horizon)
    return {
        **row,
        "duration_ratio": row["jump_duration"] / row["gmm_duration"],
        "ccov_ratio": row["jump_ccov"] / row["gmm_ccov"],
        **errors,
        "paper_best": errors[list(PAPER_WINDOW)].min(),
        "error_ratio": (errors["rhythm"] + one) / (errors[list(PAPER_WINDOW)].min() + one),
    }


if __name__ == "__main__":
    rows = {}
    for path in sorted(Path(sys.argv[1]).glob("phases/by_trace/*/samples.parquet")):
        if len(samples := read_table(path)):
            print(path.parent.name, file=sys.stderr)
            rows[path.parent.name] = compare(samples)
    table = pd.DataFrame(rows).T
    for tuned, part in table.groupby(table.index.isin(DEVELOPMENT)):
        summary = {"geometric mean": part[RATIOS].agg(geometric_mean), "median": part.median()}
        summary["mean"] = part.mean()
        print("\nDevelopment traces" if tuned else "\nOther traces")
        print(pd.concat([part, pd.DataFrame(summary).T]).round(4).to_string(na_rep=""))
