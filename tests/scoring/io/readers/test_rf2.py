import numpy as np
import pytest

from benchmarks.synthetic_rf2 import write_release
from scoring.errors import InputError
from scoring.io.terminologies import preview_terminology, read_terminology
from scoring.terminology.sctid import is_sctid, with_check_digit

ROOT, TUMOUR, KIDNEY, OLD, SITE, LOCAL = "138875005", "1000001", "1001002", "1002009", "1003004", "11234567108"
FULL, SYNONYM, IS_A = "900000000000003001", "900000000000013009", "116680003"
US, GB, PREFERRED, SAME_AS = "900000000000509007", "900000000000508004", "900000000000548007", "900000000000527005"
HEADERS = {
    "sct2_Concept_": "",
    "sct2_Description_": "conceptId,languageCode,typeId,term",
    "sct2_TextDefinition_": "conceptId,languageCode,typeId,term",
    "sct2_Relationship_": "sourceId,destinationId,typeId,characteristicTypeId,modifierId",
    "sct2_StatedRelationship_": "sourceId,destinationId,typeId,characteristicTypeId,modifierId",
    "der2_cRefset_Language": "refsetId,referencedComponentId,acceptabilityId",
    "der2_cRefset_Association": "refsetId,referencedComponentId,targetComponentId",
}
EDITION = {
    "sct2_Concept_": [f"{code},2020,1" for code in (ROOT, TUMOUR, KIDNEY, OLD, SITE)] + [f"{OLD},2021,0"],
    "sct2_Description_": [
        f"1,2020,1,{TUMOUR},en,{FULL},Neoplasm (disorder)",
        f"2,2020,1,{TUMOUR},en,{SYNONYM},Tumour",
        f"3,2020,1,{TUMOUR},en,{SYNONYM},Tumor",
        f"4,2021,0,{TUMOUR},en,{SYNONYM},Growth",
        f"4,2020,1,{TUMOUR},en,{SYNONYM},Growth",
        f'5,2020,1,{TUMOUR},en,{SYNONYM},"Lump',
        f"6,2020,1,{TUMOUR},sv,{SYNONYM},tumör",
        f"7,2020,1,{KIDNEY},en,{FULL},Kidney (body structure)",
        f"8,2020,1,{SITE},en,{FULL},Finding site (attribute)",
    ],
    "sct2_TextDefinition_": [f"9,2020,1,{TUMOUR},en,1,New growth."],
    "sct2_Relationship_": [f"1,2020,1,{TUMOUR},{ROOT},{IS_A},1,1", f"2,2020,1,{TUMOUR},{KIDNEY},{SITE},1,1"],
    "sct2_StatedRelationship_": [f"3,2020,1,{TUMOUR},{SITE},{IS_A},1,1", f"4,2020,1,{KIDNEY},{ROOT},{IS_A},1,1"],
    "der2_cRefset_Language": [f"a,2020,1,{US},3,{PREFERRED}", f"b,2020,1,{GB},2,{PREFERRED}"],
    "der2_cRefset_Association": [f"c,2021,1,{SAME_AS},{OLD},{TUMOUR}"],
}
EXTENSION = {
    "sct2_Concept_": [f"{LOCAL},2022,1"],
    "sct2_Description_": [f"20,2022,1,{LOCAL},en,{FULL},Local tumor (disorder)"],
    "sct2_Relationship_": [f"21,2022,1,{LOCAL},{TUMOUR},{IS_A},1,1"],
}


def files(rows, release="Full_INT_20210731"):
    return {
        f"{kind}{release}.txt": "\r\n".join(
            [f"id,effectiveTime,active,{HEADERS[kind]}".strip(","), *lines, ""]
        ).replace(",", "\t")
        for kind, lines in rows.items()
    }


