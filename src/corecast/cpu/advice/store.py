"""An advisor on disk: JSON, Parquet and plain NumPy arrays, never pickle.

Each market, `cpus` or `cloud`, has three tables and the arrays named below. Changing one of them,
or what a feature means, needs a new FORMAT and a migration. A model can always be fitted anew from
its `results`, which is how format 1 opens.
"""

import hashlib
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.cloud_market import CloudMarket
from corecast.cpu.advice.cpu_market import CPUS, CpuMarket
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import RESULTS, WORKLOADS, Market
from corecast.cpu.advice.model.fitted import Products, WorkloadFits
from corecast.cpu.data.schemas import INSTANCES
from corecast.errors import InputError
from corecast.outputs import WriteError, atomic, write_text
from corecast.tables import read_table, write_table

FORMAT = 2
INDEX = "advisor.json"
_UPGRADED = "format-2"
"""The folder inside an older advisor that keeps its migrated copy."""
# The stored names of a market's arrays, and the fields that hold them.
_OF_PRODUCTS = {
    "traits": "traits",
    "trait_variance": "variance",
    "dispersion": "dispersion",
    "covariates": "covariates",
    "vendor": "vendor",
    "family": "family",
}
_OF_WORKLOADS = {
    "intercept": "intercept",
    "coefficients": "theta",
    "coefficient_covariance": "theta_covariance",
    "mean_features": "centre",
    "noise": "noise",
    "prior_weight": "weight",
    "scaling_class": "scaling_class",
    "class_mean": "class_mean",
    "class_covariance": "class_covariance",
}
_PARTS = ("", ".workloads", ".results")
_TABLES = {"cpus": CPUS, "cloud": INSTANCES}


class DamagedError(InputError):
    """Its remedy depends on the study that the advisor came from, so the caller adds that."""


def save_advisor(advisor: Advisor, folder: Path) -> None:
    markets: dict[str, Market] = {"cpus": advisor.cpus}
    markets |= {"cloud": advisor.cloud} if advisor.cloud else {}
    arrays: dict[str, Any] = {}
    for name, market in markets.items():
        write_table(market.table, folder / f"{name}.parquet", _TABLES[name])
        write_table(market.workloads, folder / f"{name}.workloads.parquet", WORKLOADS)
        write_table(market.results, folder / f"{name}.results.parquet", RESULTS)
        for part, fields in ((market.products, _OF_PRODUCTS), (market.fits, _OF_WORKLOADS)):
            arrays |= {f"{name}.{key}": getattr(part, field) for key, field in fields.items()}
    with atomic(folder / "arrays.npz") as partial, Path(partial).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    # Last, so that a folder without it is plainly unfinished.
    index = {"format": FORMAT, "synthetic": advisor.synthetic, "markets": list(markets)}
    index |= {"built_from": advisor.built_from}
    write_text(folder / INDEX, json.dumps(index | {"sha256": _digest(folder, index)}))


def load_advisor(folder: Path) -> Advisor:
    try:
        index = json.loads((folder / INDEX).read_text(encoding="utf-8"))
        if index["format"] > FORMAT:
            raise InputError(f"{folder}: written by a newer corecast. Upgrade corecast to open it.")
        if index["format"] == 1:
            return replace(
                _migrated(folder, index["advisor"]["fields"]["synthetic"]), migrated=True
            )
        if index.pop("sha256") != _digest(folder, index):
            raise ValueError("the files are not as they were written")
        with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
            cpus = CpuMarket(*_parts(folder, "cpus", arrays))
            has_cloud = "cloud" in index["markets"]
            cloud = CloudMarket(*_parts(folder, "cloud", arrays)) if has_cloud else None
        return Advisor(cpus, cloud, index["synthetic"], built_from=index["built_from"])
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise DamagedError(f"{folder}: the model is damaged.") from error


def _digest(folder: Path, index: dict[str, Any]) -> str:
    """Of the index and all other files. Parquet has no checksums, and reads damage as numbers."""
    digest = hashlib.sha256(json.dumps(index, sort_keys=True).encode())
    tables = (f"{market}{part}.parquet" for market in index["markets"] for part in _PARTS)
    for name in ("arrays.npz", *tables):
        digest.update((folder / name).read_bytes())
    return digest.hexdigest()


def _parts(
    folder: Path, name: str, arrays: Any
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, Products, WorkloadFits]:
    table, workloads, results = (read_table(folder / f"{name}{part}.parquet") for part in _PARTS)
    products, fits = (
        {field: arrays[f"{name}.{key}"] for key, field in fields.items()}
        for fields in (_OF_PRODUCTS, _OF_WORKLOADS)
    )
    return table, workloads, results, Products(**products), WorkloadFits(**fits)


def _migrated(folder: Path, synthetic: bool) -> Advisor:
    """Format 1 holds every result that it was fitted to. Its own files stay as they are."""
    with suppress(InputError):  # not migrated yet
        return load_advisor(folder / _UPGRADED)
    try:
        cpus, workloads, measured = (
            read_table(folder / f"{name}.parquet") for name in ("cpus", "workloads", "measured")
        )
    except InputError as error:
        raise ValueError(error) from error
    sizes = measured["configuration"].str.rsplit("/", n=3, expand=True).iloc[:, 1:]
    rows = measured.join(workloads, on="column").assign(runtime=np.exp(measured["value"]))
    rows[SIZE] = sizes.apply(pd.to_numeric, errors="coerce").to_numpy()
    kinds = cpus["price_usd"].notna().map({True: "list", False: None})
    market = CpuMarket.of_suites(cpus.assign(price_kind=kinds), [rows])
    with suppress(WriteError):  # a folder that cannot be written is migrated each time
        save_advisor(Advisor(market, None, synthetic), folder / _UPGRADED)
    return Advisor(market, None, synthetic)
