import pytest

from scoring.errors import InputError
from scoring.mentions import Finder, MentionOptions
from scoring.terminology import Concept, Terminology


@pytest.mark.parametrize(
    ("text", "code", "match"),
    [
        ("She has CHEST PAIN.", "Chest pain", "exact"),
        ("Ménière’s disease", "Meniere disease", "exact"),
        ("an E. coli infection", "E. coli infection", "exact"),
        ("known haemophilia A", "Hemophilia A", "inflection"),
        ("two seizures", "Seizure", "inflection"),
        ("pitting oedema", "Edema", "inflection"),
        ("type II diabetes mellitus", "Type 2 diabetes mellitus", "inflection"),
        ("pain in the chest", "Chest pain", "word order"),
        ("Her fingers are very long.", "Long fingers", "word order"),
        ("He is hypotonic.", "Hypotonia", "derivation"),
        ("an old scar", "Scarring", "derivation"),
        ("renal failure", "Kidney failure", "synonymous words"),
        ("renal calculi", "Kidney stone", "synonymous words"),
        ("hepatosplenomegely", "Hepatosplenomegaly", "misspelling"),
        ("umbilical hernai", "Umbilical hernia", "misspelling"),
        ("chest wall pain", "Chest pain", "gap"),
        ("NOSE: broad bridge", "Wide nasal bridge", "heading"),
        ("Known HTN.", "Hypertension", "exact"),
    ],
)
def test_a_variant_finds_its_concept_and_says_how(finder, text, code, match):
    assert finder.explain(text).filter("chosen").select("code", "match").rows() == [(code, match)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("upper and lower limb weakness", ["Upper limb weakness", "Lower limb weakness"]),
        ("long fingers and toes", ["Long fingers", "Long toes"]),
        ("cleft lip/palate", ["Cleft lip", "Cleft palate"]),
        ("breast or colon cancer", ["Breast cancer", "Colon cancer"]),
        ("chest swelling, and pain", ["Pain"]),
        ("long toes, and fingers that bend", ["Long toes"]),
        ("He hit his chest, and pain followed.", ["Pain"]),
        ("It was the chest. Pain followed.", ["Pain"]),
        ("chest without pain", ["Pain"]),
        ("a small umbilical hernia", ["Umbilical hernia"]),
        ("hemophilia, a bleeding disorder", ["Hemophilia"]),
        ("She is in labor.", ["In labor"]),
        ("ALL was diagnosed.", ["Acute lymphoblastic leukemia"]),
    ],
)
def test_words_are_combined_only_where_they_belong_together(codes, text, expected):
    assert codes(text) == expected


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("atrophy of the cerebellum", "Cerebellar atrophy", True),
        ("mentally retarded", "Mental retardation", True),
        ("an increase in tone", "Increased tone", True),
        ("kypho-scoliosis", "Kyphoscoliosis", True),
        ("odd behavioural patterns", "Behavioral pattern", True),
        ("cardiac malformations", "Abnormal heart morphology", True),
        ("impaired renal function", "Abnormal kidney physiology", True),
        ("known CAD", "Coronary disease", True),
        ("a rare genetic disorder", "Rare disease", False),
        ("abnormal brain morphometry", "Abnormal brain morphology | Morphometry scan", False),
        ("no signs of bleeding", "Abnormal bleeding", False),
        ("The artery was dissected.", "Arterial dissection", False),
        ("mitochondrial long-chain acids", "Long mitochondria | Chain defect", False),
        ("an atypical chest film", "Abnormality of the chest | Film defect", False),
        ("the short arm of chromosome 11", "Short arm", False),
        ("article pain", "Joint pain", False),
    ],
)
def test_a_name_is_found_in_other_words_of_the_same_meaning(codes, make_terminology, text, name, found):
    assert codes(text, terminology=make_terminology(name)) == [name] * found


@pytest.mark.parametrize(
    "text",
    [
        "into the artery",
        "all of them",
        "ALL OTHER SYSTEMS WERE REVIEWED",
        "the small bowel was run",
        "Glasgow Coma Scale of 15",
        "the disease",
        "skin irritation",
        "macrocephaly",
        "manual labor",
        "ALLERGIES: penicillin",
        "LFTs were drawn.",
        "98% on RA",
        "Normal lips are described in the atlas.",
    ],
)
def test_a_look_alike_is_no_mention(codes, text):
    assert codes(text) == []


