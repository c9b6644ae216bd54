"""Habits of particular publishers, in files that are written here in their manner."""

import json

import pytest

from scoring.errors import InputError
from scoring.io.terminologies import glance, preview_terminology, triples

PREFIXES = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix : <http://example.org/> .
"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:x="http://example.org/">{}</rdf:RDF>"""
CLASS = '<Class rdf:about="http://example.org/{}"><rdfs:label>{}</rdfs:label></Class>\n'


def test_a_thesaurus_has_only_its_concepts(read):
    turtle = """:all a s:ConceptScheme ; s:inScheme :all ; s:prefLabel "Diets" .
    :soft a s:Concept ; s:inScheme :all ; xl:prefLabel :term . :term a xl:Label ; s:inScheme :all ;
      xl:literalForm "Soft diet"@en-GB .
    :textures a s:Collection ; s:inScheme :all ; s:prefLabel "By texture" ; s:member :soft ."""
    terminology, _ = read("a.ttl", PREFIXES + turtle)
    assert terminology.concepts.select("code", "label").rows() == [("soft", "Soft diet")]


def test_bioportal_appends_semantic_types_to_a_vocabulary(read):
    turtle = """:A1 a owl:Class ; s:notation "A1" ; s:prefLabel "Gout"@en ; :cui "C0000001" ; :tui "T047" .
    <http://purl.bioontology.org/ontology/STY/T047> a owl:Class ; s:notation "T047" ; s:prefLabel "Disease"@en ."""
    terminology, report = read("a.ttl", PREFIXES + turtle)
    assert (terminology.codes, terminology["A1"].xrefs, terminology["A1"].group) == (["A1"], ["UMLS:C0000001"], "DISO")
    assert (report.read, report.kept) == (2, 1)


def test_an_obo_foundry_ontology_as_owl(read, links, monkeypatch):
    monkeypatch.setattr(triples, "_BATCH_TRIPLES", 3)
    turtle = """@prefix o: <http://purl.obolibrary.org/obo/> .
    o:zz.owl a owl:Ontology ; owl:versionIRI <http://purl.obolibrary.org/obo/zz/releases/2024-05-01/zz.owl> .
    o:ZZ_1 a owl:Class ; :id "ZZ:1" ; rdfs:label "hand" ; :Synonym "manus" ;
      rdfs:subClassOf [ owl:onProperty o:BFO_0000050 ; owl:someValuesFrom o:YY_2 ] .
    o:YY_2 a owl:Class ; rdfs:label "arm" .
    o:ZZ_3 a owl:Class ; :id "ZZ:3" ; rdfs:label "paw" ; owl:deprecated true ; o:IAO_0100001 o:ZZ_1 ; :consider "YY:2" .
    [] a owl:Axiom ; owl:annotatedSource o:ZZ_1 ; owl:annotatedTarget "manus" ; :hasDbXref "PMID:1" ."""
    terminology, _ = read("zz.ttl", PREFIXES + turtle)
    assert links(terminology) == {
        ("ZZ:1", "part of", "YY:2"),
        ("ZZ:3", "replaced by", "ZZ:1"),
        ("ZZ:3", "possibly replaced by", "YY:2"),
    }
    assert (terminology["ZZ:1"].synonyms, terminology["ZZ:1"].xrefs) == (["manus"], [])
    assert (terminology["ZZ:3"].active, terminology.info.version) == (False, "2024-05-01")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "ISO-8859-1"])
def test_rdf_text_is_kept_in_any_encoding(read, encoding):
    body = CLASS.format("a b", 'Größe "1\\2" &lt;x&gt; y"@de .')
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    terminology, _ = read("a.owl", (declaration + RDF.format(body)).encode(encoding))
    assert terminology["a b"].label == 'Größe "1\\2" <x> y"@de .'


@pytest.mark.parametrize(
    "label", ["A<!-- x --> &amp; B", "A &amp; B<!-- x -->", "<!-- x -->A &amp; B", "A <![CDATA[&]]> B"]
)
def test_a_text_in_pieces_is_read_whole(read, label):
    assert read("a.owl", RDF.format(CLASS.format("a", label)))[0]["a"].label == "A & B"


def test_a_broken_language_tag_is_named(read):
    with pytest.raises(InputError, match="language tag"):
        read("a.owl", RDF.format(CLASS.format("a", "A").replace("<rdfs:label", "<rdfs:label xml:lang='e\"n'")))


def test_two_classes_with_one_code_are_reported(read):
    turtle = ':a a s:Concept ; s:notation "1" ; s:prefLabel "A" . :b a s:Concept ; s:notation "1" ; s:altLabel "Bee" .'
    terminology, report = read("a.ttl", PREFIXES + turtle)
    assert (terminology["1"].names, report.rejected) == (["A"], 1)


def test_classes_of_one_name_in_two_namespaces_stay_apart(read):
    turtle = ":eye a owl:Class . :arm a owl:Class . <http://example.org/fly#eye> a owl:Class ."
    assert read("a.ttl", PREFIXES + turtle)[0].codes == ["arm", "http://example.org/eye", "http://example.org/fly#eye"]


