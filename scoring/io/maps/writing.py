"""The table of export formats, and the one rule for which links an export holds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from scoring.errors import InputError
from scoring.io.export import CSV_TYPE, WORKBOOK_TYPE
from scoring.io.maps import fhir, spreadsheet, sssom
from scoring.mapping.links import Link, MapInfo, Status

_TSV_TYPE, _FHIR_TYPE = "text/tab-separated-values; charset=utf-8", "application/fhir+json"


@dataclass(frozen=True)
class Export:
    label: str
    suffix: str
    media_type: str
    write: Callable[[MapInfo, Sequence[Link]], bytes]
    holds: Status = Status.APPROVED


EXPORTS = {
    "sssom": Export("SSSOM", ".sssom.tsv", _TSV_TYPE, sssom.write),
    "fhir-r4": Export("FHIR R4 ConceptMap", ".r4.json", _FHIR_TYPE, fhir.write_r4),
    "fhir-r5": Export("FHIR R5 ConceptMap", ".r5.json", _FHIR_TYPE, fhir.write_r5),
    "csv": Export("CSV (Snap2SNOMED layout)", ".csv", CSV_TYPE, spreadsheet.write_csv),
    "xlsx": Export("Workbook (Snap2SNOMED layout)", ".xlsx", WORKBOOK_TYPE, spreadsheet.write_workbook),
    "sssom-rejections": Export(
        "Rejected suggestions (SSSOM)", ".rejections.sssom.tsv", _TSV_TYPE, sssom.write_rejections, Status.REJECTED
    ),
}


def write_map(key: str, info: MapInfo, links: Iterable[Link], *, proposed: bool = False) -> bytes:
    """The approved links, and the proposed ones if asked. Rejections only ever go in a file of their own."""
    if key not in EXPORTS:
        raise InputError(f"There is no map format called {key}. Choose from {', '.join(EXPORTS)}.")
    export = EXPORTS[key]
    wanted = {export.holds, Status.PROPOSED} if proposed and export.holds == Status.APPROVED else {export.holds}
    return export.write(info, [link for link in links if link.status in wanted])
