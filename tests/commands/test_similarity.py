import io

import polars as pl
import pytest

TERMS = "code,label,parent\nT0,Symptom,\nT1,Cough,T0\nT2,Dry cough,T1\nT3,Skin rash,T0\n"


@pytest.fixture
def files(tmp_path):
    notes = [f"Visit {n}. She has a cough at night. Dry cough at night too. A skin rash on the arm." for n in range(6)]
    (tmp_path / "terms.csv").write_text(TERMS)
    pl.DataFrame({"text": notes}).write_csv(tmp_path / "notes.csv")
    return tmp_path


def table(output):
    return pl.read_csv(io.StringIO(output), separator="\t")


def score(simweb, files, pairs, *more):
    (files / "pairs.csv").write_text(pairs)
    return simweb("score", files / "pairs.csv", "--terminology", files / "terms.csv", *more)


def test_discover_ranks_pairs_and_prints_the_funnel(simweb, files):
    status, output, log = simweb("discover", files / "notes.csv", "--terminology", files / "terms.csv", "--lexical")
    assert status == 0
    assert table(output).columns[:6] == ["code_a", "code_b", "label_a", "label_b", "score", "note"]
    assert table(output).row(0)[:4] == ("T1", "T2", "Cough", "Dry cough")
    assert "Concepts with 6 or more mentions" in log


def test_score_keeps_every_row_in_order(simweb, files):
    status, output, _ = score(simweb, files, "Code 1;Code 2\nT3;t1\nT1;T1\nT3;T1\n", "--method", "paper")
    assert status == 0
    assert table(output).select("code_a", "code_b", "score").rows() == [
        ("T3", "T1", 0.4),
        ("T1", "T1", 1),
        ("T3", "T1", 0.4),
    ]


def test_score_with_notes_says_which_pairs_lack_a_note_score(simweb, files):
    _, output, log = score(simweb, files, "code_a,code_b\nT1,T2\nT0,T1\n", "--lexical", "--notes", files / "notes.csv")
    assert table(output)["note"].is_null().to_list() == [False, True]
    assert "1 of 2 pairs have no note score" in log


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ("T1,T2\nT1,T9\n", [], "row 3, column code_b: T9 is not in"),
        ("", [], "no pairs"),
        ("T1,T2\n,T1\n", [], "row 3"),
        ("T1,T2\nT1,1.09E+15\n", [], "spreadsheet"),
        ("T1,T2\n", ["--weight", "isa=0.5"], "no kind or type of relation “isa”"),
    ],
)
def test_bad_input_names_the_cause(simweb, files, rows, more, message):
    status, output, log = score(simweb, files, "code_a,code_b\n" + rows, "--lexical", *more)
    assert (status, output) == (1, "")
    assert message in log


def test_a_missing_model_offers_the_lexical_run(simweb, files):
    status, _, log = score(simweb, files, "code_a,code_b\nT1,T2\n", "--model", files)
    assert status == 1
    assert "--lexical" in log
