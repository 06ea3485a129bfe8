"""An answer of the advice in words, which the terminal, the page and `api` all show."""

import pandas as pd

from corecast.cpu.advice.answers import (
    Answer,
    Comparison,
    Fleet,
    Lacking,
    Objection,
    Ranking,
    Synthetic,
)
from corecast.report.advice_remarks import is_decisive, is_understanding, sentence
from corecast.report.verdicts import how_few, of_comparison, of_fleet, of_ranking

_TOTALS = ("current_monthly_usd", "monthly_usd", "saving", "saving_low", "saving_high")


def worded(answer: Answer) -> pd.DataFrame:
    """The table, with these `attrs`: the `verdict`; all `remarks`; and, of those, the ones that
    say what was `understood`, and the `caveats` that stand beside the verdict."""
    table, remarks = answer.table.copy(), answer.remarks
    if Synthetic() in remarks:
        table["synthetic"] = True
    objections = [sentence(remark) for remark in remarks if isinstance(remark, Objection)]
    rest = [remark for remark in remarks if not isinstance(remark, Objection)]
    understood = [sentence(remark) for remark in rest if is_understanding(remark)]
    rest = [remark for remark in rest if not is_understanding(remark)]
    caveats = [sentence(remark) for remark in rest if is_decisive(remark)]
    notes = [sentence(remark) for remark in rest if not is_decisive(remark)]
    table.attrs = {
        "verdict": objections[0] if objections else _verdict(answer),
        "understood": understood,
        "caveats": caveats,
        "remarks": [*objections, *understood, *caveats, *notes],
    }
    if isinstance(answer, Ranking):
        facts = (
            "by",
            "by_month",
            "compared",
            "leave_one_out_error",
            "chance_of_scaling",
            "resembles",
        )
        table.attrs |= {name: getattr(answer, name) for name in facts}
        table.attrs["lower_is_better"] = answer.unit.lower_is_better
    if isinstance(answer, Fleet):
        table.attrs["total"] = {name: getattr(answer, name) for name in _TOTALS}
    return table


def footnotes(table: pd.DataFrame) -> list[str]:
    """The remarks of a `worded` table that are not shown with its verdict."""
    above = {table.attrs["verdict"], *table.attrs["understood"], *table.attrs["caveats"]}
    return [remark for remark in table.attrs["remarks"] if remark not in above]


def _verdict(answer: Answer) -> str:
    if isinstance(answer, Ranking):
        gaps = [gap for gap in answer.remarks if isinstance(gap, Lacking) and is_decisive(gap)]
        return "".join(map(how_few, gaps)) + of_ranking(answer)
    if isinstance(answer, Fleet):
        return of_fleet(answer)
    return of_comparison(answer.table) if isinstance(answer, Comparison) else ""
