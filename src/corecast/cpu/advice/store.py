"""An advisor on disk: JSON, Parquet and plain NumPy arrays, never pickle.

`advisor.json` holds the tree of objects. A leaf in it names an array in `arrays.npz` or a table.
Changing a field of a stored class needs a new FORMAT, and a migration of the old one.
"""

import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice.advisor import Advisor
from corecast.cpu.advice.knowledge import MEASURED, WORKLOADS, Knowledge
from corecast.cpu.advice.part import Part
from corecast.cpu.data.schemas import SPECIFICATIONS
from corecast.cpu.models.gaussian.block import Block
from corecast.cpu.models.gaussian.features import FeatureSpace, Points
from corecast.cpu.models.gaussian.kernel import Kernel
from corecast.cpu.models.gaussian.prior import WorkloadPrior
from corecast.cpu.models.gaussian.surface import Surface
from corecast.errors import InputError
from corecast.paths import write_text
from corecast.tables import read_table, write_table

FORMAT = 1
INDEX = "advisor.json"
_CLASSES = {
    kind.__name__: kind
    for kind in (
        Advisor,
        Knowledge,
        Part,
        Surface,
        Block,
        Kernel,
        Points,
        FeatureSpace,
        WorkloadPrior,
    )
}
_TABLES = {"cpus": SPECIFICATIONS, "workloads": WORKLOADS, "measured": MEASURED}


def save_advisor(advisor: Advisor, folder: Path) -> None:
    arrays: dict[str, Any] = {}

    def encode(value: Any, name: str) -> Any:
        if is_dataclass(value):
            own = {
                field.name: encode(getattr(value, field.name), field.name)
                for field in fields(value)
            }
            return {"class": type(value).__name__, "fields": own}
        if isinstance(value, pd.DataFrame):
            write_table(value, folder / f"{name}.parquet", _TABLES[name])
            return {"table": name}
        if isinstance(value, np.ndarray):
            arrays[key := f"{name}_{len(arrays)}"] = value
            return {"array": key}
        return [encode(item, name) for item in value] if isinstance(value, list) else value

    tree = encode(advisor, "")
    np.savez(folder / "arrays.npz", allow_pickle=False, **arrays)
    # Last, so that a folder without it is plainly unfinished.
    write_text(folder / INDEX, json.dumps({"format": FORMAT, "advisor": tree}))


def load_advisor(folder: Path) -> Advisor:
    def decode(node: Any, arrays: Any) -> Any:
        match node:
            case {"class": name, "fields": own}:
                return _CLASSES[name](**{key: decode(value, arrays) for key, value in own.items()})
            case {"table": name} if name in _TABLES:
                return read_table(folder / f"{name}.parquet")
            case {"array": key}:
                return arrays[key]
            case list():
                return [decode(item, arrays) for item in node]
        return node

    try:
        index = json.loads((folder / INDEX).read_text(encoding="utf-8"))
        if index["format"] > FORMAT:
            raise InputError(f"{folder}: written by a newer corecast. Upgrade corecast to open it.")
        with np.load(folder / "arrays.npz", allow_pickle=False) as arrays:
            return decode(index["advisor"], arrays)
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{folder}: the model is damaged. Delete the folder and run the target `advisor` again."
        ) from error
