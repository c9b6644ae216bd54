from scoring.io.terminologies import load_terminology
from scoring.mapping.links import Link, Relation, Status
from scoring.mapping.upgrade import ChangeKind, Difference, Side, preview_upgrade
from scoring.terminology import Concept, Edge, EdgeKind, Terminology

OLD = Terminology.of(
    [
        Concept("same", "Short-term memory", answers=[{"code": "0", "text": "Fine"}]),
        Concept("reworded", "Weight loss > 5%"),
        Concept("replaced", "Giddiness"),
        Concept("merged", "Wobbling"),
        Concept("dropped", "Trouble falling asleep"),
        Concept("lost", "Xylophone"),
    ]
)
NEW = Terminology.of(
    [
        Concept("same", "Short term  Memory."),
        Concept("reworded", "Weight loss < 5%"),
        Concept("replaced", "Giddiness", active=False),
        Concept("between", "Dizziness", active=False),
        Concept("vertigo", "Vertigo", xrefs=["merged"]),
        Concept("asleep", "Trouble falling or staying asleep"),
        Concept("recall", "Recall of three words"),
    ],
    [
        Edge("replaced", "between", "replaced by", EdgeKind.HISTORICAL),
        Edge("between", "replaced", "same as", EdgeKind.HISTORICAL),
        Edge("between", "vertigo", "same as", EdgeKind.HISTORICAL),
        Edge("recall", "same"),
    ],
)


def by_code(upgrade, kind):
    return {change.code: change for change in upgrade.changes if change.kind == kind}


def test_retired_concepts_get_named_successors_or_else_similar_wording():
    retired = by_code(preview_upgrade([], OLD, NEW, Side.SOURCE), ChangeKind.RETIRED)
    assert {code: [(r.code, r.reason) for r in change.replacements] for code, change in retired.items()} == {
        "replaced": [("vertigo", "replaced by, then same as")],
        "merged": [("vertigo", "merged into")],
        "dropped": [("asleep", "similar wording")],
        "lost": [],
    }


def test_case_punctuation_and_a_missing_answer_file_are_no_rewording():
    upgrade = preview_upgrade([Link("reworded")], OLD, NEW, Side.SOURCE)
    (change,) = by_code(upgrade, ChangeKind.REWORDED).values()
    assert change.differences == (Difference("label", "Weight loss > 5%", "Weight loss < 5%"),)
    assert (change.items, upgrade.unchanged, upgrade.count(ChangeKind.ADDED)) == (("reworded",), 1, 3)


def test_a_new_target_release_queues_only_what_bears_on_a_decision():
    links = [
        Link("Q1", "replaced", Relation.EXACT),
        Link("Q2", "replaced", Relation.BROADER),
        Link("Q3", "same", Relation.BROADER),
        Link("Q4", source_label="Trouble staying asleep"),
        Link("Q5", "lost", Relation.RELATED, status=Status.REJECTED),
    ]
    upgrade = preview_upgrade(links, OLD, NEW, Side.TARGET)
    assert [(change.code, change.kind, change.items) for change in upgrade.changes] == [
        ("replaced", "retired", ("Q1", "Q2")),
        ("asleep", "added", ("Q4",)),
        ("recall", "added", ("Q3",)),
    ]
    assert (upgrade.unchanged, upgrade.other_additions) == (1, 1)


def test_a_concept_that_leaves_the_maps_roots_is_not_retired():
    old = Terminology.of([Concept("a", "A"), Concept("b", "B")], [Edge("b", "a")])
    new = Terminology.of([Concept("a", "A"), Concept("b", "B"), Concept("c", "C")])
    assert preview_upgrade([], old, new, Side.SOURCE, roots=["a"]).changes == []


def test_mds_2019_to_2024(reference_data):
    old, new = (
        load_terminology(reference_data / "terminologies" / name) for name in ("mds-2019", "mds-2024-itm_mstr.csv")
    )
    upgrade = preview_upgrade([], old, new, Side.SOURCE)
    retired = by_code(upgrade, ChangeKind.RETIRED)
    assert {code for code in old.codes if code.startswith("G0")} <= retired.keys()
    assert retired["D0200A1"].replacements[0].code == "D0150A1"
    assert not [change for change in upgrade.changes if "FILLER" in change.code]


def test_hpo_2020_to_2025(reference_data):
    old, new = (load_terminology(reference_data / f"terminologies/hpo-{year}.obo.gz") for year in (2020, 2025))
    links = [Link(f"Q{code}", code, Relation.EXACT) for code in old.concepts.filter("active")["code"]]
    retired = by_code(preview_upgrade(links, old, new, Side.TARGET), ChangeKind.RETIRED)
    assert retired.keys() == {link.target_code for link in links} - set(new.concepts.filter("active")["code"])
    assert sum(bool(change.replacements) for change in retired.values()) > 0.9 * len(retired)


def form(**labels):
    """A code's first letter says which section it is in."""
    sections = {"g": "Function", "k": "Function", "m": "Mood", "a": "Functional abilities"}
    return Terminology.of(Concept(code, label, section=sections[code[0]]) for code, label in labels.items())


def test_an_item_asked_in_another_frame_is_offered_by_its_topic():
    kept = {"k1": "Eating (Discharge goal)", "k2": "Walking (Discharge goal)", "k3": "Preference for performing arts"}
    old = form(gone="Eating: self-performance", **kept)
    [change] = preview_upgrade([], old, form(**kept), Side.SOURCE).changes
    assert [(each.code, each.reason) for each in change.replacements] == [("k1", "similar topic")]


def offers(old, new):
    retired = by_code(preview_upgrade([], form(**old), form(**new), Side.SOURCE), ChangeKind.RETIRED)
    return {code: [each.code for each in change.replacements] for code, change in retired.items()}


def test_a_shared_frame_or_another_sections_word_makes_no_replacement():
    old = {"g1": "Walking (Discharge goal)", "g2": "Sleeping"}
    new = {"k1": "Dressing (Discharge goal)", "m1": "Trouble sleeping"}
    assert offers(old, new) == {"g1": [], "g2": []}


def test_a_new_item_comes_before_a_neighbour_and_a_dropped_section_leads_to_a_like_one():
    staff = {"m2": "Staff interview: feeling tired"}
    old = {"m1": "Resident interview: feeling tired", "g1": "Bathing: self-performance", **staff}
    new = {"m3": "Feeling tired or weary", "m4": "Refuses bathing", "a1": "Shower/bathe self", **staff}
    assert offers(old, new) == {"m1": ["m3", "m2"], "g1": ["a1"]}
