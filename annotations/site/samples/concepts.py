"""The sample terminology's concepts, read from their outlines."""

import re
import zlib
from dataclasses import dataclass
from functools import cache

from annotations.site.samples.files import listed, outline

ROOT = "Sample kidney-care concept"
NAMESPACE = "9999999"  # an example: no organisation's content uses it
IS_A = "116680003"
CONCEPT, DESCRIPTION, RELATIONSHIP = "10", "11", "12"  # the partition identifiers of an extension

_PERMUTATION = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)
_NAME = re.compile(r"(?P<retired>~?)(?P<label>.+?)(?: \((?P<tag>[a-z ]+)\))?")


@dataclass(frozen=True)
class SampleConcept:
    label: str
    tag: str
    synonyms: tuple[str, ...]
    definition: str
    relations: tuple[tuple[str, str], ...]  # the relation's name in the outline, and its target's label
    active: bool = True


def identifier(item: int, partition: str) -> str:
    """An id in the example namespace. Its last digit is Verhoeff's check, a product in the dihedral group D5."""
    digits, product = f"{item}{NAMESPACE}{partition}", 0
    for place, digit in enumerate(map(int, reversed(digits)), start=1):
        for _ in range(place % 8):
            digit = _PERMUTATION[digit]
        rotation = (product + digit if product < 5 else product - digit) % 5
        product = rotation + 5 * ((product < 5) != (digit < 5))
    return f"{digits}{-product % 5 if product < 5 else product}"


def code_of(label: str) -> str:
    """A sample concept's code. It depends on the label alone, so adding a concept changes no other code."""
    label = concepts()[label].label
    return IS_A if label == "Is a" else identifier(10_000 + zlib.crc32(label.encode()) % 990_000, CONCEPT)


@cache
def concepts() -> dict[str, SampleConcept]:
    """Every concept, by its label."""
    root = SampleConcept(ROOT, "sample", (), "The top of a sample terminology that is not for patient care.", ())
    found, lineage = {ROOT: root}, [root]
    for depth, (names, definition, *links) in (*outline("findings.txt"), *outline("supporting.txt")):
        first, *synonyms = listed(names)
        name = _NAME.fullmatch(first)
        assert name, "the pattern matches any text"
        parent, active = lineage[depth], not name["retired"]
        relations = [("is a", parent.label)] if active else []
        for link in listed("".join(links)):
            relation, target = link.split(": ")
            relations.append((relation, target))
        tag = name["tag"] or parent.tag
        concept = SampleConcept(name["label"], tag, tuple(synonyms), definition, tuple(relations), active)
        found[concept.label] = concept
        lineage[depth + 1 :] = [concept]
    return found
