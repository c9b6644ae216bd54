from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scoring.io.maps import read_map, write_map
from scoring.mapping.links import Link, MapInfo, Relation, Status
from scoring.terminology import Concept, ReleaseInfo, Terminology

FORMATS = ["sssom", "fhir-r4", "fhir-r5", "csv", "xlsx"]


@pytest.mark.parametrize("key", FORMATS)
def test_a_round_trip_changes_nothing(key, info, links, source, target, saved):
    back = read_map(saved(write_map(key, info, links, proposed=True)), source, target)
    assert back.links == [link for link in links if link.status != Status.REJECTED]
    assert back.info.version == "3"
    assert (back.report.read, back.report.kept, back.report.warnings) == (8, 8, [])


@pytest.mark.parametrize("key", FORMATS)
def test_only_approved_links_are_exported_unless_asked(key, info, links, source, target, saved):
    assert read_map(saved(write_map(key, info, links)), source, target).links == links[:7]


def test_rejections_have_a_file_of_their_own(info, links, source, target, saved):
    back = read_map(saved(write_map("sssom-rejections", info, links, proposed=True)), source, target)
    assert back.links == links[-1:]
    assert back.info.uri != info.uri


@pytest.mark.parametrize("key", ["sssom", "fhir-r4", "fhir-r5"])
def test_metadata_comes_back(key, info, links, saved):
    back = read_map(saved(write_map(key, info, links)))
    assert back.format == key
    assert replace(back.info, source=info.source, target=info.target) == info
    assert (back.info.source.version, back.info.target.version) == ("1.10", "2017")


@pytest.mark.parametrize("key", FORMATS)
def test_an_empty_map_comes_back_empty(key, saved):
    assert read_map(saved(write_map(key, MapInfo(), []))).links == []


@pytest.mark.parametrize("key", FORMATS)
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("a é'\"=-@#|,;\t\n\\<&", min_size=1).filter(str.strip), min_size=1, max_size=8))
def test_any_comment_comes_back(key, saved, comments):
    links = [Link(f"Q{n}", "b1", Relation.NARROWER, comment=comment) for n, comment in enumerate(comments)]
    assert [link.comment for link in read_map(saved(write_map(key, MapInfo(), links))).links] == comments


@pytest.mark.parametrize(
    ("prefix", "base", "code", "curie"),
    [
        ("HP", "http://purl.obolibrary.org/obo/HP_", "HP:0000218", "HP:0000218"),
        ("MA", "http://mouse.owl#MA_", "MA_0002401", "MA:0002401"),
        ("SCTID", "http://snomed.info/id/", "22166009", "SCTID:22166009"),
        ("MESH", "http://id.nlm.nih.gov/mesh/", "OMIM:100", "OMIM:100"),
        ("", "", "a b%20", "SOURCE:a%20b%2520"),
    ],
)
def test_codes_become_curies_and_come_back(prefix, base, code, curie, saved):
    release = Terminology.of([Concept(code, "Label")], info=ReleaseInfo("table", prefix=prefix, iri_base=base))
    written = write_map("sssom", MapInfo(source=release.info, target=release.info), [Link(code, code, Relation.EXACT)])
    assert f"\n{curie}\t".encode() in written
    (link,) = read_map(saved(written), release, release).links
    assert (link.source_code, link.target_code) == (code, code)
