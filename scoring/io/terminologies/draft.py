"""What each reader is given and what it gives back, before the checks that all formats share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import polars as pl

from scoring.io.columns import TableOptions
from scoring.io.report import Report
from scoring.io.sources import Source
from scoring.progress import Progress
from scoring.terminology import CONCEPT_SCHEMA, EDGE_SCHEMA, EdgeKind, ReleaseInfo

GENUS = "is by definition a"  # the relation to a parent that stands only if no other parent leads up to it
MANY_MISSING_PARENTS = 5  # fewer are a slip of the author's; this many suggest that part of the file is missing
SCALARS = {name: kind for name, kind in CONCEPT_SCHEMA.items() if not kind.is_nested()}
VALUE_SCHEMA = pl.Schema(dict.fromkeys(("code", "field", "key", "value"), pl.String()))
_TAKEN_SCHEMA = pl.Schema({"code": pl.String(), "label": pl.String(), "file": pl.String(), "row": pl.Int64()})
_KINDS = dict.fromkeys(["is a", GENUS], EdgeKind.IS_A.value) | dict.fromkeys(
    ["part of", "has part"], EdgeKind.ADDITIONAL.value
)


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
    values: pl.DataFrame  # VALUE_SCHEMA: a row for each member of a concept's lists; answers and properties have a key
    edges: pl.DataFrame  # EDGE_SCHEMA


@dataclass
class Entry:
    """One concept, as a reader that goes through a file collects it."""

    code: str = ""
    label: str = ""
    scalars: dict[str, object] = field(default_factory=dict)
    values: list[tuple[str, str, str]] = field(default_factory=list)
    edges: list[tuple[str, str, str | None]] = field(default_factory=list)

    def add(self, name: str, *values: str, key: str = "") -> None:
        self.values += [(name, key, value) for value in values if value]

    def link(self, target: str, relation: str = "is a", kind: EdgeKind | None = None) -> None:
        """Without a `kind`, the relation's name decides it."""
        if target:
            self.edges.append((target, relation, kind and kind.value))


class Collector:
    """Gathers entries into a draft."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._taken: list[tuple[Entry, str, int]] = []
        self.entries: dict[str, Entry] = {}  # the first of each code

    def take(self, entry: Entry, file: str, row: int, counted: bool = False) -> None:
        self._reading.report.read += not counted
        if row % 2_000 == 0:
            self._reading.progress("Reading concepts")
        self._taken.append((entry, file, row))
        self.entries.setdefault(entry.code, entry)

    def draft(self, info: ReleaseInfo) -> Draft:
        entries = [entry for entry, _, _ in self._taken]
        used = {name for entry in entries for name in entry.scalars}
        rows = _frame([(entry.code, entry.label, file, row) for entry, file, row in self._taken], _TAKEN_SCHEMA)
        rows = rows.with_columns(
            pl.Series(name, [entry.scalars.get(name) for entry in entries], SCALARS[name]) for name in used
        )
        rows = soundly_coded(self._reading.report, rows.with_row_index("at"))
        kept = [entries[at] for at in rows["at"].to_list()]
        values = _frame([(entry.code, *value) for entry in kept for value in entry.values], VALUE_SCHEMA)
        edges = _frame([(entry.code, *edge) for entry in kept for edge in entry.edges], EDGE_SCHEMA)
        edges = edges.with_columns(pl.col("kind").fill_null(edge_kinds(pl.col("type"))))
        return Draft(info, one_per_code(rows), values, edges)


def soundly_coded(report: Report, rows: pl.DataFrame) -> pl.DataFrame:
    """Of rows with `file`, `row`, `code` and `label`, reject those that lack a code or give one a second label."""
    code, label = pl.col("code"), pl.col("label").str.to_lowercase()
    rows = report.reject(rows, code == "", "It has no code.")
    if rows["code"].n_unique() == rows.height:
        return rows
    repeated = rows.filter(code.is_duplicated())["code"].unique(maintain_order=True)
    report.warn_about("Duplicate codes, each kept once", repeated)
    conflicts = (label != "") & (label != label.filter(label != "").first().over(code))
    reason = pl.format("The code {} is a duplicate: an earlier row gives it another label.", code)
    return report.reject(rows, conflicts, reason)


def one_per_code(rows: pl.DataFrame) -> pl.DataFrame:
    """The rows' SCALARS. Where a code repeats, each is the first that is filled in."""
    scalars = rows.select(name for name in rows.columns if name in SCALARS)
    if rows["code"].n_unique() == rows.height:
        return scalars
    filled = scalars.with_columns(pl.col(pl.String).replace("", None))
    return filled.group_by("code", maintain_order=True).agg(pl.all().drop_nulls().first())


def _frame(rows: Sequence[tuple[object, ...]], schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame({name: [row[at] for row in rows] for at, name in enumerate(schema)}, schema=schema)


def as_values(
    frame: pl.DataFrame, name: str | pl.Expr, value: str | pl.Expr, key: pl.Expr | None = None
) -> pl.DataFrame:
    """Rows of VALUE_SCHEMA, from a frame that has `code`."""
    field_name = pl.lit(name) if isinstance(name, str) else name
    columns = frame.with_columns(field=field_name, key=pl.lit("") if key is None else key, value=value)
    return columns.select(VALUE_SCHEMA.names()).cast(VALUE_SCHEMA)


def edge_kinds(relations: pl.Expr) -> pl.Expr:
    return relations.replace_strict(_KINDS, default=EdgeKind.ATTRIBUTE.value, return_dtype=pl.String)


def primary_language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].lower()
