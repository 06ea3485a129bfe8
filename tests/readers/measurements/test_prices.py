import pandas as pd
import pytest
from user_files import runs_of

from corecast.errors import InputError
from corecast.readers.input_file import InputFile
from corecast.readers.measurements import own_table
from corecast.readers.tabular.sheet import Sheet


def read_prices(path):
    return own_table.read_prices(InputFile(path))


def test_prices_of_cpus(save):
    path = save(
        "prices.csv",
        'Our quotes\nCPU,Price,shop\n2x R100,"$1,250",a\nR200,,b\nR300,99.5,c\nR300,99.5,d',
    )
    source = read_prices(path)
    table = source.runs.fillna({"sockets": 0})[["cpu", "sockets", "price_usd", "place"]]
    assert table.to_numpy().tolist()[:2] == [
        ["R100", 2, 1250, "line 3"],
        ["R300", 0, 99.5, "line 5"],
    ]
    assert source.remarks == ["Columns that corecast does not use: shop."]
    assert [(gone.rows, gone.place) for gone in source.rejected] == [(1, "line 4")]
    assert not source.rents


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
    assert (list(table.runs.price_usd), table.rents) == ([1.224, 0.0042], True)


@pytest.mark.parametrize(
    "content",
    [
        *(f"instance,price,unit\nx1,146,{unit}" for unit in ("month", "USD/month", "per month")),
        *(f"instance,{text}\nx1,146" for text in ("price per month", "monthly price", "$/mo")),
        *(f"instance,{text}\nx1,146" for text in ("price (USD/month)", "monthly_usd", "Monthly")),
        *(
            f"instance,{text}\nx1,146"
            for text in ("price (monthly)", "cost/month", "PricePerMonth")
        ),
        *(f"instance,price\nx1,{cell}" for cell in ("$146/month", "146 a month", "$1752/yr")),
        "instance,price,billing\nx1,146,Monthly",
        "instance,price,period\nx1,4.80,day",
        "instance,annual cost\nx1,1752",
        "instance,price per second\nx1,0.0000555556",
        "Monthly prices\ninstance,price\nx1,146",
        "instance,price per month,price per hour\nx1,100,0.2",
        "instance,price,unit\nx1,0.2,Hrs",
    ],
)
def test_a_month_has_730_hours(save, content):
    assert list(read_prices(save("p.csv", content)).runs.price_usd) == pytest.approx(
        [0.2], rel=1e-5
    )


def test_a_frame_gives_prices_too():
    frame = pd.DataFrame({"cpu": ["R100"], "price_usd": [534.375]})
    table = own_table.read_prices(Sheet.of_frame(frame, "prices")).runs
    assert (table.price_usd[0], table.place[0]) == (534.375, "row 1")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cpu,price\nR100,€450", "not in US dollars"),
        ("cpu,price (EUR)\nR100,450", "not in US dollars"),
        ("instance,price\nx1,0.2 €/h", "not in US dollars"),
        ("instance,price_eur_per_hour\nx1,0.2", "not in US dollars"),
        ("cpu,price,currency\nR100,450,CAD", "not in US dollars"),
        ("instance,price\nx1,$105/quarter", "not in a known unit"),
        ("instance,price,period\nx1,105,3 years", "no known period"),
        ("instance,price per hour,unit\nx1,105,month", "two periods"),
        ("instance,price\nx1,$105/month\nx2,0.2", "line 3: names no period"),
        ("cpu,price\nR100,450\nx1,$2/h", "line 2: names no period"),
        ("cpu,price\nR100,0", "line 2: the price is 0"),
        ("cpu,price\nR100,412.125", "may have a decimal mark"),
        ("cpu;price\nR100;12,500", "may have a decimal mark"),
        ("cpu,price\nR100,", "holds no price"),
        ("cpu,seconds\nR100,65", "a column `price`"),
    ],
)
def test_what_is_no_price_in_dollars_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_prices(save("prices.csv", content))


def test_prices_among_measurements(save):
    runs = runs_of(save("runs.csv", 'cpu,seconds,price\nR100,5,"1,250"\nR200,7,'))
    assert (list(runs.price_usd.fillna(0)), runs.attrs["remarks"]) == ([1250, 0], [])
    with pytest.raises(InputError, match="not in US dollars"):
        runs_of(save("runs.csv", "cpu,seconds,price_eur\nR100,5,450"))


def test_a_unit_price_is_that_of_each_socket(save):
    path = save("runs.csv", "cpu,sockets,seconds,unit price\nR100,2,5,700")
    assert runs_of(path).price_usd[0] == read_prices(path).runs.price_usd[0] == 1400
