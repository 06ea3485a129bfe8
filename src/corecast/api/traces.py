"""`phases` for Python programs."""

import os
import re
from collections.abc import Sequence
from os import PathLike, fsdecode
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from corecast.api.arguments import checked
from corecast.errors import InputError
from corecast.outputs import writing_to
from corecast.phases.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER

if TYPE_CHECKING:
    import pandas as pd

    from corecast.phases.samples import Selection
    from corecast.report.phase_result import Phases


@checked
def phases(
    trace: "str | Path | pd.DataFrame",
    other: "str | Path | pd.DataFrame | None" = None,
    *,
    classifier: str = DEFAULT_CLASSIFIER,
    count: int | None = None,
    horizon: int = 20,
    labels: str | Path | None = None,
    core: str | None = None,
    fail_above: str | float | None = None,
    export: Sequence[str] | str = (),
) -> "Phases":
    """Divide a trace's wall time into phases and waiting, or compare two sides.

    Args:
        trace: A trace, a recording, a folder with one for each repeat, or a DataFrame, which is
            read as a file of the same columns would be. A file whose time starts again holds
            repeats too.
        other: A later version's, alike. Both then get one set of phases.
        classifier: `jump`, or one of the paper's.
        count: The number of phases, instead of a search.
        horizon: The samples to forecast.
        labels: A file of your own labels, instead of a classifier's.
        core: Whose top-down formulas to use, where the trace has no percentages.
        fail_above: The slowdown from which the result's `failed` is true, as `"5%"` or `0.05`.
        export: What `write` adds for other tools: `perfetto`, `folded` or `speedscope`.

    Returns:
        The tables as DataFrames, with `summary()` and `write(folder)`.

    Raises:
        InputError: If a trace cannot be read or is too short, or the arguments do not fit.
    """
    from corecast.phases.explain.analysis import Analysis, Options, analyse
    from corecast.phases.explain.joint import analyse_jointly
    from corecast.phases.explain.topdown import cores
    from corecast.phases.features import has_cpi, rated_events
    from corecast.readers.input_file import InputFile
    from corecast.report.phase_exports import EXPORTS, check
    from corecast.report.phase_result import Phases

    trace, other, labels = _as_path(trace), _as_path(other), _as_path(labels)
    if classifier not in CLASSIFIERS:
        raise InputError(f"--classifier: no {classifier!r}. Use one of {', '.join(CLASSIFIERS)}.")
    if count and (labels or classifier == "table"):
        raise InputError("--count does not apply to --labels or to the table classifier. Omit it.")
    if not (1 <= horizon <= 100 and (count is None or 2 <= count <= 32)):
        raise InputError("Give a horizon from 1 to 100, and a count from 2 to 32.")
    if labels and other is not None:
        raise InputError("--labels describes one trace. Omit it to compare two.")
    if core is not None and core not in cores():
        raise InputError(f"--core: no {core!r}. Use one of {', '.join(cores())}.")
    if fail_above is not None and other is None:
        raise InputError("--fail-above judges a change. Give the earlier and the later trace.")
    exports = tuple(dict.fromkeys([export] if isinstance(export, str) else export))
    if unknown := [name for name in exports if name not in EXPORTS]:
        raise InputError(f"--export: no {unknown[0]!r}. Use one of {', '.join(EXPORTS)}.")
    limit = None if fail_above is None else _share(fail_above)
    files = [InputFile(given) for given in (trace, other, labels) if isinstance(given, str | Path)]
    if sum(file.is_standard_input for file in files) > 1:
        raise InputError("Two inputs cannot both be standard input. Name a file.")

    names, selections = zip(*(_read(t) for t in (trace, other) if t is not None), strict=True)
    with_cpi = {has_cpi(selection.samples) for selection in selections}
    if False in with_cpi and classifier != DEFAULT_CLASSIFIER:
        raise InputError(f"--classifier {classifier} needs cycles and instructions. Omit it.")
    leads = {tuple(rated_events(selection.samples)[:1]) for selection in selections}
    if len(with_cpi) > 1 or len(leads) > 1:
        raise InputError(f"{' and '.join(names)} count different events. Record both alike.")
    codes = [set(side.profile.exit_codes) for side in selections if side.profile]
    if limit is not None and len(codes) > 1 and codes[0] != codes[1]:
        raise InputError(
            f"{' and '.join(names)} ended with different exit codes, so their times cannot decide "
            "a gate. Record the one that failed or was stopped again."
        )
    options = Options(classifier, count, horizon, core)
    if other is None:
        runs: tuple[Analysis, ...] = (analyse(selections[0], options, labels),)
    else:
        runs = analyse_jointly(selections[0], selections[1], options)
    for name in exports:
        check(name, runs)
    return Phases(names, runs, limit, exports)


def _as_path(given: Any) -> Any:
    return Path(fsdecode(given)) if isinstance(given, PathLike) else given


def _share(given: str | float) -> float:
    if isinstance(given, str):
        if found := re.fullmatch(r" *(\d+\.?\d*|\.\d+) *% *", given):
            return float(found[1]) / 100
        raise InputError(f"--fail-above: {given!r} is no percentage. Write it as in 5%.")
    if not 0 <= given < 1:
        raise InputError(f"fail_above: {given} is no share below 1. Write 0.05, or '5%'.")
    return float(given)


def _read(trace: "str | Path | pd.DataFrame") -> tuple[str, "Selection"]:
    from corecast.phases.explain.recording import read_side
    from corecast.phases.samples import require_studied
    from corecast.readers.input_file import InputFile

    with TemporaryDirectory() as folder:
        if isinstance(trace, str | Path):
            file = InputFile(trace)
        else:
            file = InputFile(Path(folder, "DataFrame"), "the DataFrame")
            with writing_to(file.path.parents[1]):
                trace.to_csv(file.path, index=any(trace.index.names))
        is_folder = os.path.isdir(file.path) and not file.is_standard_input  # noqa: PTH112
        selection = read_side(list(map(InputFile, _repeats(file.path))) if is_folder else [file])
    require_studied(selection, file.label)
    return file.path.resolve().name if is_folder else file.name, selection


def _repeats(folder: Path) -> list[Path]:
    from corecast.readers.traces.stacks.recorded import is_recording

    try:
        if is_recording(folder):
            return [folder]
        listed = [path for path in folder.iterdir() if path.name[0] != "."]
        files = [path for path in listed if not path.is_dir() or is_recording(path)]
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be opened ({error.strerror}). Check the path."
        ) from error
    if any(path.is_dir() for path in files) and (others := sorted({*listed} - {*files})):
        raise InputError(
            f"{others[0]}: is no recording, unlike the folders beside it. Record that run again, "
            f"or move it out of {folder}."
        )
    if not files:
        raise InputError(f"{folder}: holds no files. Put a trace of each run into it.")
    return sorted(files, key=lambda path: (len(path.name), path.name))
