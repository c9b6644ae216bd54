import pytest

from scoring.mapping.families import families, topics
from scoring.mapping.words import Expander, name_keys
from scoring.terminology import Concept, Terminology


def instrument(*labels, section=""):
    return Terminology.of(Concept(f"Q{n}", label, section=section) for n, label in enumerate(labels))


def test_variants_of_one_question_are_a_family():
    source = instrument(
        "Shaving (Admission)", "Shaving (Dschg Goal)", "Shaving: support provided", "Cooking (Admission)"
    )
    assert families(source) == [["Q0", "Q1", "Q2"]]
    assert families(source, ["Q0", "Q3"]) == []


@pytest.mark.parametrize(
    "labels",
    [
        ("Stage 2 wounds: number", "Stage 3 wounds: number"),
        ("Other", "Other"),
        ("Grip (left)", "Grip (right)"),
        ("Cough (present)", "Cough (not present)"),
    ],
)
def test_different_questions_are_not(labels):
    assert families(instrument(*labels)) == []


def test_a_family_stays_within_its_section():
    source = Terminology.of([Concept("A1", "Aids (goal)", section="Hearing"), Concept("B1", "Aids", section="Skin")])
    assert families(source) == []


def test_a_shared_lead_in_is_set_aside_but_a_shared_subject_is_not():
    asked = [f"In the past 7 days, how much trouble did you have with {topic}" for topic in ("stairs", "jars", "sleep")]
    assert topics(asked) == [["stairs"], ["jars"], ["sleep"]]
    terms = [f"Closed fracture of shaft of {bone}" for bone in ("femur", "tibia", "ulna")]
    assert topics(terms) == [[term] for term in terms]


def test_a_label_that_is_all_framing_is_kept():
    assert topics(["Discharge date"]) == [["Discharge date"]]


def test_abbreviations_and_dropped_vowels_are_spelled_out():
    expand = Expander(["walking", "strength"])
    assert expand("Hx of SOB wlkng") == "history of shortness of breath walking"
    assert expand("A sob; strength") == "A sob; strength"


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Oedema of the oesophagus", "esophageal edema", True),
        ("Third rib", "rib III", True),
        ("Renal tumours", "Tumor of kidney", True),
        ("Ménière_disease", "meniere disease", True),
        ("Hepatitis A", "Hepatitis", False),
        ("Vitamin A deficiency", "Vitamin deficiency", False),
        ("Type I diabetes", "Diabetes type 1", True),
        ("Type I collagen", "Type II collagen", False),
        ("Ileum", "Ilium", False),
        ("Ureter", "Urethra", False),
    ],
)
def test_names_with_the_same_words(one, other, same):
    keys = name_keys([one, other])
    assert (keys[0] == keys[1]) is same
