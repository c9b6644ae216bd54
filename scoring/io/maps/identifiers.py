"""Between a release's own codes and the CURIEs and IRIs by which files name them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from urllib.parse import quote, unquote

from scoring.io.maps.records import NAMESPACE
from scoring.terminology import ReleaseInfo, Terminology

_CURIE = re.compile(r"([A-Za-z][\w.-]*):(?!//)(\S+)")
_WITH_TERM = re.compile(r"\s*\|[^|]*\|$")  # as SNOMED CT's browsers copy a concept: 386661006 |Fever|
_IRI = re.compile(r"(\w+://.*[/#])([^/#]+)")


def system_of(release: ReleaseInfo, side: str) -> str:
    """The release's URI, or a made-up one for a local list of codes."""
    return release.system or f"{NAMESPACE}terminology/{quote(release.title or side, safe='')}"


def curie_of(code: str, release: ReleaseInfo, side: str, prefixes: dict[str, str]) -> str:
    """A CURIE for `code`, whose prefix is added to `prefixes`."""
    prefix = release.prefix or side.upper()
    base = release.iri_base or f"{system_of(release, side)}/"
    local = code
    if match := _CURIE.fullmatch(code):
        if match[1] != prefix:
            base = f"https://identifiers.org/{match[1]}:"
        prefix, local = match.groups()
    elif base.endswith(f"{prefix}_"):
        local = code.removeprefix(f"{prefix}_")
    prefix = next((known for known, expansion in prefixes.items() if expansion == base), prefix)
    if prefixes.setdefault(prefix, base) != base:  # both releases use one prefix for different things
        prefix = f"{prefix}_{side}"
        prefixes[prefix] = base
    return f"{prefix}:{quote(local, safe='')}"


def resolve(identifiers: Collection[str], release: Terminology, prefixes: Mapping[str, str]) -> dict[str, str]:
    """The release's code for each identifier that names one of its concepts.

    MP:0000175 is never HP:0000175. A bare code is taken from behind an unfamiliar prefix only if that works for
    half of the prefix's identifiers, so that another vocabulary's numbers do not match by chance.
    """
    info = release.info
    spellings: dict[str, list[str]] = defaultdict(list)
    if any(identifier not in release for identifier in identifiers):
        for code in release.codes:
            spellings[code.casefold()].append(code)

    def find(*candidates: str) -> str:
        exact = (candidate for candidate in candidates if candidate in release)
        recased = (codes[0] for text in candidates if len(codes := spellings.get(text.casefold(), [])) == 1)
        return next(exact, "") or next(recased, "")

    found: dict[str, str] = {}
    unfamiliar: dict[str, dict[str, str]] = defaultdict(dict)
    for identifier in identifiers:
        found[identifier] = find(identifier, identifier.replace("_", ":", 1), _WITH_TERM.sub("", identifier))
        match = _CURIE.fullmatch(identifier) or _IRI.fullmatch(identifier)
        if found[identifier] or not match:
            continue
        prefix, local = match[1], unquote(match[2])
        iri = prefixes[prefix] + match[2] if prefix in prefixes else identifier
        if info.iri_base and iri.startswith(info.iri_base):
            prefix, local = info.prefix, unquote(iri.removeprefix(info.iri_base))
        found[identifier] = find(f"{prefix}:{local}", f"{prefix}_{local}")
        if not found[identifier]:
            last = unquote(re.split("[/#]", iri)[-1])
            bare = find(local, last, last.replace("_", ":", 1))
            (found if prefix.casefold() == info.prefix.casefold() else unfamiliar[prefix])[identifier] = bare
    for codes in unfamiliar.values():
        if 2 * sum(map(bool, codes.values())) >= len(codes):
            found |= codes
    return {identifier: code for identifier, code in found.items() if code}
