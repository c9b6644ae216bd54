import json
from dataclasses import asdict, replace

import polars as pl
import pytest

from scoring.errors import InputError, ModelUnavailableError
from scoring.io.terminologies import load_terminology
from scoring.mapping import linking, names
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.ranking import confident
from scoring.mapping.suggestions import SUGGESTION_SCHEMA, suggest
from scoring.terminology import Concept, Edge, ReleaseInfo, Terminology

LEXICAL = MapOptions(lexical=True)
ICF = Terminology.of(
    [
        Concept("b144", "Memory functions", definitions=["Storing what is learnt and finding it again."]),
        Concept("b1448", "Memory functions, other specified", residual=True),
        Concept("b235", "Vestibular functions", exclusions=["seasickness (b535), picnics (d450, d550)"]),
        Concept("b535", "Sensations associated with the digestive system"),
        Concept("d450", "Walking", inclusions=["strolling; marching"]),
        Concept("d510", "Washing oneself"),
        Concept("d550", "Eating"),
        Concept("e355", "Health professionals"),
    ],
    [Edge("b1448", "b144")],
    ReleaseInfo("table", prefix="ICF"),
)


def terms(*labels):
    return Terminology.of(Concept(f"S{n}", label) for n, label in enumerate(labels))


def first(rows, code="S0"):
    return rows.filter(source_code=code, rank=1).row(0, named=True)


@pytest.fixture(params=["lexical", "embeddings"])
def options(request):
    if request.param == "lexical":
        return LEXICAL
    request.getfixturevalue("encoder")
    return MapOptions()


class TestLinking:
    @pytest.mark.parametrize(
        ("label", "code", "why"),
        [
            ("Marching (Dschg Goal)", "d450", "the inclusion “marching”"),
            ("Showering", "d510", "the everyday term “showering”"),
            ("Staff asmt: eating", "d550", "the title “Eating”"),
            ("Seasickness", "b535", "“seasickness”"),
        ],
    )
    def test_the_reason_names_the_text_that_matched(self, options, label, code, why):
        row = first(suggest(terms(label), ICF, options))
        assert row["target_code"] == code
        assert why in row["why"]

    def test_the_full_wording_decides_a_bare_label(self, options):
        source = Terminology.of([Concept("S0", "Item 4", wording="Do you need help with eating?")])
        assert first(suggest(source, ICF, options))["target_code"] == "d550"

    def test_an_exclusion_counts_for_each_code_that_it_names(self):
        rows = suggest(terms("Picnics"), ICF, LEXICAL).head(2)
        assert (set(rows["target_code"]), rows["why"].str.contains("picnics").all()) == ({"d450", "d550"}, True)

    def test_the_last_box_of_a_checklist_has_no_target(self, options):
        row = first(suggest(terms("Walking aids: none of the above", "Eating"), ICF, options))
        assert (row["no_target"], row["no_target_reason"]) == (True, "nc")

    def test_residual_categories_are_left_out_or_held_back(self):
        source = terms("Other memory functions")
        assert "b1448" not in suggest(source, ICF, LEXICAL)["target_code"]
        assert suggest(source, ICF, replace(LEXICAL, residuals=True))["target_code"][:2].to_list() == ["b144", "b1448"]

    @pytest.mark.parametrize(
        ("label", "reason"), [("Emphysema", "hc"), ("Insurance policy number", "nc"), ("Gender", "pf")]
    )
    def test_an_item_with_no_target_says_why(self, encoder, label, reason):
        rows = suggest(terms(label, "Eating"), ICF)
        assert (first(rows)["no_target"], first(rows)["no_target_reason"]) == (True, reason)
        assert (first(rows, "S1")["no_target"], first(rows, "S1")["no_target_reason"]) == (False, "")


