"""FHIR CodeSystem and Questionnaire, from STU3 to R5."""

from collections.abc import Iterator
from dataclasses import replace

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading, primary_language
from scoring.io.terminologies.fhir_resources import Node, resource_types, resources
from scoring.terminology import EdgeKind, ReleaseInfo

_LOINC = "http://loinc.org"
_PARENTS = {"parent", "subsumedby"}
_LISTS = {"inclusion": "inclusions", "exclusion": "exclusions", "synonym": "synonyms", "definition": "definitions"}
_SYSTEM_PREFIXES = {_LOINC: "LOINC", "http://snomed.info/sct": "SCTID"}


def recognises(source: Source) -> bool:
    return bool(resource_types(source) & {"CodeSystem", "Questionnaire", "Bundle"})


def read(reading: Reading) -> Draft:
    found = [(source, resource) for source in reading.sources for resource in resources(source)]
    readers = {"CodeSystem": _concepts, "Questionnaire": questions}
    usable = [(source, resource) for source, resource in found if resource["resourceType"].text in readers]
    if not usable:
        raise InputError(f"{reading.sources[0].name} holds no FHIR CodeSystem or Questionnaire.")
    urls = {resource["url"].text for _, resource in usable if not resource["supplements"].text}
    if joined := len(urls) > 1:
        reading.report.warn_about(
            "Several FHIR resources were joined, with each one's id before its codes", sorted(urls)
        )
    collector = Collector(reading)
    for source, resource in usable:
        for row, entry in enumerate(readers[resource["resourceType"].text](resource, reading), start=1):
            collector.take(_qualified(entry, resource) if joined else entry, source.name, row)
    first = usable[0][1]
    if not collector.entries and first["content"].text == "not-present":
        raise InputError(f"{usable[0][0].name} only names a code system: its content is “not-present”.")
    if joined:
        return collector.draft(ReleaseInfo("fhir"))
    title = first["title"].text or first["name"].text
    return collector.draft(ReleaseInfo("fhir", title, first["version"].text, first["url"].text))


def _qualified(entry: Entry, resource: Node) -> Entry:
    """The same code means different things in two systems, so it is written as `system#code`."""
    url = (resource["supplements"].text or resource["url"].text).partition("|")[0]
    system = url.rstrip("/").rpartition("/")[2] or resource["id"].text
    edges = [(f"{system}#{target}", relation, kind) for target, relation, kind in entry.edges]
    return replace(entry, code=entry.code and f"{system}#{entry.code}", edges=edges)


def _walk(resource: Node, name: str) -> Iterator[tuple[Node, list[Node]]]:
    """Each nested element in the file's order, with the elements above it."""
    waiting = [(node, list[Node]()) for node in reversed(resource.all(name))]
    while waiting:
        node, above = waiting.pop()
        yield node, above
        waiting += [(child, [*above, node]) for child in reversed(node.all(name))]


def _concepts(system: Node, reading: Reading) -> list[Entry]:
    own_language = primary_language(system["language"].text)
    language = primary_language(reading.options.language) or own_language or "en"
    nesting = "part of" if system["hierarchyMeaning"].text == "part-of" else "is a"
    # A property's meaning is in its URI, where it has one.
    meanings = {
        item["code"].text: item["uri"].text.partition("concept-properties#")[2] for item in system.all("property")
    }
    codes = {node["code"].text for node, _ in _walk(system, "concept")}
    entries, children = [], []
    for node, above in _walk(system, "concept"):
        entry = Entry(node["code"].text, node["display"].text)
        entry.add("definitions", node["definition"].text)
        entry.link(above[-1]["code"].text if above else "", nesting)
        _designate(entry, node, language, translated=language != (own_language or "en"))
        for item in node.all("property"):
            name, value = item["code"].text, item.choice.text or item.choice["code"].text
            meaning = (meanings.get(name) or name).lower().replace("-", "")
            if meaning == "child":
                children.append((value, entry.code))
            elif meaning in _PARENTS:
                entry.link(value, nesting)
            elif meaning in _LISTS:
                entry.add(_LISTS[meaning], value)
            elif (meaning, value.lower()) in {("inactive", "true"), ("status", "retired"), ("status", "inactive")}:
                entry.scalars["active"] = False
            elif meaning == "replacedby":
                entry.link(value, "replaced by", EdgeKind.HISTORICAL)
            elif (
                value in codes
                and meaning not in {"status", "kind"}
                and (item["valueCode"].text or item["valueCoding"].value)
            ):
                entry.link(value, "part of" if meaning == "partof" else name.replace("_", " "))
            else:
                entry.add("properties", value, key=name)
        entries.append(entry)
    by_code = {entry.code: entry for entry in entries}
    for child, parent in children:
        if child in by_code:
            by_code[child].link(parent, nesting)
    return entries


