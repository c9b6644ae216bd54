"""The Minimum Data Set 3.0: the CMS item master, its answers and its Questionnaire, joined by item id."""

import re

import polars as pl

from scoring.errors import InputError
from scoring.io.columns import header_key
from scoring.io.sources import Source
from scoring.io.tables import Column, TableFile, TableOptions, open_table
from scoring.io.terminologies import fhir
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading
from scoring.io.terminologies.fhir_resources import resource_types, resources
from scoring.io.terminologies.identity import known
from scoring.io.terminologies.table import has_columns

COLUMNS = (
    Column("code", ["itm_id"], required=True),
    Column("label", ["itm_shrt_label"], required=True),
    Column("section", ["itm_sect_label"]),
    Column("group", ["itm_grp_cd"]),
    Column("type", ["itm_type_cd"]),
    Column("wording", ["itm_txt"]),
    Column("loinc", ["itm_loinc_id"]),
)
_ANSWER_COLUMNS = (
    Column("itm_id", required=True),
    Column("val_id", required=True),
    Column("val_txt", required=True),
    Column("val_srt_id"),
)
_VERSION_ITEM, _VERSION = "ITM_SET_VRSN_CD", r"\d\.\d\d(?:\.\d+)?"  # the item whose answers are the item set's versions
_KEYWORDS = {
    word.lower(): word
    for word in ("Asmt", "Calc", "Checklist", "Code", "Control", "Date", "Filler", "ICD", "Number", "Text")
}
_SECTIONS = {
    "A": "Identification Information",
    "B": "Hearing, Speech, and Vision",
    "C": "Cognitive Patterns",
    "D": "Mood",
    "E": "Behavior",
    "F": "Preferences for Customary Routine and Activities",
    "G": "Functional Status",
    "GG": "Functional Abilities and Goals",
    "H": "Bladder and Bowel",
    "I": "Active Diagnoses",
    "J": "Health Conditions",
    "K": "Swallowing/Nutritional Status",
    "L": "Oral/Dental Status",
    "M": "Skin Conditions",
    "N": "Medications",
    "O": "Special Treatments, Procedures, and Programs",
    "P": "Restraints and Alarms",
    "Q": "Participation in Assessment and Goal Setting",
    "R": "Health-Related Social Needs",
    "S": "State-Defined Items",
    "V": "Care Area Assessment Summary",
    "X": "Correction Request",
    "Z": "Assessment Administration",
}


def recognises(source: Source) -> bool:
    return _is_master(source) or has_columns(source, "itm_id", "val_txt")


def accompanies(source: Source) -> bool:
    return "Questionnaire" in resource_types(source)


def _is_master(source: Source) -> bool:
    return any(has_columns(source, "itm_id", other) for other in ("itm_shrt_label", "itm_sect_label"))


def masters(reading: Reading) -> list[TableFile]:
    named = [source for source in reading.sources if _is_master(source)]
    if not named and reading.options.format != "mds":
        raise InputError(f"{reading.sources[0].name} holds the MDS answers only. Import it together with itm_mstr.")
    return [open_table(source, COLUMNS, reading.options) for source in named or reading.sources[:1]]


def read(reading: Reading) -> Draft:
    collector = Collector(reading)
    files = masters(reading)
    versions = []
    for file in files:
        for row in file.read(reading.report).frame.iter_rows(named=True):
            collector.take(_item(row), file.source.name, row["row"], counted=True)
            if row["code"] == _VERSION_ITEM:  # its change note reads "Added new valid value [1.20]"
                versions += re.findall(rf"\[({_VERSION})\]", " ".join(map(str, row.values())))
    for source in reading.sources:
        if accompanies(source):
            for questionnaire in resources(source):
                _add_wording(reading, list(fhir.questions(questionnaire, reading)), collector.entries)
                versions.append(questionnaire["version"].text)
    for source in reading.sources:
        if has_columns(source, "itm_id", "val_txt"):
            _add_answers(reading, source, collector.entries)
    if item := collector.entries.get(_VERSION_ITEM):
        versions += [key for field, key, _ in item.values if field == "answers" and re.fullmatch(_VERSION, key)]
    return collector.draft(known("MDS", "mds", max(versions, default="")))


def _item(row: dict[str, str]) -> Entry:
    letter = _keyword(row["section"])
    letter = letter.upper() if letter.upper() in _SECTIONS else letter
    section = f"{letter}: {_SECTIONS[letter]}" if letter in _SECTIONS else letter
    entry = Entry(
        row["code"], row["label"], {"tag": _keyword(row["type"]), "section": section, "wording": row["wording"]}
    )
    entry.add("properties", _keyword(row["group"]), key="group")
    entry.add("properties", letter, key="section")
    entry.add("xrefs", row["loinc"] and f"LOINC:{row['loinc']}")
    return entry


def _keyword(cell: str) -> str:
    """As CMS spells it, since the items that a map covers are chosen by type and group."""
    return _KEYWORDS.get(header_key(cell), cell)


def _add_wording(reading: Reading, questions: list[Entry], items: dict[str, Entry]) -> None:
    used = set()
    for question in questions:
        wording = str(question.scalars["wording"])
        if item := items.get(question.code):
            item.scalars["wording"] = wording
            item.values += [value for value in question.values if value[0] in {"xrefs", "answers"}]
            used.add(question.code)
            continue
        # A checklist is one question whose answers are items: C0900A is answer A to C0900, and I0100 is one to I0000.
        for field, key, answer in question.values:
            if field == "answers" and (item := items.get(key) or items.get(question.code + key)):
                item.scalars["wording"] = fhir.as_one_question(wording, answer)
                used.add(question.code)
    reading.report.read += len(questions)
    reading.report.count_skipped(len(questions) - len(used), "headings and questions that the item master lacks")


def _add_answers(reading: Reading, source: Source, items: dict[str, Entry]) -> None:
    table = open_table(source, _ANSWER_COLUMNS, TableOptions(encoding=reading.options.encoding)).read(reading.report)
    table = table.reject(
        ~pl.col("itm_id").is_in(list(items)), pl.format("The item {} is not in the item master.", "itm_id")
    )
    answers = table.frame.sort(pl.col("val_srt_id").cast(pl.Float64, strict=False), maintain_order=True)
    for code in answers["itm_id"].unique():  # these replace the Questionnaire's, which leave out the special values
        items[code].values = [value for value in items[code].values if value[0] != "answers"]
    for code, key, text in answers.select("itm_id", "val_id", "val_txt").rows():
        items[code].add("answers", text, key=key)
