import pytest


def flagged(mentions, attribute):
    return mentions.filter(attribute)["code"].to_list()


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("No fever, cough, nausea or vomiting.", ["Fever", "Cough", "Nausea", "Vomiting"]),
        ("Denies fever but has a cough.", ["Fever"]),
        ("No fever. Cough.", ["Fever"]),
        ("no fever, mild edema", ["Fever"]),
        ("Pneumonia was ruled out.", ["Pneumonia"]),
        ("Fever: no\nCough: yes", ["Fever"]),
        ("Cough: no fever", ["Fever"]),
        ("Cough (no fever) and rash.", ["Fever"]),
        ("No change in her asthma.", []),
        ("Cough and absent reflexes.", []),
        ("He is afebrile with a cough.", ["Fever"]),
        ("(-) fever (+) cough (-) rash", ["Fever", "Rash"]),
        ("Fever - no\nCough - no better", ["Fever"]),
        ("The rash is no longer present.", ["Rash"]),
        ("Negative for pneumonia and showed edema.", ["Pneumonia"]),
        ("No stroke and mild edema.", ["Stroke"]),
        ("She takes no medicine for her asthma.", []),
        ("NECK: no webbing", ["Webbed neck"]),
        ("MOUTH: normal lips, lip pit", ["Abnormal lip morphology"]),
        ("ABDOMEN: soft, non-edematous", ["Edema"]),
        ("No fever\ncough", ["Fever"]),
        ("No fever, she developed a cough.", ["Fever"]),
        ("No fever, the cough is worse.", ["Fever"]),
        ("No fever, cough or rash is noted.", ["Fever", "Cough", "Rash"]),
        ("No fever persists.", ["Fever"]),
        ("+cough, -nausea, -vomiting, rash", ["Nausea", "Vomiting"]),
        ("-fever +cough", ["Fever"]),
        ("REVIEW OF SYSTEMS: -nausea, -vomiting", ["Nausea", "Vomiting"]),
        ("REVIEW OF SYSTEMS:\n-nausea\n-vomiting", []),
        ("ASSESSMENT: -pneumonia -asthma, 2+ edema", []),
        ("At the visit this morning she told us that she has had no\nfever at all.", ["Fever"]),
    ],
)
def test_negation(find, text, negated):
    assert flagged(find(text), "negated") == negated


@pytest.mark.parametrize(
    ("text", "uncertain"),
    [
        ("Cough, possible pneumonia.", ["Pneumonia"]),
        ("Pneumonia cannot be ruled out.", ["Pneumonia"]),
        ("Return if fever develops.", ["Fever"]),
        ("Cough, ?pneumonia.", ["Pneumonia"]),
        ("Any better? Cough persists.", []),
        ("Ondansetron p.r.n. nausea.", ["Nausea"]),
        ("For asthma, and on seizure prophylaxis.", ["Seizure"]),
        ("Asthma versus pneumonia.", ["Asthma", "Pneumonia"]),
    ],
)
def test_uncertainty_is_not_negation(find, text, uncertain):
    found = find(text)
    assert (flagged(found, "uncertain"), flagged(found, "negated")) == (uncertain, [])


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("Her mother had breast cancer. She has asthma.", ["Breast cancer"]),
        ("Asthma, and a family history of stroke.", ["Stroke"]),
        ("Colon cancer in his father.", ["Colon cancer"]),
        ("FAMILY HISTORY: Stroke.\nASSESSMENT: Asthma.", ["Stroke"]),
        ("Maternal aunt: breast cancer", ["Breast cancer"]),
        ("Her husband has asthma.", ["Asthma"]),
        ("He lives with his wife and has asthma.", []),
        ("A family history of stroke, and the patient has asthma.", ["Stroke"]),
        ("Mother reports that he has a fever.", []),
        ("Her parents showed me a rash.", []),
    ],
)
def test_family_history(find, text, family):
    assert flagged(find(text), "family") == family


@pytest.mark.parametrize("line_break", ["\n", "\r\n", ","])
def test_sections_and_sentences_survive_any_line_break(find, line_break):
    lines = [
        "CHIEF COMPLAINT:",
        "Cough.",
        "Past Medical History:",
        "1.  Asthma.",
        "2.  No stroke",
        "PLAN:",
        "Watch fever.",
    ]
    text = line_break.join(lines)
    found = find(text)
    assert found["section"].to_list() == ["chief complaint", "past medical history", "past medical history", "plan"]
    sentences = [text[start:end] for start, end in found.select("sentence_start", "sentence_end").rows()]
    assert sentences == ["Cough.", "1.  Asthma.", "2.  No stroke", "Watch fever."]


def test_a_heading_may_have_a_line_to_itself(find):
    text = "REVIEW OF SYSTEMS\n\nNausea.\n\nVitals\nFever.\nLungs: cough."
    assert find(text)["section"].to_list() == ["review of systems", "vital signs", "physical examination"]


@pytest.mark.parametrize("text", ["HISTORY OF ASTHMA\nYes.", "HISTORY OF ASTHMA: yes", "Asthma: stable"])
def test_a_diagnosis_in_a_title_is_still_a_mention(codes, text):
    assert codes(text) == ["Asthma"]


def test_sentences_are_counted_past_titles_decimals_and_initials(finder, as_notes):
    notes = as_notes("Dr. Lee gave 2.5 mg b.i.d. for pain. It helped.", "", "Well")
    assert finder.scan(notes).sentences["sentences"].to_list() == [2, 0, 1]
