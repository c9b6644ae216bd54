import json
import tempfile
from dataclasses import asdict

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from scoring.corpus import MENTION_SCHEMA
from scoring.errors import InputError
from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology
from scoring.mentions import Finder, MentionOptions, find_mentions, merge_cooccurrence, streaming

WORDS = """no|denies|fever|RA|chest|pain|and|in|the|A|hemophilia|ALL|OTHER|mother|had|pallor|refractory anemia|1|
rheumatoid arthritis|joint swelling|(RA)|NECK|webbing|PLAN|ALLERGIES|labor|absent|long|toes|fingers|Dr|\r\n"""
PIECES = [*WORDS.split("|"), *".,:()-/\n😀é\x1c\u00a0"]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), max_size=14).map(
    lambda parts: "".join(piece + space for piece, space in parts)
)


def in_two_passes(finder, chunks, folder=None):
    scans = [finder.scan(chunk) for chunk in chunks]
    candidates = [scan.candidates for scan in scans]
    for number, frame in enumerate(candidates if folder else []):
        frame.write_parquet(folder / f"{number}.parquet")
        candidates[number] = pl.read_parquet(folder / f"{number}.parquet")
    links = finder.links(merge_cooccurrence(scan.cooccurrence for scan in reversed(scans)))
    return pl.concat(finder.choose(frame, links) for frame in candidates)


@given(st.lists(texts, min_size=2, max_size=5))
@example(["an open (", "chest (pain)", "hemophilia", "A fever", "no", "PLAN", "ALL", "OTHER"])
def test_splitting_a_corpus_changes_nothing(finder, as_notes, corpus):
    notes = as_notes(*corpus)
    assert_frame_equal(in_two_passes(finder, notes.iter_slices(1)), pl.concat(find_mentions(notes, finder)))


@given(st.one_of(texts, st.text()))
def test_offsets_count_code_points_and_explain_agrees_with_the_run(finder, find, text):
    text = f"{text}\n\n😀 İ Fever"
    found = find(text)
    assert found["text"].to_list()[-1] == "Fever"
    for row in found.iter_rows(named=True):
        assert text[row["start"] : row["end"]] == row["text"]
        assert row["sentence_start"] <= row["start"] < row["end"] <= row["sentence_end"]
    explained = finder.explain(
        text, finder.links(finder.scan(pl.DataFrame({"note_id": "", "text": text})).cooccurrence)
    )
    columns = MENTION_SCHEMA.names()[1:]
    assert_frame_equal(explained.filter("chosen").select(columns), found.select(columns), check_row_order=False)


def test_real_notes_give_the_same_mentions_however_they_are_split(reference_data, tmp_path, monkeypatch):
    finder = Finder(load_terminology(reference_data / "terminologies" / "snomed-2015-subset.zip"))
    notes = read_notes(reference_data / "notes" / "mtsamples.csv.gz").collect().head(200)
    monkeypatch.setattr(streaming, "CHUNK_BYTES", 150_000)
    whole = pl.concat(find_mentions(notes, finder))
    assert whole.height > 2000
    assert_frame_equal(in_two_passes(finder, notes.iter_slices(23), tmp_path), whole)


@pytest.mark.parametrize("corpus", [(), ("",), (" \n",), ("Nothing of note.", "")])
def test_no_mentions_is_an_empty_table(find, corpus):
    assert_frame_equal(find(*corpus), pl.DataFrame(schema=MENTION_SCHEMA))


def test_notes_are_read_only_a_little_ahead(finder, as_notes):
    read = []
    notes = (read.append(number) or as_notes("fever") for number in range(50))
    next(streaming.scan_all(notes, finder, workers=2))
    assert len(read) <= 4


def test_no_note_text_is_on_disk_even_in_the_middle_of_a_run(clinical, as_notes, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("SIMWEB_CACHE_DIR", str(tmp_path))
    finder = Finder(clinical)
    dictionary = set(tmp_path.rglob("*"))
    run = find_mentions(as_notes("Fever and cough."), finder)
    assert next(run).height == 2
    assert set(tmp_path.rglob("*")) == dictionary


def test_the_dictionary_is_built_once(clinical, finder, monkeypatch):
    monkeypatch.setattr("scoring.mentions.building._build", None)
    assert Finder(clinical).explain("fever")["code"].to_list() == ["Fever"]


def test_options_survive_json_and_refuse_an_unknown_method():
    options = MentionOptions(roots=("a",), disambiguation="ED", nested=True)
    assert MentionOptions(**json.loads(json.dumps(asdict(options)))) == options
    with pytest.raises(InputError, match=r"DS\+ED"):
        MentionOptions(disambiguation="best")
