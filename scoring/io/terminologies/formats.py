"""Every terminology format: how it is told, how it is read, and where its standard files come from."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from scoring.io.sources import Source
from scoring.io.tables import TableFile
from scoring.io.terminologies import claml, fhir, mds, obo, rdf, rf2, rrf, table, tabulation
from scoring.io.terminologies.draft import Draft, Reading


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    obtain: str
    url: str
    licence: str
    recognises: Callable[[Source], bool]
    read: Callable[[Reading], Draft]
    accompanies: Callable[[Source], bool] | None = None  # files that add to a release but do not show its format
    tables: Callable[[Reading], list[TableFile]] | None = None  # those whose columns a user can choose
    glance: Callable[[Reading], pl.DataFrame] | None = None  # codes and labels, where `read` needs the whole files


# The first format that recognises a file reads the import.
_FORMATS = (
    Format(
        "rf2",
        "SNOMED CT (RF2)",
        "From your national release centre, or from SNOMED International's licensing service. In the US, from the NLM.",
        "https://www.snomed.org/get-snomed",
        "SNOMED CT Affiliate Licence, free of charge in member countries.",
        rf2.recognises,
        rf2.read,
        glance=rf2.full_names,
    ),
    Format(
        "rrf",
        "UMLS Metathesaurus (RRF)",
        "From the US National Library of Medicine, with a UMLS account. MRCONSO.RRF is enough. RxNorm is read too.",
        "https://www.nlm.nih.gov/research/umls/",
        "UMLS Metathesaurus License, free of charge. Some vocabularies in it add terms of their own.",
        rrf.recognises,
        rrf.read,
        rrf.accompanies,
    ),
    Format(
        "mds",
        "Minimum Data Set 3.0",
        "itm_mstr.csv and itm_val.csv are in the MDS 3.0 data submission specifications from CMS. "
        "A FHIR Questionnaire beside them adds the full wording.",
        "https://www.cms.gov/medicare/quality/nursing-home-improvement/minimum-data-set-technical-information",
        "Public domain, though some instruments within the MDS have their own copyright.",
        mds.recognises,
        mds.read,
        mds.accompanies,
        mds.masters,
    ),
    Format(
        "claml",
        "ClaML",
        "The ICF and ICD-10 from WHO, and national editions from their publishers, such as BfArM in Germany.",
        "https://www.who.int/standards/classifications",
        "The publisher's terms. WHO's classifications may not be passed on without its permission.",
        claml.recognises,
        claml.read,
    ),
    Format(
        "obo",
        "OBO",
        "The Human Phenotype Ontology (hp.obo), Mondo and many more are listed by the OBO Foundry.",
        "https://obofoundry.org/",
        "Each ontology's own. Most are CC BY or CC0; the HPO asks for credit and that it is not altered.",
        obo.recognises,
        obo.read,
    ),
    Format(
        "rdf",
        "OWL or SKOS",
        "BioPortal has the ICF and many other ontologies, as RDF/XML or Turtle.",
        "https://bioportal.bioontology.org/",
        "Each ontology's own. The ICF is WHO's copyright.",
        rdf.recognises,
        rdf.read,
    ),
    Format(
        "fhir",
        "FHIR CodeSystem or Questionnaire",
        "From HL7 Terminology, an implementation guide or your terminology server, as JSON or XML.",
        "https://terminology.hl7.org/",
        "As the resource's copyright element says. HL7's own code systems are CC0.",
        fhir.recognises,
        fhir.read,
    ),
    Format(
        "tabulation",
        "WHO SimpleTabulation",
        "The spreadsheet file in WHO's ICF or ICD-11 browser. It has no definitions.",
        "https://icd.who.int/browse/latest-release/icf/en",
        "WHO's terms, which for ICD-11 are CC BY-ND 3.0 IGO.",
        tabulation.recognises,
        tabulation.read,
        tables=tabulation.tables,
    ),
    Format(
        "table",
        "Table of codes",
        "A CSV, TSV or workbook with a code and a label, and optionally parents, synonyms, definition, frequency.",
        "",
        "Your own.",
        table.recognises,
        table.read,
        tables=table.tables,
    ),
)
FORMATS = {known.name: known for known in _FORMATS}
