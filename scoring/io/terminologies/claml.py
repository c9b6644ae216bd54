"""ClaML, the XML in which WHO's classifications and their national editions are published."""

from collections import Counter

from scoring.io.sources import Source
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading, primary_language
from scoring.io.xml import Element, local_name, parse_xml, root_name
from scoring.terminology import ReleaseInfo

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_FIELDS = {"preferredlong": "preferred", "synonym": "synonyms", "inclusion": "inclusions", "exclusion": "exclusions"}
_DEFINITIONS = ("definition", "description", "codinghint")  # publishers differ; a file's commonest is taken to be it
_OIDS = {"2.16.840.1.113883.6.254": "ICF", "2.16.840.1.113883.6.3": "ICD10"}
_BLOCKS = {"Para", "Fragment", "ListItem", "Cell", "Row", "Caption"}


def recognises(source: Source) -> bool:
    return root_name(source) == "ClaML"


def read(reading: Reading) -> Draft:
    collector = Collector(reading)
    roots = [parse_xml(source) for source in reading.sources]
    for source, root in zip(reading.sources, roots, strict=True):
        spoken = Counter(label.get(_LANGUAGE, "") for label in root.iter("{*}Label"))
        language = reading.language(tag for tag, _ in spoken.most_common())
        classes = list(root.iter("{*}Class"))
        kinds = Counter(_kind(rubric) for element in classes for rubric in element.iterfind("{*}Rubric"))
        # An ICD coding hint is an instruction. It is the description only where nearly nothing else is.
        fields = _FIELDS | dict.fromkeys(_DEFINITIONS[:2], "definitions")
        if kinds["codinghint"] > max(len(classes) / 4, kinds["definition"] + kinds["description"]):
            fields["codinghint"] = "definitions"
        qualifiers = {
            element.get("code", ""): _entry(element, language, {}).label for element in root.iter("{*}Modifier")
        }
        for element in classes:
            entry = _entry(element, language, fields)
            for use in element.iterfind("{*}ModifiedBy"):
                entry.add("properties", qualifiers.get(use.get("code", "")) or use.get("code", ""), key="qualifier")
            collector.take(entry, source.name, element.sourceline or 0)
        for element in classes:  # some files state only the way down
            for child in element.iterfind("{*}SubClass"):
                if below := collector.entries.get(child.get("code", "").strip()):
                    below.link(element.get("code", "").strip())
        modifiers = sum(1 for _ in root.iter("{*}Modifier", "{*}ModifierClass"))
        reading.report.read += modifiers
        reading.report.count_skipped(modifiers, "modifiers, which qualify a concept")
    return collector.draft(_info(roots[0]))


def _kind(rubric: Element) -> str:
    return rubric.get("kind", "").lower().replace("-", "").replace("_", "")


def _entry(element: Element, language: str, fields: dict[str, str]) -> Entry:
    entry = Entry(element.get("code", "").strip(), scalars={"tag": element.get("kind", "")})
    for parent in element.iterfind("{*}SuperClass"):
        entry.link(parent.get("code", "").strip())
    for rubric in element.iterfind("{*}Rubric"):
        labels = rubric.findall("{*}Label")
        wanted = [label for label in labels if primary_language(label.get(_LANGUAGE, language)) == language]
        kind = _kind(rubric)
        if kind in {"preferred", "title"}:
            if wanted or (labels and not entry.label):
                entry.add("synonyms", *(_text(label, references=False) for label in wanted[1:]))
                entry.label = _text((wanted or labels)[0], references=False)
        elif kind in fields:
            entry.add(fields[kind], *map(_text, wanted))
        else:
            entry.add("properties", *map(_text, wanted), key=rubric.get("kind", "note"))
    return entry


def _text(element: Element, references: bool = True) -> str:
    """A label's words. A reference to another code is set in brackets, as the printed classification has it."""
    parts = [element.text or ""]
    for child in element:
        inner = _text(child, references)
        if local_name(child) == "Reference":
            inner = f" ({inner})" if references else ""
        parts += [f" {inner} " if local_name(child) in _BLOCKS else inner, child.tail or ""]
    return " ".join("".join(parts).split())


def _info(root: Element) -> ReleaseInfo:
    title, identifier = root.find(".//{*}Title"), root.find(".//{*}Identifier")
    named = {} if title is None else dict(title.attrib)
    oid = "" if identifier is None else identifier.get("uid", "").partition("-")[0]
    system = f"urn:oid:{oid}" if oid[:1].isdigit() else ""
    return ReleaseInfo("claml", named.get("name", ""), named.get("version", ""), system, _OIDS.get(oid, ""))
