"""`report.html`: one page with everything in it, which needs no network."""

import platform
from collections.abc import Iterable
from dataclasses import asdict
from datetime import date
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from corecast.outputs import written_in
from corecast.report import cpu_findings, phase_findings
from corecast.report.findings import Findings
from corecast.report.private_paths import each_text, without_folders
from corecast.report.templating import pictures, render
from corecast.sources.manifest import read_manifest
from corecast.tables import read_table

_PACKAGES = ["corecast", "snakemake", "numpy", "pandas", "pyarrow", "scipy", "scikit-learn"]
_PACKAGES += ["tensorflow", "tensorflow-cpu"]
_SHARES = {"mae", "mape", "shared_mae", "coverage", "interval_width", "regret", "supported"}
_SHARES |= {"median_regret", "random_supported", "error", "error_q1", "error_q3"}
_SHARES |= {"error_median", "cycles_left_out"}
_SHARES |= {"error_planned_5", "error_random_5", "error_random_10"}
_SHARES |= {"baseline_error", "baseline_regret"}
_SHARES |= {"one_sweep_error", "one_more_error", "two_more_error", "five_random_error"}
_SHARES |= {"in_time", "baseline_in_time"}
_NAMED_FILES = 3


def findings_of(results: Path, of_cpus: bool, of_phases: bool) -> list[Findings]:
    branches = [cpu_findings] * of_cpus + [phase_findings] * of_phases
    return [branch.findings(results) for branch in branches]


def render_report(
    results: Path,
    config: dict[str, Any],
    manifests: Iterable[str],
    suites: list[str],
    traces: dict[str, str],
    findings: list[Findings],
) -> str:
    """`suites` are the studied ones. `traces` maps the folder of each trace to its name."""
    entries = [asdict(entry) for path in manifests for entry in read_manifest(path)]
    figures = results / "figures"
    page: dict[str, Any] = {"findings": findings}
    if config["cpu"]["suites"]:
        page["audit"] = _audit(read_table(results / "data" / "audit.parquet"))
    if suites:
        every = _figures_in(figures / "cpu")
        own = {name: [p for p in every if p.stem.rpartition("--")[0] == name] for name in suites}
        common = [path for path in every if not any(path in paths for paths in own.values())]
        page["cpu_figures"] = pictures(common)
        page["skipped"] = _skipped(read_table(results / "cpu" / "skipped.parquet"))
        page["suites"] = {name: pictures(paths) for name, paths in own.items()}
    if traces:
        page["phase_figures"] = pictures(_figures_in(figures / "phases"))
        page["traces"] = {
            name: pictures(_figures_in(figures / "traces" / folder))
            for folder, name in traces.items()
        }
    shown = each_text(config, lambda value: without_folders([str(value)])(value))
    return render(
        "report.html",
        filters={"cell": _cell},
        finalize=without_folders(entry["origin"] for entry in entries),
        **page,
        name=config["name"],
        synthetic=any(entry["synthetic"] for entry in entries),
        table=lambda name: read_table(results / f"{name}.parquet"),
        sources=_sources(pd.DataFrame(entries)),
        config=yaml.safe_dump(shown, sort_keys=False, allow_unicode=True, width=120),
        versions=_versions(),
        today=date.today().isoformat(),
    )


def _figures_in(folder: Path) -> list[Path]:
    """Not the pictures that the user keeps there."""
    return [path for path in written_in(folder) if path.suffix == ".png"]


def _cell(value: object, column: str) -> str:
    if pd.isna(value) or (column == "n_measured" and not value):
        return ""
    if column in _SHARES:
        return f"{value:.1%}"
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.3g}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{value:,.0f}" if type(value) in (int, float) else str(value)


def _skipped(table: pd.DataFrame) -> pd.DataFrame:
    keys = [name for name in table if name != "group"]
    return table.groupby(keys, as_index=False).agg(groups=("group", ", ".join))


def _audit(table: pd.DataFrame) -> pd.DataFrame:
    """Summed over files, of which a crawl has thousands."""
    return table.groupby(["suite", "outcome", "reason"], as_index=False).agg(
        rows=("rows", "sum"), files=("file", "nunique"), examples=("examples", "first")
    )


def _sources(entries: pd.DataFrame) -> pd.DataFrame:
    def some(origins: pd.Series) -> str:
        more = f"\nand {len(origins) - _NAMED_FILES:,} more" if len(origins) > _NAMED_FILES else ""
        return "\n".join(origins[:_NAMED_FILES]) + more

    unnamed = entries["synthetic"].map({True: "Synthetic example", False: "Your own files"})
    entries = entries.assign(credit=entries["credit"].mask(entries["credit"] == "", unnamed))
    return (
        entries.drop_duplicates("origin")
        .groupby("credit", as_index=False, sort=False)
        .agg(
            retrieved=("retrieved", lambda days: " to ".join(sorted({days.min(), days.max()}))),
            origins=("origin", some),
        )
    )


def _versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for package in _PACKAGES:
        try:
            found[package] = version(package)
        except PackageNotFoundError:  # only one of the two TensorFlow builds is installed
            continue
    return found
