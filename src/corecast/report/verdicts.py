"""The first sentence of an answer of the advice."""

from typing import Any

import pandas as pd

from corecast.cpu.advice.answers import Fleet, Lacking, Ranking
from corecast.cpu.advice.decision import SURE_OF_A_DEADLINE
from corecast.report.numbers import a_chance, counted, dollars, number

_BEST = {"performance": "Fastest", "dollar": "Best value", "watt": "Most efficient"}
_CLEAR = 0.8
"""The chance of being faster above which one machine is said to be."""


def name_of(row: Any) -> str:
    name = row.get("instance")
    if not isinstance(name, str):
        name = f"{row['sockets']} x " * int(row["sockets"] > 1) + row["cpu"]
    is_part = not row["whole"] and pd.notna(row["threads"])
    return f"{name} on {counted(row['threads'], 'thread')}" if is_part else name


def of_ranking(ranking: Ranking) -> str:
    table, best, compared = ranking.table, ranking.table.iloc[0], ranking.compared
    facts, goals = _facts(best, ranking.by_month and ("count" in best or "current" not in best)), []
    if ranking.demand is not None:
        unit = "jobs an hour" if ranking.unit.seconds > 0 else ranking.unit.label
        goals.append(f" for {ranking.demand:,.10g} {unit}")
    if ranking.within is not None:
        deadline = f"within {ranking.within:,.6g} seconds with {SURE_OF_A_DEADLINE:.0%} chance"
        if not best["chance_within"] >= SURE_OF_A_DEADLINE:
            return f"No candidate finishes {deadline}. The nearest is {facts}."
        in_time = table[:compared]["chance_within"] >= SURE_OF_A_DEADLINE
        compared, goals = in_time.sum(), [f" that finish {deadline}", *goals]
    lead = "Cheapest" if goals and ranking.by == "dollar" else _BEST[ranking.by]
    text = f"{lead} of {compared:,}{','.join(goals)}: {facts}."
    if "current" in table:
        today = table[table["current"]].iloc[0]
        return _of_move(best, today, text if ranking.by != "dollar" else f"That is {facts}.")
    return text + _of_the_other_kind(ranking)


def how_few(gap: Lacking) -> str:
    have = gap.out_of - gap.count
    verb = "has" if have == 1 else "have"
    return f"Only {have:,} of {gap.out_of:,} candidates {verb} a {gap.what}. "


def of_fleet(fleet: Fleet) -> str:
    table = fleet.table
    before, moves = dollars(fleet.current_monthly_usd), (table["move"] != table["current"]).sum()
    late = (table.get("chance_within", pd.Series()) < SURE_OF_A_DEADLINE).sum()
    first = f"No machine meets the deadline for {counted(late, 'row')}. " * int(late > 0)
    if not moves:
        return first.strip() or f"Stay: no move clearly lowers the {before} a month."
    return (
        f"{first}Moving {moves:,} of {counted(len(table), 'row')} takes the month from {before} to "
        f"{dollars(fleet.monthly_usd)}: {_saving(vars(fleet))}."
    )


def _facts(best: pd.Series, by_month: bool) -> str:
    facts = [_counted(best)]
    if best.get("count_low") != best.get("count_high"):
        facts[0] += f" ({best['count_low']:,} to {best['count_high']:,})"
    if best["unit"] != "relative speed":
        interval = f"{number(best['low'])} to {number(best['high'])}"
        form = "about {0} ({2})" if best["unit"] == "score" else "about {} {} ({})"
        facts.append(form.format(number(best["estimate"]), best["unit"], interval))
    each = " each" * int(best.get("count", 1) > 1)
    for column, form in (
        ("monthly_usd", "{} a month" * by_month),
        ("cost_usd", "{} a run" * ("count" not in best)),
        ("price_usd_per_hour", "{} an hour" + each),
        ("price_usd", "{}" + each + " for the CPUs" * by_month),
    ):
        if form and best.get(column, 0) > 0:
            facts.append(form.format(dollars(best[column])))
    if best.get("price_usd_per_hour", 0) > 0:
        terms = best.reindex(["provider", "price_kind", "price_region", "price_date"])
        terms = terms.replace("own", "your price")
        facts[-1] += f" ({', '.join(terms.dropna())})"
    if "chance_within" in best:
        facts.append(f"with {a_chance(best['chance_within'])} of meeting the deadline")
    elif best.get("chance_best", -1) >= 0 and "current" not in best:
        facts.append(f"with {a_chance(best['chance_best'])} of being the best")
    return ", ".join(facts)


def _counted(row: pd.Series) -> str:
    name = name_of(row)
    if "count" not in row:
        return name
    return (
        f"{counted(row['count'], 'machine')} of {name}"
        if " x " in name
        else f"{row['count']:,} × {name}"
    )


def _of_move(best: pd.Series, today: pd.Series, facts: str) -> str:
    now = _counted(today) + f" ({dollars(today['monthly_usd'])} a month)" * ("count" in today)
    if best["current"]:
        return f"Stay on {now}: no candidate is clearly better for the same work."
    if pd.isna(best["saving"]):
        return f"{facts} It has no price, so the saving over {now} is unknown."
    return f"Moving from {now} to {name_of(best)} does the same work at {_saving(best)}. {facts}"


def _saving(of: Any) -> str:
    middle, low, high = (of[name] for name in ("saving", "saving_low", "saving_high"))
    if middle < 0:
        return f"a rise in cost of {-middle:.0%} ({0 - high:.0%} to {-low:.0%})"
    return f"a saving of {middle:.0%} ({low:.0%} to {high:.0%})"


def _of_the_other_kind(ranking: Ranking) -> str:
    table = ranking.table[: ranking.compared]
    if not (ranking.by_month and "instance" in table and table["instance"].isna().nunique() > 1):
        return ""
    other = table[~table["instance"].isna().duplicated()].iloc[1]
    way = "buy" if pd.isna(other["instance"]) else "rent"
    return f" The best to {way} is {_facts(other.drop('chance_best'), True)}."


def of_comparison(table: pd.DataFrame) -> str:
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
