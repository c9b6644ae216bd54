import datetime

import pytest

from scoring.mapping.links import Link, MapInfo, NoMapReason, Perspective, Relation, Status
from scoring.terminology import Concept, ReleaseInfo, Terminology

ICF = ReleaseInfo("claml", "ICF", "2017", "http://hl7.org/fhir/sid/icf", "ICF", "http://example.org/icf/")


@pytest.fixture(scope="session")
def source():
    codes = ["001", "Q2", "Q3", "Q 4/a", "Q5", "Q6", "Q7", "Q8"]
    return Terminology.of(
        [Concept(code, f"Item {code}") for code in codes], info=ReleaseInfo("table", "Ward form", "1.10")
    )


@pytest.fixture(scope="session")
def target():
    return Terminology.of([Concept(code, f"Category {code}") for code in ["b144", "b1440", "d450-d469"]], info=ICF)


@pytest.fixture(scope="session")
def info(source, target):
    return MapInfo(
        "Ward form: to ICF",
        "https://example.org/maps/7",
        "3",
        "First line\n\nthird # line",
        "https://creativecommons.org/licenses/by/4.0/",
        datetime.date(2026, 3, 1),
        source.info,
        target.info,
    )


@pytest.fixture(scope="session")
def links():
    """Every relation, state and field."""

    def link(source, target="", relation=None, **fields):
        labels = {"source_label": f"Item {source}", "target_label": target and f"Category {target}"}
        return Link(source, target, relation, **labels, **fields)

    signed = {"author": "Zoë O'Neil", "reviewer": "=curator 2", "date": datetime.date(2026, 2, 1)}
    return [
        link("001", "b1440", Relation.EXACT, perspective=Perspective.CAPACITY, confidence=0.95, **signed),
        link("001", "b144", Relation.BROADER, comment='=1+1, "quoted"\tand\n# a second line | ሰማይ'),
        link("Q2", "b1440", Relation.NARROWER, bulk=True, confidence=0.0),
        link("Q3", "d450-d469", Relation.OVERLAPPING, perspective=Perspective.GOAL),
        link("Q 4/a", "b144", Relation.RELATED, comment="'-already guarded"),
        link("Q5", no_map_reason=NoMapReason.HEALTH_CONDITION, comment="A diagnosis", **signed),
        link("Q6"),
        link("Q7", "b144", Relation.EXACT, status=Status.PROPOSED),
        link("Q8", "b144", Relation.RELATED, status=Status.REJECTED, **signed),
    ]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="map"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
