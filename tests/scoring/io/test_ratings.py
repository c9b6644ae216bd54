import pytest

from scoring.errors import InputError
from scoring.io.ratings import read_pair_ratings, read_ratings, read_scores


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return save


def answers(table):
    return table.ratings.sort("pair", "rater").select("pair", "answer").rows()


@pytest.mark.parametrize(
    "text",
    [
        "rater_1,rater_2\nyes,maybe\nno,\n",
        "Kidney study\n\nRater 1;rater B;rater_1_comment\nY; Maybe ;odd\n\nNO;n/a;\n",
        "code_a,code_b,rater,answer\n01,2,ann,YES\n2,01,bo,m\n1,2,Ann,n\n",
        "Item,Annotator,Rating\nx,ann,true\nx,bo,unsure\ny,ann,False\nx,ann,yes\n",
        "pair,rater,answer,rated_at\nx,a,yes,2024-01-02 09:00:00\nx,a,no,2024-01-02T09:30:00+01:00\n"
        "x,b,maybe,2024-01-02T09:00:00.5Z\ny,a,no,2024-01-02T09:00:00\n",
    ],
)
def test_layouts_and_spellings_read_the_same(saved, text):
    assert answers(read_ratings(saved(text))) == [(0, "yes"), (0, "maybe"), (1, "no")]


def test_a_rater_is_one_person_however_the_name_is_typed(saved):
    table = read_ratings(saved("item,rater,answer\n1,Zoë Li,yes\n2,zoe\u0308  li.,No.\n"))
    assert table.ratings.select("rater", "answer").rows() == [("Zoë Li", "yes"), ("Zoë Li", "no")]


def test_a_number_is_one_answer_however_it_is_written(saved):
    table = read_ratings(saved("rater_a;rater_b;rater_c\n1;1.0;1,00\n10;10.0;0,5\n"))
    assert table.ratings["answer"].to_list() == ["1", "1", "1", "10", "10", "0.5"]


def test_a_study_import_merges_a_repeated_pair_and_reads_ones_and_zeros(saved):
    table = read_pair_ratings(saved("code_a,code_b,rater_1,rater_2,ruling\n007,B,1,,\nB,007,,0,1\n"))
    assert table.pairs.select("code_a", "code_b", "ruling", "pool").rows() == [("007", "B", "yes", "main")]
    assert answers(table) == [(0, "yes"), (0, "no")]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_ratings, "a,b\n1,2\n", "rater_1, rater_2"),
        (read_ratings, "rater_1,rater_2\n", "no answers"),
        (read_ratings, "rater,answer\nann,yes\n", "what was rated"),
        (read_ratings, "item,rater,answer\nx,,yes\n", "row 2: the rater is missing"),
        (read_ratings, "item,rater,answer\nx,ann,yes\nx,ann,no\n", "row 3: ann gave this pair another answer"),
        (read_ratings, "rater_1,rater_2\nyes,no\nyse,no\n", "row 3: the answer is “yse”"),
        (read_ratings, "rater_1,rater_2\nyes,1\nno,0\nyes,1\nno,0\n", "row 2: the answer is “1”"),
        (read_ratings, "code_a,code_b,rater,answer\n1.09E+15,2,ann,yes\n", "row 2: .*spreadsheet"),
        (read_ratings, "rater_1,rater_2\n1,2\ninf,1\n", "row 3: the answer is “inf”"),
        (read_pair_ratings, "rater_1,rater_2\nyes,no\n", "code_a"),
        (read_pair_ratings, "code_a,code_b,rater_1\nA,B,3\n", "must be yes, no or maybe"),
        (read_scores, "code_a,code_b,label_a\nA,B,3\n", "no scores"),
        (read_scores, "code_a,code_b,score\nA,B,1\nA,C,2\nA,D,high\n", "row 4: its score is “high”"),
        (read_scores, "code_a,code_b,score\nA,B,1\nB,A,2\n", "row 3: B and A have other scores"),
    ],
)
def test_a_bad_table_names_the_cause(saved, read, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_columns_of_numbers_are_measures(saved):
    table = read_scores(saved("code_a;code_b;similar;Score;cdist;why\nA;B;1;0,5;;x\nA;C;2;0,25;3;y\nB;A;3;0,5;NA;z\n"))
    assert table.frame.select(table.measures).to_dict(as_series=False) == {"score": [0.5, 0.25], "cdist": [None, 3]}


@pytest.mark.parametrize(
    "time",
    ["14/03/2025 13:02", "3/14/2025 1:02 PM", "14.03.2025 13:02:00", "14 Mar 2025 13:02", "2025-03-14T14:02:00+01:00"],
)
def test_times_are_read_as_spreadsheets_write_them(saved, time):
    table = read_ratings(saved(f"item,rater,answer,rated_at\nx,a,yes,{time}\n"))
    assert table.ratings["rated_at"].item().isoformat() == "2025-03-14T13:02:00+00:00"


def test_a_day_that_could_be_a_month_is_not_guessed(saved):
    table = read_ratings(saved("item,rater,answer,rated_at\nx,a,yes,01/02/2025 13:02\n"))
    assert "rated_at" not in table.ratings.columns
    assert "unclear" in table.report.warnings[0]


def test_sides_follow_the_pair_and_an_unclear_flag_is_left_out(tmp_path):
    rows = ["code_a,code_b,rater,answer,flagged,seconds,swapped", "1,2,A,yes,2,3.5,TRUE", "2,1,B,no,oops,-1,true"]
    (tmp_path / "r.csv").write_text("\n".join(rows))
    read = read_pair_ratings(tmp_path / "r.csv")
    assert read.ratings.select("flagged", "seconds", "swapped").rows() == [("2", 3.5, True), ("", None, False)]
    assert "flagged, seconds" in read.report.warnings[0]
