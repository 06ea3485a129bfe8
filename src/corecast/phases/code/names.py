"""What to call a phase: the function that marks it out, or else its library or its program."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corecast.phases.code.marks import ENTRIES, is_borrowed, is_program
from corecast.phases.code.usage import Usage
from corecast.readers.traces.stacks.profile import UNKNOWN, Stacks

_MARKS_OUT, _FAINTLY = 0.4, 0.08
"""By how much a function's share of a phase is above that of any other phase."""
_NEARLY = 0.8
"""Functions that come this near to the best one are named with it."""
_MOSTLY, _SUBSTANTIAL = 0.6, 0.2
"""One function stands for a phase from the first share, and joins its name from the second."""
_SAME_CODE = 0.25
"""Phases in which no function's share differs by more were told apart by their counters."""
_PLUMBING = rf"{ENTRIES}|_?Py\w*([cC]all|Eval|Run|Main)\w*|(cfunction_|wrap_)\w*|\w*vectorcall\w*"
_PLUMBING += r"|Interpreter|StubRoutines.*"
"""Functions through which all work passes, in a program and in its interpreter."""
_LONGEST = 60


def short(function: str) -> str:
    """Without the arguments of templates and calls, if it is long with them."""
    if len(function) <= _LONGEST:
        return function
    kept, depth = "", 0
    for character in function.replace("(anonymous namespace)::", ""):
        depth += character in "<("
        kept += character * (not depth)
        depth -= depth > 0 and character in ">)"
    # A name that is all brackets, as Rust's methods of traits are, keeps them.
    name = kept.strip() if not depth and kept[:1].isalpha() else function
    return name if len(name) <= _LONGEST else f"...{name[3 - _LONGEST :]}"


def is_named(marks: Stacks) -> np.ndarray:
    return ~is_program(marks) & (marks.functions["function"] != UNKNOWN).to_numpy()


def _is_telling(marks: Stacks) -> np.ndarray:
    return is_named(marks) & ~marks.functions["function"].str.fullmatch(_PLUMBING).to_numpy()


def names_of(sides: Sequence[Usage]) -> dict[int, str]:
    """The sides have the same functions. Phases with the same code get numbers."""
    marks, labels = sides[0].marks, sides[0].labels
    marked, charged = (
        pd.concat(getattr(side, name) for side in sides).groupby(level=0).sum().loc[1:]
        for name in ("marked", "charged")
    )
    marked, charged = (table.div(charged.sum(axis=1), axis=0) for table in (marked, charged))
    programs = {phase: row[is_program(marks)].idxmax() for phase, row in marked.iterrows()}
    names = pd.Series(dtype=object)
    for phase, own in marked.iterrows():
        seconds = np.sum([side.seconds_of_stacks(phase) for side in sides], axis=0)
        rivals = marked[(marked - own).abs().max(axis=1) > _SAME_CODE]
        rows = _marking_out(marks, seconds, own, rivals) or _largest(
            marks, seconds, own, charged.loc[phase]
        )
        words = [short(labels[row]) for row in rows]
        are_nested = own[rows].sum() > 1 + _SUBSTANTIAL
        name = " > ".join(words) if are_nested else " + ".join(sorted(words))
        program = labels[programs[phase]]
        if (
            len({*programs.values()}) > 1
            and program not in words
            and own[programs[phase]] > _MOSTLY
        ):
            name = f"{program}: {name}"
        names[phase] = name
    turn = names.groupby(names).cumcount() + 1
    return names.mask(turn > 1, names + " #" + turn.astype(str)).to_dict()


def _marking_out(
    marks: Stacks, seconds: np.ndarray, shares: pd.Series, rivals: pd.DataFrame
) -> list[int]:
    """The outermost and the innermost function that other phases lack, if there are any."""
    if rivals.empty:
        return []
    lead = (shares - rivals.max()).to_numpy()
    is_telling = _is_telling(marks)
    is_own = is_telling & ~is_borrowed(marks)

    def chain(is_candidate: np.ndarray, nearly: float) -> list[int]:
        least = nearly * lead[is_candidate].max()
        return in_calling_order(marks, seconds, np.flatnonzero(is_candidate & (lead >= least)))

    # The program's own functions mean most to its author.
    if (best := lead[is_own].max(initial=0)) >= _SAME_CODE:
        found = chain(is_own, _NEARLY)
        return list(dict.fromkeys([found[0], found[-1]])) if best >= _MARKS_OUT else found[:1]
    best = lead[is_telling].max(initial=0)
    if best < _FAINTLY or (best < _MARKS_OUT <= lead[~is_named(marks)].max()):
        return []
    # A library's outer functions only pass the work on.
    found = chain(is_telling, 0.5)[-1:] if best >= _MARKS_OUT else chain(is_telling, _NEARLY)[:1]
    at_work = in_calling_order(marks, seconds, np.flatnonzero(is_own & (shares >= _MARKS_OUT)))
    return list(dict.fromkeys([*at_work[-1:], *found]))


def _largest(
    marks: Stacks, seconds: np.ndarray, shares: pd.Series, charged: pd.Series
) -> list[int]:
    """The function that holds nearly all of the time, or else those that take most of it."""
    is_telling = _is_telling(marks)
    holding = in_calling_order(marks, seconds, np.flatnonzero(is_telling & (shares >= _NEARLY)))
    most = charged.nlargest(3)
    if holding:
        return list(dict.fromkeys([holding[-1], *most.index[most >= _MOSTLY]]))
    least = _MOSTLY if most.iloc[0] >= _MOSTLY else min(_SUBSTANTIAL, most.iloc[0])
    return list(most.index[most >= least])


def in_calling_order(marks: Stacks, seconds: np.ndarray, rows: np.ndarray) -> list[int]:
    """By their mean distance from the leaf, since a deep stack may have lost its root."""
    at = np.flatnonzero(np.isin(marks.frames, rows))
    owner, width = marks.owners[at], len(marks.functions)
    distance = marks.starts[owner + 1] - at
    far, total = (np.bincount(marks.frames[at], seconds[owner] * by, width) for by in (distance, 1))
    return rows[np.argsort(-far[rows] / total[rows], kind="stable")].tolist()