class TestMatching:
    def test_a_synonym_matches_and_is_named(self, options):
        target = Terminology.of([Concept("T1", "Pyrexia", synonyms=["Fever"]), Concept("T2", "Cough")])
        row = first(suggest(terms("FEVER"), target, options))
        assert (row["target_code"], row["why"]) == ("T1", "“FEVER” has the same words as the synonym “Fever”")
        assert row["confidence"] > 0.7

    def test_an_acronym_alone_is_weak_evidence(self, options):
        source = Terminology.of([Concept("S0", "Road traffic accident", synonyms=["RTA"])])
        target = Terminology.of([Concept("T1", "Renal tubular acidosis", synonyms=["RTA"]), Concept("T2", "Cough")])
        row = first(suggest(source, target, options))
        assert "acronym alone" in row["why"]
        assert row["confidence"] < 0.3

    def test_an_acronym_that_the_target_spells_out_alike_is_strong_evidence(self, options):
        target = Terminology.of(
            [Concept("T1", "Hypertension", synonyms=["HTN - High pressure"]), Concept("T2", "Gout")]
        )
        assert first(suggest(terms("HTN"), target, options))["confidence"] > 0.8

    @pytest.mark.parametrize(
        ("label", "meant", "other"),
        [
            ("# distal radius", "Fracture of distal radius", "Distal radius"),
            ("?Pneumonia", "Suspected pneumonia", "Pneumonia"),
            ("↓ appetite", "Reduced appetite", "Appetite"),
            ("Age >65", "Age over 65", "Age <65"),
            ("ASTHMA NOS", "Asthma", "Acute asthma"),
        ],
    )
    def test_a_local_codes_shorthand_is_read(self, options, label, meant, other):
        rows = suggest(terms(label), terms(other, meant), options)
        assert rows.filter("confident")["target_code"].to_list() == ["S1"]

    def test_a_homonym_of_the_lists_usual_kind_goes_first(self, options):
        known = ["Fever", "Cough", "Gout", "Asthma"]
        kinds = [("Aspiration", "PROC"), ("Aspiration", "DISO"), *((label, "DISO") for label in known)]
        target = Terminology.of(Concept(f"T{n}", label, group=group) for n, (label, group) in enumerate(kinds))
        assert first(suggest(terms("Aspiration", *known), target, options))["target_code"] == "T1"

    def test_the_hierarchies_tell_homonyms_apart(self, options):
        source = Terminology.of([Concept("S0", "Cortex"), Concept("S1", "Kidney")], [Edge("S0", "S1")])
        labels = {"T1": "Brain", "T2": "Cortex", "T3": "Kidney", "T4": "Cortex"}
        target = Terminology.of(map(Concept, labels, labels.values()), [Edge("T2", "T1"), Edge("T4", "T3")])
        row = first(suggest(source, target, options))
        assert row["target_code"] == "T4"
        assert "above them match" in row["why"]

    def test_a_target_that_suits_another_item_better_is_less_likely(self):
        target = terms("Femoral artery", "Cough")
        alone, rivalled = (
            suggest(terms("Deep femoral artery", *more), target, LEXICAL) for more in ([], ["Femoral artery"])
        )
        assert first(rivalled)["confidence"] < first(alone)["confidence"]

    def test_the_full_wording_decides_a_bare_label(self, options):
        source = Terminology.of([Concept("S0", "Item 4", wording="Have you had a cough?")])
        row = first(suggest(source, terms("Fever", "Cough", "Itch"), options))
        assert row["target_code"] == "S1"

    def test_a_definition_accounts_for_a_word_that_the_names_lack(self):
        defined = [("T1", "Of the leg."), ("T2", "Of the kidney.")]
        target = Terminology.of(Concept(code, "Capsule", definitions=[text]) for code, text in defined)
        assert first(suggest(terms("Kidney capsule"), target, LEXICAL))["target_code"] == "T2"

    def test_a_target_that_is_taken_counts_for_less_in_an_ontology_than_in_a_flat_list(self):
        items = [Concept("S0", "Lumbar vertebra two"), Concept("S1", "Lumbar vertebra")]
        target = terms("Lumbar vertebra", "L2 vertebra of the lumbar spine", "Cough")
        flat, nested = (suggest(Terminology.of(items, edges), target, LEXICAL) for edges in ([], [Edge("S0", "S1")]))
        before, after = (dict(rows.head(3).select("target_code", "score").rows()) for rows in (flat, nested))
        assert after["S1"] - after["S0"] > before["S1"] - before["S0"] + 1

    def test_a_cross_reference_finds_what_no_name_would(self):
        source = Terminology.of([Concept("S0", "Grippe", xrefs=["X:7"])])
        others = [Concept(f"{n}00", f"Grippe {n}") for n in range(40)]
        target = Terminology.of([Concept("7", "Influenza"), *others], info=ReleaseInfo("table", prefix="X"))
        rows = suggest(source, target, LEXICAL)
        assert rows.filter(target_code="7")["why"].item().startswith("Both are identified by X:7")
        assert first(rows)["target_code"] == "7"

    def test_a_large_target_is_shortlisted_with_the_same_best_match(self, monkeypatch):
        monkeypatch.setattr(names, "EMBED_ALL", 10)
        monkeypatch.setattr(names, "SHORTLIST", 3)
        target = Terminology.of(Concept(f"T{n:03}", f"Lesion of zone {n}") for n in range(200))
        rows = suggest(terms("Zone 150 lesion", "Qqq"), target, LEXICAL)
        assert first(rows)["target_code"] == "T150"
        assert rows["rank"].to_list() == [1, 2, 3, 4, 5] * 2

    def test_only_an_item_that_nothing_comes_near_has_no_target(self, options):
        rows = suggest(terms("Invoice", "Stress fracture of left femur"), terms("Fracture of femur", "Cough"), options)
        assert rows.filter(rank=1).select("no_target", "no_target_reason").rows() == [(True, ""), (False, "")]

    def test_a_retired_concept_is_not_offered(self):
        target = Terminology.of([Concept("T1", "Fever", active=False), Concept("T2", "Cough")])
        assert suggest(terms("Fever"), target, LEXICAL)["target_code"].to_list() == ["T2"]


