"""Tables of Intel ARK's or AMD's specifications with one CPU a row."""

import pandas as pd

from corecast.readers.base import Format, Reading, Rejection
from corecast.readers.catalogs import fields
from corecast.readers.catalogs.table import listing
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import has_header, plain, read_sheet

_VENDORS_OWN = ("verticalsegment", "ofcpucores")


def is_header(headings: list[str]) -> bool:
    named = {found[0] for text in headings if (found := fields.field_of(text))}
    vendors = any(plain(text).endswith(_VENDORS_OWN) for text in headings)
    return vendors and {"name", "cores", "collection"} <= named


def read(file: InputFile) -> Reading:
    sheet = read_sheet(file, is_header)
    used = [at for at, text in enumerate(sheet.headings) if fields.field_of(text)]
    labels = [sheet.headings[at] for at in used]
    rows = sheet.cells[used].to_numpy()
    products = [fields.labelled(zip(labels, row, strict=True)) for row in rows]
    if "ofcpucores" in map(plain, labels):  # AMD leaves its own name out of its older products'
        for product in products:
            if "AMD" not in product.get("name", "AMD"):
                product["name"] = f"AMD {product['name']}"
    return reading_of(products, file)


def reading_of(products: list[dict[str, str]], file: InputFile) -> Reading:
    rows = [fields.specifications(product) for product in products if "name" in product]
    if not rows:
        raise file.error("lists no CPU. Export or save it again.")
    unnamed = len(products) - len(rows)
    rejected = [Rejection("the row names no CPU", unnamed)] if unnamed else []
    return Reading(listing(pd.DataFrame(rows)), rejected=rejected)


FORMAT = Format(
    "Intel's or AMD's table of specifications",
    "catalogs",
    lambda file: has_header(file, is_header),
    read,
)
