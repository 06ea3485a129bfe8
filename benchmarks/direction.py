"""How often `rank` asks for the direction of real programs' results: as they are, and reversed.

python benchmarks/direction.py results/public
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from corecast.cpu.advice.direction import check_against_known_speeds
from corecast.cpu.advice.repeats import average_repeats
from corecast.cpu.advice.store import load_advisor
from corecast.errors import InputError
from corecast.readers.measurements.signs import BY_WORD

DRAWS = 3


def main(results: Path) -> None:
    market, rng, rows = load_advisor(results / "advisor").market, np.random.default_rng(0), []
    for column in np.flatnonzero(market.real_programs() & (market.workloads["machines"] >= 40)):
        own = market.results[market.results["column"] == column]
        for count in np.repeat([2, 3, 5, 10], DRAWS):
            some = own.sample(count, random_state=rng)
            machines = market.machines(some["row"].to_numpy(), some)
            noise = average_repeats(pd.Series(range(count)), np.zeros(count))["noise"].to_numpy()
            runs = machines.assign(workload="", file="", sign=BY_WORD, better=1, noise=noise)
            for name, way in (("as they are", 1), ("reversed", -1)):
                try:
                    speeds = way * some["log_speed"].to_numpy()
                    check_against_known_speeds(market, runs.assign(log_speed=speeds))
                    rows.append((count, name, False))
                except InputError:
                    rows.append((count, name, True))
    table = pd.DataFrame(rows, columns=["machines", "results", "asked"])
    print(table.pivot_table("asked", "machines", "results").map("{:.1%}".format))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
