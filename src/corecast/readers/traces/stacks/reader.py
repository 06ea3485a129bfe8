"""The samples of `perf record`, from its own file or from the text of `perf script`."""

import io
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.perf.styles import style_of
from corecast.readers.traces.stacks.sampled import has_code, trace_of
from corecast.readers.traces.stacks.script import HEADER, Script, read_script
from corecast.running import perf

_MAGIC = b"PERFILE2"
_SAMPLE = re.compile(HEADER.pattern + r" *(?:\d+ +)?(?:[A-Za-z]\S*:|PERF_|[0-9a-f]+ \S|$)", re.M)
_SEARCHED_LINES = 50
"""Of those that are no comments. Further down, such a line is some program's output."""


def script_of(file: InputFile) -> Script:
    with file.open_text() as text:
        return read_script(text, file, has_code)


def _is_text(file: InputFile) -> bool:
    lines = [line[:400] for line in file.head.splitlines() if not line.startswith("#")]
    start = "\n".join(lines[:_SEARCHED_LINES]).removeprefix("\ufeff")
    return bool(_SAMPLE.search(start)) and not style_of(file.head)


def _read_binary(file: InputFile) -> Reading:
    with TemporaryDirectory() as folder:
        path = file.path
        with file.open_stored() as stored:
            is_usable = stored.read(len(_MAGIC)) == _MAGIC and path.is_file()
        if file.is_standard_input or not is_usable:
            with file.open() as content, (path := Path(folder, "perf.data")).open("wb") as copy:
                shutil.copyfileobj(content, copy)
        with perf.script(path, file.label) as printed:
            if printed.peek().split()[:3] != [b"CPU", b"THREAD", b"VAL"]:
                text = io.TextIOWrapper(printed, "utf-8", "replace")
                return trace_of(read_script(text, file, has_code), file)
            with (counts := Path(folder, "counts")).open("wb") as copy:  # of `perf stat record`
                shutil.copyfileobj(printed, copy)
        # Late, since that reader takes its remedy from a module that imports this one.
        from corecast.readers.traces.perf.reader import read

        return read(InputFile(counts, file.label))


BINARY = Format("perf.data", "traces", lambda file: file.head_bytes[:8] == _MAGIC, _read_binary)
TEXT = Format("perf script", "traces", _is_text, lambda file: trace_of(script_of(file), file))
