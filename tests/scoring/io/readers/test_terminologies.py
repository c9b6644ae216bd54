import gzip
import json

import fastobo
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology, preview_terminology, read_terminology

OBO = r"""format-version: 1.2
ontology: mondo
date: last Tuesday

[Term]
id: MONDO:0000001
name: disease ! the root

[Term]
id: MONDO:2
name: Gout
def: "A \"hot\" joint." [PMID:1]
synonym: "podagra" EXACT []
synonym: "the "royal" disease" RELATED []
exact_synonym: "Gout" []
xref: SNOMEDCT_US:90560007 "Gout"
is_a: MONDO:0000001 {source="x"} ! disease
relationship: R:1 MONDO:0000001

[Term]
id: MONDO:3
name: obsolete gout
is_obsolete: true
replaced_by: MONDO:2

[Typedef]
id: R:1
name: has feature
"""
OWL = """<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY x "http://example.org/body#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:Class rdf:about="&x;BodyPart"/>
<owl:Class rdf:about="&x;B_1"><rdfs:label>Left_Kidney</rdfs:label></owl:Class>
<owl:Class rdf:about="&x;B_2"><rdfs:label>nephron</rdfs:label><o:hasExactSynonym rdf:resource="&x;n"/>
 <owl:equivalentClass><owl:Class><owl:intersectionOf rdf:parseType="Collection"><owl:Class rdf:about="&x;BodyPart"/>
  <owl:Restriction><owl:onProperty rdf:resource="&x;partOf"/><owl:someValuesFrom rdf:resource="&x;B_1"/>
  </owl:Restriction></owl:intersectionOf></owl:Class></owl:equivalentClass></owl:Class>
<rdf:Description rdf:about="&x;n"><rdfs:label>renal unit</rdfs:label></rdf:Description>
</rdf:RDF>"""
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:a a s:Concept ; s:notation "01" ; s:prefLabel "Niere"@de, "Kidney"@en ; s:narrower :heading .
:heading a s:Concept ; s:prefLabel "Parts"@en .
:b a s:Concept ; s:notation "02" ; s:prefLabel "Cortex"@en ; s:altLabel "Rinde"@de, "Shell"@en ; s:broader :heading .
"""
CLAML = """<ClaML version="2.0.0"><Title name="Example" version="2"/>
<Modifier code="M"><Rubric kind="preferred"><Label>Side</Label></Rubric></Modifier>
<Class code="A" kind="block"><SubClass code="A1"/><Rubric kind="preferred"><Label>Joints</Label></Rubric></Class>
<Class code="A1" kind="category"><ModifiedBy code="M"/>
 <Rubric kind="preferred"><Label xml:lang="de">Gicht</Label>
  <Label xml:lang="en">Gout, unspecified<Reference>B1</Reference></Label></Rubric>
 <Rubric kind="coding-hint"><Label><Para>Hot.</Para><Para>Red.</Para></Label></Rubric>
 <Rubric kind="exclusion"><Label><Fragment>gout:</Fragment><Fragment>lead<Reference>B2</Reference></Fragment></Label>
 </Rubric></Class></ClaML>"""
TABULATION = """Foundation URI,Linearization URI,Code,BlockId,Title,ClassKind,IsResidual,Parent,Version:2025 Jan
u0,x/icf/0,,,Everything,chapter,False,
u1,x/icf/1,,BlockL1-b1,- The body,block,False,u0
u2,x/icf/2,b110,,- - Being awake,category,False,u1
,x/icf/2/other,b1108,,"- - - Being awake, other",category,True,
""".replace(",", "\t").replace("awake\t other", "awake, other")
CODE_SYSTEM = json.dumps(
    {
        "resourceType": "CodeSystem",
        "url": "http://example.org/cs",
        "property": [{"code": "up", "uri": "http://hl7.org/fhir/concept-properties#parent"}],
        "concept": [
            {"code": "a", "display": "A", "concept": [{"code": "b", "display": "B", "definition": "Bee."}]},
            {
                "code": "c",
                "display": "C",
                "designation": [{"value": "Cee"}, {"language": "de", "value": "Zeh"}],
                "property": [{"code": "up", "valueCode": "b"}, {"code": "inactive", "valueBoolean": True}],
            },
        ],
    }
)
QUESTIONNAIRE = """<Questionnaire xmlns="http://hl7.org/fhir"><version value="9"/>
<item><linkId value="s"/><text value="Wishes"/><type value="group"/>
 <item><linkId value="s/i"/><text value="Read aloud."/><type value="display"/></item>
 <item><linkId value="s/F0400"/><prefix value="F0400"/><text value="How much do you want"/><type value="group"/>
  <item><linkId value="s/F0400A"/><prefix value="F0400A"/><text value="to read?"/><type value="choice"/>
   <answerOption><valueCoding><code value="1"/><display value="A lot"/></valueCoding></answerOption>
  </item></item></item></Questionnaire>"""
MASTER = "itm_id,itm_shrt_label,itm_sect_label,itm_grp_cd,itm_type_cd\nF0400A,Res: read,F,Asmt,code\n"
ANSWERS = "val_srt_id,itm_id,val_id,val_txt\n10,F0400A,-,Not asked\n2,F0400A,1,Much\n1,Z9,1,Stray\n"
MRCONSO = """C0000001|ENG|S|L|PF|S|Y|A||1||SNOMEDCT_US|SY|387458008|ASA|0|N||
C0000001|ENG|P|L|PF|S|Y|A||||MSH|MH|D1|"Aspirin"|0|N||
C0000001|GER|P|L|PF|S|Y|A||||MSHGER|MH|D1|Acetylsalicylsäure|0|N||
C0000002|ENG|P|L|PF|S|Y|A||||RXNORM|BN|2|Brandol|0|N||
C0000003|ENG|P|L|PF|S|Y|A||||MSH|MH|D3|Analgesic|0|N||
C0000004|ENG|P|L|PF|S|Y|A||||MSH|MH|D4|Withdrawn|0|O||
"""
UMLS = {
    "MRCONSO.RRF": MRCONSO,
    "MRREL.RRF": "C0000001||CUI|RN|C0000002||CUI|tradename_of|R||RXNORM||||N||\n"
    "C0000002||CUI|RB|C0000001||CUI|has_tradename|R||RXNORM||||N||\n"
    "C0000001||CUI|PAR|C0000003||CUI||R||MSH||||N||\n",
    "MRSTY.RRF": "C0000001|T121|A|Pharmacologic Substance|AT||\n",
    "MRDEF.RRF": "C0000001|A|AT||MSH|A <b>drug</b> for pain|N||\n",
}
TABLE = """Code;Name;Parent;Synonyms;Count
001;Kidney;;Ren|Nephros;1,5
002;Cortex;001;;
002;Cortex;;Shell;
002;Liver;;;
;Lost;;;
"""
EXAMPLES = [OBO, OWL, SKOS, CLAML, TABULATION, CODE_SYSTEM, QUESTIONNAIRE, MASTER, MRCONSO, TABLE]


def test_obo_with_its_common_quirks(read, links):
    terminology, _ = read("a.obo.gz", gzip.compress(OBO.encode()))
    gout = terminology["MONDO:2"]
    assert (gout.synonyms, gout.related_names) == (["podagra"], ['the "royal" disease'])
    assert (gout.definitions, gout.xrefs, gout.group) == (['A "hot" joint.'], ["SCTID:90560007"], "DISO")
    assert (terminology["MONDO:0000001"].label, terminology["MONDO:3"].active) == ("disease", False)
    assert {relation for _, relation, _ in links(terminology)} == {"is a", "has feature", "replaced by"}
    assert terminology.info.iri_base == "http://purl.obolibrary.org/obo/MONDO_"


def test_owl_without_codes(read, links):
    terminology, _ = read("a.owl", OWL)
    assert terminology.concepts.select("code", "label").rows() == [
        ("B_1", "Left Kidney"),
        ("B_2", "nephron"),
        ("BodyPart", "Body Part"),
    ]
    assert terminology["B_2"].synonyms == ["renal unit"]
    assert links(terminology) == {("B_2", "is a", "BodyPart"), ("B_2", "part of", "B_1")}
    assert terminology.info.iri_base == "http://example.org/body#"


def test_a_who_exclusion_keeps_the_code_that_it_points_to(read):
    turtle = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :x1 a rdfs:Class; rdfs:label "Eating"; :exclusion [ rdfs:label "sipping"; :clamlReferences [ :text "x2" ] ] ."""
    assert read("a.ttl", turtle)[0]["x1"].exclusions == ["sipping (x2)"]