def test_a_full_release_is_read_at_its_latest_state(read, zipped, links):
    terminology, report = read("r.zip", zipped(files(EDITION)))
    tumour = terminology[TUMOUR]
    assert (tumour.label, tumour.preferred, tumour.synonyms) == ("Tumor", ["Neoplasm (disorder)"], ["Tumour", '"Lump'])
    assert (tumour.tag, tumour.group, tumour.definitions) == ("disorder", "DISO", ["New growth."])
    assert (terminology[OLD].active, terminology[OLD].label) == (False, OLD)
    assert links(terminology) == {
        (TUMOUR, "is a", ROOT),
        (TUMOUR, "finding site", KIDNEY),
        (KIDNEY, "is a", ROOT),
        (OLD, "same as", TUMOUR),
    }
    assert (terminology.info.system, terminology.info.version) == ("http://snomed.info/sct", "20210731")
    assert (report.read, report.kept, report.rejected) == (sum(map(len, EDITION.values())), 18, 0)


@pytest.mark.parametrize(("language", "label"), [("en-GB", "Tumour"), (GB, "Tumour"), ("sv", "tumör")])
def test_the_language_chooses_the_label(read, zipped, language, label):
    terminology, _ = read("r.zip", zipped(files(EDITION)), language=language)
    assert (terminology[TUMOUR].label, terminology[TUMOUR].tag, terminology[KIDNEY].label) == (
        label,
        "disorder",
        "Kidney",
    )


def test_an_extension_needs_its_base(write, zipped, links):
    base, extension = (
        write("a.zip", zipped(files(EDITION))),
        write("b.zip", zipped(files(EXTENSION, "Snapshot_XX_20220101"))),
    )
    with pytest.raises(InputError, match="extension without its base"):
        read_terminology(extension)
    assert (LOCAL, "is a", TUMOUR) in links(read_terminology([base, extension])[0])


def test_damaged_rows_are_rejected_by_number(read, zipped):
    rows = ["1.09E+15,2020,1", "1091234567891230,2020,1", "", "1004005,2020", "1005006,2020,1,extra"]
    _, report = read("r.zip", zipped(files(EDITION | {"sct2_Concept_": EDITION["sct2_Concept_"] + rows})))
    assert [(row, "spreadsheet" in reason) for _, row, reason in report.rejected_rows.rows()] == [
        (8, True),
        (9, True),
        (11, False),
        (12, False),
    ]


def test_a_delta_or_a_file_cut_short_is_refused(read, zipped):
    with pytest.raises(InputError, match="Delta"):
        read("r.zip", zipped(files(EDITION, "Delta_INT_20210731")))
    with pytest.raises(InputError, match="cut short"):
        read(
            "r.zip",
            zipped({name: text[:-30] if "Description" in name else text for name, text in files(EDITION).items()}),
        )


def test_check_digits_agree_with_published_ids():
    published = np.array([138875005, 116680003, 22166009, 900000000000207008])
    assert (with_check_digit(published // 10) == published).all()
    assert is_sctid(published).all()
    assert not is_sctid(published + 1).any()


def test_the_generated_release_repeats_and_reads_cleanly(tmp_path):
    for name in "ab":
        write_release(tmp_path / name, size=2_000, seed=1)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    terminology, report = read_terminology(tmp_path / "a")
    assert (terminology.scope([ROOT]).sum(), report.rejected, report.warnings) == (2_000, 0, [])


def test_the_larger_of_two_reference_sets_of_a_language_gives_the_label(read, zipped):
    names = [f"30,2020,1,{TUMOUR},nl,{SYNONYM},knobbel", f"31,2020,1,{TUMOUR},nl,{SYNONYM},tumor"]
    members = [f"p,2020,1,77,30,{PREFERRED}", f"q,2020,1,88,31,{PREFERRED}", f"r,2020,1,88,32,{PREFERRED}"]
    dutch = files({"sct2_Description_": names, "der2_cRefset_Language": members}, "Snapshot_NL_20220101")
    assert read("r.zip", zipped(files(EDITION) | dutch), language="nl")[0][TUMOUR].label == "tumor"


def test_a_rejected_row_has_its_cells_and_the_preview_has_names(read, write, zipped):
    release = zipped(files(EDITION | {"sct2_TextDefinition_": ["9,2020,1,1.2E+15,en,1,Stray."]}))
    assert read("r.zip", release)[1].rejected_with_cells().select("row", "term").rows() == [(2, "Stray.")]
    assert preview_terminology(write("r.zip", release)).rows[0] == [TUMOUR, "Neoplasm (disorder)"]
