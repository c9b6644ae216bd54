import json

import polars as pl
import pytest

LABELLED = "1|t|A tummy ache and fever.\n1|a|\n1\t2\t12\ttummy ache\tPresent\t002\n1\t17\t22\tfever\tPresent\t001\n"


@pytest.fixture
def normalize(simweb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.csv").write_text("code,label\n001,Fever\n002,Abdominal pain\n")
    (tmp_path / "notes.csv").write_text('note_id,text\na,"PLAN: no fevers"\nb,Tummy ache\n')
    (tmp_path / "labels.pubtator").write_text(LABELLED)
    return lambda notes, *options: simweb("normalize", notes, "--terminology", "terms.csv", *options)


def test_mentions_are_written_as_a_table(normalize):
    status, out, _ = normalize("notes.csv")
    assert status == 0
    assert out.splitlines() == [
        "note_id\tstart\tend\ttext\tcode\tlabel\tnegated\tsection\tuncertain\tfamily",
        "a\t9\t15\tfevers\t001\tFever\ttrue\tplan\tfalse\tfalse",
    ]


def test_the_output_files_name_chooses_its_format(normalize, tmp_path):
    for name in ("out.parquet", "out.csv", "out.pubtator"):
        assert normalize("notes.csv", "--learn-from", "labels.pubtator", "-o", name)[0] == 0
    assert pl.read_parquet("out.parquet")["code"].to_list() == ["001", "002"]
    assert pl.read_csv("out.csv", infer_schema=False)["code"].to_list() == ["001", "002"]
    assert "b|t|Tummy ache\nb|a|\nb\t0\t10\tTummy ache\tPresent\t002\n" in (tmp_path / "out.pubtator").read_text()


def test_evaluate_gives_scores_errors_and_the_comparison(normalize):
    result = json.loads(normalize("labels.pubtator", "--evaluate", "--method", "paper", "--disambiguation", "ed")[1])
    assert (result["document"]["precision"], result["document"]["recall"]) == (1, 0.5)
    assert [(error["text"], error["error"]) for error in result["errors"]] == [("tummy ache", "missed")]
    assert [row["method"] for row in result["disambiguation"]["methods"]] == ["ED", "DS", "DS+ED"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--evaluate"], "not a PubTator file"),
        (["--learn-from", "other.pubtator"], "labels no mention with a code of this terminology"),
        (["--cooccurrence", "terms.csv"], "code_a"),
        (["--root", "999"], "999"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_output(normalize, tmp_path, options, message):
    (tmp_path / "other.pubtator").write_text(LABELLED.replace("\t00", "\tX"))
    status, _, error = normalize("notes.csv", *options, "-o", "out.parquet")
    assert (status, message in error, list(tmp_path.glob("*out*"))) == (1, True, [])
