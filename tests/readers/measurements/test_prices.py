import pandas as pd
import pytest

from corecast.errors import InputError
from corecast.readers.measurements.own_table import read_measurements
from corecast.readers.measurements.prices import read_prices


def test_prices_of_cpus(save):
    path = save(
        "prices.csv",
        'Our quotes\nCPU,Price,shop\n2x R100,"$1,250",a\nR200,,b\nR300,99.5,c\nR300,99.5,d',
    )
    table = read_prices(path)
    assert table.fillna({"sockets": 0}).to_numpy().tolist() == [
        ["R100", 2, 1250, f"{path}, line 3"],
        ["R300", 0, 99.5, f"{path}, line 5"],
    ]
    unused, empty, again = table.attrs["remarks"]
    assert unused.endswith("does not use: shop.")
    assert "Left out 1 (line 4)" in empty and "Left out 1 (line 6)" in again
    assert not table.attrs["per_hour"]


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("instance,price", "{}"),
        ("instance,price", "${}/h"),
        ("instance,price", "{} USD per hour"),
        ("instance,price_usd_per_hour", "{}"),
        ("Instance Type,Price ($/hr)", "{}"),
        ("instance,Price (per hour)", "{}"),
        ("instance,pricePerHour", "{}"),
        ("instance,hourly price", "{}"),
        ("instance,On-Demand hourly rate", "${}"),
        ("instance,$/h", "{}"),
        ("instance,usd_per_hour", "{}"),
        ("cpu,price", "${}/h"),
    ],
)
def test_prices_for_an_hour(save, header, form):
    table = read_prices(
        save("p.csv", f"{header}\nx1,{form.format(1.224)}\nx2,{form.format(0.0042)}")
    )
    assert (list(table.price_usd), table.attrs["per_hour"]) == ([1.224, 0.0042], True)


def test_a_frame_gives_prices_too():
    table = read_prices(pd.DataFrame({"instance": ["x1"], "price_usd": [1.224]}))
    assert (table.price_usd[0], table.place[0]) == (1.224, "prices, row 1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cpu,price\nR100,€450", "not in US dollars"),
        ("cpu,price (EUR)\nR100,450", "not in US dollars"),
        ("instance,price\nx1,0.2 €/h", "not in US dollars"),
        ("instance,price_eur_per_hour\nx1,0.2", "not in US dollars"),
        ("cpu,price,currency\nR100,450,CAD", "not in US dollars"),
        ("instance,price\nx1,$105/month", "not in a known unit"),
        ("cpu,price\nR100,450\nx1,$2/h", "is not for an hour"),
        ("cpu,price\nR100,0", "line 2: the price is 0"),
        ("cpu,price\nR100,450\nr100,500", "line 3: 'price' is 500 for r100, but 450 on line 2"),
        ("cpu,tdp\nR100,65", "holds no price"),
        ("cpu,seconds\nR100,65", "a column `price`"),
    ],
)
def test_what_is_no_price_in_dollars_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_prices(save("prices.csv", content))


def test_prices_among_measurements(save):
    runs = read_measurements(save("runs.csv", 'cpu,seconds,price\nR100,5,"1,250"\nR200,7,'))
    assert (list(runs.price_usd.fillna(0)), runs.attrs["remarks"]) == ([1250, 0], [])
    with pytest.raises(InputError, match="not in US dollars"):
        read_measurements(save("runs.csv", "cpu,seconds,price_eur\nR100,5,450"))
