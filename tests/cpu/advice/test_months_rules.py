"""A month of 730 hours, worked out by hand."""

import pandas as pd
import pytest
from numpy import inf, nan

from corecast.cpu.advice.months import Ownership
from corecast.errors import InputError

MACHINES = pd.DataFrame(
    [(None, 8, 2, 3600, 400, nan), ("ant.8x", 4, 1, nan, nan, 0.5)],
    columns=["instance", "cores", "sockets", "system_usd", "system_w", "price_usd_per_hour"],
)


def test_a_machine_is_written_off_over_three_years_and_pays_15_cents_a_kwh():
    assert list(Ownership().running(MACHINES)) == pytest.approx([43.8, 365])
    assert list(Ownership().month(MACHINES)) == pytest.approx([143.8, 365])


def test_each_core_of_each_socket_needs_a_licence_and_so_does_a_rented_one():
    own = Ownership(years=1, kwh_price=0, licence_per_core=120)
    assert list(own.month(MACHINES)) == pytest.approx([300 + 160, 365 + 40])


def test_without_licences_the_cores_need_not_be_known():
    assert list(Ownership().month(MACHINES.assign(cores=nan))) == pytest.approx([143.8, 365])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"years": 0}, "--years is 0. Give more than 0."),
        ({"years": inf}, "--years is inf. Give more than 0."),
        ({"kwh_price": -0.1}, "--kwh-price is -0.1. Give 0 or more."),
        ({"licence_per_core": nan}, "--licence-per-core is nan. Give 0 or more."),
    ],
)
def test_impossible_terms_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Ownership(**given)
