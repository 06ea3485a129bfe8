"""A first config, from a look at the user's files."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import jinja2
import yaml

from corecast.errors import InputError
from corecast.jobs.trial import Suite, public_catalogs, try_out
from corecast.paths import RESOURCES
from corecast.readers.base import Reading
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.roles import INSTANCE
from corecast.readers.registry import recognise
from corecast.readers.results import own_table
from corecast.readers.tabular.sheet import has_header
from corecast.sources.local import expand

_ENDINGS = re.compile(r"(\.(csv|tsv|txt|xlsx|gz|bz2|xz))+$", re.IGNORECASE)
# Windows cannot have a folder of these names.
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


@dataclass
class Survey:
    catalogs: list[str] = field(default_factory=list)
    needs_public_catalogs: bool = False
    suites: list[Suite] = field(default_factory=list)
    traces: list[str] = field(default_factory=list)


def survey(patterns: list[str], say: Callable[[str], None]) -> Survey:
    """Sort files by their content, and keep those that the workflow can use."""
    found, public = Survey(), dict[str, Suite]()
    for path in _files(patterns):
        try:
            file = InputFile(path)
            if re.search("[\ud800-\udfff]", path):
                raise InputError(f"{path!a}: its name is not UTF-8. Rename it.")
            if has_header(file, INSTANCE.is_in):
                raise file.error(
                    "is about cloud instances. Name it in the config under cpu.cloud, or else "
                    "rename its column `instance`."
                )
            format = recognise(file)
            reading = format.read(file)
            if reading.table.empty:
                raise file.error("holds no valid row.")
        except InputError as error:
            # The list of all known formats would bury the other lines.
            say(f"Left out {str(error).partition(' If it is your own table')[0]}")
            continue
        for remark in reading.remarks:
            say(f"{path}: {remark}")
        if format.kind == "results":
            _add_results(found.suites, public, path, reading, format is own_table.FORMAT)
        else:
            getattr(found, format.kind).append(path)
    found.catalogs, found.needs_public_catalogs, found.suites = try_out(
        found.catalogs, found.suites, say
    )
    if not found.suites and not found.traces:
        raise InputError(
            f"{', '.join(patterns)}: holds no usable benchmark results and no trace, so no config "
            "was written. Add some; a catalog alone gives nothing to study."
        )
    return found


def starter_config(found: Survey, name: str) -> str:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = lambda text: yaml.safe_dump(
        text, default_style='"', allow_unicode=True, width=float("inf")
    ).strip()
    template = environment.from_string((RESOURCES / "starter.yaml.j2").read_text(encoding="utf-8"))
    public = public_catalogs() if found.needs_public_catalogs else []
    return template.render(name=_latin(name) or "mine", found=found, public_catalogs=public)


def _files(patterns: list[str]) -> list[str]:
    """Each file once, under a path that a config can name."""
    paths: dict[Path, str] = {}
    for path in (Path(name) for pattern in patterns for name in expand(pattern)):
        if path.suffix not in (".yaml", ".yml"):
            # In a config, a leading ~ means someone's home.
            name = str(path.absolute() if str(path).startswith("~") else path)
            paths.setdefault(path.resolve(), name)
    return list(paths.values())


def _add_results(
    suites: list[Suite], public: dict[str, Suite], path: str, reading: Reading, is_own: bool
) -> None:
    """Results of one public benchmark make one suite. A user's table is a suite by itself."""
    written = reading.table["benchmark"].dropna().unique()
    benchmarks = list({name.casefold(): name for name in written}.values())
    is_mixed = len(written) > 1
    for benchmark in benchmarks or [""]:
        if is_own or benchmark not in public:
            words = _own_name(Path(path), benchmark * is_mixed, suites) if is_own else benchmark
            suites.append(Suite(_free_name(words, suites)))
        suite = suites[-1] if is_own else public.setdefault(benchmark, suites[-1])
        suite.files.append(path)
        if is_mixed:
            suite.benchmark = benchmark


def _own_name(path: Path, benchmark: str, suites: list[Suite]) -> str:
    name = f"{_ENDINGS.sub('', path.name)} {benchmark}"
    is_taken = any(suite.name == _latin(name) for suite in suites)
    return f"{path.parent.name} {name}" if is_taken else name


def _free_name(words: str, suites: list[Suite]) -> str:
    base, taken = _latin(words) or "table", {suite.name for suite in suites}
    names = (f"{base}-{number}" if number > 1 else base for number in range(1, len(taken) + 3))
    return next(name for name in names if name not in taken and not _DEVICES.fullmatch(name))


def _latin(words: str) -> str:
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words.casefold()))
    name = re.sub(r"[^a-z0-9]+", "-", letters)[:60]
    # Snakemake takes a wildcard that repeats itself for endless recursion.
    return re.sub(r"(.+?)\1{9,}", r"\1", name).strip("-")