def test_skos_links_through_an_uncoded_heading(read, links):
    terminology, report = read("a", SKOS)
    assert (terminology["01"].label, terminology["02"].synonyms) == ("Kidney", ["Shell"])
    assert (links(terminology), report.read, report.kept) == ({("02", "is a", "01")}, 3, 2)
    assert read("a", SKOS, language="de")[0].concepts["label"].to_list() == ["Niere", "Cortex"]


def test_claml(read, links):
    terminology, _ = read("a.xml", CLAML)
    gout = terminology["A1"]
    assert (gout.label, gout.residual, gout.definitions) == ("Gout, unspecified", True, ["Hot. Red."])
    assert (gout.exclusions, gout.properties) == (["gout: lead (B2)"], [{"name": "qualifier", "value": "Side"}])
    assert links(terminology) == {("A1", "is a", "A")}


def test_simple_tabulation_as_text_and_workbook_together(read, links, zipped, workbook):
    book = workbook(ICF=[line.replace('"', "").split("\t") for line in TABULATION.splitlines()])
    terminology, report = read("a.zip", zipped({"a.txt": TABULATION, "a.xlsx": book}))
    assert links(terminology) == {("b110", "is a", "b"), ("b1108", "is a", "b110")}
    assert (terminology["b1108"].label, terminology["b1108"].residual) == ("Being awake, other", True)
    assert (terminology.info.system, terminology.info.version) == ("http://hl7.org/fhir/sid/icf", "2025 Jan")
    assert (report.read, report.kept) == (4, 3)


