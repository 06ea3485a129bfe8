"""What buyers do without corecast. Each guesses the log speed of some machines from others'."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from corecast.cpu.advice.market import Market

Baseline = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def with_marker_scores(market: Market, machines: pd.DataFrame) -> pd.DataFrame:
    """The machines that have published `single` and `multi` log scores: PassMark's, if at hand."""
    scores = {}
    for column, workload in market.workloads[market.workloads["marker"]].iterrows():
        results = market.results[market.results["column"] == column]
        key = "configuration" if workload["parallel"] else "row"
        names = market.machines(results["row"].to_numpy(), results)[key].to_numpy()
        score = machines[key].map(results["log_speed"].groupby(names).median())
        scores["multi" if workload["parallel"] else "single"] = score
    either = next(iter(scores.values()))
    machines = machines.assign(**{name: scores.get(name, either) for name in ("single", "multi")})
    return machines.dropna(subset=["single", "multi"])


def spreadsheet(given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    """The blend of both scores, in tenths, whose residuals spread least, plus their median."""
    share = np.linspace(0, 1, 11)
    own, others = (
        np.outer(m["multi"], share) + np.outer(m["single"], 1 - share) for m in (given, rest)
    )
    residuals = given["log_speed"].to_numpy()[:, None] - own
    best = residuals.std(axis=0).argmin()
    return others[:, best] + np.median(residuals[:, best])


def cores_times_clock(given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    def product(machines: pd.DataFrame) -> pd.Series:
        return np.log(
            machines["enabled_cores"] * machines["turbo_ghz"].fillna(machines["base_ghz"])
        )

    return _shifted(given, product(given), product(rest))


def equal_vcpus(given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    return _shifted(given, np.log(given["vcpus"]), np.log(rest["vcpus"]))


def ratio(score: str, given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    return _shifted(given, given[score], rest[score])


def amdahl(given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    """With the serial share that fits best, by least squares in logs."""
    serial, unit = np.r_[0, np.geomspace(1e-4, 1, 200)], given["enabled_threads"].min()
    own, others = (
        -np.log(serial + np.outer(unit / m["enabled_threads"], 1 - serial)) for m in (given, rest)
    )
    residuals = given["log_speed"].to_numpy()[:, None] - own
    best = residuals.std(axis=0).argmin()
    return others[:, best] + residuals[:, best].mean()


def cpu_mark_line(given: pd.DataFrame, rest: pd.DataFrame) -> np.ndarray:
    """Least squares, in logs."""
    x, y = given["multi"] - given["multi"].mean(), given["log_speed"]
    slope = x @ (y - y.mean()) / (x @ x + 1e-12)
    return (y.mean() + slope * (rest["multi"] - given["multi"].mean())).to_numpy()


def _shifted(given: pd.DataFrame, own: pd.Series, others: pd.Series) -> np.ndarray:
    guess = others + (given["log_speed"] - own).median()
    return guess.fillna(given["log_speed"].median()).to_numpy(float)


FOR_CPUS: dict[str, Baseline] = {"spreadsheet": spreadsheet, "cores times clock": cores_times_clock}
FOR_INSTANCES: dict[str, Baseline] = {
    "spreadsheet": spreadsheet,
    "line through CPU Mark": cpu_mark_line,
    "equal vCPUs": equal_vcpus,
}
