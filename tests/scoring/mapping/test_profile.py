import polars as pl
import pytest

from scoring.errors import InputError
from scoring.io.export import workbook
from scoring.mapping.answers import Finding, Rule, answer_scales, check_rules
from scoring.mapping.links import Link, Perspective, Relation, Status
from scoring.mapping.profile import build_profiles
from scoring.terminology import Concept, Terminology


def item(code, answers):
    return Concept(code, f"Item {code}", answers=[{"code": key, "text": text} for key, text in answers.items()])


RISING = {"0": "Needs nobody", "1": "Needs watching", "4": "Needs two helpers", "-": "Not assessed"}
FALLING = {"06": "Alone", "04": "Watched", "01": "Helped throughout", "07": "Resident refused"}
SCORE = {"00": "Minimum value", "15": "Maximum value", "99": "Unable to complete interview"}
SOURCE = Terminology.of(
    [
        *(item(code, RISING) for code in ("G1", "G3", "G4", "G5", "G6")),
        item("G2", RISING | {"^": "Blank (skip pattern)"}),
        *(item(code, FALLING) for code in ("GG1", "GG2")),
        *(item(code, SCORE) for code in ("C1", "C2")),
        item("T1", {}),
    ]
)
SCALES = answer_scales(SOURCE, SOURCE.codes)
KEY = {code: scale.key for scale in SCALES for code in scale.items}
RULES = [
    Rule("0", Finding.NO_PROBLEM, scale=KEY["G1"]),
    Rule("1", Finding.PROBLEM, 1, scale=KEY["G1"]),
    Rule("4", Finding.PROBLEM, 4, scale=KEY["G1"]),
    Rule("1", Finding.NO_PROBLEM, item="G2"),
    Rule("06", Finding.NO_PROBLEM, scale=KEY["GG1"]),
    Rule("01", Finding.PROBLEM, scale=KEY["GG1"]),
    Rule("0", Finding.PROBLEM, 3, scale=KEY["C1"], up_to="7"),
    Rule("13", Finding.NO_PROBLEM, scale=KEY["C1"], up_to="15"),
]


def link(code, category, perspective=Perspective.PERFORMANCE, **fields):
    return Link(code, category, Relation.BROADER, perspective=perspective, **fields)


LINKS = [
    link("G1", "d450"),
    link("G2", "d550"),
    link("GG1", "d450"),
    link("GG2", "d450", Perspective.GOAL),
    link("C1", "b144", Perspective.CAPACITY),
    link("G3", "d510", None),
    link("G4", "d520", status=Status.PROPOSED),
    Link("G5"),
    link("G6", "d530"),
    link("T1", "d540"),
]


def profiles(rules=RULES, **residents):
    rows = [(name, "", code, cell) for name, cells in residents.items() for code, cell in cells.items()]
    answers = pl.DataFrame(rows, schema=["resident", "assessment", "item", "answer"], orient="row")
    return build_profiles(answers, LINKS, SOURCE, rules)


def test_items_share_a_scale_whatever_their_skips_but_numbers_share_none():
    assert [scale.items for scale in SCALES] == [("G1", "G2", "G3", "G4", "G5", "G6"), ("GG1", "GG2"), ("C1",), ("C2",)]
    assert (SCALES[2].bounds, [answer.code for answer in SCALES[2].answers]) == ((0, 15), ["99"])


def test_a_category_is_listed_for_any_problem_and_traced_to_every_answer():
    result = profiles(ann={"G1": "4", "GG1": "06"}, bob={"G1": "0", "GG1": "01"}, cy={"G1": "0", "GG1": "06"})
    assert result.categories.select("resident", "category", "qualifier", "items").rows() == [
        ("ann", "d450", 4, "G1"),
        ("bob", "d450", None, "GG1"),
    ]
    assert result.evidence.filter(resident="ann").select("item", "answer_text", "finding").rows() == [
        ("G1", "Needs two helpers", "problem"),
        ("GG1", "Alone", "no_problem"),
    ]
    assert result.residents.drop("assessment").rows() == [("ann", 1, 1, 1, 0), ("bob", 1, 1, 1, 0), ("cy", 0, 0, 2, 0)]
    assert result.table()["answers"].to_list() == ["G1: 4 Needs two helpers", "GG1: 01 Helped throughout"]
    assert pl.read_excel(workbook(result.sheets()), sheet_name="Answers").height == 4


def test_an_items_own_rule_overrides_only_that_answer_of_its_scale():
    result = profiles(ann={"G1": "1", "G2": "1"}, bob={"G2": "4"})
    assert result.categories.select("resident", "category").rows() == [("ann", "d450"), ("bob", "d550")]


@pytest.mark.parametrize(
    ("code", "cell", "finding"),
    [
        ("GG1", "1", "problem"),
        ("GG1", "1.0", "problem"),
        ("GG1", "helped throughout", "problem"),
        ("GG1", "04", "unknown"),
        ("GG1", "^", "unknown"),
        ("GG1", "", "unknown"),
        ("C1", "07", "problem"),
        ("C1", "8", "unknown"),
        ("C1", "15", "no_problem"),
        ("C1", "99", "unknown"),
        ("C1", "-1", "unknown"),
    ],
)
def test_cells_are_read_by_the_rules_and_never_guessed(code, cell, finding):
    assert profiles(ann={code: cell}).evidence["finding"].to_list() == [finding]


def test_no_rule_makes_a_problem_of_a_refusal_or_a_skip():
    rules = [Rule("07", Finding.PROBLEM, item="GG1"), Rule("-", Finding.PROBLEM, item="G1")]
    assert profiles(rules, ann={"GG1": "7", "G1": "-"}).categories.is_empty()


def test_each_item_that_could_not_be_used_is_listed_with_its_reason():
    result = profiles(
        ann={"G1": "Mrs Smith", "G2": "0", "GG1": "04", "GG2": "01", "G3": "4", "G4": "4", "G5": "4", "T1": "4"}
    )
    assert result.categories.is_empty()
    assert dict(result.unused.select("item", "reason").rows()) == {
        "C1": "It is not in the file",
        "G1": "Some answers are not on its scale",
        "G3": "Its link has no perspective",
        "G4": "It has no approved link",
        "G5": "It has no target",
        "G6": "It is not in the file",
        "GG1": "Some of its answers are not classified",
        "GG2": "It records goal, not observed functioning",
        "T1": "The release lists no answers for it",
    }
    assert not any("Smith" in frame.write_csv() for frame in (result.evidence, result.unused))


def test_a_resident_with_no_usable_answer_is_still_counted():
    assert profiles(ann={"G5": "4"}).residents.rows() == [("ann", "", 0, 0, 0, 0)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule("07", Finding.PROBLEM, item="GG1"), "always unknown"),
        (Rule("9", Finding.PROBLEM, item="G1"), "not among the answers"),
        (Rule("0", Finding.NO_PROBLEM, 2, item="G1"), "Only a problem"),
        (Rule("0", Finding.PROBLEM, scale=KEY["G1"]), "twice"),
        (Rule("7", Finding.PROBLEM, scale=KEY["C1"], up_to="12"), "overlap"),
        (Rule("0", Finding.PROBLEM), "belongs to"),
    ],
)
def test_unsound_rules_are_refused(rule, message):
    check_rules(SCALES, RULES)
    with pytest.raises(InputError, match=message):
        check_rules(SCALES, [*RULES, rule])
