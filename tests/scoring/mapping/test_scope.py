import pytest

from scoring.errors import InputError
from scoring.io.terminologies import load_terminology
from scoring.mapping.scope import scope_groups, source_scope
from scoring.terminology import Concept, Edge, ReleaseInfo, Terminology


def item(code, tag="Code", group="Asmt"):
    return Concept(
        code, code, tag=tag, properties=[{"name": "group", "value": group}, {"name": "section", "value": code[0]}]
    )


def test_an_mds_map_covers_answered_items_and_opts_in_to_the_rest():
    items = [
        item("C1"),
        item("C2", "Number"),
        item("A1", "Text"),
        item("S1"),
        item("S2", "Date"),
        item("R1", group="Calc"),
    ]
    mds = Terminology.of(items, info=ReleaseInfo("mds"))
    assert [(group.key, group.codes, group.default) for group in scope_groups(mds)] == [
        ("default", ("C1", "C2"), True),
        ("calc", ("R1",), False),
        ("section-s", ("S1", "S2"), False),
        ("free-form", ("A1",), False),
    ]
    assert source_scope(mds, ["section-s", "filler"]) == ["C1", "C2", "S1", "S2"]
    with pytest.raises(InputError, match="Choose from"):
        source_scope(mds, ["section-q"])


def test_any_other_map_covers_the_active_concepts_under_its_roots():
    concepts = [Concept("a", "A"), Concept("b", "B", tag="Text"), Concept("c", "C"), Concept("d", "D", active=False)]
    release = Terminology.of(concepts, [Edge("b", "a"), Edge("d", "a")])
    assert source_scope(release) == ["a", "b", "c"]
    assert source_scope(release, roots=["a"]) == ["a", "b"]


def test_the_groups_of_the_real_mds_hold_each_item_once(reference_data):
    mds = load_terminology(reference_data / "terminologies/mds-2019")
    groups = {group.key: group.codes for group in scope_groups(mds)}
    assert sorted(code for codes in groups.values() for code in codes) == mds.codes
    assert len(groups["section-s"]) == 372
    assert {"C0700", "C0500", "I0100"} <= set(groups["default"])
