"""PubTator: `id|t|title` and `id|a|abstract` lines, each pair followed by its tab-separated mentions."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.layout import Seen
from scoring.io.report import Report
from scoring.io.sources import Source, find_sources
from scoring.io.text import opening, read_lines

LABEL_SCHEMA = pl.Schema(
    {
        "note_id": pl.String(),
        "start": pl.Int32(),
        "end": pl.Int32(),
        "text": pl.String(),
        "type": pl.String(),
        "code": pl.String(),
        "negated": pl.Boolean(),
    }
)
_PASSAGE = re.compile(r"([^|\t\r\n]+)\|([ta])\|")
_MENTION = re.compile(r"([^\t]+)\t([0-9]{1,9})\t([0-9]{1,9})\t([^\t]*)\t([^\t]*)\t([^\t]*)")


def is_pubtator(source: Source) -> bool:
    first = _PASSAGE.match(opening(source))
    return first is not None and first[2] == "t"


def pubtator_notes(source: Source, encoding: str, report: Report, seen: Seen) -> Iterator[tuple[int, str, str]]:
    """Each document's line number, id and text. Offsets count the title, one space, then the abstract."""
    start, document, passages = 0, "", list[str]()
    for number, line in enumerate(read_lines(source, encoding, seen), start=1):
        if passage := _PASSAGE.match(line):
            if passage[2] == "t" or passage[1] != document:
                if passages:
                    yield start, document, " ".join(passages)
                start, document, passages = number, passage[1], []
            passages.append(line[passage.end() :].rstrip("\r\n"))
        elif line.strip() and "\t" not in line:
            report.read += 1
            report.reject_row(source.name, number, "It is not a title, abstract or mention line.")
    if passages:
        yield start, document, " ".join(passages)


def read_pubtator_labels(path: Path) -> pl.DataFrame:
    """The labelled mentions, with a row for each code of a composite one."""
    rows = []
    for source in find_sources(path):
        if not is_pubtator(source):
            raise InputError(f"{source.name} is not a PubTator file, which starts with a line such as 1|t|Title.")
        for line in read_lines(source):
            if not _PASSAGE.match(line) and (mention := _MENTION.match(line.rstrip("\r\n"))):
                document, start, end, text, kind, codes = mention.groups()
                listed = [code for code in re.split(r"[|+;, ]+", codes) if code not in {"", "-", "-1"}]
                rows += [
                    (document, int(start), int(end), text, kind, code, kind.lower() == "negated") for code in listed
                ]
    return pl.DataFrame(rows, schema=LABEL_SCHEMA, orient="row")
