import datetime
import json

import pytest

from scoring.errors import InputError
from scoring.io.maps import read_map
from scoring.mapping.links import NoMapReason, Relation, Status
from scoring.terminology import Concept, ReleaseInfo, Terminology

SSSOM = "subject_id\tpredicate_id\tobject_id\tmapping_justification\n"
MANUAL = "semapv:ManualMappingCuration"


def pairs(read):
    return [(link.source_code, link.target_code) for link in read.links]


def reasons(read):
    return dict(read.report.rejected_rows.select("row", "reason").iter_rows())


def test_a_plain_table_accounts_for_every_row(source, target, saved):
    rows = [
        "q2,B144,",
        "Q2,b144,",
        "Q3,,hc",
        "Q5,,",
        "Q9,b144,",
        "Q6,b9,",
        "1.09E+15,b144,",
        "Q7,b144,nc",
        "Q8,,why",
        "1,b144,",
    ]
    read = read_map(saved("\n".join(["source_code,target_code,no_map_reason", *rows])), source, target)
    assert pairs(read) == [("Q2", "b144"), ("Q3", "")]
    assert (read.links[0].target_label, read.links[0].relation) == ("Category b144", Relation.RELATED)
    assert read.links[1].no_map_reason == NoMapReason.HEALTH_CONDITION
    assert read.report.skipped == {"rows without a decision": 1, "repeats of a pair": 1}
    assert (read.report.read, read.report.kept) == (10, 2)
    causes = {
        6: "source code Q9",
        7: "target code b9",
        8: "spreadsheet",
        9: "also says",
        10: "“why”",
        11: "leading zeros",
    }
    assert all(cause in reasons(read)[row] for row, cause in causes.items())


def test_a_table_as_people_save_it(saved):
    read = read_map(
        saved("Our map\n\nSOURCE CODE;Target code;Relation;Date;Confidence\nQ2;b144;Broader;31.01.2026;0,9\n")
    )
    (link,) = read.links
    assert (link.relation, link.date, link.confidence) == (Relation.BROADER, datetime.date(2026, 1, 31), 0.9)


def test_an_ambiguous_date_is_not_guessed(saved):
    with pytest.raises(InputError, match=r"01/02/2026.*year-month-day"):
        read_map(saved("source_code,target_code,date\nQ2,b144,01/02/2026\n"))


def test_rows_that_contradict_each_other_are_both_refused(saved):
    read = read_map(saved("source_code,target_code,relation\nQ2,b1,broader\nQ2,b1,narrower\nQ3,b1,same\n"))
    assert pairs(read) == [("Q3", "b1")]
    assert list(reasons(read)) == [2, 3]


def test_a_map_in_the_other_direction_is_named_as_such(source, target, saved):
    with pytest.raises(InputError, match="other direction"):
        read_map(saved("source_code,target_code\nb144,Q2\n"), source, target)


def test_identifiers_resolve_through_prefixes_and_iris_but_never_by_chance(saved):
    base = "http://purl.obolibrary.org/obo/"
    phenotypes = Terminology.of(
        [Concept(f"HP:{n}", "x") for n in "1234"], info=ReleaseInfo("obo", prefix="HP", iri_base=f"{base}HP_")
    )
    numbers = Terminology.of([Concept("7", "y")])
    rows = [("hpo:1", "sct:7"), (f"{base}HP_2", "sct:7"), ("HP_3", "7"), ("MP:4", "sct:7")]
    rows += [("HP:4", f"other:{number}") for number in "789"]
    text = f"#curie_map:\n#  hpo: {base}HP_\n#  MP: {base}MP_\n{SSSOM}"
    text += "".join(f"{subject}\tskos:exactMatch\t{other}\t{MANUAL}\n" for subject, other in rows)
    assert pairs(read_map(saved(text), phenotypes, numbers)) == [("HP:1", "7"), ("HP:2", "7"), ("HP:3", "7")]


