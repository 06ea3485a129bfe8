"""Public charts of CPUs, as JSON. One file holds both scores and specifications."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from corecast.readers.base import Format, Kind, Reading
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile


@dataclass(frozen=True)
class Chart:
    name: str
    marks: tuple[str, ...]
    """Keys that the start of no other file has."""

    def format(self, kind: Kind, read: Callable[[InputFile], Reading]) -> Format:
        return Format(self.name, kind, self.recognises, read)

    def recognises(self, file: InputFile) -> bool:
        start = file.head[:20_000]
        return start.lstrip()[:1] in ("{", "[") and all(f'"{key}"' in start for key in self.marks)

    def rows(self, file: InputFile) -> "Rows":
        document = json_of(file)
        if isinstance(document, dict):
            document = document.get("data", list(document.values()))
        if not isinstance(document, list) or not document:
            raise file.error(f"is not laid out like {self.name}. Save it again.")
        for number, item in enumerate(document, start=1):
            if not isinstance(item, dict) or not isinstance(item.get("name"), str):
                raise file.error("names no CPU. Remove it.", f"item {number}")
        return Rows(document)


@dataclass(frozen=True)
class Rows:
    """A chart's items, column by column. What an item lacks is missing."""

    items: list[dict[str, Any]]

    def text(self, *path: str) -> pd.Series:
        def cell(node: Any) -> str:
            for key in path:
                node = node.get(key) if isinstance(node, dict) else None
            return "" if node is None else str(node).strip()

        return pd.Series([cell(item) for item in self.items], dtype=str)

    def numbers(self, *path: str) -> pd.Series:
        """Values above 0, as in `"$1,513.74*"` or `"4.2 GHz"`. `NA`, -1 and ranges are missing."""
        digits = self.text(*path).str.replace(",", "").str.extract(r"^\$?([\d.]+)(?![\d.-])")[0]
        values = pd.to_numeric(digits, errors="coerce").astype(float)
        return values.where(values > 0)


PASSMARK = Chart("PassMark's chart", ("cpumark", "thread", "cpuCount"))
GEEKBENCH = Chart("Geekbench's chart", ("multicore_score", "samples", "boost_frequency"))
NANOREVIEW = Chart("NanoReview's chart", ("nanoreview_score", "benchmarks"))
