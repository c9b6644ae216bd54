"""FHIR ConceptMap as JSON, in releases 4 and 5."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scoring.errors import InputError
from scoring.io.maps.identifiers import system_of
from scoring.io.maps.records import NAMESPACE, Parsed, Record, iso_date, record_of
from scoring.io.report import Report
from scoring.io.sources import Source
from scoring.io.text import opening, read_text
from scoring.mapping.links import Link, MapInfo, Relation, Status
from scoring.terminology import ReleaseInfo

Json = dict[str, Any]

_EQUIVALENCES = {
    Relation.EXACT: "equivalent",
    Relation.BROADER: "wider",
    Relation.NARROWER: "narrower",
    Relation.OVERLAPPING: "inexact",
    Relation.RELATED: "relatedto",
}
_RELATIONSHIPS = {
    Relation.EXACT: "equivalent",
    Relation.BROADER: "source-is-narrower-than-target",
    Relation.NARROWER: "source-is-broader-than-target",
    Relation.OVERLAPPING: "related-to",
    Relation.RELATED: "related-to",
}
_NEEDS_COMMENT = ("narrower", "inexact", "source-is-broader-than-target")
_DENIALS = ("disjoint", "not-related-to")
RELATIONS = {word: relation for words in (_EQUIVALENCES, _RELATIONSHIPS) for relation, word in words.items()} | {
    "equal": Relation.EXACT,
    "subsumes": Relation.BROADER,
    "specializes": Relation.NARROWER,
}
_EXTENSION = f"{NAMESPACE}fhir/StructureDefinition/decision"
# What the extension holds. FHIR has no place for these or, as with relation and comment, not always the whole of them.
_VALUE_TYPES = {
    "status": "valueCode",
    "relation": "valueCode",
    "perspective": "valueCode",
    "no_map_reason": "valueCode",
    "comment": "valueString",
    "author": "valueString",
    "reviewer": "valueString",
    "date": "valueDate",
    "confidence": "valueDecimal",
    "bulk": "valueBoolean",
}


def write_r4(info: MapInfo, links: Sequence[Link]) -> bytes:
    elements = [
        _element(
            same,
            target=[_target(k, "equivalence", _EQUIVALENCES[k.relation] if k.relation else "unmatched") for k in same],
        )
        for same in _by_source(links)
    ]
    group = {
        "source": system_of(info.source, "source"),
        "sourceVersion": info.source.version,
        "target": system_of(info.target, "target"),
        "targetVersion": info.target.version,
    }
    return _resource(info, links, group | {"element": elements})


def write_r5(info: MapInfo, links: Sequence[Link]) -> bytes:
    elements = []
    for same in _by_source(links):
        if targets := [_target(k, "relationship", _RELATIONSHIPS[k.relation]) for k in same if k.relation]:
            elements.append(_element(same, target=targets))
        elements += [_element(same, noMap=True, extension=_extension(k, k.comment)) for k in same if k.no_map]
    group = {
        side: "|".join(filter(None, [system_of(release, side), release.version]))
        for side, release in (("source", info.source), ("target", info.target))
    }
    return _resource(info, links, group | {"element": elements})


def _by_source(links: Sequence[Link]) -> list[list[Link]]:
    groups: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        groups[link.source_code].append(link)
    return list(groups.values())


def _present(values: Mapping[str, Any]) -> Json:
    """FHIR forbids empty strings and lists."""
    return {key: value for key, value in values.items() if value not in ("", None, [])}


def _element(links: Sequence[Link], **content: Any) -> Json:
    return _present({"code": links[0].source_code, "display": links[0].source_label, **content})


def _target(link: Link, key: str, word: str) -> Json:
    comment = link.comment or (link.sentence if word in _NEEDS_COMMENT else "")
    target = {"code": link.target_code, "display": link.target_label, key: word, "comment": comment}
    return _present(target | {"extension": _extension(link)})


def _extension(link: Link, comment: str = "") -> list[Json]:
    values = _present(record_of(link) | {"comment": comment, "confidence": link.confidence, "bulk": link.bulk or None})
    parts = [{"url": name, kind: values[name]} for name, kind in _VALUE_TYPES.items() if name in values]
    return [{"url": _EXTENSION, "extension": parts}]


def _resource(info: MapInfo, links: Sequence[Link], group: Mapping[str, Any]) -> bytes:
    final = info.version and all(link.status == Status.APPROVED for link in links)
    resource = {
        "resourceType": "ConceptMap",
        "url": info.uri,
        "version": info.version,
        "title": info.title,
        "status": "active" if final else "draft",
        "date": info.date and info.date.isoformat(),
        "description": info.description,
        "copyright": info.license,
        "group": [_present(group)] if links else [],
    }
    return json.dumps(_present(resource), ensure_ascii=False, indent=2).encode() + b"\n"


def recognises(file: Source) -> bool:
    start = opening(file)
    if start.startswith("<") and "<ConceptMap" in start:
        raise InputError(f"{file.name} is a ConceptMap in XML. Export it as JSON.")
    return start.startswith("{") and '"resourceType"' in read_text(file)


def read(file: Source) -> Parsed:
    """The rows of a ConceptMap are its targets and its elements without any, counted from 1."""
    try:
        resource = json.loads(read_text(file))
        if resource.get("resourceType") != "ConceptMap":
            raise InputError(f"{file.name} is a FHIR {resource.get('resourceType')}, not a ConceptMap.")
        return _parse(resource)
    except json.JSONDecodeError as error:
        raise InputError(f"{file.name} is not valid JSON at line {error.lineno}: {error.msg}.") from None
    except (AttributeError, TypeError, RecursionError):
        raise InputError(f"{file.name} is not laid out as a ConceptMap: groups of elements with targets.") from None


def _parse(resource: Json) -> Parsed:
    report, groups = Report(), resource.get("group", [])
    status = Status.APPROVED if resource.get("status") == "active" else Status.PROPOSED
    elements = [element for group in groups for element in group.get("element", [])]
    records = dict(enumerate((record for element in elements for record in _records(element, status, report)), 1))
    report.read = len(records)
    if any("unmapped" in group for group in groups):
        report.warn("The file's rule for codes that it does not list was not applied.")
    info = MapInfo(
        title=_text(resource, "title") or _text(resource, "name"),
        uri=_text(resource, "url"),
        version=_text(resource, "version"),
        description=_text(resource, "description"),
        license=_text(resource, "copyright"),
        date=iso_date(_text(resource, "date")),
    )
    if groups:
        info = replace(info, source=_release(groups[0], "source"), target=_release(groups[0], "target"))
    r5 = any("noMap" in e or any("relationship" in target for target in e.get("target", [])) for e in elements)
    return Parsed("fhir-r5" if r5 else "fhir-r4", info, records, report)


def _text(node: Json, key: str) -> str:
    return "" if node.get(key) is None else str(node[key])


def _release(group: Json, side: str) -> ReleaseInfo:
    system, _, version = _text(group, side).partition("|")
    return ReleaseInfo("", system=system, version=version or _text(group, f"{side}Version"))


def _records(element: Json, status: Status, report: Report) -> Iterator[Record]:
    source = {"source_code": _text(element, "code"), "source_label": _text(element, "display"), "status": str(status)}
    if not element.get("target"):
        yield source | {"no_map": _text(element, "noMap")} | _extended(element)
    for target in element.get("target", []):
        word = _text(target, "relationship") or _text(target, "equivalence")
        record = source | {"comment": _text(target, "comment")} | _extended(target)
        record |= {"target_code": _text(target, "code"), "target_label": _text(target, "display")}
        overlapping = word == "related-to" and record.get("relation") == Relation.OVERLAPPING
        record["relation"] = Relation.OVERLAPPING if overlapping else RELATIONS.get(word, word)
        if word == "unmatched":
            record["no_map"] = "true"
        elif word in _DENIALS:
            record |= {"relation": Relation.RELATED, "status": Status.REJECTED}
        elif "dependsOn" in target or "product" in target:
            record["status"] = Status.PROPOSED
            report.warn("Links that hold only under a condition were read without it, as proposed.")
        if word in _NEEDS_COMMENT:
            labels = (record[f"{side}_label"] or record[f"{side}_code"] for side in ("source", "target"))
            if record["comment"] == RELATIONS[word].sentence(*labels):
                record["comment"] = ""  # it was written only because FHIR demands one
        yield record


def _extended(node: Json) -> Record:
    parts = [
        part
        for ours in node.get("extension", [])
        if ours.get("url") == _EXTENSION
        for part in ours.get("extension", [])
    ]
    return {part["url"]: _text(part, _VALUE_TYPES[part["url"]]) for part in parts if part.get("url") in _VALUE_TYPES}
