"""The advice for a terminal: the few rows and columns that back the verdict."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES, _LONG_SUITE = 4, 50


def first_rows(table: "pd.DataFrame", count: int) -> "pd.DataFrame":
    by, unit = table.attrs["by"], table["unit"][0]
    is_monthly, estimates = table.attrs["by_month"], ["estimate", "low", "high"]
    goals = ["chance_within", "count", *["monthly_usd"] * is_monthly]
    goals = [name for name in (*goals, "saving", "saving_low", "saving_high") if name in table]
    estimates += goals or ["chance_best"]
    is_mixed = "instance" in table and "sockets" in table
    is_shown = table.index < count
    if is_mixed and is_monthly:  # the best to rent, and the best to buy
        is_shown |= ~table["instance"].isna().duplicated()
    table = table[is_shown | table.get("current", False)]
    estimates = ["threads"] * (not table["whole"].all()) + estimates
    if is_mixed:
        columns = ["rank", "instance", "cpu", "sockets", "cores", *estimates]
        columns += ["performance_per_dollar"] * (by == "dollar" and "count" not in table) + [
            "evidence"
        ]
    elif "instance" in table:
        columns = ["rank", "instance", "provider", "cpu", "vcpus", "memory_gb", *estimates]
        timed = table["cost_usd"].notna().any()
        columns += ["price_usd_per_hour"]
        columns += ["cost_usd" if timed else "performance_per_dollar"] * ("count" not in table)
        # A remark has the kind, region and date of each provider's list.
        columns += ["price_kind"] * bool((table["price_kind"] == "own").any())
        columns += ["price_region"] * bool(table["price_region"].nunique() > 1)
        columns += ["note"] * bool((table["note"] != "").any())
    else:
        columns = ["rank", "cpu", "sockets", "cores", *estimates]
        columns += ["tdp_w", "load_w"] if by == "watt" else ["price_usd", "price_kind"]
        columns += [f"performance_per_{by}"] * (by != "performance") + ["evidence"]
    shown = table[columns].rename(columns=lambda name: name.removeprefix("performance_"))
    scale = "in the unit of your numbers" if unit == "score" else f"in {unit}"
    key = f"Estimates are {'relative speeds' if unit == 'relative speed' else scale}"
    shown.attrs["remarks"] = [f"{key}, with 90% intervals.", *table.attrs["remarks"]]
    return shown


def without_rates(table: "pd.DataFrame") -> "pd.DataFrame":
    """A remark has them."""
    return table.drop(columns=["price_currency", "price_rate"], errors="ignore")


def moves(table: "pd.DataFrame") -> "pd.DataFrame":
    columns = ["current", "current_count", "current_monthly_usd", "move", "count", "monthly_usd"]
    columns += [
        "saving",
        "saving_low",
        "saving_high",
        *["chance_within"] * ("chance_within" in table),
    ]
    return table[[*columns, "price_region", "note"]]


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
    shown.attrs = table.attrs | {"remarks": [hint, *table.attrs["remarks"]]}
    return shown
