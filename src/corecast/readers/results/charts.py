"""The scores of PassMark's, Geekbench's and NanoReview's charts: each a mean over many machines."""

from typing import Any

import pandas as pd

from corecast.readers.base import Reading
from corecast.readers.charts import GEEKBENCH, NANOREVIEW, PASSMARK, Rows
from corecast.readers.input_file import InputFile
from corecast.readers.results.table import measured, results

_SUBTESTS = {
    ("Geekbench", "geekbench_v6"): "file_compression clang_compilation html_5_browser pdf_renderer "
    "text_processing background_blur photo_processing ray_tracing",
    ("PassMark", "passmark"): "integer_math floating_point_math find_prime_numbers "
    "random_string_sorting data_encryption data_compression physics extended_instructions",
}


def _passmark(file: InputFile) -> Reading:
    rows = PASSMARK.rows(file)
    scores = {"CPU Mark": rows.numbers("cpumark"), "Single Thread": rows.numbers("thread")}
    return _reading(rows, scores, "PassMark chart", sockets=rows.numbers("cpuCount").fillna(1))


def _geekbench(file: InputFile) -> Reading:
    rows = GEEKBENCH.rows(file)
    scores = {"Multi-Core": rows.numbers("multicore_score"), "Single-Core": rows.numbers("score")}
    return _reading(rows, scores, "Geekbench chart")


def _nanoreview(file: InputFile) -> Reading:
    rows, scores = NANOREVIEW.rows(file), {}
    for (benchmark, section), subtests in _SUBTESTS.items():
        for subtest in subtests.split():
            path = ("benchmarks", section, "metrics", subtest)
            units = rows.text(*path).str.lstrip("0123456789.,")
            values = rows.numbers(*path)
            if units[values.notna()].nunique() > 1:
                raise file.error(f"gives {subtest} in several units. Convert them to one.")
            scores[f"{benchmark} {subtest.replace('_', ' ')}"] = values
    return _reading(rows, scores, "NanoReview chart")


def _reading(rows: Rows, scores: dict[str, pd.Series], benchmark: str, sockets: Any = 1) -> Reading:
    shared = {"cpu": rows.text("name"), "unit": "score", "benchmark": benchmark, "sockets": sockets}
    shared["samples"] = rows.numbers("samples").fillna(1)
    tables = [
        results(shared | {"workload": name, "score": score, "parallel": "Single" not in name})
        for name, score in scores.items()
    ]
    table, rejected = measured(pd.concat(tables, ignore_index=True), "the chart has no such score")
    return Reading(table, rejected=rejected)


FORMATS = [
    PASSMARK.format("results", _passmark),
    GEEKBENCH.format("results", _geekbench),
    NANOREVIEW.format("results", _nanoreview),
]