def test_nested_mentions_are_reported_only_when_asked_for(codes):
    assert codes("chest pain") == ["Chest pain"]
    assert codes("chest pain", nested=True) == ["Chest pain", "Pain"]


def test_the_papers_pipeline_looks_up_only_runs_of_words(codes):
    assert codes("Seizures, renal failure, and pain in the chest.", pipeline="paper") == ["Seizure", "Pain"]


def test_a_label_beats_another_concepts_synonym(codes, make_terminology):
    terminology = make_terminology("Cleft palate | A rare syndrome; cleft palate")
    assert codes("cleft palate", terminology=terminology) == ["Cleft palate"]


def test_roots_limit_the_concepts_and_retired_ones_are_never_found(codes, make_terminology):
    terminology = make_terminology("Finding | Fever | Aspirin", [("Fever", "Finding")])
    assert codes("aspirin for fever", terminology=terminology, roots=["Finding"]) == ["Fever"]
    assert codes("fever", terminology=Terminology.of([Concept("1", "Fever", active=False)])) == []
    with pytest.raises(InputError, match="Nothing"):
        Finder(terminology, MentionOptions(roots=("Nothing",)))


def test_snomed_naming_habits_are_understood(codes):
    terminology = Terminology.of(
        [
            Concept("1", "Myocardial infarction", preferred=["Heart attack (disorder)"], tag="disorder"),
            Concept("2", "Gastrointestinal hemorrhage", synonyms=["GIT - Gastrointestinal bleed"]),
            Concept("3", "Pulmonary hypertension", synonyms=["PHT - Pulmonary hypertension"]),
            Concept("4", "Mild", preferred=["Slight degree"], tag="qualifier value"),
        ]
    )
    assert codes("A heart attack. GIT is fine. PHT of slight degree.", terminology=terminology) == ["1", "3"]


def test_the_embedding_pass_finds_what_the_dictionary_misses(encoder, make_terminology):
    terminology = make_terminology("Difficulty swallowing | Fever")
    text = "Fever, problems swallowing, and a new car."
    assert Finder(terminology).explain(text)["code"].to_list() == ["Fever"]
    found = Finder(terminology, MentionOptions(embeddings=True)).explain(text).filter("chosen")
    assert found.select("text", "code", "match").rows()[1:] == [
        ("problems swallowing", "Difficulty swallowing", "meaning")
    ]


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        ("Hereditary ataxia | Ataxia", "an autosomal recessive ataxia", ["Hereditary ataxia"]),
        ("Hereditary ataxia | Ataxia", "a genetic ataxia", ["Hereditary ataxia"]),
        ("Familial goiter | Goiter", "a dominant goiter", ["Goiter"]),
        ("Familial goiter | Goiter", "goiter in the family", ["Goiter"]),
        ("Motor disorders", "involved in a motor vehicle accident", []),
        ("Aortic arch syndromes", "the aortic arch", []),
        ("Renal hypertension | Hypertension", "renal disease, hypertension", ["Hypertension"]),
        ("Arm pain | Arm weakness | Weakness", "EXAM: arm pain, weakness", ["Arm pain", "Arm weakness"]),
        ("Salt water loss; Salt/water loss", "salt/water loss", ["Salt water loss"]),
        ("Pendred syndrome; PDS", "Closed with PDS.", []),
        ("Pendred syndrome; PDS", "Pendred syndrome was found. PDS is rare.", ["Pendred syndrome"] * 2),
        ("Deep vein thrombosis; DVT", "Known DVT.", ["Deep vein thrombosis"]),
    ],
)
def test_a_name_is_stretched_only_as_far_as_it_keeps_its_meaning(make_terminology, codes, names, text, expected):
    assert codes(text, terminology=make_terminology(names)) == expected


def test_a_rewritten_name_gives_way_to_a_name_of_the_release(codes, make_terminology):
    terminology = make_terminology("Absent/small breasts | Breast hypoplasia")
    assert codes("small breasts. Absent breasts.", terminology=terminology) == [
        "Breast hypoplasia",
        "Absent/small breasts",
    ]
