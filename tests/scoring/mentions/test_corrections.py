import json

import polars as pl
import pytest

from scoring.mentions import Alias, Corrections, Finder, MentionOptions, Ruling, learn


def labelled(notes, *labels):
    """Labels from (note number, phrase, code), and True after them for a negated one."""
    rows = []
    for number, phrase, code, *negated in labels:
        start = notes["text"][number].index(phrase)
        rows.append((f"n{number}", start, start + len(phrase), phrase, code, bool(negated)))
    return pl.DataFrame(rows, ["note_id", "start", "end", "text", "code", "negated"], orient="row")


@pytest.mark.parametrize("pipeline", ["default", "paper"])
@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        ("tummy ache", "Tummy aches."),
        ("fever", "A fever."),
        ("disease", "The disease."),
        ("RA", "Refractory anemia (RA)"),
        ("c/o", "c/o since Monday"),
        ("2+ guarding", "2+ guarding noted"),
        ("on O2", "She is on O2."),
    ],
)
def test_an_alias_wins(find, phrase, text, pipeline):
    found = find(text, corrections=Corrections((Alias(phrase, "Abdominal pain"),)), pipeline=pipeline)
    assert found["code"].to_list()[-1] == "Abdominal pain"
    assert "Fever" not in found["code"]


def test_aliases_may_name_two_concepts_or_deny_one(find):
    aliases = (Alias("n/v", "Nausea"), Alias("N/V", "Vomiting"), Alias("pink cheeks", "Pallor", negated=True))
    found = find("Has n/v, pink cheeks.", corrections=Corrections((*aliases, Alias("has", "not in this release"))))
    assert found.select("code", "negated").rows() == [("Nausea", False), ("Vomiting", False), ("Pallor", True)]


def test_a_stop_phrase_is_never_a_mention_and_explain_says_so(clinical, codes):
    corrections = Corrections(stop_phrases=("Seizure", "fever clinic", "chest pain"))
    assert codes("Seizures. Fever clinic. Fever. Chest pain.", corrections=corrections) == ["Fever", "Pain"]
    assert Finder(clinical, corrections=corrections).explain("seizure")["removed_by"].to_list() == ["stop phrase"]


def test_later_corrections_overrule_earlier_ones(codes):
    learned = Corrections((Alias("ache in the belly", "Pain"), Alias("spell", "Seizure")), ("fever",), ("Rash",))
    researchers = Corrections((Alias("Ache in belly", "Abdominal pain"), Alias("FEVER.", "Fever")), ("spell",))
    merged = Corrections.from_json(json.loads(json.dumps((learned | researchers).to_json())))
    assert merged == learned | researchers
    assert codes("Ache in the belly, a spell, FEVER, rash.", corrections=merged) == ["Abdominal pain", "Fever"]


def test_learning_adds_aliases_and_stops_wrong_phrases(clinical, as_notes, find):
    notes = as_notes("Tummy ache and fatigue.", "No tummy aches. Fatigue.", "Rosy cheeks.", "Long digits and toes.")
    labels = labelled(
        notes,
        (0, "Tummy ache", "Abdominal pain"),
        (1, "No tummy aches", "Abdominal pain", True),
        (2, "Rosy cheeks", "Pallor", True),
        (3, "Long digits", "Long fingers"),
        (3, "Long digits and toes", "Long toes"),
    )
    corrections = learn(clinical, MentionOptions(), notes, labels)

    found = find("Fatigue, a tummy ache, rosy cheeks, long digits and toes.", corrections=corrections)
    assert found.select("code", "negated").rows() == [
        ("Abdominal pain", False),
        ("Pallor", True),
        ("Long fingers", False),
        ("Long toes", False),
    ]


def test_a_no_that_is_part_of_the_finding_stays_in_its_alias(clinical, as_notes):
    notes = as_notes("He has no energy.")
    corrections = learn(clinical, MentionOptions(), notes, labelled(notes, (0, "no energy", "Fatigue")))
    assert corrections.aliases == (Alias("no energy", "Fatigue"),)


def test_learning_gives_up_a_kind_of_match_that_is_mostly_wrong(clinical, as_notes, codes):
    notes = as_notes(*(f"Fever and chest {word} pain." for word in "bcdefghjkm"))
    labels = labelled(notes, *((number, word, word.title()) for number in range(10) for word in ("Fever", "pain")))
    corrections = learn(clinical, MentionOptions(), notes, labels)
    assert corrections.stop_matches == ("gap",)
    assert codes("A wide bony nasal bridge. Chest pain.", corrections=corrections) == ["Chest pain"]


def test_learning_leaves_out_a_kind_of_concept_that_is_never_labelled(make_terminology, as_notes, codes):
    drugs = ["Aspirin", "Codeine", "Digoxin", "Heparin", "Insulin", "Warfarin"]
    terminology = make_terminology(" | ".join(["Drug", "Fever", "Cough", *drugs]), [(drug, "Drug") for drug in drugs])
    notes = as_notes(f"Fever. {'. '.join(drugs[:5])}.")
    corrections = learn(terminology, MentionOptions(), notes, labelled(notes, (0, "Fever", "Fever")))
    assert codes("Warfarin and cough.", terminology=terminology, corrections=corrections) == ["Cough"]


@pytest.mark.parametrize(("consistent", "expected"), [(True, []), (False, ["Cough"])])
def test_one_error_stops_a_phrase_only_where_labels_are_consistent(
    make_terminology, as_notes, codes, consistent, expected
):
    signs = [f"Sign {number}" for number in range(10, 35)]
    terminology = make_terminology(" | ".join(["Fever", "Cough", *signs]))
    text = f"Fever. {'. '.join(signs)}."
    notes = as_notes(text, text, "Cough.")
    labels = labelled(notes, *((0, name, name) for name in ["Fever", *([] if consistent else signs)]))
    corrections = learn(terminology, MentionOptions(), notes, labels)
    assert codes("Cough.", terminology=terminology, corrections=corrections) == expected


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        (Ruling(3, 8), [("pain", "Pain"), ("fever", "Fever")]),
        (Ruling(3, 8, "Cough"), [("fever", "Cough"), ("pain", "Pain"), ("fever", "Fever")]),
        (Ruling(10, 18, "Asthma"), [("fever", "Fever"), ("Bad pain", "Asthma"), ("fever", "Fever")]),
        (Ruling(3, 8, "Not in the release"), [("fever", "Fever"), ("pain", "Pain"), ("fever", "Fever")]),
    ],
)
def test_a_ruling_changes_one_mention_of_one_note(finder, as_notes, ruling, expected):
    text = "No fever. Bad pain and fever."
    found = finder.choose(finder.scan(as_notes(text, text), {"n1": [ruling]}).candidates, finder.links())
    untouched, ruled = found.partition_by("note_id")
    assert untouched["code"].to_list() == ["Fever", "Pain", "Fever"]
    assert ruled.select("text", "code").rows() == expected
    assert finder.explain(text, rulings=[ruling]).filter("chosen").select("text", "code").rows() == expected


def test_a_ruling_overrules_the_context(finder):
    explained = finder.explain("No fever.", rulings=[Ruling(3, 8, "Fever", family=True)])
    assert explained.select("negated", "family", "removed_by").rows() == [
        (False, True, None),
        (True, False, "corrected"),
    ]
