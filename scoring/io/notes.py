"""Clinical notes, from tables, PubTator or text files, streamed a few megabytes at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from scoring.corpus import NOTE_SCHEMA
from scoring.errors import InputError
from scoring.io import limits
from scoring.io.cells import date_orders, parse_dates
from scoring.io.layout import BATCH_CHARACTERS, Seen
from scoring.io.preview import CHARACTERS_SHOWN, ROWS_SHOWN, Preview
from scoring.io.pubtator import is_pubtator, pubtator_notes
from scoring.io.report import Report
from scoring.io.sources import Paths, Source, find_sources
from scoring.io.tables import Column, TableFile, TableOptions, open_table
from scoring.io.text import opening, read_text
from scoring.progress import Progress, silent

_TEXT = (
    "note_text note clinical_note report_text report transcription document_text content body narrative document notes"
)
_ID = (
    "id row_id doc_id document_id report_id letter_id note_csn_id note_no note_number document_no document_number "
    "letter_no letter_number encounter_id pmid uid"
)
_PATIENT = "patient_id subject_id person_id pat_id mrn subject resident_id patient_no patient_number"
_DATE = (
    "note_date chartdate charttime note_datetime service_date date_of_service encounter_date visit_date "
    "datetime timestamp"
)
_TYPE = "type category document_type doc_type report_type note_title medical_specialty specialty"
NOTE_COLUMNS = (
    Column("note_id", _ID.split(), identifier=True),
    Column("text", _TEXT.split(), required=True, verbatim=True, endings=["text"]),
    Column("patient", _PATIENT.split(), identifier=True),
    Column("date", _DATE.split()),
    Column("note_type", _TYPE.split()),
)
_TEXT_SUFFIXES = {".txt", ".text", ".md", ".note", ""}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson", ".parquet"}
_NO_VALUE = ["", "na", "n/a", "nan", "nat", "null", "none", "-", "\\n", "#n/a", "unknown"]
_TITLE_LINES = 4
_STAGE = "Reading notes"

_Note = tuple[str, int, str, str]  # file, row, id, text


@dataclass(frozen=True)
class NoteOptions(TableOptions):
    date_order: str = ""  # "dmy" or "mdy", for dates such as 01/02/2024 where no other date settles it


class Notes:
    """Iterating gives frames of `NOTE_SCHEMA`, and fills a new `report` each time."""

    def __init__(self, sources: list[Source], options: NoteOptions, progress: Progress) -> None:
        if options.date_order not in {"", "dmy", "mdy"}:
            raise InputError("The date order must be dmy or mdy.")
        self._sources, self._options, self._progress = sources, options, progress
        self.report = Report()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        report = self.report = Report()
        uses: Counter[str] = Counter()
        undated: list[str] = []
        for batch in self._batches(report):
            frame = report.reject(batch, ~pl.col("text").str.contains(r"\S"), "The note is empty.")
            if frame.height:
                dates = self._dates(frame["date"])
                unread = frame.filter(dates.is_null() & ~frame["date"].str.to_lowercase().is_in(_NO_VALUE))
                undated += [f"row {row} of {file}" for file, row in unread.select("file", "row").rows()]
                ids = pl.Series([_unique(note_id, uses) for note_id in frame["note_id"]], dtype=pl.String)
                yield frame.with_columns(note_id=ids, date=dates).select(NOTE_SCHEMA.names())
        report.warn_about("Notes kept without a date, because theirs could not be read", undated)
        if repeats := uses.total() - len(uses):
            report.warn(f"Notes whose id was already taken ({repeats:,}) are kept, with #2, #3 and so on added to it.")
        if not report.kept:
            raise InputError(f"There are no notes in {_names(self._sources)}.{report.first_reason()}")

    def collect(self) -> pl.DataFrame:
        return pl.concat(list(self))

    def preview(self) -> Preview:
        files = [source.name for source in self._sources]
        tables, plain = self._kinds
        if tables:
            preview = replace(tables[0].preview(), files=files)
            if preview.problem or "date" not in preview.mapping:
                return preview
            try:
                self._dates(next(tables[0].frames(Report()))["date"])
            except InputError as error:
                return replace(preview, problem=str(error))
            return preview
        notes = zip(range(ROWS_SHOWN), self._plain_notes(plain, Report()), strict=False)
        rows = [[note_id, text[:CHARACTERS_SHOWN]] for _, (_, _, note_id, text) in notes]
        kind = ("pubtator", "PubTator") if is_pubtator(plain[0]) else ("text", "Text files, one note each")
        return Preview(*kind, files, rows=rows)

    @cached_property
    def _kinds(self) -> tuple[list[TableFile], list[Source]]:
        """The tables of notes, and the other files. Beside notes, a table without a text column is one of those."""
        tables = [open_table(source, NOTE_COLUMNS, self._options) for source in self._sources if self._is_table(source)]
        usable = [table for table in tables if not table.problem]
        if usable or len(tables) < len(self._sources):
            tables = usable
        taken = {id(table.source) for table in tables}
        return tables, [source for source in self._sources if id(source) not in taken]

    def _is_table(self, source: Source) -> bool:
        alone = len(self._sources) == 1
        if source.is_workbook or source.suffix in _TABLE_SUFFIXES:
            return alone or bool(source.head(1))
        if not alone or is_pubtator(source):
            return False
        if source.suffix not in _TEXT_SUFFIXES or self._options.columns:
            return True
        try:  # Excel saves tables as .txt too
            table = open_table(source, NOTE_COLUMNS, self._options)
        except InputError:
            return False
        # A note may start with a word such as "Report", so one known header is not enough.
        titles = sum(map(bool, table.layout.preamble))
        is_plain = not titles and (len(table.header) > 1 or table.header[0].lower() == "text")
        return not table.problem and (is_plain or (len(table.found) > 1 and titles <= _TITLE_LINES))

    def _batches(self, report: Report) -> Iterator[pl.DataFrame]:
        tables, plain = self._kinds
        for table in tables:
            name = table.source.name
            by_row = pl.lit(f"{table.source.path}:" if len(self._sources) > 1 else "") + pl.col("row").cast(pl.String)
            note_id = pl.when(pl.col("note_id") == "").then(by_row).otherwise("note_id")
            for frame in table.frames(report, self._seen(table.source)):
                yield frame.select("row", *NOTE_SCHEMA).with_columns(note_id=note_id, file=pl.lit(name))
        for notes in _batched(self._plain_notes(plain, report)):
            report.read += len(notes)
            schema = {"file": pl.String, "row": pl.Int64, "note_id": pl.String, "text": pl.String}
            frame = pl.DataFrame(notes, schema=schema, orient="row")
            yield frame.with_columns(patient=pl.lit(""), date=pl.lit(""), note_type=pl.lit(""))

    def _plain_notes(self, sources: list[Source], report: Report) -> Iterator[_Note]:
        stems = Counter(source.path.stem for source in sources)
        for source in sources:
            file, seen = str(source.path), self._seen(source)
            if is_pubtator(source):
                yield from ((file, *note) for note in pubtator_notes(source, self._options.encoding, report, seen))
                continue
            seen(0)
            try:
                text = self._text_file(source)
            except InputError as error:
                report.read += 1
                report.reject_row(file, 1, str(error))
            else:
                unique = stems[source.path.stem] == 1
                yield file, 1, source.path.stem if unique else file.removesuffix(source.path.suffix), text

    def _text_file(self, source: Source) -> str:
        named_as_text = source.suffix in _TEXT_SUFFIXES or source.suffix[1:].isdigit()
        if named_as_text and not source.is_workbook and not opening(source).startswith(("%PDF-", "{\\rtf")):
            text = read_text(source, self._options.encoding, limits.ROW_BYTES)
            if "\0" not in text:
                return text
        raise InputError("It is neither a text file nor a table with a text column.")

    @cached_property
    def _shares(self) -> dict[int, tuple[float, float]]:
        """For each file, the share of all bytes that comes before it, and its own."""
        total, before, shares = sum(source.size for source in self._sources) or 1, 0, {}
        tables, plain = self._kinds
        for source in [*(table.source for table in tables), *plain]:
            shares[id(source)] = (before / total, source.size / total)
            before += source.size
        return shares

    def _seen(self, source: Source) -> Seen:
        before, share = self._shares[id(source)]
        return lambda done: self._progress(_STAGE, min(1.0, before + share * done))

    def _dates(self, cells: pl.Series) -> pl.Series:
        if (cells == "").all():
            return pl.Series(cells.name, [None] * len(cells), pl.Date)
        return parse_dates(cells, self._date_order if "either" in date_orders(cells) else "dmy")

    @cached_property
    def _date_order(self) -> str:
        """The user's choice, or else what the other dates show. It takes a pass of its own, so it is lazy."""
        if self._options.date_order:
            return self._options.date_order
        orders: set[str] = set()
        example = ""
        for table in self._kinds[0]:
            for frame in table.frames(Report(), lambda _: self._progress(_STAGE)):
                orders |= date_orders(frame["date"])
                if not example and "either" in orders:
                    two = frame.filter(parse_dates(frame["date"], "dmy") != parse_dates(frame["date"], "mdy"))
                    example = f"in row {two['row'][0]} of {table.source.name} " if two.height else ""
        if len(orders := orders - {"either"}) != 1:
            raise InputError(
                f"The date {example}could be day first or month first, and the other dates do not settle it. "
                "Choose the date order, dmy or mdy (--date-order)."
            )
        return orders.pop()


def _unique(note_id: str, uses: Counter[str]) -> str:
    uses[note_id] += 1
    return note_id if uses[note_id] == 1 else _unique(f"{note_id}#{uses[note_id]}", uses)


def _batched(notes: Iterable[_Note]) -> Iterator[list[_Note]]:
    batch, size = [], 0
    for note in notes:
        batch.append(note)
        if (size := size + len(note[3])) > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _names(sources: list[Source]) -> str:
    return sources[0].name if len(sources) == 1 else f"these {len(sources):,} files"


def read_notes(paths: Paths, options: NoteOptions | None = None, progress: Progress = silent) -> Notes:
    return Notes(find_sources(paths), options or NoteOptions(), progress)


def preview_notes(paths: Paths, options: NoteOptions | None = None) -> Preview:
    return read_notes(paths, options).preview()
