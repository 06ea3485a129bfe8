"""`corecast prices` against a server on loopback, with synthetic prices."""

import gzip
import json
from datetime import date

import pytest
from price_files import aws_on_demand, aws_spot, azure_item
from typer.testing import CliRunner

from corecast import api
from corecast.cli import app
from corecast.readers.input_file import InputFile
from corecast.readers.measurements.own_table import read_prices
from corecast.sources import price_feeds

INDEX = "/EU%20(Ireland)/Linux/index.json"
FIRST = (
    "/azure?$filter=serviceName%20eq%20%27Virtual%20Machines%27%20and%20"
    "armRegionName%20eq%20%27westeurope%27"
)
SECOND = f"{FIRST}&$skip=1000"


@pytest.fixture(autouse=True)
def _providers(site, monkeypatch):
    monkeypatch.setattr(price_feeds, "AWS_ON_DEMAND", site.url + "/{location}/Linux/index.json")
    monkeypatch.setattr(price_feeds, "AWS_SPOT", f"{site.url}/spot.json")
    monkeypatch.setattr(price_feeds, "AZURE", f"{site.url}/azure")
    monkeypatch.setattr(price_feeds, "DELAY_S", 0)
    reserved = azure_item(1314, type="Reservation", reservationTerm="1 Year")
    documents = {
        INDEX: aws_on_demand("EU (Ireland)", {"x.large": 1.234}),
        "/spot.json": aws_spot({"eu-west-1": {"x.large": 0.3}, "us-east-1": {"x.large": 0.1}}),
        FIRST: {"Items": [azure_item(0.2)], "NextPageLink": site.url + SECOND, "Count": 1},
        SECOND: {"Items": [azure_item(0.05, " Spot"), reserved], "NextPageLink": None, "Count": 2},
    }
    site.pages |= {path: json.dumps(document) for path, document in documents.items()}


def by_kind(path):
    return read_prices(InputFile(path)).table.set_index("price_kind").price_usd.to_dict()


def test_aws_answers_in_gzip_and_the_command_writes_a_table_for_prices(site, tmp_path, monkeypatch):
    for path in (INDEX, "/spot.json"):
        packed = gzip.compress(site.pages.pop(path).encode())
        site.faults[path] = [{"body": packed, "headers": {"Content-Encoding": "gzip"}}]
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(app, ["prices", "--provider", "aws", "--region", "Ireland"])
    assert "aws in eu-west-1: 1 on-demand, 1 spot" in done.output
    assert by_kind("prices-aws-ireland.csv") == {"on-demand": 1.234, "spot": 0.3}
    source = read_prices(InputFile("prices-aws-ireland.csv"))
    assert source.is_list and not source.remarks and not source.rejected
    terms = source.table[["price_region", "price_date"]].drop_duplicates()
    assert terms.to_numpy().tolist() == [["eu-west-1", date.today().isoformat()]]
    assert site.requests[0].headers["User-Agent"].startswith("corecast/")


def test_azure_is_paged_and_a_page_is_asked_for_again(site, tmp_path):
    site.faults[SECOND] = [
        {"body": ""},
        {"cut": 30},
        {"status": 429, "headers": {"Retry-After": 1}},
    ]
    api.prices("azure", "West Europe", out=tmp_path / "p.csv")
    assert by_kind(tmp_path / "p.csv") == {"on-demand": 0.2, "spot": 0.05, "1y": 0.15}
    assert [request.path for request in site.requests] == [FIRST, *[SECOND] * 4]
    assert site.requests[-1].at - site.requests[-2].at >= 1


@pytest.mark.parametrize(
    ("path", "fault", "message"),
    [
        (SECOND, {"status": 429}, "HTTP 429"),
        (SECOND, {"status": 429, "headers": {"Retry-After": 7200}}, "asks for a pause"),
        (SECOND, {"body": ""}, "empty or damaged"),
        (SECOND, {"cut": 30}, "broke off"),
        (SECOND, {"cut": 30, "headers": {"Content-Length": None}}, "empty or damaged"),
        (SECOND, {"body": '{"Error": {}}'}, "not its usual price list"),
        (FIRST, {"body": '{"Items": [], "NextPageLink": null}'}, "lists no price in westeurope"),
        (FIRST, {"body": '{"Items": [], "NextPageLink": "http://localhost:0/"}'}, "another host"),
        ("/spot.json", {"status": 403}, "HTTP 403"),
        ("/spot.json", {"headers": {"Content-Encoding": "gzip"}}, "empty or damaged"),
        ("/spot.json", {"body": json.dumps(aws_spot({}))}, "not its usual"),
        (INDEX, {"body": json.dumps(aws_on_demand("Elsewhere", {"x": 1}))}, "not its usual"),
    ],
)
def test_a_failed_fetch_leaves_the_old_table(site, tmp_path, path, fault, message):
    asked = ("azure", "westeurope") if "azure" in path else ("aws", "eu-west-1")
    api.prices(*asked, out=tmp_path / "p.csv")
    before, site.faults[path] = (tmp_path / "p.csv").read_bytes(), [fault] * 4
    with pytest.raises(api.InputError, match=message):
        api.prices(*asked, out=tmp_path / "p.csv")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("p.csv", before)]


def test_only_its_own_unedited_table_is_replaced(site, tmp_path):
    api.prices("aws", "eu-west-1", out=(out := tmp_path / "p.csv"))
    site.pages[INDEX] = json.dumps(aws_on_demand("EU (Ireland)", {"x.large": 2}))
    api.prices("aws", "eu-west-1", out=out)
    assert by_kind(out)["on-demand"] == 2
    out.write_text(edited := out.read_text().replace("0.3", "0.2"))
    with pytest.raises(api.InputError, match="has been edited since"):
        api.prices("aws", "eu-west-1", out=out)
    assert out.read_text() == edited and len(site.requests) == 4


@pytest.mark.parametrize(
    ("provider", "region", "message"),
    [
        ("gcp", "us-east1", "Choose from: aws, azure"),
        ("aws", "us-east1", "no known region of aws. Choose from: .*us-east-1"),
        ("azure", "us-east-1", "no known region of azure. Choose from: .*eastus"),
    ],
)
def test_a_wrong_name_is_refused_without_a_request(site, provider, region, message):
    with pytest.raises(api.InputError, match=message):
        api.prices(provider, region)
    assert not site.requests
