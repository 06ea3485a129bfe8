"""Machines of which only the generation is known, as when a hypervisor hides the model."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from corecast.cpu.advice import answers
from corecast.cpu.advice.answers import Remark
from corecast.cpu.advice.market import Market
from corecast.cpu.advice.model.features import SPEED
from corecast.cpu.advice.model.fitted import Products
from corecast.cpu.data.microarchitectures import from_code_name

_GENERATION = re.compile(r"(?i)\((?!r\)|tm\))([^(),]+)|epyc-(\w+)|^((?:zen|neoverse)\b.{1,4})$")
_CLIENT = re.compile(r"(?i)ryzen|athlon|celeron|pentium|core.*\d{3}")
"""QEMU calls some of its servers `Intel Core`, but without a number."""
_LEAST_SD = 0.1
"""Of one core's log speed, for a generation of which few are known."""


def generation_in(name: str) -> str | None:
    """As in `AMD EPYC (Zen 4)`, `AMD EPYC-Genoa Processor` or `Neoverse-N1`."""
    found = (from_code_name("".join(parts)) for parts in _GENERATION.findall(name))
    return next(filter(None, found), None)


def with_generations(market: Market, names: Iterable[str], remarks: list[Remark]) -> Market:
    """With a typical CPU of its generation for each name that says no more than that.

    It is as uncertain as those CPUs differ. A server is taken from the clouds' hosts, if it can be.
    """
    for name in names:
        design = generation_in(name)
        if not design or market.cpu_index.matches(name) or market.instance_index.run_on(name):
            continue
        if len(members := _members(market, design, bool(_CLIENT.search(name)))):
            market = _with_typical(market, name, members)
            remarks.append(answers.KnownByGeneration(name, design))
    return market


def _members(market: Market, design: str, is_client: bool) -> pd.DataFrame:
    table = market.table
    own = table[(table["microarchitecture"] == design) & (market.samples > 0)]
    hosts = own[own["instance"].notna() & own["burstable"].ne(True)]
    cpus = own[own["instance"].isna() & ((own["segment"] == "server") != is_client)]
    pools = [cpus, own] if is_client else [hosts, cpus, own]
    return next(filter(len, pools), own).drop_duplicates("product")


def _with_typical(market: Market, name: str, members: pd.DataFrame) -> Market:
    known = market.products[members["product"].to_numpy(int)]
    middle = np.median(known.traits, axis=0)
    at = int(np.abs(known.traits[:, SPEED] - middle[SPEED]).argmin())
    variance = known.traits.var(axis=0) + np.median(known.variance, axis=0)
    variance[SPEED] = max(variance[SPEED], _LEAST_SD**2)
    typical = replace(known[np.array([at])], traits=middle[None], variance=variance[None])
    both = zip(vars(market.products).values(), vars(typical).values(), strict=True)
    shared = members.iloc[[at]][["vendor", "microarchitecture", "segment", "launch_year"]]
    offer = shared.assign(cpu=name, product=len(market.products), candidate=False, in_catalog=False)
    table = pd.concat([market.table, offer], ignore_index=True).astype(market.table.dtypes)
    return replace(market, table=table, products=Products(*map(np.concatenate, both)))
