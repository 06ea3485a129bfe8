"""A first config, from a look at the user's files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import pandas as pd
import yaml

from corecast.errors import InputError
from corecast.paths import RESOURCES, WORKFLOW_ROOT
from corecast.readers.input_file import InputFile
from corecast.readers.registry import recognise
from corecast.sources.local import expand


@dataclass
class Survey:
    catalogs: list[str] = field(default_factory=list)
    suites: dict[str, list[str]] = field(default_factory=dict)
    traces: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def survey(patterns: list[str]) -> Survey:
    """Sort files by their content. Results of one public benchmark make one suite."""
    found = Survey()
    for path in dict.fromkeys(str(Path(p)) for pattern in patterns for p in expand(pattern)):
        if _is_ours(Path(path)):
            continue
        try:
            file = InputFile(path)
            format = recognise(file)
            if format.kind == "results":
                found.suites.setdefault(_suite_name(format.read(file).table, file), []).append(path)
            else:
                getattr(found, format.kind).append(path)
        except InputError as error:
            # The list of all known formats would bury the other lines.
            found.problems.append(str(error).partition(" If it is your own table")[0])
    return found


def starter_config(found: Survey) -> str:
    public = yaml.safe_load((WORKFLOW_ROOT / "config" / "public.yaml").read_text(encoding="utf-8"))
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = lambda text: yaml.safe_dump(
        text, default_style='"', allow_unicode=True, width=float("inf")
    ).strip()
    template = environment.from_string((RESOURCES / "starter.yaml.j2").read_text(encoding="utf-8"))
    return template.render(found=found, public_catalogs=public["cpu"]["catalogs"])


def _is_ours(path: Path) -> bool:
    """Outputs and downloads of earlier runs in this folder."""
    if path.parts[0] == "results":
        return len(path.parts) > 2 and Path(*path.parts[:2], "sources").is_dir()
    return path.parts[0] == "cache" or path.suffix in (".yaml", ".yml")


def _suite_name(table: pd.DataFrame, file: InputFile) -> str:
    if table.empty:
        raise file.error("holds no valid result.")
    benchmarks = table["benchmark"].dropna()
    # A user's own table names no benchmark, and is a suite by itself.
    name = benchmarks.iloc[0] if len(benchmarks) and benchmarks.iloc[0] else file.path.stem
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "own"