@pytest.mark.parametrize("block_ids", [True, False])
def test_tabulated_icf_headings_get_their_usual_codes_and_qualifiers_are_left_out(read, links, block_ids):
    outline = [(0, ""), (1, ""), (2, ""), (3, ""), (4, "d450"), (5, "d4500"), (4, "d469"), (3, "d499"), (2, "")]
    outline += [(3, "d510"), (0, ""), (1, ""), (2, "qp0")]
    rows = [
        f"x/icf/{row},{code},{f'Block{row}' * (block_ids and not code and 0 < row < 10)},{'- ' * level}T{row},block"
        for row, (level, code) in enumerate(outline)
    ]
    terminology, report = read("a.csv", "\n".join(["Linearization URI,Code,BlockId,Title,ClassKind", *rows]))
    parents = {"d4": "d", "d5": "d", "d450-d469": "d4", "d499": "d4", "d510": "d5", "d4500": "d450"}
    parents |= dict.fromkeys(["d450", "d469"], "d450-d469")
    assert links(terminology) == {(code, "is a", parent) for code, parent in parents.items()}
    assert (report.read, report.kept) == (13, 9)


def test_code_systems_in_one_bundle_keep_their_codes_apart(read, links):
    def system(name, child):
        concept = {"code": "A", "display": name, "concept": [{"code": child, "display": child}]}
        return {"resource": {"resourceType": "CodeSystem", "url": f"http://example.org/{name}", "concept": [concept]}}

    bundle = {"resourceType": "Bundle", "entry": [system("diets", "soft"), system("wards", "renal")]}
    terminology, _ = read("local.json", json.dumps(bundle))
    assert links(terminology) == {("diets#soft", "is a", "diets#A"), ("wards#renal", "is a", "wards#A")}
    assert (terminology.info.title, terminology.info.system) == ("local", "")


def test_fhir_code_system(read, links):
    terminology, _ = read("a.json", CODE_SYSTEM)
    assert links(terminology) == {("b", "is a", "a"), ("c", "is a", "b")}
    assert (terminology["c"].synonyms, terminology["c"].active, terminology["b"].definitions) == (
        ["Cee"],
        False,
        ["Bee."],
    )
    assert terminology.info.system == "http://example.org/cs"
    assert read("a.json", CODE_SYSTEM, language="de")[0]["c"].label == "Zeh"


def test_a_question_carries_its_parent_question(read):
    item = read("q.xml", QUESTIONNAIRE)[0]["F0400A"]
    assert (item.section, item.wording) == ("Wishes", "How much do you want: to read?")
    assert item.answers == [{"code": "1", "text": "A lot"}]


def test_the_mds_files_join_into_one_release(write):
    paths = [write("v.csv", ANSWERS), write("q.xml", QUESTIONNAIRE), write("m.csv", MASTER)]
    terminology, report = read_terminology(paths)
    item = terminology["F0400A"]
    assert (len(terminology), item.tag, item.wording) == (1, "Code", "How much do you want: to read?")
    assert item.section.startswith("F: Preferences")
    assert [answer["text"] for answer in item.answers] == ["Much", "Not asked"]
    assert report.rejected_rows.select("file", "row").rows() == [("v.csv", 4)]
    assert preview_terminology(paths).mapping["label"] == "itm_shrt_label"


def test_umls(read, links, zipped):
    terminology, report = read("u.zip", zipped(UMLS))
    aspirin = terminology["C0000001"]
    assert (aspirin.names, aspirin.group, aspirin.definitions) == (['"Aspirin"', "ASA"], "CHEM", ["A drug for pain"])
    assert set(aspirin.xrefs) == {"SCTID:387458008", "MESH:D1"}
    assert links(terminology) == {("C0000002", "trade name of", "C0000001"), ("C0000001", "is a", "C0000003")}
    assert report.skipped == {"suppressed rows": 1, "rows in other languages": 1}


