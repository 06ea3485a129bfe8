"""JSON and HTML files, parsed."""

import json
import re
from typing import Any

from bs4 import BeautifulSoup, Tag

from corecast.readers.base import UnusableFileError
from corecast.readers.input_file import InputFile

PAGE_LIMIT_BYTES = 16 << 20
"""Decompressed size of one result's or one product's page."""


def is_html(file: InputFile) -> bool:
    return bool(re.search(r"<(!doctype html|html|head|body)\b", file.head[:4000], re.IGNORECASE))


def page_of(file: InputFile) -> BeautifulSoup:
    return BeautifulSoup(file.text_within(PAGE_LIMIT_BYTES), "lxml")


def text_of(tag: Tag | None) -> str:
    return " ".join(tag.get_text(" ").split()) if tag else ""


def json_of(file: InputFile, text: str | None = None) -> Any:
    try:
        return json.loads(file.text if text is None else text)
    except (ValueError, RecursionError) as error:
        raise UnusableFileError(
            file, f"is cut off or is not valid JSON ({error}). Save it again."
        ) from error
