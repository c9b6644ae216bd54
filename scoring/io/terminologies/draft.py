"""What each reader is given and what it gives back, before the checks that all formats share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl

from scoring.io.columns import TableOptions
from scoring.io.report import Report
from scoring.io.sources import Source
from scoring.progress import Progress
from scoring.terminology import CONCEPT_SCHEMA, EDGE_SCHEMA, EdgeKind, ReleaseInfo

SCALARS = {name: kind for name, kind in CONCEPT_SCHEMA.items() if not kind.is_nested()}
VALUE_SCHEMA = pl.Schema(dict.fromkeys(("code", "field", "key", "value"), pl.String()))
_PARTS = {"part of", "has part"}


@dataclass(frozen=True)
class TerminologyOptions(TableOptions):
    format: str = ""  # a key of FORMATS, where the guess is wrong
    language: str = ""  # such as de or en-GB; English by default, if the release has it
    sources: list[str] = field(default_factory=list)  # the UMLS vocabularies to keep; all by default


@dataclass(frozen=True)
class Reading:
    """One import: the files of its format, and where to account for their rows."""

    sources: list[Source]
    options: TerminologyOptions
    report: Report
    progress: Progress

    def language(self, present: Iterable[str]) -> str:
        """The language to keep, out of those `present`, which come commonest first."""
        languages = [primary_language(language) for language in present if language]
        wanted = primary_language(self.options.language) or "en"
        if wanted in languages or not languages:
            return wanted
        if self.options.language:
            self.report.warn(f"The release has no names in {self.options.language}, so {languages[0]} is used.")
        return languages[0]


@dataclass(frozen=True)
class Draft:
    """Codes are unique, but edges may dangle or form cycles."""

    info: ReleaseInfo
    concepts: pl.DataFrame  # `code`, `label`, and any other of SCALARS
    values: (
        pl.DataFrame
    )  # VALUE_SCHEMA: one row for each member of a concept's lists; answers and properties have a key
    edges: pl.DataFrame  # EDGE_SCHEMA


@dataclass
class Entry:
    """One concept, as a reader that goes through a file collects it."""

    code: str = ""
    label: str = ""
    scalars: dict[str, object] = field(default_factory=dict)
    values: list[tuple[str, str, str]] = field(default_factory=list)
    edges: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, name: str, *values: str, key: str = "") -> None:
        self.values += [(name, key, value) for value in values if value]

    def link(self, target: str, relation: str = "is a", kind: EdgeKind | None = None) -> None:
        if target:
            self.edges.append((target, relation, (kind or edge_kind(relation)).value))


class Collector:
    """Gathers entries into a draft. Entries that repeat a code are merged, unless their labels differ."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._merged: dict[str, None] = {}
        self.entries: dict[str, Entry] = {}

    def take(self, entry: Entry, file: str, row: int, counted: bool = False) -> None:
        report = self._reading.report
        report.read += not counted
        if row % 2_000 == 0:
            self._reading.progress("Reading concepts")
        if not entry.code:
            report.reject_row(file, row, "It has no code.")
        elif (first := self.entries.setdefault(entry.code, entry)) is entry:
            return
        elif first.label and entry.label and first.label.casefold() != entry.label.casefold():
            report.reject_row(
                file, row, f"The code {entry.code} is a duplicate: an earlier row gives it another label."
            )
            self._merged[entry.code] = None
        else:
            first.label = first.label or entry.label
            first.scalars = entry.scalars | {name: value for name, value in first.scalars.items() if value != ""}
            first.values += entry.values
            first.edges += entry.edges
            self._merged[entry.code] = None

    def draft(self, info: ReleaseInfo) -> Draft:
        self._reading.report.warn_about("Duplicate codes, each kept once", list(self._merged))
        entries = self.entries.values()
        used = {name for entry in entries for name in entry.scalars}
        columns = {name: [entry.scalars.get(name) for entry in entries] for name in used}
        columns |= {"code": list(self.entries), "label": [entry.label for entry in entries]}
        return Draft(
            info,
            pl.DataFrame(columns, schema={name: SCALARS[name] for name in columns}),
            _frame([(entry.code, *value) for entry in entries for value in entry.values], VALUE_SCHEMA),
            _frame([(entry.code, *edge) for entry in entries for edge in entry.edges], EDGE_SCHEMA),
        )


def _frame(rows: list[tuple[str, str, str, str]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame({name: [row[at] for row in rows] for at, name in enumerate(schema)}, schema=schema)


def as_values(
    frame: pl.DataFrame, name: str | pl.Expr, value: str | pl.Expr, key: pl.Expr | None = None
) -> pl.DataFrame:
    """Rows of VALUE_SCHEMA, from a frame that has `code`."""
    field_name = pl.lit(name) if isinstance(name, str) else name
    columns = frame.with_columns(field=field_name, key=pl.lit("") if key is None else key, value=value)
    return columns.select(VALUE_SCHEMA.names()).cast(VALUE_SCHEMA)


def edge_kind(relation: str) -> EdgeKind:
    if relation == "is a":
        return EdgeKind.IS_A
    return EdgeKind.ADDITIONAL if relation in _PARTS else EdgeKind.ATTRIBUTE


def primary_language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].lower()