def test_umls_filters_and_groups(read, zipped):
    files = zipped(UMLS | {"SemGroups.txt": "DRUG|Drugs|T121|Pharmacologic Substance\n"})
    terminology, _ = read("u.zip", files, sources=["msh"])
    assert (terminology.codes, terminology["C0000001"].group) == (["C0000001", "C0000003"], "DRUG")
    assert "SCTID:387458008" in terminology["C0000001"].xrefs
    assert read("u.zip", files, language="de")[0].concepts["label"].to_list() == ["Acetylsalicylsäure"]


def test_a_table_merges_repeats_and_rejects_conflicts(read, links):
    terminology, report = read("t.csv", TABLE)
    assert (terminology["001"].synonyms, terminology["001"].frequency) == (["Ren", "Nephros"], 1.5)
    assert (terminology["002"].names, links(terminology)) == (["Cortex", "Shell"], {("002", "is a", "001")})
    assert report.rejected_rows["row"].to_list() == [5, 6]
    assert "Duplicate codes" in report.warnings[0]


def test_a_header_is_known_by_its_last_word_unless_two_could_be_meant(read):
    assert read("t.csv", "ICD-10 Code,DiagnosisName\nM10.9,Gout\n")[0]["M10.9"].label == "Gout"
    with pytest.raises(InputError, match="no “code” column"):
        read("t.csv", "Old code,New code,Name\n1,2,Gout\n")


def test_hpo_agrees_with_the_obo_foundrys_own_parser(reference_data, links):
    path = reference_data / "terminologies" / "hpo-2020.obo.gz"
    terminology = load_terminology(path)
    with gzip.open(path) as stream:
        terms = [frame for frame in fastobo.load(stream) if isinstance(frame, fastobo.term.TermFrame)]
    clauses = [(str(term.id), clause) for term in terms for clause in term]
    parents = {(code, "is a", str(clause.term)) for code, clause in clauses if clause.raw_tag() == "is_a"}
    definitions = {(code, " ".join(clause.definition.split())) for code, clause in clauses if clause.raw_tag() == "def"}
    assert {link for link in links(terminology) if link[1] == "is a"} == parents
    assert {
        (code, text) for code, texts in terminology.concepts.select("code", "definitions").rows() for text in texts
    } == definitions


@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=1, max_size=7))
def test_only_links_that_dangle_or_lie_on_a_cycle_are_dropped(tmp_path_factory, parents):
    path = tmp_path_factory.mktemp("graph") / "t.csv"
    path.write_text(
        "code,label,parents\n" + "".join(f"{at},n,{'|'.join(map(str, up))}\n" for at, up in enumerate(parents))
    )
    terminology, report = read_terminology(path)
    stated = nx.DiGraph([(str(at), str(parent)) for at, up in enumerate(parents) for parent in up])
    kept = nx.DiGraph(terminology.edges.select("source", "target").rows())
    assert nx.is_directed_acyclic_graph(kept)
    for child, parent in stated.edges - kept.edges:
        assert parent not in terminology or nx.has_path(stated, parent, child)
        assert any(("cycle" if parent in terminology else "Dangling") in warning for warning in report.warnings)


def test_the_cache_follows_the_content(write):
    reports = []
    first = load_terminology(write("t.csv", TABLE))
    assert load_terminology(write("t.csv", TABLE), warn=reports.append).concepts.equals(first.concepts)
    assert reports[0].rejected == 2
    assert load_terminology(write("t.csv", "code,label\n9,Skin\n")).codes == ["9"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OBO[: OBO.index("joint")], "cut short"),
        (OWL[:-200], "cut short"),
        (SKOS[:-30], "cut short"),
        (CODE_SYSTEM[:-30], "cut short"),
        (MRCONSO[:-20], "cut short"),
        (ANSWERS, "itm_mstr"),
        (MASTER.replace("itm_shrt_label", "other"), "no “label” column"),
        (OBO + "\n[Term]\n", "cut short"),
        ("format-version: 1.2\n", "no concepts"),
        ("<!DOCTYPE html><html></html>", "web page"),
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "RDF/XML or Turtle"),
        ("<recipes/>", "none of the terminology formats"),
    ],
    ids=range(12),
)
def test_a_wrong_file_gets_a_message_that_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read("file", content)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
@given(
    edits=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 40),
            st.binary(max_size=3) | st.sampled_from([b'"', b"\n", b"\t", b",", b"|", b""]),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_damage_raises_nothing_but_an_input_error(tmp_path_factory, example, edits):
    data = bytearray(example.encode())
    for place, length, inserted in edits:
        start = int(place * len(data))
        data[start : start + length] = inserted
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data)
    try:
        terminology, report = read_terminology(path)
        assert report.kept >= len(terminology) > 0
        assert read_notes(path).collect().height > 0
    except InputError:
        pass
