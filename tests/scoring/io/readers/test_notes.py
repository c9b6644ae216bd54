import lzma
import tarfile
from datetime import date

import pytest

from scoring.corpus import NOTE_SCHEMA
from scoring.errors import InputError
from scoring.io.notes import NoteOptions, preview_notes, read_notes
from scoring.io.pubtator import read_pubtator_labels

PUBTATOR = "7|t|Gout.\n7|a|No fever 😀 or rash.\n7\t20\t24\trash\tNegated\tD1|D2\n\n8|t|Cough\n8|a|\n"


def test_every_note_is_kept_as_it_was_written(write):
    header = "ROW_ID,SUBJECT_ID,CHARTDATE,CATEGORY,TEXT\n"
    content = header + '1,007,2024-03-05,Echo," a\r\nb "\n1,8,,Nursing," a\r\nb "\n3,8,,Echo," "\n'
    notes = read_notes(write("n.csv", content))
    frame = notes.collect()
    assert frame.schema == NOTE_SCHEMA
    assert frame.rows() == [
        ("1", " a\r\nb ", "007", date(2024, 3, 5), "Echo"),
        ("1#2", " a\r\nb ", "8", None, "Nursing"),
    ]
    assert notes.report.rejected_rows.rows() == [("n.csv", 4, "The note is empty.")]
    assert notes.collect().equals(frame)
    assert notes.report.read == 3


def test_a_large_file_comes_in_several_frames_with_progress(write):
    shares = []
    path = write("n.csv", "text\n" + f"{'word, ' * 2_000}end\n" * 1_000)
    frames = list(read_notes(path, progress=lambda stage, done=None: shares.append(done)))
    assert len(frames) > 1
    assert [text for frame in frames for text in frame["text"]] == [f"{'word, ' * 2_000}end"] * 1_000
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_later_date_settles_the_order_of_day_and_month(write):
    notes = read_notes(write("n.csv", "date,text\n01/02/2024,a\n01/25/2024,b\nsoon,c\n"))
    assert notes.collect()["date"].to_list() == [date(2024, 1, 2), date(2024, 1, 25), None]
    assert "row 4" in notes.report.warnings[0]


def test_ambiguous_dates_are_never_guessed(write):
    path = write("n.csv", "date,text\n01/02/2024,a\n")
    with pytest.raises(InputError, match=r"row 2 .* day first"):
        read_notes(path).collect()
    assert "day first" in preview_notes(path).problem
    assert read_notes(path, NoteOptions(date_order="dmy")).collect()["date"][0] == date(2024, 2, 1)


def test_a_zip_of_text_files(write, zipped):
    files = {
        "a/1.txt": "Report\nGout.",
        "b/1.txt": "café".encode("cp1252"),
        "b/2.txt": "",
        "scan.pdf": "%PDF-",
        "__MACOSX/._1.txt": "x",
    }
    notes = read_notes(write("n.zip", zipped(files)))
    assert notes.collect().select("note_id", "text").rows() == [("a/1", "Report\nGout."), ("b/1", "café")]
    assert notes.report.rejected_rows["file"].to_list() == ["b/2.txt", "scan.pdf"]


@pytest.mark.parametrize(
    ("content", "texts"), [("Report\nGout, left.\n", ["Report\nGout, left.\n"]), ("id\ttext\n1\ta\n2\tb\n", ["a", "b"])]
)
def test_a_lone_text_file_is_a_note_unless_it_has_a_header(write, content, texts):
    assert read_notes(write("n.txt", content)).collect()["text"].to_list() == texts


def test_json_lines_with_a_broken_line(write):
    notes = read_notes(
        write("n.jsonl", '{"id": 1, "text": "a", "meta": {"patient": "p"}}\n{"id": 2, "text": "secret\n')
    )
    assert notes.collect().select("note_id", "patient").rows() == [("1", "p")]
    assert notes.report.rejected_rows.rows() == [("n.jsonl", 2, "It is not a whole JSON object.")]


def test_pubtator_offsets_point_into_the_text(write):
    path = write("n.txt", PUBTATOR)
    texts = dict(read_notes(path).collect().select("note_id", "text").rows())
    labels = read_pubtator_labels(path)
    assert list(texts) == ["7", "8"]
    assert [(texts[i][start:end], code, negated) for i, start, end, _, _, code, negated in labels.rows()] == [
        ("rash", "D1", True),
        ("rash", "D2", True),
    ]


@pytest.mark.parametrize("content", ["1,secret pain\n2,more secrets\n", "id,secret pain\n", 'id,text\n1,"secret\nx'])
def test_no_message_quotes_a_note(write, content):
    with pytest.raises(InputError) as refusal:
        read_notes(write("n.csv", content)).collect()
    assert "secret" not in str(refusal.value)


def test_mtsamples(reference_data):
    notes = read_notes(reference_data / "notes" / "mtsamples.csv.gz")
    assert notes.collect()["text"].n_unique() == 2_357
    assert (notes.report.read, notes.report.rejected) == (4_999, 33)


def test_a_cover_sheet_headed_notes_is_not_taken_for_the_notes(write, workbook):
    cover = [["Notes"], ["Exported on Monday"]]
    letters = [["Clinic letters"], [], ["Letter No", "MRN", "Letter Text"], ["L1", "7", "Gout."]]
    notes = read_notes(write("n.xlsx", workbook(About=cover, Letters=letters))).collect()
    assert notes.select("note_id", "patient", "text").rows() == [("L1", "7", "Gout.")]

    unknown = [["MRN", "Date", "Dictation"], ["7", "2024-03-05", "Gout."]]
    preview = preview_notes(write("m.xlsx", workbook(About=cover, Letters=unknown)))
    assert (preview.sheet, "no “text” column" in preview.problem) == ("Letters", True)


def test_another_kind_of_archive_is_named_as_that(write, tmp_path):
    with tarfile.open(tmp_path / "notes.tgz", "w:gz") as archive:
        archive.add(write("a.txt", "Gout."), "a.txt")
    for path in (tmp_path / "notes.tgz", write("notes.csv.xz", lzma.compress(b"text\nGout."))):
        with pytest.raises(InputError, match="Unpack it, or make it a zip"):
            read_notes(path)
