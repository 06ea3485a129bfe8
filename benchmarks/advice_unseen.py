"""`rank` against the spreadsheet on a chart that is no source, such as Cinebench's.

    python benchmarks/advice_unseen.py results/public CHART.json...

A chart is a JSON list of {"nameDetail": CPU, "mark": score}.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from corecast import api
from corecast.cpu.advice import baselines
from corecast.cpu.advice.placing import placed
from corecast.cpu.advice.store import load_advisor

DRAWS = 100


def main(results: Path, chart: Path) -> None:
    market, rng = load_advisor(results / "advisor").market, np.random.default_rng(0)
    scores = pd.read_json(chart)
    scores = scores[[len(market.cpu_index.matches(name)) == 1 for name in scores["nameDetail"]]]
    machines = placed(market, pd.DataFrame({"cpu": scores["nameDetail"]}), [])
    machines = machines.assign(log_speed=np.log(scores["mark"].to_numpy())).drop_duplicates("cpu")
    machines, trials = baselines.with_marker_scores(market, machines), []
    for count in (3, 5, 10):
        for _ in range(DRAWS):
            order = machines.iloc[rng.permutation(len(machines))]
            given, rest = order[:count], order[count:]
            runs = pd.DataFrame({"cpu": given["cpu"], "score": np.exp(given["log_speed"])})
            table = api.rank(runs, candidates=rest[["cpu"]], results=results).set_index("cpu")
            truth = rest["log_speed"].to_numpy()
            estimate, low, high = np.log(
                table.loc[rest["cpu"], ["estimate", "low", "high"]]
            ).T.values
            trials.append(
                {
                    "n": count,
                    "rank": np.median(np.abs(estimate - truth)),
                    "spreadsheet": np.median(np.abs(baselines.spreadsheet(given, rest) - truth)),
                    "coverage": ((low <= truth) & (truth <= high)).mean(),
                    "width": np.exp(np.median(high - low)),
                }
            )
    means = pd.DataFrame(trials).groupby("n").mean()
    print(f"{chart.name}: {len(machines)} CPUs, {DRAWS} draws")
    print(means.assign(ratio=means["rank"] / means["spreadsheet"]).round(3))


if __name__ == "__main__":
    for path in sys.argv[2:]:
        main(Path(sys.argv[1]), Path(path))