def test_a_definitions_genus_is_a_parent_only_where_no_other_leads_to_it(read, links):
    turtle = """:a a owl:Class . :b rdfs:subClassOf :a . :e a owl:Class .
    :c rdfs:subClassOf :b ; owl:equivalentClass [ owl:intersectionOf (:a :e) ] ."""
    terms = {"a": "", "e": "", "b": "is_a: a", "c": "is_a: b\nintersection_of: a\nintersection_of: e"}
    obo = "".join(f"[Term]\nid: {code}\nname: {code}\n{clauses}\n\n" for code, clauses in terms.items())
    expected = {("b", "is a", "a"), ("c", "is a", "b"), ("c", "is a", "e")}
    assert links(read("a.ttl", PREFIXES + turtle)[0]) == links(read("a.obo", obo)[0]) == expected


def test_rxnorm(read, links, zipped):
    files = {
        "rrf/RXNCONSO.RRF": "1|ENG||||||11||||MMSL|GN|d1|Drugamine HCl||N||\n"
        "1|ENG||||||12||||RXNORM|IN|1|drugamine||N||\n"
        "2|ENG||||||13||||RXNORM|BN|2|Brandol||N|4096|\n",
        "rrf/RXNREL.RRF": "1||CUI|RN|2||CUI|tradename_of|9||RXNORM||||||\n",
    }
    terminology, report = read("rx.zip", zipped(files))
    assert (terminology["1"].label, terminology.info.title, report.rejected) == ("drugamine", "RxNorm", 0)
    assert links(terminology) == {("2", "trade name of", "1")}


def test_a_tabulated_block_without_an_id_is_passed_through(read, links):
    rows = ",,Extras,chapter,X\n,,- Sides,block,X\nXK1,,- - Left,category,X\n"
    assert links(read("a.csv", "Code,BlockId,Title,ClassKind,ChapterNo\n" + rows)[0]) == {("XK1", "is a", "X")}


@pytest.mark.parametrize("reference", [{"answerValueSet": "urn:often|2"}, {"options": {"reference": "#often"}}])
def test_a_questions_answers_may_be_in_a_contained_value_set(read, reference):
    answers = {"id": "often", "url": "urn:often", "expansion": {"contains": [{"code": "0", "display": "Never"}]}}
    item = {"linkId": "1", "text": "Tired?", "type": "choice", **reference}
    terminology, _ = read(
        "q.json", json.dumps({"resourceType": "Questionnaire", "contained": [answers], "item": [item]})
    )
    assert terminology["1"].answers == [{"code": "0", "text": "Never"}]


@pytest.mark.parametrize(("header", "kept", "gone"), [("Obsolete", "false", "TRUE"), ("invalid_reason", "", "U")])
def test_a_table_may_mark_what_is_retired(read, header, kept, gone):
    terminology, _ = read("t.csv", f"code,label,{header}\n1,New,{kept}\n2,Old,{gone}\n")
    assert terminology.concepts["active"].to_list() == [True, False]


def test_the_mds_item_file_tells_its_version(read):
    master = "itm_id,itm_shrt_label,itm_vrsn_notes\nITM_SET_VRSN_CD,Version,[V9.10.0]-New value [1.42].\n"
    assert read("m.csv", master)[0].info.version == "1.42"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ({"resourceType": "ConceptMap", "id": "1", "name": "Wards"}, "a map"),
        ({"resourceType": "ValueSet", "id": "1", "name": "Wards"}, "no CodeSystem"),
        ({"graphs": [{"id": "zz", "nodes": []}]}, "ontology as JSON"),
    ],
)
def test_other_json_is_not_taken_for_a_table(read, document, cause):
    with pytest.raises(InputError, match=cause):
        read("a.json", json.dumps(document, indent=1))


def test_a_file_that_is_cut_at_a_line_end_says_so_where_it_shows(read):
    terms = "".join(f"[Term]\nid: Z:{n}\nname: z\nis_a: Z:{n + 100}\n\n" for n in range(5))
    assert any("5 parents are missing" in warning for warning in read("a.obo", terms)[1].warnings)
    assert not any("cut short" in warning for warning in read("a.obo", terms[: len(terms) // 5])[1].warnings)


@pytest.mark.parametrize(
    ("whole", "each"),
    [
        ("format-version: 1.2\n\n{}", "[Term]\nid: {}\nname: {}\n\n"),
        (RDF, CLASS),
        (PREFIXES + "{}", ':{} a s:Concept ;\n  s:prefLabel "{}" .\n\n'),
        ("<ClaML>{}</ClaML>", '<Class code="{}"><Rubric kind="preferred"><Label>{}</Label></Rubric></Class>'),
    ],
    ids=["obo", "owl", "turtle", "claml"],
)
def test_a_preview_has_the_first_concepts_from_the_start_of_a_file(write, monkeypatch, whole, each):
    monkeypatch.setattr(glance, "_START_BYTES", 2_000)
    path = write("release", whole.format("".join(each.format(f"Z{n}", f"Thing {n}") for n in range(200)) + "<broken"))
    assert preview_terminology(path).rows == [[f"Z{n}", f"Thing {n}"] for n in range(8)]
