"""What a suite's data says before any prediction: its CPUs, their spread and its outliers."""

import numpy as np
import pandas as pd

from corecast.cpu.data.comparable import comparable
from corecast.cpu.models.linear import LinearModel
from corecast.cpu.study.cases import known
from corecast.tables import Schema

RELEASES: Schema = {"vendor": str, "microarchitecture": str, "year": int, "cpus": int}
COMPOSITION: Schema = {"suite": str, "microarchitecture": str, "generation": int}
COMPOSITION |= {"segment": str, "cpus": int}
GENERATIONS: Schema = {"suite": str, "microarchitecture": str, "generation": int}
GENERATIONS |= {"cpus": int, "mean": float, "sd": float, "basis": str}
WORKLOADS: Schema = {
    "suite": str,
    "workload": str,
    "parallel": bool,
    "configurations": int,
    "mean": float,  # of relative runtime over configurations, as is sd
    "sd": float,
    "resubmitted": int,  # configurations with more than one submission
    "noise": float,  # their mean of standard deviation over mean
    "pc1": float,
    "pc2": float,
    "variance_explained": float,  # by the two components together
    "cluster": int,
    "centroid_pc1": float,
    "centroid_pc2": float,
    "outlier_distance": float,
}
OUTLIERS: Schema = {"suite": str, "model": str, "n_measured": int, "workload": str}
OUTLIERS |= {"outlier_distance": float, "mae": float, "pearson": float}
# A weight is the change in relative runtime for one standard deviation, or for yes against no.
LINEAR_WEIGHTS: Schema = {"suite": str, "feature": str, "weight": float}
BY_SUITE = {
    "composition": COMPOSITION,
    "generations": GENERATIONS,
    "workloads": WORKLOADS,
    "linear_weights": LINEAR_WEIGHTS,
}


def releases(catalog: pd.DataFrame) -> pd.DataFrame:
    dated = catalog.dropna(subset="launch_year")
    dated = dated.assign(year=np.floor(dated["launch_year"]))
    return dated.groupby(["vendor", "microarchitecture", "year"]).size().reset_index(name="cpus")


def composition(suite: pd.DataFrame) -> pd.DataFrame:
    cpus = suite.drop_duplicates("cpu").fillna({"segment": "unknown"})
    return cpus.groupby(["microarchitecture", "segment"], as_index=False).agg(
        generation=("generation", "first"), cpus=("cpu", "size")
    )


def generations(suite: pd.DataFrame) -> pd.DataFrame:
    """The spread of the CPUs' mean relative runtimes within each microarchitecture."""
    basis = comparable(suite)
    cpus = suite.drop_duplicates("cpu").set_index("cpu").assign(score=basis.scores())
    table = (
        cpus.dropna(subset="score")
        .groupby("microarchitecture", as_index=False)
        .agg(
            generation=("generation", "first"),
            cpus=("score", "size"),
            mean=("score", "mean"),
            sd=("score", "std"),
        )
    )
    return table.assign(basis=basis.description)


def linear_weights(suite: pd.DataFrame, l1: float) -> pd.DataFrame:
    model = LinearModel(l1=l1).fit(*known(suite))
    return pd.DataFrame({"feature": model.encoder_.machine_features, "weight": model.coef_})


def outliers(workload_table: pd.DataFrame, accuracy: pd.DataFrame) -> pd.DataFrame:
    """Each workload's outlier distance beside its case 2 error, and their correlation."""
    keys = ["suite", "model", "n_measured"]
    errors = accuracy[accuracy["case"] == "new_workload"].rename(columns={"group": "workload"})
    table = errors.groupby([*keys, "workload"], as_index=False)["mae"].mean()
    table = table.merge(workload_table[["suite", "workload", "outlier_distance"]]).dropna()
    table["pearson"] = np.nan
    for _, rows in table.groupby(keys):
        if len(rows) > 2 and rows["outlier_distance"].nunique() > 1:
            table.loc[rows.index, "pearson"] = rows["mae"].corr(rows["outlier_distance"])
    return table
