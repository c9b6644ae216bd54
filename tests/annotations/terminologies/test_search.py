import pytest
from django.urls import reverse

from annotations.terminologies import search
from scoring.terminology import Concept, Terminology

CONCEPTS = [
    Concept("HP:0000001", "Chronic kidney disease", synonyms=["CKD", "Chronic renal failure"]),
    Concept("HP:0000002", "Chronic kidney disease stage 3"),
    Concept("HP:0000003", "Kidney disease"),
    Concept("HP:0000004", "Ménière's disease"),
    Concept("HP:0000005", "Kidney disease", active=False),
    Concept("HP:0000006", "Renal tubular acidosis", related_names=["RTA"]),
    Concept("HP:0000007", "Crohn's disease"),
    Concept("HP:0000008", "Diarrhoea"),
    Concept("HP:0000009", "Fracture of left femur"),
    Concept("b144", "Memory functions", inclusions=["amnesia"]),
    Concept("b1440", "Short-term memory"),
    Concept("C0700", "Staff asmt", wording="Seems to recall after five minutes"),
    Concept("N18.3", "Größe der Niere"),
    Concept("zh", "慢性肾脏病"),
    *(Concept(f"X{number}", f"Earache {number}") for number in range(200)),
    Concept("ear", "Congenital malformation of the ear"),
]


@pytest.fixture
def release(make_release):
    return make_release(Terminology.of(CONCEPTS))


@pytest.mark.parametrize(
    ("typed", "code", "matched"),
    [
        ("chronic kidney disease", "HP:0000001", "Chronic kidney disease"),
        ("disease kidney chronic", "HP:0000001", "Chronic kidney disease"),
        ("chr kid dis", "HP:0000001", "Chronic kidney disease"),
        ("cronic kidny desease", "HP:0000001", "Chronic kidney disease"),
        ("chronic kidney diseases", "HP:0000001", "Chronic kidney disease"),
        ("kidney disease 3", "HP:0000002", "Chronic kidney disease stage 3"),
        ("kidney disease", "HP:0000003", "Kidney disease"),
        ("failure, renal", "HP:0000001", "Chronic renal failure"),
        ("ckd", "HP:0000001", "CKD"),
        ("http://purl.obolibrary.org/obo/HP_0000008", "HP:0000008", "HP:0000008"),
        ("ICF:b1440", "b1440", "b1440"),
        ("ckd 3", "HP:0000002", "Chronic kidney disease stage 3"),
        ("st III CKD", "HP:0000002", "Chronic kidney disease stage 3"),
        ("acidosis rta", "HP:0000006", "Renal tubular acidosis"),
        ("memory amnes", "b144", "amnesia"),
        ("RTA", "HP:0000006", "RTA"),
        ("menieres", "HP:0000004", "Ménière's disease"),
        ("ME\u0301NIE\u0300RE", "HP:0000004", "Ménière's disease"),
        ("crohns dis", "HP:0000007", "Crohn's disease"),
        ("diarrhea", "HP:0000008", "Diarrhoea"),
        ("fracture of the left femur", "HP:0000009", "Fracture of left femur"),
        ("grosse", "N18.3", "Größe der Niere"),
        ("慢性", "zh", "慢性肾脏病"),
        ("amnesia", "b144", "amnesia"),
        ("recall minutes", "C0700", "Seems to recall after five minutes"),
        (" hp:0000006 ", "HP:0000006", "HP:0000006"),
        ("HP_0000006", "HP:0000006", "HP:0000006"),
        ("0000006", "HP:0000006", "HP:0000006"),
        ("B14", "b144", "b144"),
        ("n18.3", "N18.3", "N18.3"),
        ("N183", "N18.3", "N18.3"),
    ],
)
def test_the_best_hit_and_the_name_that_matched(release, typed, code, matched):
    best = search.search(release, typed)[0]
    assert (best.concept.code, best.matched) == (code, matched)


def test_each_concept_comes_once_and_a_retired_one_after_its_namesake(release):
    codes = [hit.concept.code for hit in search.search(release, "kidney")]
    assert sorted(codes) == ["HP:0000001", "HP:0000002", "HP:0000003", "HP:0000005"]
    assert codes.index("HP:0000003") < codes.index("HP:0000005")


@pytest.mark.parametrize("typed", ["", "  ", "zzzzzz", '")(*:\\', "\0", "q" * 5000, "name:* OR"])
def test_odd_queries_find_nothing(release, typed):
    assert search.search(release, typed) == []


def test_a_missing_or_outdated_index_rebuilds_itself(release, monkeypatch):
    assert search.search(release, "ckd")
    search.remove_index(release)
    assert search.search(release, "ckd")
    monkeypatch.setattr(search, "INDEX_VERSION", search.INDEX_VERSION + 1)
    assert search.search(release, "ckd")


def test_the_endpoint(release, physician, outsider, client_of):
    url = reverse("api:release-search", args=[physician.project_id, release.pk])
    hits = client_of(physician).get(url, {"q": "earache", "limit": 3}).json()
    assert [hit["concept"]["label"] for hit in hits] == ["Earache 0", "Earache 1", "Earache 2"]
    assert client_of(physician).get(url, {"q": "ear", "limit": 10**30}).status_code == 400
    assert client_of(outsider).get(url, {"q": "ear"}).status_code == 404
