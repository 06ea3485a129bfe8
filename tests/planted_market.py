"""A few invented machines whose speeds are planted in place of a model's estimates.

A run takes 360 s at a speed of 1, and speed grows with the threads. Only bee.4x is uncertain: in
one draw of ten it is half as fast, and in one twice.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from corecast.cpu.advice.answers import Unit
from corecast.cpu.advice.market import OFFERS, Market
from corecast.cpu.advice.measured import Measured
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.speeds import Speeds
from corecast.readers.cloud.prices.table import PRICES
from corecast.tables import conform

# A speed, a provider, dollars for an hour, and the runs on which the speed rests.
INSTANCES = {
    "ant.4x": (1, "north", 0.2, 9),
    "bee.4x": (2, "north", 0.3, 1),
    "cat.4x": (4, "north", 1.0, 0),
    "dog.4x": (5, "south", 0.4, 9),
    "gnu-flex.4x": (0.5, "north", 0.01, 9),
    "gpu.4x": (0.4, "north", 2.0, 9),
    "hen.4x": (0.8, "north", np.nan, 9),
}
# A speed, dollars and watts. The platform adds $2,500 and 150 W, and has 64 GB.
CPUS = {"Q1": (1, 1100, 50), "Q2": (4, 4700, 850), "Q3": (2, np.nan, 100)}
SPEEDS = {name: facts[0] for name, facts in (INSTANCES | CPUS).items()}


class PlantedMarket(Market):
    def design(self, machines):
        return machines


def planted_market():
    rented = pd.DataFrame(
        [(name, *facts[1:3]) for name, facts in INSTANCES.items()],
        columns=["instance", "provider", "price_usd_per_hour"],
    ).assign(cpu="Host", cores=2, threads=4, vcpus=4, memory_gb=16, architecture="x86_64")
    rented.loc[1, "architecture"] = "arm64"
    rented = rented.assign(burstable=rented.index == 4, gpu=rented.index == 5, bare_metal=False)
    terms = {"price_kind": "on-demand", "price_region": "here"}
    rented = rented.assign(**pd.DataFrame(terms, rented.dropna().index))
    bought = pd.DataFrame(
        [(name, *facts[1:]) for name, facts in CPUS.items()], columns=["cpu", "price_usd", "load_w"]
    ).assign(vendor="AMD", segment="server", cores=4, threads=8, max_sockets=2, price_kind="street")
    table = pd.concat([rented, bought], ignore_index=True)
    table = table.assign(candidate=True, in_catalog=True, product=table.index, launch_year=2030)
    samples = [facts[3] for facts in INSTANCES.values()] + [9] * len(CPUS)
    results = pd.DataFrame({"row": table.index, "column": 0, "samples": samples})
    prices = conform(rented.dropna(), PRICES)
    return PlantedMarket(conform(table, OFFERS), None, results, None, None, prices=prices)


def true_log_speed(machines):
    speed = machines["instance"].fillna(machines["cpu"]).map(SPEEDS)
    return np.log(speed * machines["enabled_threads"] / machines["threads"] / 360).to_numpy(float)


def speeds_on(machines):
    doubt = np.log(2) * (machines["instance"] == "bee.4x").to_numpy()[:, None]
    middle = true_log_speed(machines)[:, None]
    return Speeds(middle + doubt * [0, -1, 1], middle + doubt * [-1, *[0] * 8, 1])


WORKLOAD = SimpleNamespace(
    speeds=speeds_on,
    objection=None,
    posterior=SimpleNamespace(chance_of_scaling=0.75),
    left_out={"model": pd.Series(np.log([1.1, 1 / 1.1]))},
    resembles=lambda: pd.DataFrame({"workload": ["paint"]}),
)


class PlantedRuns(Measured):
    def workload(self, market, likeness):
        assert market is not None
        return SimpleNamespace(**vars(WORKLOAD), likeness=likeness)

    def findings(self, workload, of_scaling):
        return [("findings", workload.likeness, of_scaling)]


def machines_called(market, names, sockets=1, threads=np.nan):
    rows = np.array([market.rows[name] for name in names.split()])
    sizes = {"sockets": sockets, "enabled_cores": np.nan, "enabled_threads": threads}
    return market.machines(rows, pd.DataFrame(sizes, rows))


def runs_on(market, names, **sizes):
    machines = machines_called(market, names, **sizes)
    machines = machines.assign(log_speed=true_log_speed(machines), busy=np.nan, spread=False)
    return PlantedRuns(machines, Unit("seconds", True, 1))


def question_on(market, names, today=None, rows=(), **asked):
    """For runs on these machines, by dollar. `rows` has further columns of `today`'s machines."""
    measured = runs_on(market, names)
    if today:
        terms = {"count": np.nan, "region": None, "pricing": None, "where": "row 1"} | dict(rows)
        current = machines_called(market, today).assign(**terms)
        asked |= {"current": current.astype({"region": str, "pricing": str}), "by_month": True}
    usual = {"measured": measured, "likeness": None, "cloud": names[0] != "Q", "by": "dollar"}
    return Question(**usual | asked)


def of_kind(remarks, *kinds):
    return [remark for remark in remarks if isinstance(remark, kinds)]
