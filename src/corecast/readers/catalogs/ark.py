"""Intel ARK's product pages, and its comparison exports with one CPU a column."""

import re

from corecast.readers.base import Format, Reading, UnusableFileError
from corecast.readers.catalogs import fields
from corecast.readers.catalogs.vendor_table import reading_of
from corecast.readers.documents import PAGE_LIMIT_BYTES, is_html, page_of, text_of
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import has_header, plain, rows_from


def _is_name_row(cells: list[str]) -> bool:
    return len(cells) > 1 and not cells[0] and "Intel" in cells[1]


def _is_comparison(file: InputFile) -> bool:
    numbered = re.search("Processor Number|Prozessornummer|Total Cores", file.head)
    return bool(numbered) and has_header(file, _is_name_row)


def _read_comparison(file: InputFile) -> Reading:
    (_, (_, *pieces)), *rows = rows_from(file, _is_name_row)
    names = _whole_names(pieces)
    products: list[list[tuple[str, str]]] = [[("name", name)] for name in names]
    remarks = []
    for number, (label, *values) in rows:
        if len(values) <= len(names):
            for pairs, value in zip(products, values, strict=False):
                pairs.append((label, value))
        elif fields.field_of(label):
            remarks.append(
                f"Line {number} ({label}) has {len(values)} values for {len(names)} CPUs. "
                "None can be paired with its CPU, so the line is left out."
            )
    described = [fields.labelled(product) for product in products]
    for product in described:
        if plain(product.get("number", "")) not in re.sub(
            "processor|prozessor", "", plain(product["name"])
        ):
            raise file.error(
                f"the name {product['name']!r} stands above the processor number "
                f"{product['number']}, so names and values are out of step. Export it again."
            )
    if not any("cores" in product for product in described):
        raise file.error("has no row of cores in English or German. Export it in one of those.")
    reading = reading_of(described, file)
    reading.remarks += remarks
    return reading


def _whole_names(pieces: list[str]) -> list[str]:
    """ARK does not quote names, so one with a comma in its brackets spills into the next cell."""
    names: list[str] = []
    for piece in pieces:
        if names and names[-1].count("(") > names[-1].count(")"):
            names[-1] += f", {piece}"
        else:
            names.append(piece)
    return names


def _is_page(file: InputFile) -> bool:
    if not is_html(file) or not re.search(r"<title>[^<]{0,200}Intel", file.head):
        return False
    return "tech-label" in file.text_within(PAGE_LIMIT_BYTES)


def _read_page(file: InputFile) -> Reading:
    page = page_of(file)
    pairs = [("name", re.split(r" [-|] |Product Specifications", text_of(page.title))[0])]
    for label in page.select(".tech-label"):
        value = label.find_next_sibling(class_="tech-data")
        pairs.append((text_of(label), text_of(value)))
    product = fields.labelled(pairs)
    if "cores" not in product:
        raise UnusableFileError(
            file, "is an Intel page without a CPU's specifications. Save the English product page."
        )
    return reading_of([product], file)


COMPARISON = Format("Intel ARK comparison export", "catalogs", _is_comparison, _read_comparison)
PAGE = Format("Intel ARK product page", "catalogs", _is_page, _read_page)
