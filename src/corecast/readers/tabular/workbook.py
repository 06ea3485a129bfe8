"""The rows of an xlsx workbook, each number with the unit or currency that its format shows."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from corecast.readers.input_file import InputFile
from corecast.readers.tabular.units import parse_unit

LIMIT_BYTES = 128 << 20
"""Decompressed size of a workbook."""
LIMIT_CELLS = 4_000_000
"""Rows times columns of all its sheets."""

_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*[^>/])>")
_ADDRESS = re.compile(rb"\br=[\"']([A-Z]{1,3})(\d{1,7})")
_STYLE = re.compile(rb"\bs=[\"'](\d{1,9})")
_US_LOCALES = ("", "409", "540a", "en-us", "es-us")


def sheets_of(file: InputFile) -> dict[str, list[list[Any]]]:
    """Each sheet's rows from A1 on. A number whose format shows a unit comes as (number, unit)."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return {}
            if sum(member.file_size for member in archive.infolist()) > LIMIT_BYTES:
                raise file.too_large(LIMIT_BYTES)
            shown = _shown_units(file, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        sheets: dict[str, list[list[Any]]] = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile, etree.XMLSyntaxError, KeyError) as error:
        raise file.error(f"is a damaged workbook or archive ({error}). Save it again.") from error
    for name, row, column, unit in shown:
        cells = sheets[name][row] if row < len(sheets.get(name, ())) else []
        if column < len(cells) and type(cells[column]) in (int, float):
            cells[column] = (cells[column], unit)
    return sheets


def unit_of_format(code: str) -> str:
    """The `ms` of the number format `0.0 "ms"`, or the `€` of `[$€-407] 0`; else ''."""
    code = code.split(";")[0]
    if money := re.search(r"\[\$([^\]-]+)-?([^\]]*)\]", code):
        is_foreign = money[1] == "$" and money[2].lower().lstrip("0") not in _US_LOCALES
        return "¤" if is_foreign or not parse_unit(money[1].strip()) else money[1].strip()
    code = re.sub(r"\[[^\]]*\]|[_*].", "", code)
    pieces = re.findall(r'"([^"]*)"|\\(.)|([^\x00-\x7f]|\$)', code)
    label = "".join(map("".join, pieces)).strip(" ()-")
    if re.search(r"[0#],+(?![0#,])", code):  # shown in thousands, but stored whole
        label = re.sub(r"^[kKMG] ?|[kKM]$", "", label)
        unit = parse_unit(label)
        return label if unit and not unit.better and unit.dimension not in ("B", "Hz") else ""
    return label if parse_unit(label) else ""


def _shown_units(file: InputFile, archive: zipfile.ZipFile) -> list[tuple[str, int, int, str]]:
    """Also checks the size: a sheet is loaded as a full rectangle, however few cells are filled."""
    styles, shown, spanned = _units_of_styles(archive), [], 0
    for name, member in _members(archive):
        height = width = 0
        for cell in _CELL.finditer(archive.read(member)):
            if address := _ADDRESS.search(cell[1]):
                row, column = int(address[2]), _column_number(address[1])
                height, width = max(height, row), max(width, column)
                if styles and (style := _STYLE.search(cell[1])) and int(style[1]) in styles:
                    shown.append((name, row - 1, column - 1, styles[int(style[1])]))
        if (spanned := spanned + height * width) > LIMIT_CELLS:
            raise file.error(
                f"spans more than the limit of {LIMIT_CELLS:,} cells. "
                "Delete the cells outside the table, or save it as CSV."
            )
    return shown


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """The name of each sheet, and of its file in the archive."""
    links = _xml(archive.open("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in _xml(archive.open("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if target := targets.get(link):
            yield sheet.get("name"), "xl/" + target.removeprefix("/").removeprefix("xl/")


def _units_of_styles(archive: zipfile.ZipFile) -> dict[int, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _xml(archive.open("xl/styles.xml"))
    units = {
        entry.get("numFmtId"): unit_of_format(entry.get("formatCode", "")[:255])
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = enumerate(entry.get("numFmtId") for entry in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: units[number] for style, number in used if units.get(number)}


def _xml(stream: IO[bytes]) -> Any:
    with stream:
        return etree.parse(stream, etree.XMLParser(resolve_entities=False)).getroot()


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
