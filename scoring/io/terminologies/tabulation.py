"""WHO's SimpleTabulation of the ICF, ICD-11 or ICHI, as text or a workbook."""

import re

from scoring.io.sources import Source
from scoring.io.tables import Column, TableFile, open_table
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading
from scoring.io.terminologies.table import has_columns
from scoring.terminology import ReleaseInfo

COLUMNS = (
    Column("code", required=True),
    Column("title", ["TitleEN"], required=True),
    Column("block", ["BlockId"]),
    Column("kind", ["ClassKind"]),
    Column("residual", ["IsResidual"]),
    Column("chapter", ["ChapterNo"]),
    Column("uri", ["Foundation URI"]),
    Column("parent"),
    Column("note", ["CodingNote"]),
    Column("linearization", ["Linearization URI", "Linearization (release) URI"]),
)
_INDENT = re.compile(r"(?:[-–—]\s*)*")
_LINEARIZATIONS = {"/mms": "ICD11", "/icf": "ICF"}


def recognises(source: Source) -> bool:
    return has_columns(source, "Code", "BlockId", "ClassKind")


def tables(reading: Reading) -> list[TableFile]:
    """WHO's zip holds the same table as text and as a workbook, so one is enough."""
    distinct = {
        source.path.stem: source for source in sorted(reading.sources, key=lambda source: not source.is_workbook)
    }
    return [open_table(source, COLUMNS, reading.options) for source in distinct.values()]


def read(reading: Reading) -> Draft:
    collector = Collector(reading)
    read_tables = [file.read(reading.report) for file in tables(reading)]
    for table in read_tables:
        rows = table.frame.rows(named=True)
        by_uri = {row["uri"]: _code(row) for row in rows if row["uri"]}
        above: list[tuple[int, str]] = []  # the levels and codes of the rows that enclose this one
        for row in rows:
            title = _INDENT.sub("", row["title"], count=1)
            level = len("".join(row["title"].removesuffix(title).split()))
            while above and above[-1][0] >= level:
                above.pop()
            entry = Entry(
                _code(row), title, {"tag": row["kind"].lower(), "residual": row["residual"].lower() in {"true", "1"}}
            )
            entry.link(by_uri.get(row["parent"], above[-1][1] if above else ""))
            entry.add("properties", row["note"], key="coding note")
            entry.add("properties", row["uri"], key="foundation URI")
            above.append((level, entry.code))
            if entry.code:
                collector.take(entry, table.file, row["row"], counted=True)
            else:
                reading.report.count_skipped(1, "headings without a code")
    first = read_tables[0]
    version = next((name.partition(":")[2].strip() for name in first.others if name.lower().startswith("version:")), "")
    prefixes = (
        prefix for path, prefix in _LINEARIZATIONS.items() if first.frame["linearization"].str.contains(path).any()
    )
    return collector.draft(ReleaseInfo("tabulation", version=version, prefix=next(prefixes, "")))


def _code(row: dict[str, str]) -> str:
    chapter = row["chapter"] if row["kind"].lower() == "chapter" else ""
    return row["code"] or row["block"] or chapter
