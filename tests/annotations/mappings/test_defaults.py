import pytest

from annotations.mappings.defaults import likely_perspective, likely_relation
from annotations.mappings.sections import section_names
from annotations.terminologies.models import Concept
from scoring import terminology

INSTRUCTIONS = "Think of the last week, and of all the help that was given on each day of it, by staff or by family. "


@pytest.mark.parametrize(
    ("label", "details", "perspective"),
    [
        ("Eating (Dschg Goal)", {}, "goal"),
        ("Eating (Dschg Perf)", {"wording": "Code the goal too."}, "performance"),
        ("Eating: support provided", {}, "support"),
        ("Snacks", {"wording": "How important is it to you to have snacks?"}, "preference"),
        ("Snacks", {"section": "F: Preferences"}, "preference"),
        ("Refuses care", {"wording": f"{INSTRUCTIONS}Care that meets their goals. {INSTRUCTIONS}"}, "performance"),
    ],
)
def test_perspective_follows_the_wording(label, details, perspective):
    assert likely_perspective(Concept(label=label, details=details)) == perspective


def test_only_a_shared_name_that_is_no_acronym_preselects_same():
    def relation(item, target, to_icf=False):
        concepts = (Concept(label=label, details={"synonyms": ["RTA"]}) for label in (item, target))
        return likely_relation(*concepts, to_icf=to_icf)

    assert relation("Road traffic accident", "Renal tubular acidosis") == "related"
    assert relation("Eating (Dschg Goal)", "Eating", to_icf=True) == "exact"
    assert relation("Oral hygiene", "Caring for body parts", to_icf=True) == "broader"


def test_an_ontologys_sections_are_its_main_branches():
    parents = {"finding": "top", "eye": "finding", "ear": "finding", "blur": "eye", "deaf": "ear", "onset": "top"}
    concepts = [terminology.Concept(code, code.title()) for code in ["top", *parents]]
    source = terminology.Terminology.of(concepts, [terminology.Edge(*pair) for pair in parents.items()])
    sections = dict(zip(source.codes, section_names(source, []), strict=True))
    assert [sections[code] for code in ("blur", "deaf", "onset", "finding")] == ["Eye", "Ear", "Top", "Finding"]


@pytest.mark.parametrize(("confident", "relation"), [(True, "exact"), (False, "related")])
def test_a_confident_equivalent_preselects_same(confident, relation):
    item, target = Concept(label="Grey matter", details={}), Concept(code="T1", label="Gray matter", details={})
    suggested = [{"code": "T0", "confident": True}, {"code": "T1", "confident": confident}]
    assert likely_relation(item, target, suggested, to_icf=False) == relation
