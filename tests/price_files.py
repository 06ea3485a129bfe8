"""Synthetic prices in the layouts of the providers' lists. No such types or prices exist."""


def aws_on_demand(location, prices):
    offers = {
        f"{name} {system}": {
            **{"Instance Type": name, "price": f"{price * times:.10f}", "Location": location},
            **{"vCPU": "4", "Memory": "15.25 GiB", "Operating System": system},
            "Pre Installed S/W": "NA",
        }
        for name, price in prices.items()
        for system, times in (("Linux", 1), ("Windows", 2))
    }
    manifest = {"currencyCode": "USD", "hawkFilePublicationDate": "2021-03-04T05:06:07Z"}
    return {"manifest": manifest, "regions": {location: offers}}


def aws_spot(regions):
    def size(name, price):
        systems = {"linux": price, "mswin": 9}
        values = [{"name": key, "prices": {"USD": str(usd)}} for key, usd in systems.items()]
        return {"size": name, "valueColumns": values}

    listed = [
        {"region": region, "instanceTypes": [{"sizes": [size(*one) for one in prices.items()]}]}
        for region, prices in regions.items()
    ]
    return {"vers": 0.01, "config": {"rate": "perhr", "regions": listed}}


def azure_item(price, suffix="", **fields):
    return {
        **{"currencyCode": "USD", "retailPrice": price, "unitOfMeasure": "1 Hour"},
        **{"armRegionName": "westeurope", "armSkuName": "Standard_X4s_v9", "type": "Consumption"},
        **{"skuName": f"X4s v9{suffix}", "productName": "Virtual Machines Xsv9 Series"},
        **{"serviceName": "Virtual Machines", "isPrimaryMeterRegion": True},
        "effectiveStartDate": "2021-01-01T00:00:00Z",
    } | fields


def in_euros(provider, prices, rate=None):
    offers = [
        {"id": name, "vcpu": 4, "ram_gb": 16, "price_hourly": price}
        | {"price_monthly": 1, "currency": "EUR", "location": "eu"}
        for name, price in prices.items()
    ]
    fx = {"fx": {"base": "EUR", "rates": {"USD": rate}}} if rate else {}
    return {"provider": provider, "fetched_at": "2021-05-06T00:00:00Z", "instances": offers} | fx
