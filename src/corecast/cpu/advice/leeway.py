"""Every machine that a question could rank if its filters or its deadline were others."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.candidates import candidates_for
from corecast.cpu.advice.costs import platforms_used
from corecast.cpu.advice.field import Field
from corecast.cpu.advice.filters import Filters, with_architecture
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.moves import Moves
from corecast.cpu.advice.question import Question
from corecast.cpu.advice.rank import with_memory_of
from corecast.cpu.advice.rents import price_remarks
from corecast.cpu.advice.unlisted import is_unlisted
from corecast.cpu.data.platforms import segment_among
from corecast.errors import InputError

FACETS = ("vendor", "segment", "provider", "architecture")
_ANY_SIZE = (0, 10**9)
_KEY = ["configuration", "is_current"]


@dataclass(frozen=True)
class Pool:
    """The candidates before any filter. Naming a size or a segment lifts the defaults for it, and
    a ranking by dollar leaves out special types."""

    by: str
    has_size: bool
    has_segment: bool
    members: np.ndarray
    remarks: list[Remark]


@dataclass(frozen=True)
class Leeway:
    question: Question
    """As the user asked it."""
    field: Field
    """With the machines of all `pools`."""
    by: str
    by_with_deadline: str
    pools: list[Pool]
    moves: Moves | None
    """The rules of a move, as long as no provider and no size is named."""


class _AnySegment(Filters):
    """Counts as naming a segment, and yet keeps them all."""

    def named(self, column: str) -> set[str]:
        return set() if column == "segment" else super().named(column)


def leeway(market: Market, question: Question, by: str | None, remarks: list[Remark]) -> Leeway:
    """`by` is the user's own choice, if there was one. The `remarks` are those on the input."""
    loose = replace(
        question.filters,
        budget=None,
        vcpus=None,
        vendor=(),
        segment=(),
        provider=(),
        architecture=(),
    )
    plain, timed = by or ("dollar" if question.by_month else "performance"), by or "dollar"
    found = _candidates(market, replace(question, filters=loose), dict.fromkeys([plain, timed]))
    # The widest pool comes first, and today's machine last, so that equals keep their order.
    machines = pd.concat([some for some, _ in found.values()]).drop_duplicates(_KEY)
    machines = machines.sort_values("is_current", kind="stable", ignore_index=True)
    opened, on_speeds = replace(question, filters=loose), list[Remark]()
    field = Field.of(market, opened, machines, on_speeds)
    table, moves = with_architecture(field.table), None
    table["evidence"] = market.evidence(table)
    table["second_segment"] = segment_among(table, set(market.table["segment"].dropna()))
    table["beyond_measured"] = question.measured.is_beyond(table) if question.measured else False
    if question.current is not None:
        moves, anywhere = Moves(table, opened), replace(loose, provider="any", vcpus=_ANY_SIZE)
        today = int(table["is_current"].argmax())
        table = with_memory_of(table.iloc[today], table, question)
        table["may_replace"] = Moves(table, replace(question, filters=anywhere)).open_to(today)

    pools, keys = [], pd.MultiIndex.from_frame(table[_KEY])
    on_prices = price_remarks(table, decide=False)
    for (merit, has_size, has_segment), (some, own) in found.items():
        members = keys.isin(pd.MultiIndex.from_frame(some[_KEY])) | is_unlisted(table).to_numpy()
        if merit != "performance" and len(bought := some[some["instance"].isna()]):
            own = [*own, platforms_used(bought, merit, question.platform_usd)]
        said = [*remarks, *own, *on_speeds, *on_prices]
        pools.append(Pool(merit, has_size, has_segment, members, said))
    return Leeway(question, replace(field, table=table), plain, timed, pools, moves)


def of_any_winner(remarks: list[Remark]) -> list[Remark]:
    """Those of a ranking's remarks that no filter changes, and that no pool has."""
    kinds = (answers.Month, answers.AlreadyBought, answers.Burstable)
    return [remark for remark in remarks if isinstance(remark, kinds)]


def _candidates(
    market: Market, question: Question, merits: dict[str, None]
) -> dict[tuple[str, bool, bool], tuple[pd.DataFrame, list[Remark]]]:
    found = {}
    for merit, has_size, has_segment in product(merits, (True, False), (True, False)):
        if has_segment and question.cloud and not question.also_cpus:
            continue
        filters, said = question.filters, list[Remark]()
        filters = replace(filters, vcpus=_ANY_SIZE) if has_size else filters
        filters = replace(_AnySegment(**vars(filters)), segment="any") if has_segment else filters
        with suppress(InputError):  # the command has no answer for such filters either
            some = candidates_for(market, replace(question, by=merit, filters=filters), said)
            found[merit, has_size, has_segment] = some, said
    return found
