"""results/NAME belongs to one study, and a run never replaces what is another's or the user's."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from corecast import locks, public_advisor, rerun
from corecast.config.root import Config, load_config
from corecast.cpu.advice.provenance import ADVISOR_CONFIG, config_record
from corecast.errors import InputError
from corecast.jobs.earlier import rescue, set_aside
from corecast.jobs.receipts import Receipt
from corecast.outputs import (
    STUDY_OUTPUTS,
    WriteError,
    read_marker,
    write_marker,
    writing_to,
    written_in,
)
from corecast.paths import WORKFLOW_ROOT

_OWN_NAME = "Give this study a folder of its own with `name:` in its config."
_PUBLIC_CONFIG = "config/public.yaml"


class StudyFolder:
    def __init__(
        self, config: Config, config_files: Sequence[str | Path], overrides: Mapping[str, Any]
    ) -> None:
        self.config, self.path = config, Path("results", config.name)
        self.config_files = [os.path.relpath(file) for file in config_files] or ["the command line"]
        self._recipe = rerun.recipe(config_files, overrides)
        self._as_planned = config_record(self._recipe, Path())
        self._lock: object = None

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a run that would lose something."""
        marker, ours = read_marker(self.path), [self.path / name for name in STUDY_OUTPUTS]
        inside = tuple(f"{path.resolve()}{os.sep}" for path in ours)
        for path in inputs:
            if f"{os.path.realpath(path)}{os.sep}".startswith(inside):
                raise InputError(f"{path}: is an input, and lies among the outputs. {_OWN_NAME}")
        if isinstance(marker.get("outputs"), dict):
            raise InputError(f"{self.path} holds the output of `corecast phases`. {_OWN_NAME}")
        if not marker and (taken := [path for path in ours if os.path.lexists(path)]):
            raise InputError(f"{taken[0]}: corecast did not write it. Move it away. {_OWN_NAME}")
        if marker and self.config.synthetic and not marker.get("synthetic"):
            raise InputError(
                f"{self.path} holds a study of real data, which the synthetic example would "
                "replace: the config names no data of its own. Name the data, or change `name`."
            )
        if self._is_not_the_presets(marker.get("config")) and not marker.get("synthetic"):
            raise InputError(
                f"{self.path} holds the study of {marker['config']}, which the preset would "
                "replace. Move that folder away, or run the preset in another folder."
            )
        if self._is_of_another_config(marker.get("config")) and not marker.get("synthetic"):
            raise InputError(
                f"{self.path} holds the study of {marker['config']}. {_OWN_NAME} To replace that "
                f"study, write `name: {self.config.name}`."
            )

    def claim(self, outputs: Collection[str]) -> list[str]:
        """Lock and mark the folder for a run whose config makes `outputs`. Returns remarks."""
        try:
            with writing_to(self.path):
                self.path.mkdir(parents=True, exist_ok=True)
                lock = locks.acquire(self.path / ".lock", wait=False)
        except locks.Timeout as error:
            raise InputError(
                f"another run is writing {self.path}. Wait for it. If it was on another host and "
                f"is over, delete {error.lock_file}."
            ) from None
        marker, remarks = read_marker(self.path), []
        if self._replaces_the_remembered_advisor(marker):
            remarks.append(
                f"This study replaces {self.path}, whose advisor the advice commands use in any "
                "folder. `corecast run --preset public advisor` in another folder builds the "
                "public one."
            )
        if marker.get("synthetic") and not self.config.synthetic:
            orphans = [self.path / name for name in STUDY_OUTPUTS if name != "earlier"]
        else:
            orphans = self._summaries_without(outputs)
        if orphans := [path for path in orphans if path.exists()]:
            earlier = set_aside(self.path, orphans)
            remarks.append(f"Results that this config no longer makes are now in {earlier}.")
        write_marker(
            self.path,
            STUDY_OUTPUTS,
            config=self.config_files[0],
            synthetic=self.config.synthetic,
            name=self.config.name,
            recipe=self._recipe,
            public_data=self._has_public_data,
            makes_advisor=bool(self.config.cpu.suites),
            **{ADVISOR_CONFIG: marker.get(ADVISOR_CONFIG)},
        )
        self._lock = lock
        return remarks

    def claim_with_nothing_to_do(self, outputs: Collection[str]) -> list[str]:
        """Such a run may find the folder locked or read-only, unless it has summaries to move."""
        try:
            return self.claim(outputs)
        except InputError:
            if self._summaries_without(outputs):
                raise
            return []

    def clear_the_way(self, files_by_log: Mapping[str, Iterable[str]]) -> list[str]:
        """Each job would do this for itself, but with a remark and a folder of its own."""
        in_the_way = [
            path
            for log, files in files_by_log.items()
            for path in Receipt.of_log(log).others_among(files)
        ]
        return [rescue(self.path, sorted(in_the_way))] if in_the_way else []

    def note_current_advisor(self) -> list[str]:
        """Tell the advice commands its config, and where a public one is. Returns remarks."""
        if self._lock:
            marker = read_marker(self.path) | {ADVISOR_CONFIG: self._as_planned}
            with suppress(WriteError):  # the next job says so, or the next run makes up for it
                write_marker(self.path, **marker)
        if self.config.name != "public" or self.config.synthetic:
            return []
        return public_advisor.remember(self.path, self._has_public_data)

    @cached_property
    def _has_public_data(self) -> bool:
        if self.config.name != "public":
            return False
        preset = yaml.safe_load((WORKFLOW_ROOT / _PUBLIC_CONFIG).read_text(encoding="utf-8"))
        own = self.config.cpu.sources()
        return all(source in own for source in load_config(preset).cpu.sources())

    def _replaces_the_remembered_advisor(self, marker: dict[str, Any]) -> bool:
        if not marker or self._has_public_data or not public_advisor.is_remembered(self.path):
            return False
        owner = marker.get("config", _PUBLIC_CONFIG)
        was_public = marker.get("public_data", owner.endswith(_PUBLIC_CONFIG))
        return was_public or owner not in self.config_files

    def _is_of_another_config(self, owner: str | None) -> bool:
        """A config that is gone has been renamed. One with a `name` means what it says."""
        is_named = "name" in self.config.model_fields_set
        return not is_named and owner not in self.config_files and Path(owner or "").is_file()

    def _is_not_the_presets(self, owner: str | None) -> bool:
        """The user did not choose a preset's `name`, so it is no consent to replace a study."""
        name = self.config.name
        is_anothers = owner is not None and not owner.endswith(f"config/{name}.yaml")
        return self._recipe["preset"] == name and is_anothers

    def _summaries_without(self, outputs: Collection[str]) -> list[Path]:
        """What would pass for this run's results, and the report that goes with it."""
        # Release 0.1 left no receipts. With them, a table that none names is the user's.
        receipts = list(self.path.glob("receipts/*.json"))
        ours = {path for receipt in receipts for path in Receipt(receipt).hashes()}
        tables = [
            path
            for part in ("data", "cpu", "phases")
            for path in self.path.glob(f"{part}/*.parquet")
            if str(path) not in outputs and (str(path) in ours or not receipts)
        ]
        orphans = [*tables, *(path.with_suffix(".csv") for path in tables)]
        for folder in (self.path / name for name in ("advisor", "figures/cpu", "figures/phases")):
            if str(folder) not in outputs:
                is_older = not read_marker(folder) and (folder / ".snakemake_timestamp").exists()
                orphans += [folder] if is_older else written_in(folder)
        orphans = [path for path in orphans if path.exists()]
        return orphans and [*orphans, self.path / "report.html"]
