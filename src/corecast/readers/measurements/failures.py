"""Runs that failed, and counts of failures. Neither is ever a speed."""

import re
from math import nan

import pandas as pd

from corecast.readers.tabular.headings import parse_heading, plain, words_of
from corecast.readers.tabular.sheet import FLAGS, Sheet

REASON = "the run failed"
"""Why a row is left out."""
FAILED = 255
"""The exit code of a run of which no more is known."""
_OWN_CODES = range(1, 124)
"""From 124 on, `timeout`, the shell or a signal ended the command."""

_FAILURES = re.compile(
    r"\b(?:err(?:or)?s?(?! correct)|fail(?:s|ed|ures?)?|time ?outs|timed out|drop(?:s|ped)|lost|"
    r"loss(?:es)?|miss(?:es|ed)?|retr(?:y|ies|ied|ansmit\w*)|faults?|reject\w*|abort\w*|crash\w*|"
    r"exceptions?|stall\w*|late|skipped|[45]xx|non ?2xx|deadlocks?|conflicts?|denied|refused|"
    r"cancell?ed|oom|killed|unsuccessful|invalid|bad|throttled|evictions?|rollbacks?|discard\w*|"
    r"expired|blocked|queued|pending|violations?|penalty|slow (?:quer|req|frame)\w*|fehler)\b"
)
_CODES = re.compile(r"(?:exit|return|ret|error)(?:code|status|value|val)s?|exit|rc|ret|errno")
_STATES = re.compile(r"(?:job|run|test|task|build)?(?:status|state|outcome|result)|conclusion")
_ENDED_WELL = re.compile(r"ok|success(?:ful)?|succeeded|pass(?:ed)?|completed?|done|finished|valid")
_ENDED_BADLY = re.compile(
    r"(?:is|was|node)?(?:fail(?:ed|ure)?|error|(?:oom)?killed|oom|outofme\w*|timed?out|crash(?:ed)?|"
    r"aborted|cancell?ed(?:by\d*)?|terminated|preempted|segfault|sig(?:nal|kill|term|segv|abrt))"
)


def counts_failures(text: str) -> bool:
    """As `errors/s` does. A time, such as `fault injection (s)`, does not."""
    return bool(_FAILURES.search(words_of(text))) and not parse_heading(text).is_time


def counted_failures(sheet: Sheet) -> list[tuple[str, str]]:
    counts = {
        text: pd.to_numeric(sheet.cells[at].str.replace(",", ".").str.extract(r"(\d+\.?\d*)")[0])
        for at, text in enumerate(sheet.headings)
        if counts_failures(text) and not re.fullmatch(r"(?i)err(or)?|.*(cache|branch|page).*", text)
    }
    return [(text, sheet.place(own.idxmax())) for text, own in counts.items() if own.max() > 0]


def exit_codes(sheet: Sheet, at: int) -> pd.Series | None:
    """Each row's, if column `at` says how the runs ended."""
    heading = plain(sheet.headings[at])
    kinds = (_CODES, _STATES, _ENDED_WELL, _ENDED_BADLY)
    if not (kind := next((kind for kind in kinds if kind.fullmatch(heading)), None)):
        return None
    text = sheet.text_at(at).dropna()
    codes = text.map({cell: _code(cell, kind, heading) for cell in text.unique()}).astype(float)
    numbers = text.str.fullmatch(r"[\d.,:+-]+")
    if kind is _STATES and heading != "result" and numbers.all() and text.nunique() > 1:
        # 1 may be a failure or a yes, and 200 is no exit code.
        codes = pd.to_numeric(text, errors="coerce")
        codes = codes * (1 if codes.min() == 0 and codes.max() > 1 else nan)
    elif kind is not _CODES and (codes.isna().all() or (codes.isna() & numbers).any()):
        return None  # a count, a limit or a measurement
    if codes.isna().any():
        problem = "does not say whether the run ended well. Write ok or failed."
        raise sheet.cell_error(at, codes.isna(), problem)
    return codes.reindex(sheet.cells.index, fill_value=0)


def notes_a_failure(notes: pd.Series) -> pd.Series:
    failure = r"\b(?<!\bno )(?<!\bnot )(?:killed|oom|crashed|timed out|failed|aborted|segfault|"
    failure += r"(?:not|n.t) (?:finish|complete)\w*|dnf|incomplete|unfinished|cancell?ed)\b"
    noted = [note for note in notes.unique() if re.search(failure, note, re.IGNORECASE)]
    return notes.isin(noted)


def have_failed(codes: pd.Series, workloads: pd.Series) -> pd.Series:
    """A command that never gives 0, but always the same small code, does so by design."""
    of = workloads.fillna("")
    own = codes.where(codes.isin(_OWN_CODES)).groupby(of)
    by_design = (own.transform("nunique") == 1) & (codes.abs().groupby(of).transform("min") > 0)
    return (codes.fillna(0) != 0) & ~(by_design & codes.isin(_OWN_CODES))


def _code(cell: str, kind: re.Pattern[str], heading: str) -> float | None:
    word = plain(cell)
    flag = FLAGS.get(cell.lower())
    if kind is _CODES and (code := re.fullmatch(r"(-?\d+)(?:[.,]0+)?(?::(\d+))?", cell)):
        return FAILED if int(code[2] or 0) else int(code[1])  # Slurm adds the signal
    if _ENDED_WELL.fullmatch(word) or _ENDED_BADLY.fullmatch(word):
        return 0 if _ENDED_WELL.fullmatch(word) else FAILED
    if kind is _ENDED_WELL and flag is not None:
        return FAILED * (1 - flag)
    if kind is _ENDED_BADLY and flag is not None:
        return FAILED * flag
    # A message under `error`, or any signal.
    is_message = heading == "error" and not re.fullmatch(r"[\d.,%± ]+", cell)
    return FAILED if is_message or heading == "signal" else None
