"""results/NAME belongs to one study, and a run never replaces what is another's or the user's."""

import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path

from corecast import locks
from corecast.config.root import Config
from corecast.errors import InputError
from corecast.outputs import STUDY_OUTPUTS, read_marker, write_marker

_OWN_NAME = "Give this study a folder of its own with `name:` in its config."


class StudyFolder:
    def __init__(self, config: Config, config_files: Sequence[str | Path]) -> None:
        self.config, self.path = config, Path("results", config.name)
        self.config_files = [os.path.relpath(file) for file in config_files] or ["the command line"]

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a run that would lose something."""
        marker, ours = read_marker(self.path), [self.path / name for name in STUDY_OUTPUTS]
        inside = tuple(f"{path.resolve()}{os.sep}" for path in ours)
        for path in inputs:
            if f"{os.path.realpath(path)}{os.sep}".startswith(inside):
                raise InputError(f"{path}: is an input, and lies among the outputs. {_OWN_NAME}")
        if not marker and (taken := [path for path in ours if path.exists()]):
            raise InputError(f"{taken[0]}: corecast did not write it. Move it away. {_OWN_NAME}")
        if marker and self.config.synthetic and not marker.get("synthetic"):
            raise InputError(
                f"{self.path} holds a study of real data, which the synthetic example would "
                "replace: the config names no data of its own. Name the data, or change `name`."
            )
        if self._is_of_another_config(marker.get("config")) and not marker.get("synthetic"):
            raise InputError(
                f"{self.path} holds the study of {marker['config']}. {_OWN_NAME} To replace that "
                f"study, write `name: {self.config.name}`."
            )

    def claim(self, outputs: Collection[str]) -> list[str]:
        """Lock and mark the folder for a run whose config makes `outputs`. Returns remarks."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock = locks.acquire(self.path / ".lock", wait=False)
        except locks.Timeout as error:
            raise InputError(
                f"another run is writing {self.path}. Wait for it. If it was on another host and "
                f"is over, delete {error.lock_file}."
            ) from None
        was_synthetic = read_marker(self.path).get("synthetic") and not self.config.synthetic
        orphans = [self.path / name for name in STUDY_OUTPUTS] if was_synthetic else []
        remarks = self._set_aside(orphans or self._summaries_without(outputs))
        facts = {"config": self.config_files[0], "synthetic": self.config.synthetic}
        write_marker(self.path, STUDY_OUTPUTS, **facts)
        return remarks

    def _is_of_another_config(self, owner: str | None) -> bool:
        """A config that is gone has been renamed. One with a `name` means what it says."""
        is_named = "name" in self.config.model_fields_set
        return not is_named and owner not in self.config_files and Path(owner or "").is_file()

    def _summaries_without(self, outputs: Collection[str]) -> list[Path]:
        """What would pass for this run's results, and the report that goes with it."""
        tables = [
            p for part in ("data", "cpu", "phases") for p in self.path.glob(f"{part}/*.parquet")
        ]
        folders = [self.path / name for name in ("advisor", "figures/cpu", "figures/phases")]
        orphans = [path for path in tables + folders if path.exists() and str(path) not in outputs]
        twins = [path.with_suffix(".csv") for path in orphans if path in tables]
        return orphans and [*orphans, *twins, self.path / "report.html"]

    def _set_aside(self, paths: list[Path]) -> list[str]:
        earlier = self.path / "earlier" / f"{datetime.now():%Y-%m-%d_%H%M%S}"
        moved = [path for path in paths if path.exists() and path != earlier.parent]
        for path in moved:
            (target := earlier / path.relative_to(self.path)).parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.move(path, target)
        return [f"Results that this config no longer makes are now in {earlier}."] * bool(moved)
