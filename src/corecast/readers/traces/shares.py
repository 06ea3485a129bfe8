"""Top-down percentages without the counts behind them: `perf stat --topdown -I`, and toplev."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from corecast.readers.base import Format, Reading
from corecast.readers.input_file import InputFile
from corecast.readers.traces.events import parse
from corecast.readers.traces.intervals import check_size, finish
from corecast.readers.traces.lines import LeftOut
from corecast.readers.traces.perf.metrics import NAME, column_names
from corecast.readers.traces.units import Units, with_units

_TOPLEV = re.compile(r'(?m)^\ufeff?"?Timestamp"?([,;\t|])(?:"?CPUs?"?\1)?"?Area"?\1"?Value\b.*')
_SHARE = rf"(?:(?:%|percent)(?: of slots|slots|ops)? *)?({NAME})"
_ALIGNED = re.compile(
    rf"(?m)^\ufeff?# +time(?: +(?:CPU|core|die|socket|node|cpus))*(?: +{_SHARE})+ *\r?$"
)
_SEPARATED = re.compile(rf'(?m)^\ufeff?[# "]*time"?([,;\t|]).*?(?:{NAME}).*')
_LEVEL_1 = ["tma_retiring", "tma_frontend_bound", "tma_bad_speculation", "tma_backend_bound"]
_NUMBER = r"-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"


def _header(file: InputFile) -> re.Match[str] | None:
    if found := _TOPLEV.search(file.head) or _ALIGNED.search(file.head):
        return found
    found = _SEPARATED.search(file.head)
    has_counts = found and any(parse(cell).meaning for cell in _cells(found))
    return None if has_counts else found


def _cells(header: re.Match[str]) -> list[str]:
    return [cell.strip('\ufeff#" \r') for cell in header[0].split(header[1])]


def read(file: InputFile) -> Reading:
    return with_units(partial(_read, file))


def _read(file: InputFile, _: Units) -> Reading:
    header = _header(file)
    assert header
    lines = pd.Series(file.text.splitlines(), dtype=str).str.strip("\ufeff \r")
    lines.index += 1
    is_row = lines.str.match(r'"?\d+(?:\.\d+)?\b')
    is_known = lines.str.match(r'[#,;\t|"]*$|#') | (lines == header[0].strip("\ufeff \r"))
    left_out, remarks = LeftOut(), list[str]()
    others = "lines that hold no interval's shares, such as the program's output"
    left_out.add(others, lines.index[~is_row & ~is_known].to_numpy())
    if len(lines) and is_row.iloc[-1] and not file.text.endswith("\n"):
        left_out.add("the last line is cut off", lines.index[-1:].to_numpy())
        is_row.iloc[-1] = False
    if not is_row.any():
        raise file.error("holds no interval. Record it again with -I 100.")
    parser = _toplev if header.re is _TOPLEV else _aligned if header.re is _ALIGNED else _separated
    rows = parser(file, header, lines[is_row])
    left_out.add(others, lines.index[is_row].difference(rows.index).to_numpy())
    if rows.empty:
        raise file.error("holds no top-down shares for any interval. Record it again with -I 100.")

    steps = np.diff(rows["time"], prepend=-1)
    interval, ends = np.cumsum(steps != 0) - 1, rows["time"].to_numpy()[steps != 0]
    check_size(file, len(ends) * rows["name"].nunique(), rows["name"].nunique())
    cells = rows["value"].groupby([interval, rows["name"]])
    if cells.count().max() > 1:
        remarks.append(
            "The CPUs' shares are averaged alike, as the file does not give their cycles."
        )
    table = cells.mean().unstack().rename_axis(columns=None)
    if header.re is _TOPLEV:
        shown = table.reindex(columns=_LEVEL_1).notna()
        if shown.all(axis=1).sum() < 0.8 * shown.any(axis=1).sum():
            raise file.error("lacks the shares below toplev's thresholds. Run it again with -v.")
    restarts = np.diff(ends, prepend=0) < 0
    durations = np.where(restarts, ends, np.diff(ends, prepend=0))
    if restarts.any():
        remarks.append("The time starts again, so the file holds several runs, joined in order.")
    times = {"time_s": durations.cumsum().round(9), "duration_s": durations.round(9)}
    table = finish(table.assign(**times, repeat=restarts.cumsum()), remarks)
    return Reading(table, remarks, left_out.rejections())


def _toplev(file: InputFile, header: re.Match[str], lines: pd.Series) -> pd.DataFrame:
    """`time`, `name` and `value`, indexed by line. Descriptions may hold the separator."""
    at = _cells(header).index("Area")
    cells = lines.str.split(header[1], n=at + 3, expand=True).reindex(columns=range(at + 3))
    time, area, value, unit = (
        cells[c].astype(str).str.strip('" ') for c in (0, at, at + 1, at + 2)
    )
    is_idle = lines.str.endswith(f"{header[1]}Y") & (_cells(header)[-1] == "Idle")
    rows = pd.DataFrame(
        {
            "time": _numbers(time),
            "name": area.str.replace(r".*\.", "", regex=True),
            "value": _numbers(value).mask(is_idle),
        }
    )
    is_read = rows["time"].notna() & area.notna() & (rows["value"].notna() | is_idle)
    rows = rows[unit.str.startswith("%", na=False) & is_read]
    return rows.assign(name=_columns(list(rows["name"])))


def _aligned(file: InputFile, header: re.Match[str], lines: pd.Series) -> pd.DataFrame:
    """perf leaves a share blank that it could not compute, and then the others have no place."""
    names = re.findall(NAME, header[0])
    lines = lines[lines.str.match(r"\d+\.\d{9}\b")]
    unit = r"(?: +CPU\d+| +[SN]\d+\S* +\d+)?"
    cells = lines.str.extract(rf"^\S+{unit}{rf' +({_NUMBER})%?' * len(names)}$")
    return _long(file, lines.str.extract(r"^(\S+)")[0], cells, names)


def _separated(file: InputFile, header: re.Match[str], lines: pd.Series) -> pd.DataFrame:
    headings = _cells(header)
    found = {at: m[1] for at, cell in enumerate(headings) if (m := re.fullmatch(_SHARE, cell))}
    cells = lines.str.split(header[1], expand=True)
    beyond = cells.iloc[:, len(headings) :].fillna("").ne("").any(axis=1)
    if beyond.any():
        raise file.error(
            "has more cells than headings, as with a decimal comma. Record it with LC_ALL=C.",
            f"line {beyond.idxmax()}",
        )
    return _long(file, cells[0], cells.reindex(columns=list(found)), list(found.values()))


def _long(file: InputFile, time: pd.Series, cells: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if len(set(columns := _columns(names))) < len(columns):
        raise file.error(
            "names a share twice, as on a hybrid processor, without saying for which cores. Record "
            "it again with --cputype core."
        )
    wide = cells.set_axis(columns, axis=1).apply(_numbers).assign(time=_numbers(time))
    rows = wide.dropna(subset="time").melt("time", var_name="name", ignore_index=False)
    return rows.sort_index(kind="stable")


def _columns(names: list[str]) -> list[str]:
    return column_names(pa.array(names, pa.string())).to_pylist()


def _numbers(cells: pd.Series) -> pd.Series:
    texts = cells.astype(str).str.strip('" %').str.replace(",", ".")
    return texts.where(texts.str.fullmatch(_NUMBER, na=False)).astype(float)


FORMAT = Format("top-down shares", "traces", lambda file: _header(file) is not None, read)
