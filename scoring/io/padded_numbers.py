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
_SAFELY = {"resolve_entities": False, "no_network": True}


def with_leading_zeros(cells: pl.DataFrame, workbook: bytes, sheet: str) -> pl.DataFrame:
    """The cells of a sheet, with each such number as Excel shows it. The first column is the first that has a value."""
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
    return etree.fromstring(archive.read(part), etree.XMLParser(**_SAFELY)).findall(path)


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
        for _, element in etree.iterparse(stream, tag="{*}row", **_SAFELY):
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = xl_cell_to_rowcol(place)[1] if (place := cell.get("r")) else column + 1
                if (value := cell.findtext("{*}v")) or cell.find("{*}is") is not None:
                    yield row, column, cell.get("s", "0"), value if value and cell.get("t", "n") == "n" else ""
            element.clear()
