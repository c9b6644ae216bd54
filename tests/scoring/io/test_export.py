import csv
import datetime
import io

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.io.export import csv_chunks, guarded, unguarded, workbook

FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", " =1", "＝1"]


def csv_rows(frames):
    return list(csv.reader(io.StringIO(b"".join(csv_chunks(frames)).decode("utf-8-sig"), newline="")))


def test_csv_guards_formulas_in_cells_lists_categories_and_headers():
    frame = pl.DataFrame({"=a": FORMULAS, "b": [[text] for text in FORMULAS], "^c$": FORMULAS})
    header, *rows = csv_rows(frame.with_columns(pl.col("=a").cast(pl.Categorical)))
    assert header == ["'=a", "b", "^c$"]
    assert rows == [[f"'{text}"] * 3 for text in FORMULAS]


def test_csv_leaves_numbers_and_ordinary_text_alone():
    frame = pl.DataFrame({"kappa": [-0.25, float("nan")], "text": ["-", 'a "b",\nc'], "code": ["-1", "001"]})
    assert csv_rows(frame)[1:] == [["-0.25", "-", "-1"], ["", 'a "b",\nc', "001"]]


def test_a_stream_has_one_header_even_when_it_starts_empty():
    frame = pl.DataFrame({"n": [1, 2]})
    assert csv_rows(iter([frame.clear(), frame, frame])) == [["n"], ["1"], ["2"], ["1"], ["2"]]


@given(st.lists(st.text("'=-1 a\t", max_size=4), min_size=20))
def test_unguarding_restores_any_text(texts):
    frame = pl.DataFrame({"text": texts}).select(text=guarded(pl.col("text")))
    assert frame.select(unguarded(pl.col("text"))).to_series().to_list() == texts


def test_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = [*FORMULAS, "001", "1090000000000000123", "<r>a & b</r>", "two\r\nlines"]
    frame = pl.DataFrame({"text": texts}).with_columns(n=-0.5, yes=True, none=None, day=datetime.date(2026, 3, 1))
    sheet = openpyxl.load_workbook(io.BytesIO(workbook({"Data": frame})))["Data"]
    assert list(sheet.values) == [tuple(frame.columns), *((text, -0.5, True, None, "2026-03-01") for text in texts)]
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"]} == {("s", "@")}
    assert sheet["A1"].font.bold


def test_workbook_keeps_control_characters_and_rows_past_the_first_chunk():
    frame = pl.DataFrame({"text": ["bell\x07", "_x0041_", *map(str, range(20_500))]})
    assert pl.read_excel(io.BytesIO(workbook({"Data": frame}))).equals(frame)


def test_sheet_names_are_made_legal_and_distinct():
    empty = pl.DataFrame(schema={"a": pl.String})
    book = openpyxl.load_workbook(io.BytesIO(workbook({"a/b": empty, "A:B": empty, "x" * 40: empty})))
    assert book.sheetnames == ["a b", "A B (2)", "x" * 31]


@pytest.mark.parametrize("column", [["x" * 40_000], range(1_048_576)], ids=["long text", "many rows"])
def test_what_a_sheet_cannot_hold_is_refused_rather_than_cut(column):
    with pytest.raises(InputError, match="Download it as CSV"):
        workbook({"Data": pl.DataFrame({"a": column})})
