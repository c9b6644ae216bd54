"""The sample terminology as an RF2 Snapshot."""

import uuid
import zipfile
from collections import defaultdict
from pathlib import Path

from annotations.site.samples.concepts import (
    DESCRIPTION,
    RELATIONSHIP,
    ROOT,
    SampleConcept,
    code_of,
    concepts,
    identifier,
)

RELEASE = "20250101"
PRIMITIVE, CASE_INSENSITIVE, CASE_SENSITIVE = "900000000000074008", "900000000000448009", "900000000000017005"
FULL_NAME, SYNONYM, DEFINITION = "900000000000003001", "900000000000013009", "900000000000550004"
US_ENGLISH, PREFERRED, ACCEPTABLE = "900000000000509007", "900000000000548007", "900000000000549004"
INFERRED, QUALIFYING, ADDITIONAL = "900000000000011006", "900000000000225001", "900000000000227009"
SOME, ALL = "900000000000451002", "900000000000452009"

# An outline's name for a relation: its attribute concept, characteristic type and modifier.
ATTRIBUTES = {
    "is a": ("Is a", INFERRED, SOME),
    "site": ("Finding site", INFERRED, SOME),
    "due to": ("Due to", INFERRED, SOME),
    "agent": ("Causative agent", INFERRED, SOME),
    "form": ("Associated morphology", INFERRED, SOME),
    "course": ("Clinical course", INFERRED, SOME),
    "part of": ("Part of", ADDITIONAL, SOME),
    "severity": ("Has severity", QUALIFYING, SOME),
    "side": ("Laterality", QUALIFYING, ALL),
}
ASSOCIATIONS = {
    "maybe": "900000000000523009",
    "replaced by": "900000000000526001",
    "same as": "900000000000527005",
    "was a": "900000000000528000",
}

CONCEPTS = "Terminology/sct2_Concept_Snapshot"
DESCRIPTIONS = "Terminology/sct2_Description_Snapshot-en"
DEFINITIONS = "Terminology/sct2_TextDefinition_Snapshot-en"
RELATIONSHIPS = "Terminology/sct2_Relationship_Snapshot"
LANGUAGE = "Refset/Language/der2_cRefset_LanguageSnapshot-en"
HISTORY = "Refset/Content/der2_cRefset_AssociationSnapshot"
_TERM_COLUMNS = "conceptId languageCode typeId term caseSignificanceId"
COLUMNS = {
    CONCEPTS: "definitionStatusId",
    DESCRIPTIONS: _TERM_COLUMNS,
    DEFINITIONS: _TERM_COLUMNS,
    RELATIONSHIPS: "sourceId destinationId relationshipGroup typeId characteristicTypeId modifierId",
    LANGUAGE: "refsetId referencedComponentId acceptabilityId",
    HISTORY: "refsetId referencedComponentId targetComponentId",
}


class _Snapshot:
    def __init__(self) -> None:
        self.rows: dict[str, list[str]] = defaultdict(list)
        self._module = code_of(ROOT)

    def add(self, concept: SampleConcept) -> None:
        code = code_of(concept.label)
        self._row(CONCEPTS, code, PRIMITIVE, active=concept.active)
        self._term(code, FULL_NAME, f"{concept.label} ({concept.tag})", PREFERRED)
        self._term(code, SYNONYM, concept.label, PREFERRED)
        for synonym in concept.synonyms:
            self._term(code, SYNONYM, synonym, ACCEPTABLE)
        if concept.definition:
            self._term(code, DEFINITION, concept.definition, PREFERRED)
        for relation, target in concept.relations:
            if relation in ASSOCIATIONS:
                self._member(HISTORY, ASSOCIATIONS[relation], code, code_of(target))
            else:
                attribute, *kind = ATTRIBUTES[relation]
                row_id = identifier(len(self.rows[RELATIONSHIPS]) + 1, RELATIONSHIP)
                self._row(RELATIONSHIPS, row_id, code, code_of(target), "0", code_of(attribute), *kind)

    def _term(self, code: str, kind: str, term: str, acceptability: str) -> None:
        term_id = identifier(len(self.rows[LANGUAGE]) + 1, DESCRIPTION)
        case = CASE_INSENSITIVE if term[1:].islower() else CASE_SENSITIVE
        self._row(DEFINITIONS if kind == DEFINITION else DESCRIPTIONS, term_id, code, "en", kind, term, case)
        self._member(LANGUAGE, US_ENGLISH, term_id, acceptability)

    def _member(self, file: str, *fields: str) -> None:
        self._row(file, str(uuid.uuid5(uuid.NAMESPACE_OID, ".".join(fields))), *fields)

    def _row(self, file: str, row_id: str, *fields: str, active: bool = True) -> None:
        self.rows[file].append("\t".join((row_id, RELEASE, str(int(active)), self._module, *fields)))


def write_terminology(folder: Path) -> Path:
    """Write the sample kidney-care terminology as a zip, whose bytes are the same on every machine."""
    snapshot = _Snapshot()
    for concept in concepts().values():
        snapshot.add(concept)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "sample-kidney-terminology.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file, columns in COLUMNS.items():
            header = "\t".join(f"id effectiveTime active moduleId {columns}".split())
            member = zipfile.ZipInfo(f"SampleKidneyCare/Snapshot/{file}_Sample_{RELEASE}.txt")
            member.create_system = 3  # the default differs on Windows
            archive.writestr(member, "\r\n".join([header, *snapshot.rows[file], ""]))
    return path
