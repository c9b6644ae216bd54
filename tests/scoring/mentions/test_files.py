import gzip
import zipfile

import polars as pl
import pytest

from scoring.errors import InputError
from scoring.io.cooccurrence import preview_cooccurrence, read_cooccurrence
from scoring.io.mentions import pubtator_chunks, write_pubtator
from scoring.io.notes import read_notes
from scoring.io.pubtator import read_pubtator_labels
from scoring.io.report import Report
from scoring.terminology import Concept, Terminology

TERMINOLOGY = Terminology.of([Concept("C01", "One"), Concept("007", "Two", xrefs=["UMLS:C02"])])
MRCOC = "C01|A1|C02|A2|MED|L|3|AN=1||\nC01|A1|C02|A2|MBD|L|2|||\nC01|A1|||MED|LQ|9|||\nC01|A1|C99|A9|MED|L|1|||\n"


@pytest.mark.parametrize(
    "content",
    [
        MRCOC,
        "DUI1|CUI1|DUI2|CUI2|Freq|StarFreq(COF)|Year\nD1|C01|D2|C02|4|0|2001\nD1|C01|D2|C02|1|0|2002\n",
        "D1|C01|D2|C02|5|0|2001|MED\n",
        "code_a,code_b,count\nC01,007,5\n007,C01,0\n",
        "Pairs seen in 2020\n\nCode A;Code B;Frequency\nc01;007;5,0\n",
        "code_a\tcode_b\n" + "C01\t007\n" * 5,
    ],
)
def test_cooccurrence_is_read_from_medline_files_and_tables(tmp_path, content):
    (path := tmp_path / "pairs.txt.gz").write_bytes(gzip.compress(content.encode()))
    assert read_cooccurrence(path, TERMINOLOGY).rows() == [("C01", "007", 5)]
    assert preview_cooccurrence(path).problem == ""


def test_mrcoc_is_picked_out_of_a_release(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "umls.zip", "w") as archive:
        archive.writestr("META/MRCONSO.RRF", "other")
        archive.writestr("META/MRCOC.RRF", MRCOC)
    assert read_cooccurrence(path, TERMINOLOGY, report=(report := Report())).height == 1
    assert (report.read, report.kept, len(report.warnings)) == (4, 2, 1)


def test_a_bad_count_is_reported_and_a_file_for_another_terminology_refused(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("code_a,code_b,count\nC01,007,many\nC01,007,2\n")
    assert read_cooccurrence(path, TERMINOLOGY, report=(report := Report()))["count"].to_list() == [2]
    assert report.rejected_rows["row"].to_list() == [2]
    path.write_text("code_a,code_b\nx,y\n")
    with pytest.raises(InputError, match="no pair of codes"):
        read_cooccurrence(path, TERMINOLOGY)


def test_pubtator_reads_back_with_its_offsets_intact(tmp_path, as_notes, find):
    texts = ("😀 No fever.\r\nMild\tedema", "Nothing.", "Cough", "Rash")
    notes, found = as_notes(*texts), find(*texts)
    (path := tmp_path / "out.pubtator").write_bytes(
        b"".join(pubtator_chunks(notes.iter_slices(3), found.iter_slices(1)))
    )

    assert path.read_text(encoding="utf-8") == write_pubtator(notes, found)
    labels, columns = read_pubtator_labels(path), ["note_id", "start", "end", "code", "negated"]
    assert labels.select(columns).rows() == found.select(columns).rows()
    written = dict(read_notes(path).collect().select("note_id", "text").rows())
    assert [written[note][start:end] for note, start, end, *_ in labels.rows()] == ["fever", "edema", "Cough", "Rash"]


def test_pubtator_refuses_an_id_that_it_cannot_hold(find):
    with pytest.raises(InputError, match="note id"):
        write_pubtator(pl.DataFrame({"note_id": ["a|b"], "text": [""]}), find(""))