class TestFeedback:
    SOURCE = terms("Ward round (Admission)", "Ward round (Discharge)", "Ward round with consultant", "Eating")

    def test_an_approval_carries_to_siblings_and_like_items_only(self, options):
        rows = suggest(self.SOURCE, ICF, options, feedback=Feedback(approved=[("S0", "b235")]))
        assert (first(rows)["target_code"], first(rows)["why"]) == ("b235", "Already approved")
        assert first(rows, "S1")["target_code"] == "b235"
        assert first(rows, "S1")["why"].startswith("Approved for the sibling item S0")
        assert "Approved for the similar item S0" in rows.filter(source_code="S2", target_code="b235")["why"].item()
        assert first(rows, "S3")["target_code"] == "d550"

    @pytest.mark.parametrize("targets", [["b235", "d510"], ["d510", "b235"]])
    def test_a_siblings_main_target_comes_first(self, targets):
        rows = suggest(self.SOURCE, ICF, LEXICAL, feedback=Feedback(approved=[("S0", code) for code in targets]))
        assert rows.filter(source_code="S1")["target_code"].head(2).to_list() == targets

    def test_a_like_item_does_not_overturn_evidence_that_tells_the_two_apart(self, encoder):
        aids = "Assistive products and technology for communication"
        icf = Terminology.of([Concept("b230", "Hearing functions"), Concept("e1251", aids), Concept("d450", "Walking")])
        rows = suggest(terms("Hearing", "Hearing aid"), icf, feedback=Feedback(approved=[("S1", "e1251")]))
        assert first(rows)["target_code"] == "b230"

    def test_nor_does_an_item_that_differs_by_one_word(self, encoder):
        icf = Terminology.of([Concept("b1440", "Short-term memory"), Concept("b1441", "Long-term memory")])
        items = terms("Staff view: short-term memory", "Staff view: long-term memory")
        rows = suggest(items, icf, feedback=Feedback(approved=[("S1", "b1441")]))
        assert first(rows)["target_code"] == "b1440"
        assert not rows.filter(source_code="S0")["why"].str.contains("Approved").any()

    def test_a_rejection_is_never_offered_again_and_sinks_for_siblings(self):
        before = first(suggest(self.SOURCE, ICF, LEXICAL), "S1")["target_code"]
        rows = suggest(self.SOURCE, ICF, LEXICAL, feedback=Feedback(rejected=[("S0", before)]))
        assert rows.filter(source_code="S0", target_code=before).is_empty()
        assert first(rows, "S1")["target_code"] != before

    def test_a_no_map_lends_its_reason_to_siblings(self):
        rows = suggest(self.SOURCE, ICF, LEXICAL, feedback=Feedback(no_maps=[("S0", "nd")]))
        assert [first(rows, code)["no_target_reason"] for code in ("S0", "S1", "S3")] == ["nd", "nd", ""]

    def test_items_outside_the_map_can_teach_and_unknown_codes_are_ignored(self):
        feedback = Feedback(approved=[("S0", "b235"), ("S9", "d450"), ("S1", "z999")])
        rows = suggest(self.SOURCE, ICF, LEXICAL, ["S1"], feedback)
        assert rows["source_code"].unique().to_list() == ["S1"]
        assert first(rows, "S1")["target_code"] == "b235"

    def test_new_feedback_compares_nothing_again(self, monkeypatch):
        suggest(self.SOURCE, ICF, LEXICAL)
        monkeypatch.delattr(linking, "Categories")
        assert len(suggest(self.SOURCE, ICF, LEXICAL, feedback=Feedback(approved=[("S3", "d550")]))) == 20


