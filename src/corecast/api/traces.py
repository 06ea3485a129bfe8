"""`phases` for Python programs."""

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
) -> "Phases":
    """A trace's phases as DataFrames; with `other`, one set of phases for both, and the changes.

    A DataFrame is read as a file of the same columns would be.
    """
    from corecast.phases.explain.analysis import analyse
    from corecast.phases.explain.compare import with_common_phases
    from corecast.phases.features import has_cpi, rated_events
    from corecast.readers.input_file import InputFile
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
    files = [InputFile(given) for given in (trace, other, labels) if isinstance(given, str | Path)]
    if sum(file.is_standard_input for file in files) > 1:
        raise InputError("Two inputs cannot both be standard input. Name a file.")

    names, selections = zip(*(_read(t) for t in (trace, other) if t is not None), strict=True)
    with_cpi = {has_cpi(selection.samples) for selection in selections}
    if False in with_cpi and classifier != DEFAULT_CLASSIFIER:
        raise InputError(f"--classifier {classifier} needs cycles and instructions. Omit it.")
    leads = {rated_events(selection.samples)[0] for selection in selections}
    if len(with_cpi) > 1 or len(leads) > 1:
        raise InputError(f"{' and '.join(names)} count different events. Record both alike.")
    runs = tuple(analyse(found, classifier, count, horizon, labels) for found in selections)
    return Phases(names, with_common_phases(*runs) if other is not None else runs)


def _as_path(given: Any) -> Any:
    return Path(fsdecode(given)) if isinstance(given, PathLike) else given


def _read(trace: "str | Path | pd.DataFrame") -> tuple[str, "Selection"]:
    from corecast.phases.samples import read_samples, require_studied
    from corecast.readers.input_file import InputFile

    with TemporaryDirectory() as folder:
        if isinstance(trace, str | Path):
            file = InputFile(trace)
        else:
            file = InputFile(Path(folder, "DataFrame"), "the DataFrame")
            with writing_to(file.path.parents[1]):
                trace.to_csv(file.path, index=any(trace.index.names))
        selection = read_samples(file.path, file.label, need_cpi=False)
    require_studied(selection, file.label)
    return file.name, selection
