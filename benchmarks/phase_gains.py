"""The forecast of CPI against the paper's best pairs, and the representatives, on real traces.

uv run corecast run --preset public --cores 2 -- phases
uv run python benchmarks/phase_gains.py results/public [FURTHER_TRACE...]

The columns are: the CPI forecast's error over that of the paper's best classifier and window
predictor; the coverage of its 90% interval; and the error of the CPI that the representatives
give, as representatives.csv and as phases.csv lists them. Further traces get the paper's `dt` and
`svm`, but no `lstm`.
"""

import sys
from pathlib import Path

import pandas as pd

from corecast.phases.classifiers import PAPER_CLASSIFIERS
from corecast.phases.classify import label, label_table
from corecast.phases.explain.analysis import analyse
from corecast.phases.features import training_size
from corecast.phases.predictors.base import Protocol
from corecast.phases.samples import read_samples, select_samples
from corecast.phases.study.best import against_the_paper
from corecast.phases.study.cpi import cpi_scores
from corecast.phases.study.forecast import Forecaster
from corecast.tables import read_table

DEVELOPMENT = (
    *("facesim", "fluidanimate", "streamcluster", "ferret", "625.x264_s0", "600.perlbench_s0"),
    *("canneal", "502.gcc_r", "csv-wrf", "human-xz", "script-cumulative-508", "human-hybrid"),
)
"""The constants of `blend` were chosen on these."""


def scores_of(samples: pd.DataFrame) -> pd.DataFrame:
    rows = [cpi_scores(samples, Protocol.horizon)]
    for classifier in PAPER_CLASSIFIERS:
        labelling = label(samples, classifier, training_size(samples), None, 0)
        forecaster = Forecaster(samples, label_table(samples, labelling, labelling), Protocol())
        rows.append(forecaster.scores(["dt", "svm"]).assign(classifier=classifier))
    return pd.concat(rows).assign(trace="")


def measure(samples: pd.DataFrame, scores: pd.DataFrame) -> dict[str, float]:
    run = analyse(select_samples(samples.assign(interval=range(len(samples)))))
    whole, phases = (
        run.samples["cycles"].sum() / run.samples["instructions"].sum(),
        run.description.phases,
    )
    typical = run.labels["cpi"][phases["representative_interval"]].to_numpy()
    return {
        "error_ratio": against_the_paper(scores).mean(),
        "coverage": scores["coverage"].mean(),
        "representatives": abs(
            run.representatives["cpi"] @ run.representatives["weight"] / whole - 1
        ),
        "one_a_phase": abs(typical @ phases["instruction_share"] / whole - 1),
    }


def show(title: str, rows: dict[str, dict[str, float]]) -> None:
    table = pd.DataFrame(rows).T
    print(f"\n{title}\n{table.round(3).to_string()}")
    tuned = table.index.str.startswith(DEVELOPMENT)
    for name, part in {"development": table[tuned], "other": table[~tuned], "all": table}.items():
        print(f"\n{len(part)} traces: {name}")
        print(part.agg(["median", "mean", "min", "max"]).round(3).to_string(header=False))


if __name__ == "__main__":
    folder, rows = Path(sys.argv[1], "phases"), {}
    for trace, scores in read_table(folder / "predictors.parquet").groupby("trace"):
        rows[trace] = measure(read_table(folder / f"by_trace/{trace}/samples.parquet"), scores)
    show("The study's traces", rows)
    further = {Path(path).name: read_samples(path, path).samples for path in sys.argv[2:]}
    if rows := {name: measure(s, scores_of(s)) for name, s in further.items() if len(s)}:
        show("Further traces", rows)
