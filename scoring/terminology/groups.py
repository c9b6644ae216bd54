"""UMLS semantic groups: of semantic types, of SNOMED CT's semantic tags, and of well-known ontology branches."""

_TYPE_NUMBERS = {
    "ACTI": (*range(51, 58), 64, 66),
    "ANAT": (17, 18, *range(21, 27), 29, 30, 31),
    "CHEM": (103, 104, 109, 110, 111, 114, 115, 116, *range(118, 128), 129, 130, 131, 192, 195, 196, 197, 200),
    "CONC": (*range(77, 83), 89, 102, 169, 170, 171, 185),
    "DEVI": (74, 75, 203),
    "DISO": (19, 20, 33, 37, *range(46, 51), 184, 190, 191),
    "GENE": (28, *range(85, 89)),
    "GEOG": (83,),
    "LIVB": (*range(1, 17), *range(96, 102), 194, 204),
    "OBJC": (71, 72, 73, 167, 168),
    "OCCU": (90, 91),
    "ORGA": (*range(92, 96),),
    "PHEN": (34, 38, *range(67, 71)),
    "PHYS": (32, *range(39, 46), 201),
    "PROC": (*range(58, 64), 65),
}
TYPE_GROUPS = {f"T{number:03}": group for group, numbers in _TYPE_NUMBERS.items() for number in numbers}

_TAGS = {
    "ACTI": "event, life style",
    "ANAT": "body structure, cell, cell structure",
    "CHEM": "substance, product, medicinal product, medicinal product form, clinical drug, real clinical drug, "
    "real medicinal product, packaged clinical drug, virtual clinical drug",
    "CONC": "qualifier value, attribute, assessment scale, staging scale, tumor staging, record artifact, "
    "navigational concept, special concept, inactive concept, linkage concept, link assertion, namespace concept, "
    "core metadata concept, foundation metadata concept, metadata, OWL metadata concept, social concept, "
    "administrative concept, religion/philosophy, dose form, basic dose form, unit of presentation, disposition, role",
    "DEVI": "physical object",
    "DISO": "disorder, finding, situation, morphologic abnormality, context-dependent category",
    "GEOG": "geographic location, environment, environment / location",
    "LIVB": "organism, person, ethnic group, racial group",
    "OBJC": "specimen",
    "OCCU": "occupation",
    "PHEN": "physical force",
    "PHYS": "observable entity",
    "PROC": "procedure, regime/therapy",
}
TAG_GROUPS = {tag: group for group, tags in _TAGS.items() for tag in tags.split(", ")}

_BRANCHES = {
    "ANAT": "UBERON:0001062 CL:0000000 MA:0000001 FMA:62955 GO:0005575",
    "CHEM": "CHEBI:24431",
    "DISO": "HP:0000118 MONDO:0000001 DOID:4 MESH:C MP:0000001 SYMP:0000462 EFO:0000408 NCIT:C7057",
    "LIVB": "NCBITaxon:1",
    "PHYS": "GO:0008150 GO:0003674",
    "PROC": "MAXO:0000001",
}
SUBTREE_GROUPS = {code: group for group, codes in _BRANCHES.items() for code in codes.split()}
