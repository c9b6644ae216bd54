"""XML, read with nothing fetched and with libxml2's limits on nesting and entity expansion left on."""

import re
from contextlib import suppress
from typing import Any

from lxml import etree

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.text import opening

Element = etree._Element

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_FIRST_TAG = re.compile(r"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?:\s|/?>)")
_OTHER_ENCODING = re.compile(rb"""\0|encoding\s*=\s*["'](?!utf-8)""", re.IGNORECASE)
_TEXT_AFTER_COMMENT = re.compile(rb"-->\s*+[^<\s]")
_CAUSES = {
    "amplification|entity reference loop|entity nesting": "expands its XML entities beyond the limit",
    "Excessive depth": "nests its elements beyond the limit of 256",
    "Entity .* not defined": "uses an XML entity that is external or undeclared, and nothing is ever fetched",
}


def root_name(source: Source) -> str:
    """The local name of the first element, or "" if the file does not look like XML."""
    start = opening(source)
    tag = _FIRST_TAG.search(_COMMENT.sub("", start)) if start.startswith("<") else None
    return tag[1] if tag else ""


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def parse_xml(source: Source) -> Element:
    return _parse(source, source.read().lstrip())


def plain_xml(source: Source) -> bytes:
    """Well-formed UTF-8 with each text in one piece, for a parser that needs this and has no limits of its own."""
    data = source.read().lstrip()
    is_in_pieces = b"<![CDATA[" in data or _TEXT_AFTER_COMMENT.search(data)
    if _OTHER_ENCODING.search(data[:200]) or b"<!DOCTYPE" in data or is_in_pieces:
        return etree.tostring(_parse(source, data), encoding="utf-8")
    _parse(source, data, target=_NoTree())
    return data


def closed_off(start: bytes) -> bytes:
    """The start of a document, with its open elements closed."""
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(start.lstrip().rpartition(b">")[0] + b">", _parser(recover=True))
        if root is not None:
            return etree.tostring(root, encoding="utf-8")
    return start


class _NoTree:
    """A parser's target that keeps nothing, since a tree takes several times the memory of its file."""

    def close(self) -> None:
        pass


def _parser(**options: Any) -> "etree.XMLParser[Element]":
    parser: etree.XMLParser[Element] = etree.XMLParser(
        resolve_entities="internal", no_network=True, load_dtd=False, remove_comments=True, remove_pis=True, **options
    )
    return parser


def _parse(source: Source, data: bytes, **options: Any) -> Element:
    try:
        return etree.fromstring(data, _parser(**options))
    except etree.XMLSyntaxError as error:
        causes = [cause for sign, cause in _CAUSES.items() if re.search(sign, error.msg)]
        if f"{root_name(source)}>".encode() not in data[-1024:].replace(b"\0", b""):
            causes.append("is cut short. Download or copy it again")
        causes.append(f"is not well-formed XML: {error.msg}")
        raise InputError(f"{source.name} {causes[0]}.") from None
