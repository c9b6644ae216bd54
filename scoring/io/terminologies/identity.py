"""How other systems refer to a release's codes: its FHIR system, its CURIE prefix and what that expands to."""

import re
from dataclasses import replace

import polars as pl

from scoring.terminology import ReleaseInfo
from scoring.terminology.sctid import is_sctid

OBO_BASE = "http://purl.obolibrary.org/obo/"

# Each prefix's title, FHIR system and expansion.
_KNOWN = {
    "SCTID": ("SNOMED CT", "http://snomed.info/sct", "http://snomed.info/id/"),
    "UMLS": ("UMLS Metathesaurus", "http://www.nlm.nih.gov/research/umls", "https://uts.nlm.nih.gov/uts/umls/concept/"),
    "RXNORM": ("RxNorm", "http://www.nlm.nih.gov/research/umls/rxnorm", "https://rxnav.nlm.nih.gov/id/rxnorm/"),
    "ICF": ("ICF", "http://hl7.org/fhir/sid/icf", "http://who.int/icf#"),
    "ICD10": ("ICD-10", "http://hl7.org/fhir/sid/icd-10", "https://icd.who.int/browse10/2019/en#/"),
    "ICD11": ("ICD-11", "http://id.who.int/icd/release/11/mms", "http://id.who.int/icd/release/11/mms/codeinfo/"),
    "LOINC": ("LOINC", "http://loinc.org", "https://loinc.org/"),
    "MDS": ("MDS 3.0", "http://del.cms.gov", "http://del.cms.gov/"),
    "HP": ("Human Phenotype Ontology", "http://human-phenotype-ontology.org", f"{OBO_BASE}HP_"),
    "MESH": ("MeSH", "https://www.nlm.nih.gov/mesh", "http://id.nlm.nih.gov/mesh/"),
}
_CODE_PATTERNS = {
    "ICF": r"^[bsde](?:\d{1,5}(?:-[bsde]\d{3})?)?$",
    "UMLS": r"^C\d{7}$",
    "MDS": r"^(?:[A-Z]|GG)\d{4}(?:[A-Z]{1,2}\d?[A-Z]?)?$",
}
_NEARLY_ALL = 0.9


def known(prefix: str, format_name: str, version: str = "") -> ReleaseInfo:
    title, system, iri_base = _KNOWN[prefix]
    return ReleaseInfo(format_name, title, version, system, prefix, iri_base)


def are_sctids(codes: pl.Series) -> bool:
    """One number in ten passes the check by chance, so a few that all pass are no chance."""
    numbers = codes.cast(pl.Int64, strict=False).fill_null(0).to_numpy()
    short = numbers[numbers < 10**15]
    return len(short) >= 2 and bool(is_sctid(short).mean() >= _NEARLY_ALL)


def identify(info: ReleaseInfo, codes: pl.Series) -> ReleaseInfo:
    """Fill in what the file does not say, from the codes themselves."""
    prefix = info.prefix or _prefix_of(info, codes)
    if prefix in _KNOWN:
        standard = known(prefix, info.format, info.version)
        # A table of codes is someone's selection, so it goes by its file's name.
        return replace(standard, title=info.title or ("" if info.format in {"table", "rf2"} else standard.title))
    if prefix and not info.iri_base and info.format in {"obo", "rdf"}:
        info = replace(info, iri_base=f"{OBO_BASE}{prefix}_", system=info.system or f"{OBO_BASE}{prefix.lower()}.owl")
    if not prefix and (info.system or info.iri_base):
        prefix = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9]", "", info.title)[:30]
    iri_base = info.iri_base or (f"{info.system}#" if info.system else "")
    return replace(info, prefix=prefix, iri_base=iri_base, system=info.system or iri_base.rstrip("#/"))


def _prefix_of(info: ReleaseInfo, codes: pl.Series) -> str:
    for prefix, (_, system, _) in _KNOWN.items():
        if info.system == system:
            return prefix
    if info.format == "fhir" and info.system:  # the file names its own system, whatever its codes look like
        return ""
    for prefix, pattern in _CODE_PATTERNS.items():
        alike = codes.filter(codes.str.contains(pattern))
        # Short codes such as b1 or A0001 could be anyone's. The ICF's are longer, and the MDS has lettered sub-items.
        telling = {"ICF": r"\d{3}", "MDS": r"\d[A-Z]"}.get(prefix, "")
        if len(alike) >= _NEARLY_ALL * len(codes) and alike.str.contains(telling).any():
            return prefix
    prefixes = codes.str.extract(r"^([A-Za-z][\w.]*):[^/]").drop_nulls()
    if 2 * len(prefixes) > len(codes):
        return str(prefixes.mode().min())
    return "SCTID" if are_sctids(codes) else ""
