"""Codes that a workbook stores as numbers, and whose leading zeros are only in a number format such as 000.0."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl
from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol

_STYLES = "xl/styles.xml"
_PART = re.compile(r'"([^"]*)"|\\(.)|([-. ])|(0)')  # quoted text, an escaped character, punctuation, or a digit
_CURRENCY_OR_COLOUR = re.compile(r"\[[^][]*]")  # or a locale
_CONTENT = "content.xml"
_PADDED_CELL = re.compile(rb'office:value-type="float" office:value="[\d.]+"([^<>]*><text:p>0\d[\d.-]*</text:p>)')


def padded_as_text(workbook: bytes) -> bytes:
    """OpenDocument stores what each cell shows, so there such a number only has to be marked as text."""
    if not zipfile.is_zipfile(io.BytesIO(workbook)):
        return workbook
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        if _CONTENT not in archive.namelist():
            return workbook
        content, changes = _PADDED_CELL.subn(rb'office:value-type="string"\1', archive.read(_CONTENT))
        if not changes:
            return workbook
        changed = io.BytesIO()
        with zipfile.ZipFile(changed, "w") as copy:
            for name in dict.fromkeys(archive.namelist()):
                copy.writestr(name, content if name == _CONTENT else archive.read(name))
    return changed.getvalue()


def with_leading_zeros(cells: pl.DataFrame, workbook: bytes, sheet: str) -> pl.DataFrame:
    """A sheet of an .xlsx file, from its first column that has a value, with each such number as Excel shows it."""
    if not zipfile.is_zipfile(io.BytesIO(workbook)):
        return cells
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        if _STYLES not in archive.namelist() or not (formats := _padding_formats(archive)):
            return cells
        columns, shown = set(), defaultdict[int, dict[int, str]](dict)
        for row, column, style, number in _values(archive, _sheet_part(archive, sheet)):
            columns.add(column)
            if style in formats and (text := _as_shown(number, formats[style])):
                shown[column][row] = text
    return cells.with_columns(
        cells.to_series(column - min(columns)).scatter(list(texts), list(texts.values()))
        for column, texts in shown.items()
    )


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[etree._Element]:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False)).findall(path)


def _padding_formats(archive: zipfile.ZipFile) -> dict[str, str]:
    """By style, the formats that have nothing but digits and fixed text, and at least two digits before the point."""
    codes = {
        item.get("numFmtId"): _CURRENCY_OR_COLOUR.sub("", item.get("formatCode", "").partition(";")[0])
        for item in _elements(archive, _STYLES, "{*}numFmts/{*}numFmt")
    }
    styles = (codes.get(style.get("numFmtId"), "") for style in _elements(archive, _STYLES, "{*}cellXfs/{*}xf"))
    return {str(at): code for at, code in enumerate(styles) if not _PART.sub("", code) and _digits(code)[0] > 1}


def _digits(number_format: str) -> tuple[int, int]:
    """How many it has before the decimal point, and after it."""
    whole, _, decimals = "".join(mark + digit for _, _, mark, digit in _PART.findall(number_format)).partition(".")
    return whole.count("0"), decimals.count("0")


def _as_shown(number: str, number_format: str) -> str:
    """Or "", for anything but a plain number that the format shows without rounding it."""
    width, places = _digits(number_format)
    if not re.fullmatch(r"\d{1,15}(?:\.\d+)?", number):
        return ""
    whole, _, decimals = f"{float(number):.15g}".partition(".")
    if len(decimals) > places or not whole.isdecimal():
        return ""
    whole = whole.zfill(width)
    surplus = len(whole) - width + 1  # the first digit of the format takes all that the others have no room for
    digits = iter([whole[:surplus], *whole[surplus:], *decimals.ljust(places, "0")])
    return _PART.sub(lambda part: next(digits) if part[4] else "".join(part.groups("")), number_format).strip()


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = {sheet.get("name"): sheet for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")}
    target = next(targets[value] for key, value in sheets[name].items() if key.endswith("}id"))
    return str(PurePosixPath("xl", target)).lstrip("/")


def _values(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[int, int, str, str]]:
    """The row, column and style of each cell that has a value, and that value if it is a number."""
    row = -1
    with archive.open(part) as stream:
        for _, element in etree.iterparse(stream, tag="{*}row", resolve_entities=False):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = xl_cell_to_rowcol(place)[1] if (place := cell.get("r")) else column + 1
                if (value := cell.findtext("{*}v")) or cell.find("{*}is") is not None:
                    yield row, column, cell.get("s", "0"), value if value and cell.get("t", "n") == "n" else ""
            element.clear()
