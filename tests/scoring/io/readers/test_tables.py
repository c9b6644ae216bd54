import gzip
import io
import json
from dataclasses import asdict
from datetime import date

import polars as pl
import pytest
import xlsxwriter

from scoring.errors import InputError
from scoring.io.cells import parse_dates, parse_numbers
from scoring.io.tables import Column, TableOptions, preview_table, read_table

COLUMNS = [Column("code", ["id"], required=True, identifier=True), Column("label", required=True), Column("remark")]
ROWS = [("001", "Ménière, left"), ("002", 'So-called "gout"')]
CLEAN = 'code,label\n001,"Ménière, left"\n002,"So-called ""gout"""\n'
TABBED = 'code\tlabel\n001\tMénière, left\n002\tSo-called "gout"\n'
RECORDS = [{"code": code, "label": label} for code, label in ROWS]


def cells(path, **options):
    return read_table(path, COLUMNS, TableOptions(**options)).frame.select("code", "label").rows()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TABBED,
        TABBED.replace("\t", ";"),
        "sep=|\n" + TABBED.replace("\t", "|"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        TABBED.encode("utf-16"),
        "Ward list, March\n\n" + CLEAN + ",\n\n",
        CLEAN.replace("code,label", " ID , LABEL"),
        CLEAN.replace(',"', ', "').replace(",label", ", label"),
        CLEAN.replace("002", "code,label\n002"),
        gzip.compress(CLEAN.encode()),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps(RECORDS, indent=1),
        json.dumps({"items": RECORDS}),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, content):
    assert cells(write("table", content)) == ROWS


def test_parquet_numbers_become_text(tmp_path):
    pl.DataFrame({"code": [900000000000207008, 7], "label": ["a", None]}).write_parquet(tmp_path / "t")
    assert cells(tmp_path / "t") == [("900000000000207008", "a"), ("7", "")]


def test_the_sheet_with_the_columns_is_found_and_rows_keep_their_numbers(write, workbook):
    path = write("t.xlsx", workbook(About=[["Read me"]], Codes={1: ["Title"], 3: ["Code", "Label"], 5: [12, "a"]}))
    assert read_table(path, COLUMNS).frame.rows() == [(6, "12", "a", "")]
    assert (preview_table(path, COLUMNS).sheet, preview_table(path, COLUMNS).sheets) == ("Codes", ["About", "Codes"])


def test_a_long_id_is_refused_as_a_number_and_kept_as_text(write, workbook):
    rows = [["code", "label"], [1090000000000123456, "a"], ["1090000000000123450", "b"]]
    table = read_table(write("t.xlsx", workbook(Codes=rows)), COLUMNS)
    assert table.frame["code"].to_list() == ["1090000000000123450"]
    assert table.report.rejected_rows["row"].to_list() == [2]


def test_every_row_is_kept_or_rejected_with_its_number_and_reason(write):
    table = read_table(write("t.csv", "Title\ncode,label\n1.09E+15,a\n\n12E3,b\n7,c,d\n8,e\n"), COLUMNS)
    table = table.reject(pl.col("code") == "8", "Unwanted.")
    (_, first, rounded), (_, second, ragged), third = table.report.rejected_rows.rows()
    assert (first, second, third) == (3, 6, ("t.csv", 7, "Unwanted."))
    assert "spreadsheet" in rounded
    assert "more cells" in ragged
    assert (table.report.read, table.report.kept, table.frame["code"].to_list()) == (4, 1, ["12E3"])


def test_quotes_that_enclose_no_cell_are_text(write):
    path = write("t.tsv", 'code\tlabel\n1\t"Heart attack" NOS\n2\t"open\n3\t5" wide\n')
    assert cells(path) == [("1", '"Heart attack" NOS'), ("2", '"open'), ("3", '5" wide')]


def test_the_preview_shows_the_problem_that_a_choice_of_columns_mends(write):
    path = write("t.csv", "Nr,Bezeichnung\n1,Niere\n")
    preview = preview_table(path, COLUMNS)
    assert (preview.header, preview.rows) == (["Nr", "Bezeichnung"], [["1", "Niere"]])
    assert "“code”" in preview.problem
    options = json.loads(json.dumps(asdict(TableOptions({"code": "Nr", "label": "Bezeichnung"}))))
    assert cells(path, **options) == [("1", "Niere")]


def test_a_named_encoding_is_used(write):
    assert cells(write("t.csv", "code,label\n1,почка\n".encode("koi8-r")), encoding="koi8-r") == [("1", "почка")]


