"""FHIR resources in JSON or XML, behind one way to walk them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scoring.io.records import parse_json
from scoring.io.sources import Source
from scoring.io.text import opening, read_text
from scoring.io.xml import Element, local_name, parse_xml, root_name

_JSON_TYPE = re.compile(r'"resourceType"\s*:\s*"(\w+)"')


@dataclass(frozen=True)
class Node:
    """An element. Whatever is missing, or of another shape than FHIR gives it, reads as empty."""

    value: object

    def all(self, name: str) -> list["Node"]:
        found = self.value.get(name, []) if isinstance(self.value, dict) else []
        return [Node(item) for item in (found if isinstance(found, list) else [found])]

    def __getitem__(self, name: str) -> "Node":
        return next(iter(self.all(name)), Node(None))

    @property
    def text(self) -> str:
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return self.value.encode(errors="replace").decode().strip() if isinstance(self.value, str) else ""

    @property
    def choice(self) -> "Node":
        """The value[x] of a property or an answer, whichever its type."""
        names = self.value if isinstance(self.value, dict) else ()
        return next((self[name] for name in names if name.startswith("value")), Node(None))


def resource_types(source: Source) -> set[str]:
    """The types that a file names. In JSON, the type may come last."""
    start = opening(source)
    if start.startswith("{"):
        return set(_JSON_TYPE.findall(read_text(source) if source.suffix == ".json" else start))
    return {root_name(source)} if start.startswith("<") and "http://hl7.org/fhir" in start else set()


def resources(source: Source) -> Iterator[Node]:
    """The file's resource, or those of its Bundle."""
    top = Node(_as_json(parse_xml(source)) if root_name(source) else parse_json(source))
    if top["resourceType"].text == "Bundle":
        yield from (entry["resource"] for entry in top.all("entry"))
    else:
        yield top


def _as_json(element: Element) -> object:
    if (value := element.get("value")) is not None:
        return value
    name, children = local_name(element), [child for child in element if isinstance(child.tag, str)]
    if name in {"resource", "contained"} and children:
        return _as_json(children[0])
    fields: dict[str, list[object]] = {"resourceType": [name]} if name[0].isupper() else {}
    for child in children:
        fields.setdefault(local_name(child), []).append(_as_json(child))
    return fields
