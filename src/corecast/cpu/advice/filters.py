"""Narrowing the candidates to what a buyer would consider."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from corecast.errors import InputError


@dataclass(frozen=True)
class Filters:
    """Price and power are those of all sockets together."""

    budget: float | None = None
    max_watts: float | None = None
    since: int | None = None
    vendor: Sequence[str] | str = ()
    segment: Sequence[str] | str = ()

    def apply(self, machines: pd.DataFrame, remarks: list[str]) -> pd.DataFrame:
        kept = with_totals(machines)
        for column, wanted in (("vendor", self.vendor), ("segment", self.segment)):
            names = {name.casefold() for name in ([wanted] if isinstance(wanted, str) else wanted)}
            known = sorted(machines[column].dropna().unique())
            if unknown := names - {name.casefold() for name in known}:
                raise InputError(
                    f"No candidate has the {column} '{min(unknown)}'. "
                    f"Choose from: {', '.join(known)}."
                )
            kept = kept[kept[column].str.casefold().isin(names)] if names else kept
        for what, column, sign, limit in (
            ("launch date", "launch_year", -1, self.since),
            ("power rating", "tdp_w", 1, self.max_watts),
            ("price", "price_usd", 1, self.budget),
        ):
            if limit is not None:
                if lacking := without(kept, column):
                    remarks.append(f"Left out for want of a {what}: {lacking}.")
                kept = kept[sign * kept[column] <= sign * limit]
        if kept.empty:
            left_out = [remark for remark in remarks if remark.startswith("Left out")]
            raise InputError(" ".join(["No CPU passes the filters. Loosen one.", *left_out]))
        return machines.loc[kept.index].reset_index(drop=True)


def without(machines: pd.DataFrame, column: str) -> str:
    """How many lack the column, and of which kinds, since a whole product line may."""
    lacking = machines.loc[machines[column].isna(), ["vendor", "segment"]].fillna("other")
    kinds = lacking.value_counts().head(3).items()
    most = ", ".join(f"{count:,} {vendor} {segment}" for (vendor, segment), count in kinds)
    return f"{len(lacking):,} candidates ({most})" if len(lacking) else ""


def with_totals(machines: pd.DataFrame) -> pd.DataFrame:
    """Price and power of the whole machine instead of one socket."""
    totals = {name: machines[name] * machines["sockets"] for name in ("price_usd", "tdp_w")}
    return machines.assign(**totals)
