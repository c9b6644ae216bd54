import re
from collections import Counter
from dataclasses import astuple

import polars as pl
import pytest
import Stemmer

from scoring.errors import InputError
from scoring.similarity import Contexts, SimilarityOptions, build_contexts
from scoring.terminology import Concept, Edge, Terminology

CLINIC = Terminology.of(
    [
        Concept("cough", "Cough", tag="finding", group="DISO"),
        Concept("croup", "Croup", tag="disorder", group="DISO"),
        Concept("gout", "Gout", tag="disorder", group="DISO"),
        Concept("xray", "X-ray", tag="procedure", group="PROC"),
    ],
    [Edge("croup", "cough")],
)


def contents(contexts):
    frames = (contexts.concepts, contexts.words, contexts.note_types)
    matrices = (contexts.counts, contexts.shares, contexts.together, contexts.affirmed)
    return [f.rows() for f in frames], [m.toarray().tolist() for m in matrices], contexts.sentences, contexts.funnel


def test_counts_are_the_stems_in_each_concepts_sentences(contexts, notes_and_mentions):
    stem = Stemmer.Stemmer("english").stemWord
    expected = Counter(
        (code, stem(word))
        for text in notes_and_mentions[0]["text"]
        for line in text.splitlines()
        for code in set(re.findall(r"\[(\w+)\]", line))
        for word in re.findall(r"\w+", line)
    )
    counts = contexts.counts.todok()
    assert {
        (contexts.concepts["code"][int(i)], contexts.words["word"][int(j)]): n for (i, j), n in counts.items()
    } == expected


@pytest.mark.parametrize("size", [1, 7, 59])
def test_splitting_or_reordering_the_corpus_changes_nothing(terminology, contexts, notes_and_mentions, size):
    notes, mentions = notes_and_mentions
    chunks = [(part, mentions.join(part, on="note_id", how="semi")) for part in notes.reverse().iter_slices(size)]
    assert contents(build_contexts(lambda: chunks, terminology, SimilarityOptions())) == contents(contexts)


def test_saved_contexts_load_unchanged(contexts, tmp_path):
    contexts.save(tmp_path / "contexts")
    assert contents(Contexts.load(tmp_path / "contexts")) == contents(contexts)


def test_the_funnel_shows_what_each_filter_left(corpus):
    visit = "no [cough]\n[cough] seen on [xray]\nfamily history: [gout]\n[croup]"
    notes = [
        {"text": visit, "note_type": "letter"},
        {"text": visit + " ", "note_type": "clinic"},
        {"text": "[cough] again\n[cough] [cough]", "note_type": "clinic"},
        {"text": "[gout]", "note_type": "letter"},
    ]
    options = SimilarityOptions(min_type_mentions=4, min_mentions=2)
    contexts = build_contexts(lambda: [corpus(notes)], CLINIC, options)
    assert [astuple(step)[1:] for step in contexts.funnel] == [
        (4, 14, 4),
        (3, 9, 4),  # the repeated visit
        (3, 8, 3),  # the procedure
        (3, 7, 3),  # the family history
        (2, 6, 2),  # the letter that is not also a clinic note
        (2, 5, 1),  # croup, mentioned once
    ]
    assert contexts.note_types.rows() == [("clinic", 2, 6, True), ("letter", 2, 4, False)]


@pytest.mark.parametrize(
    ("options", "codes"),
    [
        ({}, ["cough", "croup", "gout"]),
        ({"groups": ()}, ["cough", "croup", "gout", "xray"]),
        ({"groups": ["proc"]}, ["xray"]),
        ({"tags": ["Procedure", "finding"]}, ["cough", "xray"]),
        ({"roots": ["cough"]}, ["cough", "croup"]),
        ({"roots": ["cough"], "tags": ["disorder"]}, ["croup"]),
    ],
)
def test_concepts_are_chosen_by_group_tag_or_subtree(corpus, options, codes):
    chunk = corpus([{"text": "[cough] [croup] [gout] [xray]"}])
    assert build_contexts(lambda: [chunk], CLINIC, SimilarityOptions(**options)).concepts["code"].to_list() == codes


@pytest.mark.parametrize(
    ("option", "choices"),
    [("tags", "disorder, finding"), ("note_types", "clinic"), ("sections_left_out", ".*medications")],
)
def test_a_misspelt_filter_lists_the_choices(corpus, option, choices):
    chunk = corpus([{"text": "[cough]", "note_type": "clinic"}])
    with pytest.raises(InputError, match=f"“typo”. Choose from: {choices}"):
        build_contexts(lambda: [chunk], CLINIC, SimilarityOptions(**{option: ["typo"]}))


def test_the_note_type_threshold_scales_and_never_empties_the_corpus(corpus):
    def kept(notes):
        types = build_contexts(lambda: [corpus(notes)], CLINIC, SimilarityOptions(method="paper")).note_types
        return types.filter(pl.col("kept")).height

    assert kept([{"text": "[cough]\n" * 200, "note_type": "clinic"}, {"text": "[gout]", "note_type": "stray"}]) == 1
    assert kept([{"text": f"[cough] {number}", "note_type": f"type {number}"} for number in range(150)]) == 150


def test_mentions_from_another_terminology_are_refused(corpus):
    with pytest.raises(InputError, match="another terminology"):
        build_contexts(lambda: [corpus([{"text": "[fever]"}])], CLINIC, SimilarityOptions())