@pytest.mark.parametrize("target", [ICF, terms("Cough"), terms("?", "the")], ids=["ICF", "one term", "no words"])
@pytest.mark.parametrize("labels", [["Cough"], ["", "---", "of the", "记忆", "x " * 5000]], ids=["one", "odd"])
def test_every_item_gets_finite_rows(options, labels, target):
    rows = suggest(terms(*labels), target, options)
    assert rows.schema == SUGGESTION_SCHEMA
    assert rows["rank"].to_list() == list(range(1, min(5, len(target)) + 1)) * len(labels)
    assert rows["confidence"].is_between(0, 1).all()
    assert rows.null_count().sum_horizontal().item() == 0


def test_a_run_repeats_exactly_from_its_stored_options(tmp_path, monkeypatch):
    runs = []
    for name in "ab":
        monkeypatch.setenv("SIMWEB_CACHE_DIR", str(tmp_path / name))
        stored = json.loads(json.dumps(asdict(LEXICAL)))
        runs.append(suggest(TestFeedback.SOURCE, ICF, MapOptions(**stored), feedback=Feedback([("S0", "b235")])))
    assert runs[0].equals(runs[1])


@pytest.mark.parametrize("method", ["ours", "paper"])
def test_a_missing_model_is_an_error_and_no_silent_switch(tmp_path, method):
    with pytest.raises(ModelUnavailableError):
        suggest(terms("Eating"), ICF, MapOptions(method=method, model=str(tmp_path)))
    assert first(suggest(terms("Eating"), ICF, MapOptions(lexical=True, model=str(tmp_path))))["target_code"] == "d550"


@pytest.mark.parametrize(
    "settings",
    [{"top": 0}, {"mmr_lambda": 2}, {"method": "guess"}, {"method": "paper", "lexical": True}, {"word2vec": "x"}],
)
def test_bad_options_are_refused(settings):
    with pytest.raises(InputError):
        suggest(terms("Eating"), ICF, MapOptions(**settings))


def test_confident_rows_are_together_expected_to_be_right_nine_times_in_ten():
    assert confident(pl.Series([0.8, 0.99, 0.3, 0.99, 0.6]), 0.5, 0.92).to_list() == [True, True, False, True, False]
    assert not confident(pl.Series([0.85, 0.8]), 0.5, 0.92).any()
    assert confident(pl.Series([0.99] * 99 + [0.4]), 0.5, 0.92).sum() == 99


def test_the_mds_is_linked_to_the_icf_as_the_labels_have_it(reference_data, encoder):
    source, target = (load_terminology(reference_data / "terminologies" / name) for name in ("mds-2019", "icf.owl"))
    labels = pl.read_csv(reference_data / "gold" / "mds-icf-links.tsv", separator="\t", infer_schema=False)
    rows = suggest(source, target, codes=labels["source_code"].to_list())
    right = rows.join(labels, on=["source_code", "target_code"])
    assert right["source_code"].n_unique() >= 0.85 * labels.drop_nulls("target_code")["source_code"].n_unique()
    assert right["confident"].sum() >= 0.9 * rows["confident"].sum() > 0
