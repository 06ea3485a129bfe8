"""One offline page to explore the answer of `rank`, for CPUs and cloud instances alike.

It holds the joint draws of every machine that its filters can reach. Its scripts repeat the
command's decision on those that pass, and word the answer.
"""

import base64
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from corecast.cpu.advice import decision
from corecast.cpu.advice.answers import Answer, MovesKeep, Ranking, Remark, Synthetic
from corecast.cpu.advice.filters import SPELLINGS
from corecast.cpu.advice.instance_index import SPECIAL
from corecast.cpu.advice.leeway import FACETS, Leeway, Pool, of_any_winner
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.unlisted import is_unlisted
from corecast.outputs import write_named
from corecast.readers.cloud.prices.table import HOURS_A_MONTH
from corecast.report.advice import footnotes, worded
from corecast.report.advice_remarks import sentence
from corecast.report.bokeh_library import bokeh_js
from corecast.report.private_paths import without_folders
from corecast.report.templating import render

_COLUMNS = (
    "cpu microarchitecture vendor segment second_segment provider architecture launch_year "
    "memory_gb price price_kind price_region price_date own_over_listed system_usd load_w system_w "
    "month known own_log_speed evidence beyond_measured is_current may_replace"
)
_STEPS = 2**16 - 1
"""Of a draw. With one byte, the page's percentages would often be one off the command's."""


def save_ranking_page(
    answer: Ranking, leeway: Leeway, path: str | Path, inputs: Iterable[str] = ()
) -> None:
    """It starts at the command's `answer`, and does not show the folders of the `inputs`."""
    question, table, unit = leeway.question, leeway.field.table, leeway.field.unit
    rented, private = table["instance"].notna(), without_folders(inputs)
    kinds = set(rented[~table["is_current"]])
    columns, draws = _columns(leeway)
    lasting, objection = of_any_winner(answer.remarks), leeway.field.workload.objection
    fewest, most = np.broadcast_to(np.array(question.filters.vcpus, object), 2)
    start = {name: ",".join(sorted(question.filters.named(name))) for name in FACETS}
    deadline = question.within and question.within / unit.seconds
    limits = {"from": fewest, "to": most, "budget": question.filters.budget, "deadline": deadline}
    start |= {name: "" if at is None else f"{at:.15g}" for name, at in limits.items()}
    page = render(
        "ranking_page.html",
        title=question.likeness.title if question.likeness else "your workload",
        noun="machine" if len(kinds) > 1 else "instance" if True in kinds else "CPU",
        synthetic=Synthetic() in answer.remarks,
        objection=sentence(objection) if objection else "",
        deadline_unit=unit.label if unit.seconds > 0 else "",
        bokeh_js=bokeh_js(),
        draws=base64.b64encode(draws.tobytes()).decode(),
        ranking={
            "unit": unit.label,
            "lowerIsBetter": unit.lower_is_better,
            "unitSeconds": unit.seconds if unit.seconds > 0 else None,
            "isRelative": question.measured is None,
            "supported": not objection,
            "goal": _goal(leeway),
            "start": start,
            "spellings": SPELLINGS,
            "pools": [_pool(pool, lasting, private) for pool in leeway.pools],
            "columns": {name: _for_json(columns[name]) for name in columns},
        },
    )
    write_named(Path(path), page.encode(errors="replace"))


def _columns(leeway: Leeway) -> tuple[pd.DataFrame, np.ndarray]:
    """A machine's draws of log speed are its `floor`, and so many of its `step`."""
    table, speeds = leeway.field.table, leeway.field.speeds
    rented, draws = table["instance"].notna(), speeds.draws.astype(float)
    floor, step = draws.min(axis=1), np.ptp(draws, axis=1).clip(min=1e-9) / _STEPS
    special = table[list(SPECIAL)].eq(True).to_numpy()
    notes = pd.Series([", ".join(np.array([*SPECIAL.values()])[has]) for has in special])
    is_flex = table["instance"].fillna("").astype(str).str.contains("-flex.", regex=False)
    columns = table.reindex(columns=_COLUMNS.split()).assign(
        name=names_of(table),
        rented=rented,
        size=(table["threads"] * table["sockets"]).where(~rented, table["vcpus"]),
        threads=table["threads"] * table["sockets"],
        unlisted=is_unlisted(table),
        used_threads=table["enabled_threads"],
        cores=table["cores"] * table["sockets"],
        note=notes.mask(is_flex, notes.str.replace("burstable", "throttled")),
        floor=floor,
        step=step,
        **dict(zip(("middle", "slow", "fast"), speeds.quantiles.T, strict=True)),
    )
    return columns, ((draws - floor[:, None]) / step[:, None]).round().astype("<u2")


def _goal(leeway: Leeway) -> dict[str, Any]:
    question, moves = leeway.question, leeway.moves
    count = np.nan if question.current is None else question.current["count"].iloc[0]
    either, has_cpus = (False, True), bool(moves and moves.remark(leeway.field.table).has_cpus)
    return {
        "by": leeway.by,
        "byWithDeadline": leeway.by_with_deadline,
        "byMonth": question.by_month,
        "hours": HOURS_A_MONTH,
        "months": 12 * question.ownership.years,
        "demand": question.demand,
        "totalLogSpeed": leeway.field.goal().total_log_speed,
        "countToday": None if pd.isna(count) else float(count),
        "keepsProvider": bool(moves and moves.keeps_provider),
        "keepsSize": bool(moves and moves.keeps_size),
        "movesKeep": [[sentence(MovesKeep(a, b, has_cpus)) for b in either] for a in either],
        "sureOfDeadline": decision.SURE_OF_A_DEADLINE,
        "sureOfSaving": decision.SURE_OF_A_SAVING,
        "leastSaving": decision.LEAST_SAVING,
    }


def _pool(pool: Pool, lasting: list[Remark], private: Callable[[str], str]) -> dict[str, Any]:
    remarks = [remark for remark in (*pool.remarks, *lasting) if remark != Synthetic()]
    said = worded(Answer(pd.DataFrame(), remarks))
    # The command that rebuilds an advisor names its folder, and is of no use to another reader.
    caveats, notes = (
        [private(re.sub(r" (?:For better answers, r|R)un `.*`\.$", "", text)) for text in texts]
        for texts in (said.attrs["caveats"], [*said.attrs["understood"], *footnotes(said)])
    )
    return {
        "by": pool.by,
        "hasSize": pool.has_size,
        "hasSegment": pool.has_segment,
        "members": "".join(map(str, pool.members.astype(int))),
        "caveats": caveats,
        "notes": notes,
    }


def _for_json(column: pd.Series) -> list[Any]:
    """Plain values, with None for the missing ones."""
    known = column.notna() & ~column.isin([np.inf, -np.inf])
    return column.astype(object).where(known, None).tolist()
