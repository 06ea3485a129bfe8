"""Files that are easily taken for a counter trace, and how to get a real one instead."""

import re

from corecast.readers.input_file import InputFile
from corecast.readers.traces import shares
from corecast.readers.traces.events import parse
from corecast.readers.traces.perf.styles import style_of
from corecast.readers.traces.stacks import reader as stacks

RECORD = "perf stat -I 100 -x, -e task-clock,page-faults,cycles,instructions -o trace.csv PROGRAM"
"""Without braces, since perf refuses a group whose leader a virtual machine cannot count."""

_AGAIN = f"Record it again with: {RECORD}"
_INSTEAD = f"Record counts over time with: {RECORD}"
_METRICS = r"insn.per.cycle|GHz|tma_|of all |CPUs.utilized|retiring|frontend.bound|/sec"
_EVENT = r"(?:[\w/:.-]{0,60}?(?i:cycles|inst|clock|clk|misses|faults|switches)|r[0-9a-f]+\b|\w+/\w)"
_METRIC_ONLY = (
    "holds perf's metrics but no counts: it was recorded with --metric-only. Run the same command "
    "without that option. After --topdown, leave out -j and other metrics."
)


def _header(*cells: str) -> str:
    """A line that starts with these cells, under any separator."""
    return r'^[# "]*' + r"\W{1,40}".join(f"(?:{cell})" for cell in cells)


# Signs are a tool's own header lines, never its bare name, which any file's notes could mention.
_SIGNS = {
    _header(r"(?:Timestamp\W+)?(?:CPUs?\W+)?Area", "Value", "Unit|Description")
    + "|"
    + _header("Timestamp", "CPU", "Group", "Event", "Value", "Perf-event")
    + r"|^# \d\.[\d.]+-full\S* on |\b(?:FE +Frontend|BE +Backend)_Bound\b": (
        "holds toplev's output, but no table of shares over time. Run toplev again with "
        "`-l2 -v -I 100 -x, -o trace.csv`."
    ),
    _header("TS", "SKT", "CPU", "CID") + r"|^time\w*\W.*metric_CPU operating frequency": (
        "holds PerfSpect's metrics, not the counts behind them. Give the events file that "
        f"`perfspect metrics --raw` keeps, or record with: {RECORD}"
    ),
    _header("Date", "Time", r"(?:\w+\W+)?EXEC", "IPC")
    + r"|^ *Core \(SKT\) *\||^ *(?:Intel\(r\) Performance|Processor) Counter Monitor\b": (
        f"is from Intel PCM, which rounds its counts and mixes in idle CPUs. {_INSTEAD}"
    ),
    r"Avg_MHz[\t ,]+(?:Busy%|%Busy)|^turbostat version \d": (
        f"is from turbostat, which gives frequencies and power, not counts. {_INSTEAD}"
    ),
    r"^# (?:Samples: .* of events? '|To display the perf\.data header|Overhead +\w)": (
        "is from `perf report`: shares by function, without their times. Give the perf.data itself."
    ),
    r"^\t *[0-9a-f]+ \S.* \([/\[].*\)$|^\S[^;\n]*(?:;[^;\n]*[^\d;\n]){2,} \d+$": (
        "holds call stacks without their times. Give the perf.data itself, or the text of a plain "
        "`perf script`."
    ),
    _header(
        r"(?:Source )?Function|Module|Process",
        r"(?:CPU Time\W+)?(?:CPU Time:|Clockticks|Instructions Retired|Hardware Event Count)",
    )
    + r"|^vtune: |^Hierarchy Level\W+Metric Name": (
        f"is a VTune report: totals by function, not a time series. {_INSTEAD}"
    ),
    _header(r"AMD ?uProf\w* (?:Report|\(Version)|(?:PROFILE DETAILS|CORE METRICS)\W{0,40}$"): (
        f"is a report of AMD uProf, which gives metrics or totals, not counts. {_INSTEAD}"
    ),
    r"\ALinux \S+ \(\S+\)\s.*\(\d+ CPU\)|^# hostname;interval;timestamp;|^procs -+memory-+": (
        f"is from sar, mpstat, pidstat or vmstat, which read no hardware counters. {_INSTEAD}"
    ),
    r"^\| +Event +\| +Counter +\||^TABLE,(?:Region .*,)?Group \d+ (?:Raw|Metric)": (
        "holds LIKWID's totals for a whole run, not a time series. Run likwid-perfctr again with "
        "`-t 100ms -o trace.csv` and a list of events."
    ),
    # A count with no time before it, but perhaps a CPU, a group of CPUs or a thread.
    r"Performance counter stats for|^\{.*\"counter-value\""
    r"|^(?:(?:CPU\d+|[SN]\d+(?:-[A-Z]+\d+)*\W\d+|.{1,16}-\d+)\W)?(?:<not \w+>|\d+(?:[.,]\d+)?)"
    rf"([,;:\t| ])(?:msec|ns)?\1{_EVENT}.{{0,200}}\1\d+\1(?:100|\d\d?)[.,]\d\d(?:\1|$)": (
        "holds perf's totals for whole runs, not a time series: it was recorded without -I. "
        + _AGAIN
    ),
    # Without hardware counters the header names no metric, and only perf's padding tells.
    rf"^(?:[# ]*time\b(?=.*(?i:{_METRICS}))|(?:# {{5,}}| )time\b(?!.*(?:cycles|instructions)))"
    r".*\n(?:.*\n)? *\d+\.\d{9}\D"
    rf'|^\{{"interval"(?!.*"event").*(?:{_METRICS}|"metric-value")': _METRIC_ONLY,
    r"\A# started on .*\s*\Z": (
        f"holds no counts: perf stopped before its first interval ended. {_AGAIN}"
    ),
}


def refusal(file: InputFile, characters: int) -> str | None:
    """Why a file from a neighbouring tool cannot be used, and the remedy; None for any other.

    Only the first `characters` are searched.
    """
    if stacks.BINARY.recognises(file) or stacks.TEXT.recognises(file):
        return None
    lines = file.head[:characters].splitlines()
    start = "\n".join(line[:400] for line in lines if line.strip())
    for sign, cause in _SIGNS.items():
        if found := re.search(sign, start, re.MULTILINE):
            headings = re.split(r"[,;|\t]", found[0].partition("\n")[0])
            if cause is _METRIC_ONLY and any(parse(heading).meaning for heading in headings):
                return None  # a user's table, with metrics beside its counts
            # Intervals may stand among the output of the program that perf ran, or its summary.
            return None if style_of(file.head) or shares.FORMAT.recognises(file) else cause
    return None
