"""WHO's SimpleTabulation of the ICF, ICD-11 or ICHI, as text or a workbook."""

import re
from typing import Any

from scoring.io.sources import Source
from scoring.io.tables import Column, Table, TableFile, open_table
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
_ICF_CATEGORY, _ICF_QUALIFIER = re.compile(r"[bsde]\d{3}"), re.compile(r"q[a-z]\d")

_Row = dict[str, Any]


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
    first = read_tables[0]
    prefixes = (
        prefix for path, prefix in _LINEARIZATIONS.items() if first.frame["linearization"].str.contains(path).any()
    )
    prefix = next(prefixes, "")
    for table in read_tables:
        rows = _outline(table)
        if prefix == "ICF":
            _code_icf_headings(rows)
        by_uri = {row["uri"]: row for row in rows if row["uri"]}
        for row in rows:
            if not row["code"]:
                reading.report.count_skipped(1, "headings without a code")
            elif prefix == "ICF" and _ICF_QUALIFIER.fullmatch(row["code"]):
                reading.report.count_skipped(1, "qualifiers, which grade a category")
            else:
                stated = by_uri.get(row["parent"])
                above = [*stated["above"], stated] if stated else row["above"]
                parent = next((outer["code"] for outer in reversed(above) if outer["code"]), "")
                collector.take(_entry(row, parent), table.file, row["row"], counted=True)
    version = next((name.partition(":")[2].strip() for name in first.others if name.lower().startswith("version:")), "")
    return collector.draft(ReleaseInfo("tabulation", version=version, prefix=prefix))


def _outline(table: Table) -> list[_Row]:
    """Each row with its `level`, which the dashes before its title give, and the rows `above` that enclose it."""
    rows = table.frame.rows(named=True)
    above: list[_Row] = []
    for row in rows:
        title = _INDENT.sub("", row["title"], count=1)
        level = len("".join(row["title"].removesuffix(title).split()))
        above = [outer for outer in above if outer["level"] < level]
        chapter = row["chapter"] if row["kind"].lower() == "chapter" else ""
        row.update(title=title, level=level, above=above, heading=not row["code"])
        row["code"] = row["code"] or row["block"] or chapter
        above = [*above, row]
    return rows


def _code_icf_headings(rows: list[_Row]) -> None:
    """The file has only ids for components, chapters and blocks. Everywhere else they are b, b1 and b110-b139."""
    for row in rows:
        if _ICF_CATEGORY.fullmatch(row["code"]):
            for outer in row["above"]:
                outer.setdefault("categories", []).append(row["code"])
    for row in rows:
        if row["heading"] and row["level"] and "categories" in row:
            low, high = min(row["categories"]), max(row["categories"])
            start = low[: row["level"]]
            row["code"] = start if row["level"] <= 2 and high.startswith(start) else f"{low}-{high}"


def _entry(row: _Row, parent: str) -> Entry:
    residual = row["residual"].lower() in {"true", "1"}
    entry = Entry(row["code"], row["title"], {"tag": row["kind"].lower(), "residual": residual})
    entry.link(parent)
    entry.add("properties", row["note"], key="coding note")
    entry.add("properties", row["uri"], key="foundation URI")
    entry.add("properties", row["block"], key="block id")
    return entry