def _designate(entry: Entry, node: Node, language: str, translated: bool) -> None:
    for designation in node.all("designation"):
        spoken, text = primary_language(designation["language"].text), designation["value"].text
        use = designation["use"]["code"].text.lower().replace("900000000000550004", "definition")
        if spoken not in {"", language}:
            continue
        if use in _LISTS:
            entry.add(_LISTS[use], text)
        elif (translated and spoken) or not entry.label:
            entry.label, translated = text, False
        else:
            entry.add("synonyms", text)


def questions(questionnaire: Node, reading: Reading) -> Iterator[Entry]:
    """Groups and questions. A question's wording starts with those above it, which carry part of its meaning."""
    contained = questionnaire.all("contained")
    value_sets = {key: item for item in contained for key in (f"#{item['id'].text}", item["url"].text) if key}
    for item, above in _walk(questionnaire, "item"):
        if item["type"].text == "display" and not item.all("item"):
            reading.report.read += 1
            reading.report.count_skipped(1, "instructions that ask nothing")
            continue
        in_section = bool(above) and above[0]["type"].text == "group"
        titled = in_section and len(_text(above[0])) <= 80
        wording = as_one_question(*(_text(node) for node in [*above[titled:], item]))
        entry = Entry(_item_code(item), _text(item))
        entry.scalars = {"tag": item["type"].text, "section": _text(above[0]) if titled else "", "wording": wording}
        entry.link(_item_code(above[-1]) if above else "")
        for coding in item.all("code"):
            entry.add("related_names", coding["display"].text)
            if prefix := _SYSTEM_PREFIXES.get(coding["system"].text):
                entry.add("xrefs", f"{prefix}:{coding['code'].text}")
        reference = item["answerValueSet"].text or item["options"]["reference"].text  # the second in STU3
        for code, text in _answers(item, value_sets.get(reference.partition("|")[0], Node(None))):
            entry.add("answers", text, key=code)
        yield entry


def as_one_question(*parts: str) -> str:
    *leads, last = parts
    return " ".join([*(f"{lead}:" if lead[-1].isalnum() else lead for lead in leads if lead), last])


def _text(item: Node) -> str:
    return item["text"].text or item["code"]["display"].text


def _item_code(item: Node) -> str:
    """The link id, or the item's own number where the link id is a path that ends in it."""
    link, number = item["linkId"].text, item["prefix"].text
    return number if link.endswith(f"/{number}") and number[:1].isalpha() else link


def _answers(item: Node, value_set: Node) -> list[tuple[str, str]]:
    options = [option.choice for option in item.all("answerOption") + item.all("option")]
    listed = [concept for part in value_set["compose"].all("include") for concept in part.all("concept")]
    options += listed or value_set["expansion"].all("contains")
    # CMS gives each answer twice, under its own code and under LOINC's.
    own = [option for option in options if option["system"].text != _LOINC]
    twice = 2 * len(own) >= len(options) and all(option["system"].text for option in own)
    return [
        (option["code"].text or option.text, option["display"].text or option["code"].text or option.text)
        for option in (own if twice else options)
    ]
