"""A suite's workloads: the spread and the noise of each, and its place among the others."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from corecast.cpu.study.analysis import WORKLOADS

_CLUSTERS = 3
"""As in the paper."""


def workloads(suite: pd.DataFrame, seed: int) -> pd.DataFrame:
    table = suite.groupby("workload").agg(
        parallel=("parallel", "first"),
        configurations=("runtime", "size"),
        mean=("relative_runtime", "mean"),
        sd=("relative_runtime", "std"),
        resubmitted=("spread", "count"),
        noise=("spread", "mean"),
    )
    return table.join(_workload_map(suite, seed)).reset_index()


def _workload_map(suite: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The paper's PCA and k-means, on the configurations that ran nearly every workload."""
    matrix = suite.pivot(index="workload", columns="configuration", values="relative_runtime")
    matrix = matrix.loc[:, matrix.count() >= 0.9 * matrix.count().max()]
    matrix = matrix.fillna(matrix.mean())
    distinct = len(matrix.drop_duplicates())
    if distinct < 3 or matrix.shape[1] < 2:
        return pd.DataFrame(columns=list(WORKLOADS)[list(WORKLOADS).index("pc1") :], dtype=float)
    pca = PCA(2, svd_solver="full")
    points = pca.fit_transform(matrix.to_numpy())
    means = KMeans(min(_CLUSTERS, distinct - 1), n_init=20, random_state=seed).fit(points)
    # A workload alone in its cluster is the greatest outlier, not a centre at distance 0.
    centres = means.cluster_centers_[np.bincount(means.labels_) > 1]
    distances = np.linalg.norm(points[:, None] - centres, axis=2)
    nearest = distances.argmin(axis=1)
    columns = {
        "pc1": points[:, 0],
        "pc2": points[:, 1],
        "variance_explained": pca.explained_variance_ratio_.sum(),
        "cluster": nearest,
        "centroid_pc1": centres[nearest, 0],
        "centroid_pc2": centres[nearest, 1],
        "outlier_distance": distances.min(axis=1),
    }
    return pd.DataFrame(columns, index=matrix.index)
