"""An advisor on disk: JSON, Parquet and plain NumPy arrays, never pickle.

The market has four tables and the arrays named below. Changing one of them, or what a feature
means, needs a new FORMAT and a migration. A model can always be fitted anew from its `results`,
which is how the earlier formats open.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.machines import SIZE
from corecast.cpu.advice.market import KEY, OFFERS, RESULTS, WORKLOADS, Market
from corecast.cpu.advice.model.fitted import Products, WorkloadFits
from corecast.cpu.advice.siblings import processes_of
from corecast.cpu.data.schemas import INSTANCES
from corecast.cpu.models.gaussian.features import FeatureSpace, Points
from corecast.cpu.models.gaussian.kernel import Kernel, Variances
from corecast.cpu.models.gaussian.regression import MultiOutputGP
from corecast.cpu.models.gaussian.suite import SuiteGP
from corecast.errors import InputError
from corecast.outputs import WriteError, atomic, write_text
from corecast.paths import file_digest
from corecast.readers.cloud.prices.table import PRICES
from corecast.tables import conform, read_table, write_table

FORMAT = 3
INDEX = "advisor.json"
_UPGRADED = f"format-{FORMAT}"
"""The folder inside an older advisor that keeps its migrated copy."""
# The stored names of the arrays, and the fields that hold them.
_OF_PRODUCTS = {name: name for name in ("traits", "dispersion", "covariates", "cores", "threads")}
_OF_PRODUCTS |= {name: name for name in ("vendor", "design", "line", "quirk", "is_host")}
_OF_PRODUCTS |= {"trait_variance": "variance"}
_OF_WORKLOADS = {
    name: name for name in ("intercept", "quirks", "profiles", "noise", "quirk_sd", "is_marker")
}
_OF_WORKLOADS |= {name: name for name in ("scaling_class", "class_mean", "class_covariance")}
_OF_WORKLOADS |= {"coefficients": "theta", "coefficient_covariance": "theta_covariance"}
_OF_WORKLOADS |= {"mean_features": "centre", "prior_weight": "weight"}
# Each Gaussian process has these, after its number and the part's name.
_OF_A_PROCESS = {
    "space": ("names", "centre", "scale", "covariance"),
    "kernel": ("variances", "length_scales"),
    "points": ("position", "missing", "cpu", "family"),
    "fit": (
        *("replicates", "targets", "centre", "spread"),
        *("calibration", "generation_variance", "slopes"),
    ),
}
_TABLES = {"offers": OFFERS, "workloads": WORKLOADS, "results": RESULTS, "prices": PRICES}
_PARTS_OF_FORMAT_2 = ("", ".workloads", ".results")


class DamagedError(InputError):
    """Its remedy depends on the study that the advisor came from, so the caller adds that."""


def save_advisor(advisor: Advisor, folder: Path) -> None:
    market, arrays = advisor.market, dict[str, Any](moves=advisor.market.moves)
    tables = market.table, market.workloads, market.results, market.prices
    for table, (name, schema) in zip(tables, _TABLES.items(), strict=True):
        write_table(table, folder / f"{name}.parquet", schema)
    for part, fields in ((market.products, _OF_PRODUCTS), (market.fits, _OF_WORKLOADS)):
        arrays |= {key: getattr(part, field) for key, field in fields.items()}
    arrays |= _arrays_of_processes(market)
    with atomic(folder / "arrays.npz") as partial, Path(partial).open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    # Last, so that a folder without it is plainly unfinished.
    index = {"format": FORMAT, "synthetic": advisor.synthetic, "built_from": advisor.built_from}
    write_text(folder / INDEX, json.dumps(index | {"sha256": _digest(folder, index)}))


def load_advisor(folder: Path) -> Advisor:
    try:
        index = json.loads((folder / INDEX).read_text(encoding="utf-8"))
        if index["format"] > FORMAT:
            raise InputError(f"{folder}: written by a newer corecast. Upgrade corecast to open it.")
        if index["format"] > 1 and index.pop("sha256") != _digest(folder, index):
            raise ValueError("the files are not as they were written")
        if index["format"] < FORMAT:
            return replace(_migrated(folder, index), migrated=True)
        table, workloads, results, prices = (
            read_table(folder / f"{name}.parquet") for name in _TABLES
        )
        with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
            products, fits = (
                {field: arrays[key] for key, field in fields.items()}
                for fields in (_OF_PRODUCTS, _OF_WORKLOADS)
            )
            moves, processes = arrays["moves"].tolist(), _processes(arrays, workloads["suite"])
        model = Products(**products), WorkloadFits(**fits)
        market = Market(table, workloads, results, *model, moves, processes, prices)
        return Advisor(market, index["synthetic"], built_from=index["built_from"])
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise DamagedError(f"{folder}: the model is damaged.") from error


def _arrays_of_processes(market: Market) -> dict[str, Any]:
    suites = market.workloads["suite"].unique()
    every = [one for suite in suites for one in processes_of(market, suite)]
    arrays: dict[str, Any] = {"processes": len(every)}
    for number, one in enumerate(every):
        (fit,), arrays[f"{number}.workloads"] = one.processes, one.workloads
        parts = one.space, fit.kernel, fit.points, fit
        for part, (name, fields) in zip(parts, _OF_A_PROCESS.items(), strict=True):
            arrays |= {f"{number}.{name}.{field}": getattr(part, field) for field in fields}
    return arrays


def _processes(arrays: Mapping[str, Any], suites: pd.Series) -> dict[str, list[SuiteGP]]:
    found: dict[str, list[SuiteGP]] = {suite: [] for suite in suites.unique()}
    for number in range(arrays["processes"]):
        space, kernel, points, fit = (
            {field: arrays[f"{number}.{name}.{field}"] for field in fields}
            for name, fields in _OF_A_PROCESS.items()
        )
        space["names"], columns = space["names"].tolist(), arrays[f"{number}.workloads"].tolist()
        kernel["variances"] = Variances(*kernel["variances"])
        process = MultiOutputGP(Kernel(**kernel), Points(**points), **fit)
        found[suites[columns[0]]].append(SuiteGP(FeatureSpace(**space), [process], columns))
    return found


def _digest(folder: Path, index: dict[str, Any]) -> str:
    """Of the index and all other files. Parquet has no checksums, and reads damage as numbers."""
    digest = hashlib.sha256(json.dumps(index, sort_keys=True).encode())
    tables = [market + part for market in index.get("markets", []) for part in _PARTS_OF_FORMAT_2]
    for name in ("arrays.npz", *(f"{table}.parquet" for table in tables or _TABLES)):
        digest.update((folder / name).read_bytes())
    return digest.hexdigest()


def _migrated(folder: Path, index: dict[str, Any]) -> Advisor:
    """An older advisor holds every result that it was fitted to. Its own files stay as they are."""
    # The copy is of this very advisor, and not of one that an older corecast has replaced since.
    origin = {"migrated_from": file_digest(folder / INDEX)}
    with suppress(InputError):  # not migrated yet
        copy = load_advisor(folder / _UPGRADED)
        if origin.items() <= copy.built_from.items():
            return copy
    try:
        market = (
            _from_format_1(folder)
            if index["format"] == 1
            else _from_format_2(folder, index["markets"])
        )
    except InputError as error:
        raise ValueError(error) from error
    synthetic = (index["advisor"]["fields"] if index["format"] == 1 else index)["synthetic"]
    advisor = Advisor(market, synthetic, built_from=index.get("built_from", {}) | origin)
    with suppress(WriteError):  # a folder that cannot be written is migrated each time
        save_advisor(advisor, folder / _UPGRADED)
    return advisor


def _from_format_1(folder: Path) -> Market:
    from corecast.cpu.advice.building import market_of

    cpus, workloads, measured = (
        read_table(folder / f"{name}.parquet") for name in ("cpus", "workloads", "measured")
    )
    sizes = measured["configuration"].str.rsplit("/", n=3, expand=True).iloc[:, 1:]
    rows = measured.join(workloads, on="column").assign(runtime=np.exp(measured["value"]))
    rows[SIZE] = sizes.apply(pd.to_numeric, errors="coerce").to_numpy()
    kinds = cpus["price_usd"].notna().map({True: "list", False: None})
    return market_of(cpus.assign(price_kind=kinds), [rows])


def _from_format_2(folder: Path, markets: list[str]) -> Market:
    """It had one market of `cpus`, and perhaps one of the `cloud`."""
    from corecast.cpu.advice.building import fitted, with_instances

    parts = []
    for name in markets:
        table, workloads, results = (
            read_table(folder / f"{name}{part}.parquet") for part in _PARTS_OF_FORMAT_2
        )
        parts += [table, results.join(workloads[KEY], on="column")]
    if len(markets) == 1:
        return fitted(*parts)
    return with_instances(parts[0], parts[1], conform(parts[2], INSTANCES), parts[3])
