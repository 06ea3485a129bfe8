"""The `vms.csv` of SkyPilot's catalog: one provider's types by zone, without its name or a date."""

from collections import Counter

import pandas as pd

from corecast.readers.base import Reading
from corecast.readers.cloud.prices.table import KEY, ON_DEMAND, SPOT, price_list
from corecast.readers.input_file import InputFile
from corecast.readers.tabular import columns
from corecast.readers.tabular.sheet import plain

_HEADINGS = {"instancetype", "memorygib", "price", "spotprice", "region"}
_GOOGLE_WITH_GPUS = r"(?:a\d|g[2-9]|ct\d)[a-z]*-[a-z]"


def is_header(headings: list[str]) -> bool:
    return set(map(plain, headings)) >= _HEADINGS


def read(file: InputFile) -> Reading:
    sheet = columns.read_cpu_sheet(file, is_header)
    at = {plain(text): at for at, text in enumerate(sheet.headings)}
    names, regions = sheet.text_at(at["instancetype"]), sheet.text_at(at["region"])
    # Google's accelerators have rows of their own, which the price of their machine lacks.
    partial = names.isna() | names.str.match(_GOOGLE_WITH_GPUS, na=False)
    sheet.refuse(~partial & regions.isna(), lambda _: "names no region. Fill it in.")
    zones = pd.concat(
        pd.DataFrame({"instance": names, "price_region": regions})
        .assign(price_kind=kind, usd=sheet.numbers_at(at[heading]))
        .loc[~partial]
        for kind, heading in ((ON_DEMAND, "price"), (SPOT, "spotprice"))
    )
    prices = zones.usd.where(zones.usd > 0).groupby([zones[name] for name in KEY], sort=False)
    left_out = Counter(
        {"the price is of an accelerator alone, or leaves it out": int(partial.sum())}
    )
    reading = price_list(prices.min().reset_index().itertuples(index=False), left_out)
    if (prices.nunique() > 1).any():
        reading.remarks.append("Where a region's zones differ, the cheapest gives the price.")
    return reading
