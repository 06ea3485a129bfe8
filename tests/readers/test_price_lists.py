import json

import pytest
from price_files import aws_on_demand, aws_spot, azure_item

from corecast.errors import InputError
from corecast.readers.cloud.prices.lists import read_price_list
from corecast.readers.input_file import InputFile


@pytest.fixture
def read_list(tmp_path):
    """Gives the prices by instance, region and kind, and the reading."""

    def read(content):
        (tmp_path / "list").write_text(content if isinstance(content, str) else json.dumps(content))
        reading = read_price_list(InputFile(tmp_path / "list"))
        table = reading.table.set_index(["instance", "price_region", "price_kind"])
        return table.price_usd_per_hour.to_dict(), reading

    return read


def test_azures_api_gives_linux_prices_and_spreads_a_reservation_over_its_term(read_list):
    items = [
        azure_item(0.2),
        azure_item(0.3, effectiveStartDate="2020-01-01T00:00:00Z"),
        azure_item(0.4, effectiveStartDate="2999-01-01T00:00:00Z"),
        azure_item(0.5, effectiveStartDate="2022-01-01", effectiveEndDate="2022-02-01"),
        azure_item(0.6, isPrimaryMeterRegion=False),
        azure_item(0.05, " Spot"),
        azure_item(0.04, " Low Priority"),
        azure_item(0.1, type="DevTestConsumption"),
        azure_item(0.7, productName="Virtual Machines Xsv9 Series Windows"),
        azure_item(0.7, productName="Virtual Machines Xsv9 Srs Win"),
        azure_item(0.8, productName="Xsv9 Series Cloud Services"),
        azure_item(1314, type="Reservation", reservationTerm="1 Year"),
        azure_item(2628, type="Reservation", reservationTerm="3 Years"),
        azure_item(3000, type="Reservation", reservationTerm="5 Years"),
    ]
    prices, reading = read_list({"Items": items, "NextPageLink": "more"})
    expected = {"on-demand": 0.2, "spot": 0.05, "1y": 0.15, "3y": 0.1}
    assert prices == {("Standard_X4s_v9", "westeurope", k): usd for k, usd in expected.items()}
    assert sum(gone.rows for gone in reading.rejected) == len(items) - 4
    assert "one page of several" in reading.remarks[0]


def test_azures_saved_items_are_named_by_their_sku_and_an_unclear_price_goes(read_list):
    items = [
        azure_item(0.2, savingsPlanPrice=0.1),
        azure_item(0.05, skuName="Standard_X4s_v9 Spot"),
        azure_item(0.03, skuName="X1", productName="Virtual Machines X Series Basic"),
        azure_item(0.06, skuName="X1"),
        *(azure_item(price, skuName="X2") for price in (0.1, 0.2)),
    ]
    saved = {
        f"P/{at}|meter|Consumption|": {k: item[k] for k in item if k not in ("armSkuName", "type")}
        for at, item in enumerate(items)
    }
    prices, reading = read_list(saved)
    assert {(name, kind): usd for (name, _, kind), usd in prices.items()} == {
        ("Standard_X4s_v9", "on-demand"): 0.2,
        ("Standard_X4s_v9", "spot"): 0.05,
        ("Basic_X1", "on-demand"): 0.03,
        ("Standard_X1", "on-demand"): 0.06,
    }
    assert [(gone.rows, "several prices" in gone.reason) for gone in reading.rejected] == [
        (2, True)
    ]


def test_aws_spot_prices_are_those_of_linux(read_list):
    prices, _ = read_list(
        aws_spot({"a-1": {"x.large": 0.1, "y.large": "N/A*"}, "b-1": {"x.large": 0.2}})
    )
    assert prices == {("x.large", "a-1", "spot"): 0.1, ("x.large", "b-1", "spot"): 0.2}


def test_googles_commitments_are_monthly_and_sustained_use_is_none(read_list):
    prices, _ = read_list(
        "about: {timestamp: 0}\ncompute:\n  instance:\n    y-4:\n      cpu: 4\n      ram: 8\n"
        "      cost:\n"
        "        a1: {hour: 1, hour_spot: 0.3, month: 584, month_1y: 365, month_3y: 0}\n"
        "        b1: {hour: 2, month: 1022, month_1y: 1022}\n"
    )
    assert {key[1:]: usd for key, usd in prices.items()} == {
        ("a1", "on-demand"): 1,
        ("a1", "spot"): 0.3,
        ("a1", "1y"): 0.5,
        ("b1", "on-demand"): 2,
    }


def test_skypilot_gives_the_cheapest_zone_and_no_price_that_lacks_its_gpus(read_list):
    prices, reading = read_list(
        "InstanceType,AcceleratorName,vCPUs,MemoryGiB,Price,SpotPrice,Region,AvailabilityZone\n"
        "g5.large,X,4,8,1.234,0.5,a-1,a-1a\ng5.large,X,4,8,1.234,0.4,a-1,a-1b\n"
        "g5.large,X,4,8,1.234,0,a-1,a-1c\ng5.large,X,4,8,1.5,,b-1,b-1a\n"
        ",X,,,2.5,1,a-1,a-1a\na2-highgpu-1g,,12,85,0.7,0.3,a-1,a-1a\n"
    )
    assert prices == {
        ("g5.large", "a-1", "on-demand"): 1.234,
        ("g5.large", "a-1", "spot"): 0.4,
        ("g5.large", "b-1", "on-demand"): 1.5,
    }
    assert [gone.rows for gone in reading.rejected] == [2, 1] and "cheapest" in reading.remarks[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"Items": [azure_item(0.2, currencyCode="EUR")]}, "in US dollars"),
        (json.dumps(aws_on_demand("A", {"x": 1})).replace("USD", "CNY"), "in US dollars"),
        (json.dumps(aws_spot({"a-1": {"x": 1}})).replace("perhr", "permo"), "no price list"),
        ({"Items": []}, "holds no price"),
        ({"results": [1]}, "no price list"),
        ('{"Items": [', "cut off"),
    ],
)
def test_other_documents_are_refused(read_list, content, message):
    with pytest.raises(InputError, match=message):
        read_list(content)
