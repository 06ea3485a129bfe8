"""Every CPU figure, each from a stored table."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import pandas as pd

from corecast.report import data_figures, study_figures
from corecast.report.style import Captioned
from corecast.tables import read_table

_BY_SUITE: list[tuple[Callable[..., Iterator[Captioned]], list[str]]] = [
    (data_figures.generations, ["generations"]),
    (data_figures.composition, ["composition"]),
    (data_figures.workloads, ["workloads"]),
    (data_figures.linear_weights, ["linear_weights"]),
    (study_figures.held_out_cpus, ["accuracy"]),
    (study_figures.new_workloads, ["accuracy"]),
    (study_figures.outliers, ["outliers"]),
    (study_figures.top_k, ["ranking", "weight_sweep"]),
    (study_figures.top_3_by_workload, ["ranking_by_split"]),
]


def cpu_figures(folder: Path) -> Iterator[Captioned]:
    """Those of one suite are named SUITE--FIGURE."""

    @cache
    def table(name: str) -> pd.DataFrame:
        return read_table(folder / f"{name}.parquet")

    yield from data_figures.releases(table("releases"))
    yield from data_figures.suite_ranks(table("suite_ranks"), table("footrule"))
    for suite in table("workloads")["suite"].unique():
        for draw, names in _BY_SUITE:
            tables = [table(name)[table(name)["suite"] == suite] for name in names]
            for item in draw(*tables) if len(tables[0]) else ():
                yield Captioned(f"{suite}--{item.name}", f"{suite}: {item.caption}", item.figure)
