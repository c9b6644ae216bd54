"""Exports, as independent implementations of each standard read them."""

import csv
import io
import json

import openpyxl
import pytest
from fhir.resources.conceptmap import ConceptMap as ConceptMapR5
from fhir.resources.R4B.conceptmap import ConceptMap as ConceptMapR4
from sssom.constants import SchemaValidationType, SSSOMSchemaView
from sssom.parsers import parse_sssom_table
from sssom.validators import validate

from scoring.io.maps import write_map
from scoring.mapping.links import MapInfo, Relation

CHECKS = [
    SchemaValidationType.JsonSchema,
    SchemaValidationType.PrefixMapCompleteness,
    SchemaValidationType.StrictCurieFormat,
]


pytestmark = pytest.mark.filterwarnings("ignore:::sssom.util")


def validated(path):
    parsed = parse_sssom_table(path)  # its strict mode refuses exactly the files whose metadata is regular
    assert parsed.metadata.keys() <= set(SSSOMSchemaView().mapping_set_slots)
    reports = validate(parsed, CHECKS, fail_on_error=True)
    assert not any(report.results for report in reports.values())
    return parsed.df


def test_sssom_is_valid_and_points_the_right_way(info, links, saved):
    written = write_map("sssom", info, links)
    rows = validated(saved(written, "map.sssom.tsv"))
    assert written.startswith(b"#curie_map:")
    assert {(row.subject_id, row.predicate_id, row.object_id) for row in rows.itertuples()} == {
        ("SOURCE:001", "skos:exactMatch", "ICF:b1440"),
        ("SOURCE:001", "skos:broadMatch", "ICF:b144"),
        ("SOURCE:Q2", "skos:narrowMatch", "ICF:b1440"),
        ("SOURCE:Q3", "skos:closeMatch", "ICF:d450-d469"),
        ("SOURCE:Q%204%2Fa", "skos:relatedMatch", "ICF:b144"),
        ("SOURCE:Q5", "skos:exactMatch", "sssom:NoTermFound"),
        ("SOURCE:Q6", "skos:exactMatch", "sssom:NoTermFound"),
    }
    not_manual = rows[rows.mapping_justification != "semapv:ManualMappingCuration"]
    assert list(not_manual.other) == ["status=approved|bulk=true"]


def test_sssom_rejections_are_negated_and_a_nameless_draft_is_valid(links, saved):
    rows = validated(saved(write_map("sssom-rejections", MapInfo(), links), "map.sssom.tsv"))
    assert list(rows.predicate_modifier) == ["Not"]


def test_sssom_between_two_releases_of_one_local_list_is_valid(info, links, saved):
    written = write_map("sssom", MapInfo(source=info.source, target=info.source), links)
    assert len(validated(saved(written, "map.sssom.tsv"))) == 7


def test_r4_is_valid_and_points_the_right_way(info, links):
    resource = ConceptMapR4.model_validate_json(write_map("fhir-r4", info, links))
    (group,) = resource.group
    targets = [target for element in group.element for target in element.target]
    assert (resource.status, group.target, group.targetVersion) == ("active", "http://hl7.org/fhir/sid/icf", "2017")
    assert [(target.code, target.equivalence) for target in targets] == [
        ("b1440", "equivalent"),
        ("b144", "wider"),
        ("b1440", "narrower"),
        ("d450-d469", "inexact"),
        ("b144", "relatedto"),
        (None, "unmatched"),
        (None, "unmatched"),
    ]
    assert [target.comment for target in targets if target.equivalence in ("narrower", "inexact")] == [
        "“Category b1440” is more specific than “Item Q2”.",
        "“Category d450-d469” overlaps with “Item Q3”.",
    ]


def test_r5_is_valid_and_points_the_right_way(info, links):
    (group,) = ConceptMapR5.model_validate_json(write_map("fhir-r5", info, links)).group
    targets = [target for element in group.element for target in element.target or []]
    assert group.target == "http://hl7.org/fhir/sid/icf|2017"
    assert [target.relationship for target in targets] == [
        "equivalent",
        "source-is-narrower-than-target",
        "source-is-broader-than-target",
        "related-to",
        "related-to",
    ]
    assert targets[2].comment
    assert [(element.code, element.target) for element in group.element if element.noMap] == [
        ("Q5", None),
        ("Q6", None),
    ]


@pytest.mark.parametrize("key", ["fhir-r4", "fhir-r5"])
def test_fhir_has_no_empty_values_and_is_a_draft_while_it_holds_proposals(key, info, links):
    def checked(node):
        assert node
        assert not [name for name, value in node.items() if value in ("", None, [])]
        return node

    assert json.loads(write_map(key, info, links, proposed=True), object_hook=checked)["status"] == "draft"
    assert json.loads(write_map(key, MapInfo(), links), object_hook=checked)["status"] == "draft"


def test_spreadsheets_point_the_right_way_and_hold_no_formula(info, links):
    rows = list(csv.DictReader(io.StringIO(write_map("csv", info, links).decode("utf-8-sig"))))
    assert [row["Relationship type code"].removeprefix("TARGET_") for row in rows] == [
        *("EQUIVALENT", "BROADER", "NARROWER", "INEXACT", "INEXACT", "", "")
    ]
    assert [row["No map flag"] for row in rows] == ["false"] * 5 + ["true"] * 2
    assert rows[1]["Notes"].startswith("'=1+1")
    sheet = openpyxl.load_workbook(io.BytesIO(write_map("xlsx", info, links))).active
    assert sheet["A2"].value == "001"
    assert "f" not in {cell.data_type for row in sheet for cell in row}


@pytest.mark.filterwarnings("ignore:Workbook contains no default style")
def test_the_workbook_starts_with_snap2snomeds_columns(info, links, reference_data):
    theirs = next(openpyxl.load_workbook(reference_data / "interchange/snap2snomed-export.xlsx").active.values)
    ours = next(openpyxl.load_workbook(io.BytesIO(write_map("xlsx", info, links))).active.values)
    assert list(ours[: len(theirs)]) == [header.lstrip("\ufeff") for header in theirs]


def test_a_relation_is_said_with_both_labels():
    assert Relation.BROADER.sentence("Recall", "Memory") == "“Memory” is more general than “Recall”."
