"""The options and the loading that the file commands share."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from scoring.io.notes import NoteOptions, read_notes
from scoring.io.report import Report
from scoring.io.sources import Paths
from scoring.io.tables import Column, Table, TableOptions, read_table
from scoring.io.terminologies import TerminologyOptions, load_terminology
from scoring.terminology import Terminology
from simweb.commands.output import warn

_NOTE_COLUMNS = {"text": "text", "id": "note_id", "patient": "patient", "date": "date", "type": "note_type"}
_REASONS_SHOWN = 5


def _column_choice(text: str) -> tuple[str, str]:
    name, equals, header = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as NAME=HEADER, such as label=Description")
    return name.strip(), header.strip()


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Corrections to how files are read. Adding them again changes nothing."""
    if parser.get_default("encoding") is not None:
        return
    group = parser.add_argument_group("reading files")
    group.add_argument("--encoding", default="", help="of a table or of notes, if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--sheet", default="", help="the sheet of a workbook")
    group.add_argument(
        "--column",
        type=_column_choice,
        action="append",
        default=[],
        metavar="NAME=HEADER",
        help="read a table's column NAME, such as code or label, from HEADER",
    )
    group.add_argument("--language", default="", help="the language of names, such as de or en-GB (default: English)")
    group.add_argument(
        "--source",
        dest="vocabularies",
        action="append",
        default=[],
        metavar="SAB",
        help="keep only this UMLS vocabulary; may be repeated",
    )


def add_terminology(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--terminology",
        type=Path,
        action="append",
        required=True,
        metavar="T",
        help="a file, folder, zip or gzip; repeat it for a release in several parts",
    )
    parser.add_argument(
        "--root",
        action="append",
        default=[],
        metavar="CODE",
        help="use only this concept and those below it; may be repeated",
    )
    add_reading(parser)


def add_notes(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tables of notes")
    for option in _NOTE_COLUMNS:
        group.add_argument(f"--{option}-column", metavar="HEADER", help=f"the column with each note's {option}")
    group.add_argument("--date-order", choices=["dmy", "mdy"], default="", help="how to read a date such as 01/02/2024")
    add_reading(parser)


def table_options(args: argparse.Namespace) -> TableOptions:
    return TableOptions(dict(args.column), args.sheet, args.encoding)


def terminology_options(args: argparse.Namespace) -> TerminologyOptions:
    sources = [name for listed in args.vocabularies for name in listed.split(",")]
    return TerminologyOptions(dict(args.column), args.sheet, args.encoding, language=args.language, sources=sources)


def terminology(args: argparse.Namespace, paths: Paths | None = None) -> Terminology:
    loaded = load_terminology(paths or args.terminology, terminology_options(args), warn=tell)
    if paths is None:
        loaded.positions(args.root)  # so that a mistyped root fails before any long work
    return loaded


def note_options(args: argparse.Namespace) -> NoteOptions:
    chosen = {
        name: header
        for option, name in _NOTE_COLUMNS.items()
        if (header := getattr(args, f"{option}_column")) is not None
    }
    return NoteOptions(dict(args.column) | chosen, args.sheet, args.encoding, date_order=args.date_order)


def notes(args: argparse.Namespace, path: Path) -> Iterator[pl.DataFrame]:
    stream = read_notes(path, note_options(args))
    yield from stream
    tell(stream.report)


def table(args: argparse.Namespace, path: Path, columns: Sequence[Column]) -> Table:
    return read_table(path, columns, table_options(args))


def tell(report: Report) -> None:
    """Print the warnings, and the first row that was rejected for each reason."""
    for warning in report.warnings:
        warn(warning)
    if report.rejected:
        warn(f"{report.rejected:,} of {report.read:,} rows were rejected.")
        reasons = report.rejected_rows.group_by("file", "reason", maintain_order=True).agg(pl.first("row"), pl.len())
        for file, reason, row, count in reasons.head(_REASONS_SHOWN).rows():
            warn(f"{file}, row {row}{f' and {count - 1:,} more' if count > 1 else ''}: {reason}")
