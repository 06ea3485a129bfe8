"""intel_chips_all.json of Wang et al.: ARK's values in 47 unnamed fields, "0" where missing."""

import re

from corecast.readers.base import Format, Reading
from corecast.readers.catalogs.vendor_table import reading_of
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile

_START = re.compile(r'\s*\[\s*\[\s*"[a-z ]+",\s*"[a-z]*",\s*"(Q\d|\d)')
_WIDTH = 47
_ECC = 12
_POSITIONS = {
    "code_name": 0, "segment": 1, "launch": 2, "number": 3, "cache": 4, "extensions": 6,
    "memory_types": 9, "channels": 10, "bandwidth": 11, "cores": 22, "threads": 23, "base": 24,
    "turbo": 25, "tdp": 30, "price": 46,
}  # fmt: skip

_CORE_2 = ("merom", "penryn")
_ATOM = ("bonnell", "saltwell")
# The file has processor numbers only. Intel's numbering gives the brand; the first match holds.
_BRANDS = {
    r"[imM]\d-|5Y": "Core",
    r"E[357]-|D-": "Xeon",
    r"x[357]-|[CSZ]\d{3}|E38|E8000": "Atom",
    r"G[45]\d\d\D?$|G1\d{3}|G39|B[78]|[78]\d\d\D*$|927|10\d\d\D*$|200\dE|29\d\d": "Celeron",
    r"3[279]\d5|3855|[JN](1|2[89]\d|3[01])(?<!J290)|[PU]4|U3": "Celeron",
    r"": "Pentium",
}


def read(file: InputFile) -> Reading:
    products = []
    for number, row in enumerate(json_of(file), start=1):
        if not isinstance(row, list) or len(row) != _WIDTH:
            raise file.error(f"is not a list of {_WIDTH} values. Remove it.", f"item {number}")
        product = {field: str(row[at]) for field, at in _POSITIONS.items() if row[at] != "0"}
        if "number" in product:
            product["name"] = _name(product)
        products.append(product | {"ecc": "yes" if row[_ECC] == "1" else "no"})
    return reading_of(products, file)


def _name(product: dict[str, str]) -> str:
    number = re.sub(r" ?[vV](\d)$", r" v\1", product["number"])
    code_name, server = product.get("code_name"), product.get("segment") == "server"
    if code_name in _ATOM:
        brand = "Atom"
    elif code_name in (*_CORE_2, "nehalem", "westmere") and not re.match(r"i\d-|[GPU]\d", number):
        # Xeon, Core 2, Pentium and Celeron shared their numbers then.
        brand = "Xeon" if server or code_name not in _CORE_2 else ""
    elif code_name in _CORE_2:
        brand = ""
    else:
        brand = next(brand for start, brand in _BRANDS.items() if re.match(start, number))
    prefix = "M-" if number.startswith("5Y") else "x5-" if number == "E8000" else ""
    return f"Intel {brand} {prefix}{number}"


FORMAT = Format(
    "intel_chips_all.json of Wang et al.",
    "catalogs",
    lambda file: bool(_START.match(file.head)),
    read,
)
