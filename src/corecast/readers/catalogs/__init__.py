"""Readers of catalogs, asked in this order."""

from corecast.readers.base import Format
from corecast.readers.catalogs import ark, charts, own_table, paper_json, vendor_table

FORMATS: list[Format] = [
    paper_json.FORMAT,
    *charts.FORMATS,
    ark.PAGE,
    ark.COMPARISON,
    vendor_table.FORMAT,
    own_table.FORMAT,
]
