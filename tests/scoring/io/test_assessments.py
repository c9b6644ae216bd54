import pytest

from scoring.errors import InputError
from scoring.io.assessments import read_assessments
from scoring.terminology import Concept, Terminology

SOURCE = Terminology.of([Concept("A1", "Name", tag="Text"), Concept("C1", "Memory"), Concept("G1", "Walking")])


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "assessments.csv").write_text(text)
        return read_assessments(tmp_path / "assessments.csv", SOURCE)

    return read


def test_wide_and_long_tables_give_the_same_answers_without_names(read):
    wide = read("Ward 3\n\nResident ID;Date;A1;c1 Memory;G1;Room\n007;31/01/2026;Smith;01;^;12\n")
    long = read("resident,date,item,answer\n007,2026-01-31,A1,Smith\n007,20260131,C1,01\n007,2026-01-31,g1,^\n")
    assert (
        wide.answers.rows()
        == long.answers.rows()
        == [("007", "2026-01-31", "C1", "01"), ("007", "2026-01-31", "G1", "^")]
    )


def test_a_residents_several_rows_stay_separate_assessments(read):
    answers = read("resident,C1\nann,0\nann,1\nbob,1\nEnd of report,\n").answers
    assert answers["assessment"].to_list() == ["(row 2)", "(row 3)", ""]


def test_every_row_is_accounted_for_and_no_cell_is_quoted(read):
    rows = ["ann,C1,0", "ann,C1,0", "smith,C1,0", "smith,C1,1", ",C1,0", "1.09E+15,C1,0", "smith,smith,1"]
    result = read("\n".join(["resident,item,answer", *rows]))
    assert result.answers.rows() == [("ann", "", "C1", "0")]
    assert result.report.rejected_rows["row"].to_list() == [4, 5, 6, 7, 8]
    assert (result.report.read, result.report.kept) == (7, 1)
    told = result.report.rejected_rows.write_csv() + str(result.report.summary())
    assert "smith" not in told
    assert "1.09" not in told


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smith,0,1\njones,1,1\n", "no “resident” column"),
        ("resident,X1\nsmith,0\n", "no answers to the items"),
        ("resident,C1\n", "no answers to the items"),
        ("resident,C1,C1\nsmith,0,1\n", "two columns for the item C1"),
    ],
)
def test_a_bad_table_gets_a_clear_message_without_a_cell(read, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(text)
    assert "smith" not in str(caught.value)
