"""The advice for a terminal: the few rows and columns that back the verdict."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLES, _LONG_SUITE = 4, 50


def first_rows(table: "pd.DataFrame", count: int) -> "pd.DataFrame":
    by, unit = table.attrs["by"], table["unit"][0]
    table, estimates = table[:count], ["estimate", "low", "high", "chance_best"]
    estimates = ["threads"] * (not table["whole"].all()) + estimates
    if "instance" in table and "sockets" in table:
        columns = ["rank", "instance", "cpu", "sockets", "cores", *estimates, "evidence"]
    elif "instance" in table:
        columns = ["rank", "instance", "provider", "cpu", "vcpus", "memory_gb", *estimates]
        timed = table["cost_usd"].notna().any()
        columns += ["price_usd_per_hour", "cost_usd" if timed else "performance_per_dollar"]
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
