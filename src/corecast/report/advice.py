"""An answer of the advice in words, which the terminal, the page and `api` all show."""

from typing import Any

import pandas as pd

from corecast.cpu.advice.answers import Answer, Comparison, Lacking, Objection, Ranking, Synthetic
from corecast.report.advice_remarks import is_decisive, is_understanding, sentence
from corecast.report.numbers import counted, dollars, number

_BEST = {"performance": "Fastest", "dollar": "Best value", "watt": "Most efficient"}
_CLEAR = 0.8
"""The chance of being faster above which one machine is said to be."""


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
        facts = ("by", "compared", "leave_one_out_error", "chance_of_scaling", "resembles")
        table.attrs |= {name: getattr(answer, name) for name in facts}
        table.attrs["lower_is_better"] = answer.unit.lower_is_better
    return table


def footnotes(table: pd.DataFrame) -> list[str]:
    """The remarks of a `worded` table that are not shown with its verdict."""
    above = {table.attrs["verdict"], *table.attrs["understood"], *table.attrs["caveats"]}
    return [remark for remark in table.attrs["remarks"] if remark not in above]


def name_of(row: Any) -> str:
    name = row.get("instance")
    if not isinstance(name, str):
        name = f"{row['sockets']} x " * int(row["sockets"] > 1) + row["cpu"]
    is_part = not row["whole"] and pd.notna(row["threads"])
    return f"{name} on {counted(row['threads'], 'thread')}" if is_part else name


def _verdict(answer: Answer) -> str:
    if isinstance(answer, Ranking):
        gaps = [gap for gap in answer.remarks if isinstance(gap, Lacking) and is_decisive(gap)]
        return "".join(map(_how_few, gaps)) + _of_ranking(answer)
    return _of_comparison(answer.table) if isinstance(answer, Comparison) else ""


def _how_few(gap: Lacking) -> str:
    have = gap.out_of - gap.count
    verb = "has" if have == 1 else "have"
    return f"Only {have:,} of {gap.out_of:,} candidates {verb} a {gap.what}. "


def _of_ranking(ranking: Ranking) -> str:
    best, facts = ranking.table.iloc[0], []
    if best["unit"] != "relative speed":
        interval = f"{number(best['low'])} to {number(best['high'])}"
        form = "about {0} ({2})" if best["unit"] == "score" else "about {} {} ({})"
        facts.append(form.format(number(best["estimate"]), best["unit"], interval))
    for column, form in (
        ("cost_usd", "{} a run"),
        ("price_usd_per_hour", "{} an hour"),
        ("price_usd", "{}"),
    ):
        if best.get(column, 0) > 0:
            facts.append(form.format(dollars(best[column])))
    if best.get("price_usd_per_hour", 0) > 0:
        terms = best[["price_kind", "price_region", "price_date"]].replace("own", "your price")
        facts[-1] += f" ({', '.join(terms.dropna())})"
    if best["chance_best"] >= 0:
        facts.append(f"with a {best['chance_best']:.0%} chance of being the best")
    return f"{_BEST[ranking.by]} of {ranking.compared:,}: {name_of(best)}, {', '.join(facts)}."


def _of_comparison(table: pd.DataFrame) -> str:
    first, other = name_of(table.iloc[0]), table.iloc[1]
    if len(table) > 2:
        best = name_of(table.nlargest(1, "relative_speed").iloc[0])
        return f"Likely the fastest of these: {best}. Speeds are relative to {first}."
    ratio = "{:.2f} times as fast ({:.2f} to {:.2f})".format(
        *other[["relative_speed", "low", "high"]]
    )
    faster = "probably faster" if other["low"] <= 1 <= other["high"] else "faster"
    if other["chance_faster"] >= _CLEAR and other["relative_speed"] > 1:
        return f"{name_of(other)} is {faster} than {first}: {ratio}."
    if other["chance_faster"] <= 1 - _CLEAR and other["relative_speed"] < 1:
        return f"{first} is {faster}: {name_of(other)} is {ratio}."
    return f"Too close to call: {name_of(other)} is {ratio} as {first}."
