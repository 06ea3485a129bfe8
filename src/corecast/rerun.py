"""How a study would run again: its config now, and the command that a message can give."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from corecast.outputs import read_marker
from corecast.paths import WORKFLOW_ROOT

_PRESETS = ("public", "paper")


def recipe(files: Sequence[str | Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """How a run got its config, for the study's marker. It stays true when folders move."""
    shipped = {(WORKFLOW_ROOT / f"config/{name}.yaml").resolve(): name for name in _PRESETS}
    preset = shipped.get(Path(files[0]).resolve()) if files else None
    return {
        "preset": preset,
        "files": [os.path.relpath(file) for file in files[bool(preset) :]],
        "config": [
            f"{key}={value if isinstance(value, str) else json.dumps(value)}"
            for key, value in overrides.items()
        ],
    }


def config_files(made: Mapping[str, Any], folder: Path) -> list[Path]:
    """Those of a recipe, for a run in `folder`."""
    preset = [WORKFLOW_ROOT / f"config/{made['preset']}.yaml"] if made["preset"] else []
    return [*preset, *(folder / file for file in made["files"])]


def config_values(made: Mapping[str, Any], folder: Path) -> dict[str, Any] | None:
    """As Snakemake would merge them now, and not validated. None if a file cannot be read."""
    import yaml  # the advice commands seldom need it

    try:
        layers = [yaml.safe_load(path.read_bytes()) for path in config_files(made, folder)]
        pairs = (pair.partition("=") for pair in made["config"])
        layers += [{key: json.loads(text) if text[:1] == "{" else text} for key, _, text in pairs]
        values: Any = reduce(_merged, layers, {})
        return json.loads(json.dumps(values, default=str)) if isinstance(values, dict) else None
    except (OSError, ValueError, TypeError, yaml.YAMLError):
        return None


def _merged(base: Any, over: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: _merged(base.get(key), value) for key, value in over.items()}


def run_folder(results: Path) -> Path | None:
    """The folder that holds results/NAME. None for a study that was moved out of results/."""
    spellings = Path(os.path.abspath(results)), results.resolve()  # noqa: PTH100
    return next((path.parents[1] for path in spellings if path.parent.name == "results"), None)


def command(results: Path, target: str) -> str:
    """To be run from the current folder. A study outside results/ is built anew in this one."""
    folder = run_folder(results) or Path.cwd()
    is_here = folder.resolve() == Path.cwd()
    marker = read_marker(results)
    made = marker.get("recipe") or _guessed(results, marker.get("config"))
    files = [file if is_here else os.path.normpath(folder / file) for file in made["files"]]
    files = [file if Path(file).is_file() else "YOUR_CONFIG" for file in files]
    overrides = list(made["config"])
    if run_folder(results) and marker.get("name", results.name) != results.resolve().name:
        overrides = [pair for pair in overrides if not pair.startswith("name=")]
        overrides.append(f"name={results.resolve().name}")
    # With neither a preset nor a file, ./corecast.yaml would be taken.
    preset = made["preset"] or (None if files else "example")
    words = ["corecast", "run", *(["--preset", preset] if preset else []), target]
    words += [] if is_here else ["--directory", str(folder)]
    words += ["--configfile", *files] if files else []
    return shlex.join(words + (["--config", *overrides] if overrides else []))


def _guessed(results: Path, config: str | None) -> dict[str, Any]:
    """Earlier releases noted only the first config file, or nothing."""
    name = results.resolve().name
    is_shipped = not config or config.endswith((f"config/{name}.yaml", "the command line"))
    preset = name if name in (*_PRESETS, "example") and is_shipped else None
    return {"preset": preset, "files": [] if preset else [config or "corecast.yaml"], "config": []}
