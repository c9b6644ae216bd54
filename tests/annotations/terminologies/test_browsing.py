from itertools import pairwise

import networkx as nx
import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from annotations.site.samples import code_of
from scoring.terminology import Concept, Edge, EdgeKind, ReleaseInfo, Terminology

MARKUP = "<script>alert(1)</script>{{ 7|add:7 }}"


@pytest.fixture
def get(physician, client_of):
    client = client_of(physician)
    return lambda name, *arguments, **query: client.get(reverse(name, args=[physician.project_id, *arguments]), query)


def test_ancestors_agree_with_networkx(release, sample_terminology, get):
    graph = nx.DiGraph(sample_terminology.edges.filter(kind="is_a").select("source", "target").rows())
    for code in [code for code in graph if graph.out_degree(code) > 1][:8]:
        found = get("api:release-ancestors", release.pk, code=code).json()
        assert {ancestor["code"] for ancestor in found["ancestors"]} == nx.descendants(graph, code)
        route = [step["code"] for step in found["route"]]
        assert graph.out_degree(route[0]) == 0
        assert all(graph.has_edge(child, parent) for parent, child in pairwise(route))
        assert len(route) - 1 == nx.shortest_path_length(graph, code, route[0])


@pytest.mark.parametrize(("format", "order"), [("obo", ["c", "b", "a"]), ("claml", ["a", "b", "c"])])
def test_the_tree_comes_in_pages_by_label_or_in_a_classification_by_code(make_release, get, format, order):
    concepts = [Concept("top", "Top"), Concept("a", "Zoster"), Concept("b", "mumps"), Concept("c", "Acne")]
    edges = [Edge(code, "top") for code in "abc"]
    release = make_release(Terminology.of([*concepts, Concept("old", "Old", active=False)], edges, ReleaseInfo(format)))
    [top] = get("api:release-children", release.pk).json()["results"]
    assert (top["code"], top["child_count"]) == ("top", 3)
    pages = [get("api:release-children", release.pk, code="top", page_size=2, page=page).json() for page in (1, 2)]
    assert [child["code"] for page in pages for child in page["results"]] == order


def test_a_card_needs_no_query(release, django_assert_num_queries):
    concept = next(c for c in release.concepts.all() if c.attributes and c.definitions and c.synonyms)
    with django_assert_num_queries(0):
        card = render_to_string("terminologies/concept_card.html", {"concept": concept})
    for text in (concept.code, concept.synonyms[0], concept.parents[0]["label"], concept.attributes[0]["label"]):
        assert text in card


def test_a_concepts_page_shows_its_history(make_release, get):
    info = ReleaseInfo("obo", prefix="X")
    make_release(Terminology.of([Concept("1", "Dropsy")], info=info), "Earlier edition")
    concepts = [Concept("1", "Dropsy, unspecified", active=False), Concept("2", "Oedema")]
    release = make_release(Terminology.of(concepts, [Edge("1", "2", "replaced by", EdgeKind.HISTORICAL)], info))
    retired = get("terminologies:concept", release.pk, "1").text
    assert all(
        text in retired for text in ("Retired", "Replaced by", "Oedema", "Earlier edition", "in use, as “Dropsy”")
    )
    assert "replaced by this concept" in get("terminologies:concept", release.pk, "2").text


@pytest.mark.parametrize("code", ["a/b c?d#é%2F", "line\nbreak", MARKUP])
def test_any_code_has_a_page_and_markup_stays_text(make_release, get, code):
    texts = {name: [MARKUP] for name in ("synonyms", "definitions", "inclusions", "exclusions", "xrefs")}
    concepts = [Concept(code, MARKUP, tag=MARKUP, **texts), Concept("top", MARKUP), Concept("site", MARKUP)]
    edges = [Edge(code, "top"), Edge(code, "site", MARKUP, EdgeKind.ATTRIBUTE)]
    release = make_release(Terminology.of(concepts, edges), MARKUP)
    for page in (
        get("terminologies:index"),
        get("terminologies:concept", release.pk, code),
        get("terminologies:card", release.pk, code=code, linked=""),
        get("terminologies:release", release.pk, code=code),
        get("terminologies:compare", release.pk, a=code, b="site"),
    ):
        assert "&lt;script&gt;alert(1)&lt;/script&gt;{{ 7|add:7 }}" in page.text
        assert "<script>alert" not in page.text
    assert get("api:release-concept", release.pk, code=code).json()["definitions"] == [MARKUP]


def test_an_unknown_code_is_not_found(release, get):
    assert get("terminologies:concept", release.pk, "no\0such").status_code == 404
    assert get("api:release-children", release.pk, code="nosuch").status_code == 404
    assert get("api:release-path", release.pk, a="nosuch", b="other").status_code == 400
    assert "has no code “nosuch”" in get("terminologies:compare", release.pk, a="nosuch").text


def test_only_researchers_are_offered_measures(release, researcher, physician, outsider, client_of, get):
    pair = {"a": code_of("Chronic kidney disease"), "b": code_of("Renal insufficiency")}
    url = reverse("terminologies:compare", args=[researcher.project_id, release.pk])
    measures = reverse("studies:explain", args=[researcher.project_id, release.pk])
    assert measures in client_of(researcher).get(url, pair).text
    page = client_of(physician).get(url, pair).text
    assert "Chronic kidney disease, is a, Renal insufficiency." in page
    assert measures not in page
    assert "weight" not in get("api:release-path", release.pk, **pair).json()["steps"][0]
    assert client_of(outsider).get(url, pair).status_code == 404


def test_listing_concepts_makes_no_query_for_each_row(release, get, django_assert_max_num_queries):
    with django_assert_max_num_queries(10):
        listed = get("api:concept-list", release.pk, active="true", page_size=1000).json()
    assert len(listed["results"]) == release.concept_count