def test_a_machines_match_is_only_proposed_until_someone_confirms_it(saved):
    rows = [("A:1", "semapv:LexicalMatching"), ("A:2", "semapv:LexicalMatching"), ("A:2", MANUAL)]
    read = read_map(saved(SSSOM + "".join(f"{subject}\tskos:exactMatch\tB:1\t{how}\n" for subject, how in rows)))
    assert [link.status for link in read.links] == [Status.PROPOSED, Status.APPROVED]


def test_metadata_may_lie_beside_the_table(saved):
    saved("mapping_set_version: 1.10\nmapping_date: 2026-01-05\n", "a.sssom.yml")
    path = saved(f"{SSSOM}A:1\tskos:exactMatch\tB:1\t{MANUAL}\n", "a.sssom.tsv")
    for read in (read_map(path), read_map(path.parent)):
        assert (read.info.version, read.links[0].date) == ("1.10", datetime.date(2026, 1, 5))


def test_a_conditional_fhir_link_is_only_proposed(saved):
    targets = [{"code": "b", "equivalence": "subsumes"}, {"code": "c", "equivalence": "equal", "dependsOn": [{}]}]
    resource = {
        "resourceType": "ConceptMap",
        "status": "active",
        "group": [{"element": [{"code": "a", "target": targets}]}],
    }
    links = read_map(saved(json.dumps(resource))).links
    assert [(k.relation, k.status) for k in links] == [(Relation.BROADER, "approved"), (Relation.EXACT, "proposed")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("code,label\na,b\n", "no “source_code” column"),
        ("subject_id\tobject_id\nA:1\tB:1\n", "no “predicate_id” column"),
        (f"#title: a\n#stray words\n#license: b\n{SSSOM}", "not valid YAML at line 2"),
        ('{"resourceType": "ConceptMap", "group": [', "not valid JSON"),
        ('{"resourceType": "ConceptMap", "group": [1]}', "not laid out as a ConceptMap"),
        ('{"resourceType": "Patient"}', "a FHIR Patient"),
        ('<ConceptMap xmlns="http://hl7.org/fhir"/>', "as JSON"),
    ],
)
def test_a_bad_file_gets_a_clear_message(content, message, saved):
    with pytest.raises(InputError, match=message):
        read_map(saved(content))


def test_every_example_of_the_sssom_standard_imports(reference_data):
    read = {path: read_map(path) for path in (reference_data / "interchange/sssom").rglob("*.tsv")}
    assert len(read) > 25
    for path, result in read.items():
        rows = [line for line in path.read_text().splitlines() if line.strip() and not line.startswith("#")]
        assert (result.report.read, result.report.rejected) == (len(rows) - 1, 0), path.name
        assert result.report.kept == len(result.links)
    agreement = read[reference_data / "interchange/sssom/schema/reviewer_agreement.sssom.tsv"]
    assert [link.status for link in agreement.links] == ["approved", "proposed", "rejected"]


def test_the_other_published_examples(reference_data):
    folder = reference_data / "interchange"
    snap = read_map(folder / "snap2snomed-export.xlsx")
    assert (snap.format, len(snap.links), sum(link.no_map for link in snap.links)) == ("snap2snomed", 12, 2)
    assert {link.status for link in snap.links} == {Status.PROPOSED}
    assert [link.status for link in read_map(folder / "conceptmap-r4.json").links] == ["proposed"] * 3 + ["rejected"]
    with pytest.raises(InputError, match=r"line 14 .*indent"):
        read_map(folder / "who-icf-icd-malformed.sssom.tsv")


def test_a_hospitals_own_headers_and_concepts_pasted_with_their_terms(source, saved):
    target = Terminology.of([Concept("386661006", "Fever"), Concept("91302008", "Sepsis")])
    rows = ["Local Code,SNOMED Code", "Q2,386661006 |Fever|", "Q3,386661006 |Fever| + 91302008 |Sepsis|"]
    read = read_map(saved("\n".join(rows)), source, target)
    assert (pairs(read), list(reasons(read))) == ([("Q2", "386661006")], [3])
