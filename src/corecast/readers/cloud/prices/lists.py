"""Published lists of instances' prices, recognised by their content."""

import re
from collections.abc import Callable
from typing import Any

import yaml

from corecast.readers.base import Reading, UnusableFileError
from corecast.readers.cloud.prices import aws, azure, european, google, skypilot
from corecast.readers.documents import json_of
from corecast.readers.input_file import InputFile
from corecast.readers.tabular.sheet import has_header

MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError)
"""What a reader raises for a document of another layout."""
_BY_KEY: dict[str, Callable[[Any], Reading]] = {
    "manifest": aws.on_demand,
    "config": aws.spot,
    "Items": azure.page,
    "prices": google.karpenter,
    "instances": european.provider_list,
}


def is_price_list(file: InputFile) -> bool:
    return _is_json(file) or _is_yaml(file) or has_header(file, skypilot.is_header)


def read_price_list(file: InputFile) -> Reading:
    """Those columns of PRICES that the list gives, and perhaps `vcpus` and `memory_gb`."""
    try:
        reading = _read(file)
    except (*MISSHAPEN, yaml.YAMLError) as error:
        raise UnusableFileError(
            file,
            "is no price list of AWS, Azure or Google in US dollars, or is damaged. Save it again, "
            "or give a table with `instance` and `price_usd_per_hour` instead.",
        ) from error
    if reading.table.empty:
        raise UnusableFileError(
            file, "holds no price of an instance with Linux. Give another list."
        )
    return reading


def _read(file: InputFile) -> Reading:
    if _is_yaml(file):
        loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
        return google.calculator(yaml.load(file.text, loader))
    if not _is_json(file):
        return skypilot.read(file)
    document = json_of(file)
    return next((read for key, read in _BY_KEY.items() if key in document), azure.radar)(document)


def _is_json(file: InputFile) -> bool:
    return bool(re.match(r"\s*\{", file.head))


def _is_yaml(file: InputFile) -> bool:
    return bool(re.match(r"(---\s+)?about:\s", file.head))
