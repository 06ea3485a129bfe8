"""A move for each row of an inventory, and what all of them save."""

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Fleet, Remark
from corecast.cpu.advice.candidates import candidates_for
from corecast.cpu.advice.decision import among, decide
from corecast.cpu.advice.field import Field, counted_as_measured
from corecast.cpu.advice.machines import names_of
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.moves import Moves
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.rents import price_remarks
from corecast.cpu.advice.speeds import with_interval
from corecast.errors import InputError
from corecast.readers.cloud.prices.table import OWN, PRICE

_COLUMNS = (
    "current current_count current_monthly_usd move count monthly_usd saving saving_low "
    "saving_high note instance cpu provider vcpus memory_gb architecture changes_architecture "
    "relative_speed chance_within price_usd_per_hour price_kind price_region price_date "
    "price_currency price_rate supported"
)


def fleet(market: Market, question: Question, remarks: list[Remark]) -> Fleet:
    """Each row is decided as `rank` decides for that machine and count alone."""
    assert question.current is not None
    inventory = question.current
    field = Field.of(market, question, candidates_for(market, question, remarks), remarks)
    table, moves, goal = field.table, Moves(field.table, question), field.goal()
    places = table.index[table["is_current"]]
    is_candidate, known = ~table["is_current"].to_numpy(), table["known"].to_numpy(bool)
    own, configurations = table["own_log_speed"].to_numpy(float), table["configuration"].to_numpy()
    rows, spent = {}, np.zeros((2, field.speeds.draws.shape[1]))
    terms = inventory[["provider", "region", "pricing"]].fillna("")
    for _, same in inventory.groupby([terms[name] for name in terms], sort=False):
        priced = _priced(market, field, same.iloc[0])
        months = question.ownership.month(priced).to_numpy(float)
        for at, count in zip(same.index, same["count"], strict=True):
            today = places[at]
            pool = moves.open_to(table.loc[today]) & is_candidate & np.isfinite(months)
            pool = np.r_[today, np.flatnonzero(pool & (configurations != configurations[today]))]
            if np.isnan(months[today]):
                rows[at] = {"at": today, "count": count, "note": "no price"}
                continue
            its = among(goal, pool, today, count)
            speeds = counted_as_measured(field.speeds[pool], own[pool], its)
            if not question.measured:
                speeds = speeds.relative_to(0)
            found = decide(speeds, months[pool], None, known[pool], its)
            best = found.order[0]
            spent += (
                its.counts(speeds.draws[[0, best]]) * months[pool[[0, best]], None]
                if best
                else count * months[today]
            )
            rows[at] = {name: values[best] for name, values in found.columns.items()} | {
                "at": pool[best],
                "current_monthly_usd": count * months[today],
                "monthly_usd": found.columns["count"][best] * months[pool[best]],
                "relative_speed": np.exp(speeds.quantiles[best, 0] - speeds.quantiles[0, 0]),
                "note": "" if best else "stay" if len(pool) > 1 else "nothing to move to",
                **priced.loc[pool[best], list(PRICE)],
            }
            if priced["price_kind"][today] == OWN and answers.OwnAgainstListed() not in remarks:
                remarks.append(answers.OwnAgainstListed())
    moved = pd.DataFrame.from_dict(rows, orient="index").sort_index()
    return _answer(
        field, moved, spent, [*remarks, answers.MovesKeep(moves.keeps_provider, moves.keeps_size)]
    )


def _priced(market: Market, field: Field, row: pd.Series) -> pd.DataFrame:
    """The field's table, with the row's provider at the prices of the row's region and kind."""
    table, terms = field.table, field.question.terms
    if pd.isna(row["provider"]) or row[["region", "pricing"]].isna().all():
        return table
    region = terms.regions if pd.isna(row["region"]) else row["region"]
    own = table[table["provider"] == row["provider"]]
    try:
        prices = market.prices_of(
            own["instance"], region, terms.kind if pd.isna(row["pricing"]) else row["pricing"]
        )
    except InputError as error:
        raise InputError(f"{row['where']}: {error}") from error
    table = table.copy()
    table.loc[own.index, list(PRICE)] = prices[list(PRICE)].set_axis(own.index)
    return table


def _answer(field: Field, moved: pd.DataFrame, spent: np.ndarray, remarks: list[Remark]) -> Fleet:
    table, inventory = field.table, field.question.current
    assert inventory is not None
    today = table[table["is_current"]].reset_index(drop=True)
    new = table.loc[moved["at"]].reset_index(drop=True).drop(columns=list(PRICE))
    changes = (new["architecture"] != today["architecture"]) & today["architecture"].notna()
    moved = (
        new.join(moved)
        .reindex(columns=new.columns.union(_COLUMNS.split()))
        .assign(
            current=names_of(today),
            current_count=inventory["count"].astype(int),
            move=names_of(new),
            count=moved["count"].astype(int),
            changes_architecture=changes,
            note=moved["note"]
            .mask(changes, "to " + new["architecture"].astype(str))
            .mask(today["gpu"].eq(True), "has a GPU"),
            supported=not field.workload.objection,
        )
    )
    if (unpriced := moved["monthly_usd"].isna()).all():
        raise InputError("No machine of the inventory has a price. Give some with --prices.")
    remarks += [answers.Unpriced(list(moved["current"][unpriced].unique()))] * bool(unpriced.any())
    remarks += [answers.ArchitectureChange(int(changes.sum()), None)] * bool(changes.any())
    remarks += price_remarks(moved, False)
    before, after = moved[["current_monthly_usd", "monthly_usd"]].sum()
    saving = with_interval(np.array([1 - after / before]), 1 - spent[1:] / spent[:1])[0]
    shown = [name for name in _COLUMNS.split() if name != "chance_within" or field.question.within]
    return Fleet(moved[shown].astype({"vcpus": "Int64"}), remarks, before, after, *saving)
