"""The files of a SNOMED CT release in RF2, each reduced to the current state of its components."""

import re

import polars as pl

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Reading
from scoring.io.terminologies.flat import flat_rows
from scoring.io.text import opening

_FILE_NAME = re.compile(
    r"[xz]?(?:sct2|der2)_(?:(Concept|Description|TextDefinition|(?:Stated)?Relationship|RelationshipConcreteValues)_"
    r"|cRefset_\w*?(Language|Association))",
    re.IGNORECASE,
)
_RELEASE_TYPES = ("snapshot", "full", "delta")  # the best first
_RELEASE_TYPE = re.compile("|".join(_RELEASE_TYPES), re.IGNORECASE)
_DESCRIPTION = ("conceptId", "languageCode", "typeId", "term")
_RELATIONSHIP = ("sourceId", "destinationId", "typeId", "characteristicTypeId", "modifierId")
_FIELDS = {
    "concept": (),
    "description": _DESCRIPTION,
    "textdefinition": _DESCRIPTION,
    "relationship": _RELATIONSHIP,
    "statedrelationship": _RELATIONSHIP,
    "relationshipconcretevalues": ("sourceId", "value", "typeId"),
    "language": ("refsetId", "referencedComponentId", "acceptabilityId"),
    "association": ("refsetId", "referencedComponentId", "targetComponentId"),
}
_UNPUBLISHED = 99999999
DAMAGED_ID = "One of its ids is damaged, probably by a spreadsheet. Use the file as it was released."


def kind_of(source: Source) -> str:
    match = _FILE_NAME.match(source.name)
    return (match[1] or match[2]).lower() if match else ""


def release_files(sources: list[Source]) -> list[Source]:
    """Of the same file as Snapshot, Full and Delta, the best."""
    best: dict[str, Source] = {}
    for source in sorted(sources, key=_release_type):
        best.setdefault(_RELEASE_TYPE.sub("", source.name), source)
    if all(_RELEASE_TYPES[_release_type(source)] == "delta" for source in best.values()):
        raise InputError("This is an RF2 Delta, which holds only changes. Import the Snapshot or the Full release.")
    return list(best.values())


def _release_type(source: Source) -> int:
    match = _RELEASE_TYPE.search(source.name)
    return _RELEASE_TYPES.index(match[0].lower()) if match else 0


def components(reading: Reading, kind: str) -> pl.DataFrame:
    """The latest row of each id, with `file` and `row`. Ids are integers. Only concepts keep their inactive rows."""
    names = ["id", "effectiveTime", "active", *_FIELDS[kind]]
    ids = [name for name in names if name.endswith("Id")]
    # A reference set member's id is a UUID, which serves only to find its latest row.
    own_id = pl.col("id").hash().reinterpret(signed=True) if "refsetId" in names else pl.col("id")
    typed = {
        "id": own_id.cast(pl.Int64, strict=False),
        "effectiveTime": pl.col("effectiveTime").cast(pl.Int32, strict=False).fill_null(_UNPUBLISHED),
        "active": pl.col("active") == "1",
    } | {name: pl.col(name).cast(pl.Int64, strict=False) for name in ids}
    report = reading.report
    empty = pl.DataFrame(schema={"row": pl.UInt32, **dict.fromkeys(names, pl.String)})
    frames = [empty.with_columns(**typed, file=pl.lit("", pl.Categorical))]
    for source in reading.sources:
        if kind_of(source) == kind and source.head(1):
            header = _header(source, names)
            for block in flat_rows(reading, source, "\t", header, header[-1], has_header=True):
                sound = report.reject(
                    block,
                    ~pl.col("active").is_in(["0", "1"]).fill_null(False),
                    "Its active field is not 0 or 1.",
                    source.name,
                )
                frame = sound.select("row", *names).with_columns(**typed, file=pl.lit(source.name, pl.Categorical))
                frames.append(report.reject(frame, pl.any_horizontal(pl.col("id", *ids).is_null()), DAMAGED_ID))
    rows = pl.concat(frames)
    if rows["id"].n_unique() < rows.height:  # before looking at `active`, or a retired component would come back
        rows = rows.sort("effectiveTime", "active", maintain_order=True)
        rows = report.skip(rows, ~pl.col("id").is_last_distinct(), "rows replaced by a later version")
    return rows if kind == "concept" else report.skip(rows, ~pl.col("active"), "inactive rows")


def _header(source: Source, needed: list[str]) -> list[str]:
    spelling = {name.lower(): name for name in needed} | {"targetcomponent": "targetComponentId"}
    cells = opening(source).partition("\n")[0].strip().lower().split("\t")
    header = [spelling.get(cell, f"field {at}") for at, cell in enumerate(cells)]
    if missing := [name for name in needed if header.count(name) != 1]:
        raise InputError(f"{source.name} is not a tab-separated RF2 file: its first line lacks {', '.join(missing)}.")
    return header
