"""Telling totals, means and spreads from the workloads that they sum up."""

import re
from collections.abc import Iterable

# Best first, for a table that has nothing but statistics of a workload.
_USABLE = (
    r"(?<!geo )(?<!geometric )(?<!harmonic )"
    r"(?:arithmetic )?(?:means?|averages?|avg|mittelwert|durchschnitt)",
    r"median|p50",
    r"(?:grand |sub ?)?totals?|sum|summe|gesamt|overall|combined|合計|总计|итого",
    r"geo(?:metric)? ?mean|gmean|harmonic mean|hmean",
    r"min(?:imum)?|best|fastest",
    r"max(?:imum)?|worst|slowest|p\d\d(?: ?\d)?|\d\d(?:th)? percentile",
)
_SURE_SPREADS = r"(?:rel(?:ative)? )?(?:st(?:d|andard)? ?(?:dev(?:iation)?|err(?:or)?)|stdev[ps])|±"
_SPREADS = (
    rf"{_SURE_SPREADS}|std|sd|rsd|se|sem|sigma|σ|var|variance|dev|deviation|spread|range|iqr|mad|"
    r"cv|err|error|margin|uncertainty|(?:\d\d )?ci(?: ?\d\d)?(?: (?:low|high)(?:er)?)?"
)
_STATISTICS = [re.compile(rf"(?<!\S)(?:{words})(?!\S)") for words in (_SPREADS, *_USABLE)]
_FILLERS = re.compile(
    r"\b(?:\d+ (?:cpus|runs|tests)|of|all|the|(?:run|wall)?times?|elapsed|duration|seconds|"
    r"scores?|results?|values?|runs|tests|workloads|benchmarks|cpus)\b"
)
_NOT_USABLE = len(_USABLE) + 1


def split_statistic(name: str) -> tuple[str, int]:
    """What a name is a statistic of, and its rank: 0 for none, then from a mean to a spread."""
    text = " ".join(re.findall(r"[^\W_]+|±", re.sub(r"\+/?-", "±", name[:200].casefold())))
    rank = 0
    for place, pattern in enumerate(_STATISTICS):
        text, found = pattern.subn("", text)
        rank = rank or (found and (place or _NOT_USABLE))
    return " ".join(_FILLERS.sub("", text).split()), rank


def is_summary(name: str) -> bool:
    """Whether a name is a statistic and nothing else, as `Total` and `Std. dev.` are."""
    subject, rank = split_statistic(name)
    return bool(rank) and not subject


def summaries_among(names: Iterable[str]) -> set[str]:
    """The names that sum up others. `Total` alone is a workload, and so is `max flow`."""
    parts = {name: split_statistic(name) for name in names}
    best: dict[str, str] = {}
    for name in sorted(parts, key=lambda name: parts[name][1]):
        best.setdefault(parts[name][0], name)
    spreads = {
        name
        for name, (subject, rank) in parts.items()
        if rank == _NOT_USABLE
        and (not subject or re.search(rf"(?<![a-z])(?:{_SURE_SPREADS})(?![a-z])", name.lower()))
    }
    has_subjects = any(parts[name][0] for name in parts.keys() - spreads)
    return spreads | {
        name
        for name, (subject, rank) in parts.items()
        if rank and (best[subject] != name or (has_subjects and not subject))
    }
