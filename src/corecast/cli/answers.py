"""The advice for a terminal: the answer in a sentence, and the few columns that back it."""

from typing import TYPE_CHECKING, Any

from corecast.cli.output import dollars, number

if TYPE_CHECKING:
    import pandas as pd

_BEST = {"performance": "Fastest", "dollar": "Best value", "watt": "Most efficient"}
_CLEAR = 0.8
"""The chance of being faster above which one machine is said to be."""
_EXAMPLES, _LONG_SUITE = 4, 50


def of_ranking(table: "pd.DataFrame") -> str:
    best = table.iloc[0]
    if not best["supported"]:
        return table.attrs["remarks"][0]
    facts = []
    if best["unit"] != "relative speed":
        interval = f"{number(best['low'])} to {number(best['high'])}"
        form = "scoring about {0} ({2})" if best["unit"] == "score" else "about {} {} ({})"
        facts.append(form.format(number(best["estimate"]), best["unit"], interval))
    for column, form in (
        ("cost_usd", "{} a run"),
        ("price_usd_per_hour", "{} an hour"),
        ("price_usd", "{}"),
    ):
        if best.get(column, 0) > 0:
            facts.append(form.format(dollars(best[column])))
    if best["chance_best"] >= 0:
        facts.append(f"with a {best['chance_best']:.0%} chance of being the best")
    title = f"{_BEST[table.attrs['by']]} of {table.attrs['compared']:,}"
    return f"{title}: {_name(best)}, {', '.join(facts)}."


def first_rows(table: "pd.DataFrame", count: int) -> "pd.DataFrame":
    by, unit = table.attrs["by"], table["unit"][0]
    estimates = ["estimate", "low", "high", "chance_best"]
    if "instance" in table:
        columns = ["rank", "instance", "provider", "cpu", "vcpus", "memory_gb", *estimates]
        timed = table["cost_usd"].notna().any()
        columns += ["price_usd_per_hour", "cost_usd" if timed else "performance_per_dollar"]
        columns += ["note"] * bool((table["note"][:count] != "").any())
    else:
        columns = ["rank", "cpu", "sockets", "cores", *estimates]
        columns += ["tdp_w"] if by == "watt" else ["price_usd", "price_kind"]
        columns += [f"performance_per_{by}"] * (by != "performance") + ["evidence"]
    shown = table[columns][:count].rename(columns=lambda name: name.removeprefix("performance_"))
    scale = "scores" if unit == "score" else f"in {unit}"
    key = [f"Estimates are {scale}, with 90% intervals."] * (unit != "relative speed")
    shown.attrs["remarks"] = [*key, *table.attrs["remarks"]]
    return shown


def of_comparison(table: "pd.DataFrame") -> str:
    if not table["supported"].all():
        return table.attrs["remarks"][0]
    first, other = table.iloc[0], table.iloc[1:].nlargest(1, "relative_speed").iloc[0]
    if len(table) > 2:
        best = table.nlargest(1, "relative_speed").iloc[0]
        return f"Likely the fastest of these: {_name(best)}. Speeds are relative to {_name(first)}."
    ratio = (
        f"{other['relative_speed']:.2f} times as fast ({other['low']:.2f} to {other['high']:.2f})"
    )
    if other["chance_faster"] >= _CLEAR:
        return f"{_name(other)} is faster than {_name(first)}: {ratio}."
    if other["chance_faster"] <= 1 - _CLEAR:
        return f"{_name(first)} is faster: {_name(other)} is {ratio}."
    return f"Too close to call: {_name(other)} is {ratio} as {_name(first)}."


def short_suites(table: "pd.DataFrame") -> "pd.DataFrame":
    """A suite of hundreds of programs would bury the others."""
    long = table.groupby("suite")["workload"].transform("nunique") > _LONG_SUITE
    if long.all() or not long.any():
        return table
    shown, names = table[~long], " or ".join(table["suite"][long].unique())
    shown.attrs["remarks"] = [*table.attrs["remarks"], f"For the rest, add --suite {names}."]
    return shown


def kinds(table: "pd.DataFrame") -> "pd.DataFrame":
    """Each kind of real program and each benchmark suite, with its best-known workloads."""
    table = table.sort_values("machines", ascending=False, kind="stable")
    words = table["kind"].fillna(table["suite"]).rename("like")
    found = table.groupby([table["kind"].isna(), words])["workload"]
    found = found.agg(workloads="size", such_as=lambda names: ", ".join(names[:_EXAMPLES]))
    shown = found.droplevel(0).reset_index()
    hint = "--like takes these words, a kind with -serial or -parallel, or a workload's name. "
    hint += "`corecast workloads WORD` lists what a word stands for."
    shown.attrs["remarks"] = [hint, *table.attrs["remarks"]]
    return shown


def _name(row: Any) -> str:
    if "instance" in row:
        return row["instance"]
    return f"{row['sockets']} x {row['cpu']}" if row["sockets"] > 1 else row["cpu"]