def test_an_accent_far_down_a_file_settles_its_encoding(write):
    content = "code,label\n" + f"1,{'a' * 500}\n" * 3_000 + "2,café\n"
    assert cells(write("t.csv", content.encode("cp1252")))[-1] == ("2", "café")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("code,colour\n1,red\n", "no “label” column"),
        ("code,label,Label\n1,a,b\n", "two columns"),
        ('code,label\n1,"never\nclosed\n', "Row 2 .* cut short"),
        ('code,label\n1,a\n2,"never closed', "Row 3 .* cut short"),
        ("code,label\n" + "1,a\n" * 30 + "2", "cut short"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"PAR1 and no more", "Parquet"),
        ('[{"code": "1"', "cut short"),
        (b"%PDF-1.7\n", "not text"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(write, content, cause):
    with pytest.raises(InputError, match=cause):
        cells(write("t.csv", content))


@pytest.mark.parametrize(
    ("written", "meant"),
    [(["1,200", "3.5"], [1200, 3.5]), (["1.200", "3,5"], [1200, 3.5]), (["1 200", "n/a", "inf"], [1200, None, None])],
)
def test_a_column_of_numbers_is_read_one_way(written, meant):
    assert parse_numbers(pl.Series(written)).to_list() == meant


def test_dates_in_any_spelling():
    spellings = ["2024-03-05", "2024/3/5 14:00", "2024-03-05T23:30:00-05:00", "20240305", "5.3.24", "05/03/2024"]
    spellings += ["5-Mar-24", "March 5th, 2024", "Tue, 5 March 2024 9:00 AM", "45356"]
    assert set(parse_dates(pl.Series(spellings), "dmy")) == {date(2024, 3, 5)}
    assert parse_dates(pl.Series(["31/02/2024", "soon"]), "dmy").null_count() == 2


def test_leading_zeros_that_are_only_a_number_format_are_kept(read):
    shown = [(7, "000", "007"), (1.1, "000.00", "001.10"), (12345, "000", "12345"), (218, '"HP:"0000000', "HP:0000218")]
    shown += [(20304, r"000\-00\-0", "020-30-4"), (1.25, "00.0", "1.25"), (9, "0.00", "9")]
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        book.add_worksheet("Cover").write("A1", "Codes")
        sheet = book.add_worksheet("Codes")
        sheet.write_blank("A1", None, book.add_format({"bold": True}))
        sheet.write_row("C3", ["label", "code"])
        for row, (number, number_format, text) in enumerate(shown, start=3):
            sheet.write(row, 2, f"Is {text}")
            sheet.write(row, 3, number, book.add_format({"num_format": number_format}))
    concepts = read("a.xlsx", data.getvalue())[0].concepts
    assert concepts.select("code", "label").rows() == sorted((text, f"Is {text}") for _, _, text in shown)


def test_leading_zeros_in_an_opendocument_sheet_are_kept(read, zipped):
    def cell(shown, kind='"string"'):
        return f"<table:table-cell office:value-type={kind}><text:p>{shown}</text:p></table:table-cell>"

    rows = [cell("code") + cell("label"), cell("007", '"float" office:value="7"') + cell("Gout")]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>',
    }
    assert read("a.ods", zipped(parts))[0].codes == ["007"]


def test_rejected_rows_come_with_their_cells(read, zipped, workbook):
    files = {
        "a.csv": "Codes\ncode,label,row,*\n1,Gout,x,y\n1,Pox,z,\n2,Flu,too,many,cells\n",
        "b.xlsx": workbook(Codes=[["label", "code"], ["Lost", ""]]),
    }
    rejected = read("t.zip", zipped(files))[1].rejected_with_cells().drop("reason")
    assert rejected.columns == ["file", "row", "code", "label", "row (3)", "*", "column 5"]
    assert rejected.rows() == [
        ("a.csv", 4, "1", "Pox", "z", "", None),
        ("a.csv", 5, "2", "Flu", "too", "many", "cells"),
        ("b.xlsx", 2, "", "Lost", None, None, None),
    ]


def test_utf_8_with_rare_characters_is_not_taken_for_another_encoding(read):
    text = "itm_id,itm_shrt_label,itm_sect_label,itm_grp_cd,itm_type_cd\nF0400A,赶够锋拜赶够锋拜赶,F,Asmt,Code\n"
    text += 'C0700,"Memory, OK",C,Asmt,Code\nD0300,Score é,D,Asmt,Number\n'
    assert read("a.csv", text)[0]["D0300"].label == "Score é"
