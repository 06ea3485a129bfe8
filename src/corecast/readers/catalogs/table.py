"""The table that every reader of catalogs gives: one row per CPU, missing where not stated."""

from collections.abc import Mapping
from math import nan
from typing import Any

import pandas as pd

from corecast.tables import Schema

LISTING: Schema = {
    "cpu": str,  # as the file writes it, without trademark signs
    "vendor": str,
    "microarchitecture": str,  # or the vendor's code name
    "segment": str,
    "launch_year": float,
    "cores": float,
    "efficient_cores": float,
    "threads": float,
    "base_ghz": float,
    "turbo_ghz": float,
    "l3_mb": float,
    "isa_level": float,
    "memory_generation": float,
    "memory_channels": float,
    "memory_bandwidth_gbs": float,
    "ecc": float,
    "turbo_boost": float,
    "hyper_threading": float,
    "tdp_w": float,
    "max_sockets": float,
    "price_usd": float,
    "socket": str,
    "load_w": float,
}


def listing(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A LISTING table from the columns that a format has."""
    frame = pd.DataFrame({name: columns.get(name, nan) for name in LISTING})
    frame["cpu"] = (
        frame.cpu.astype(str).str.replace("[®™]", " ", regex=True).str.split().str.join(" ")
    )
    return frame.astype(LISTING).reset_index(drop=True)
