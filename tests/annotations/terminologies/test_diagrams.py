from dataclasses import asdict
from itertools import combinations

import pytest
from django.template import Context, Template
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from annotations.terminologies import browsing
from annotations.terminologies.diagrams import path
from annotations.terminologies.diagrams.ancestors import draw_ancestors
from annotations.terminologies.models import Concept
from scoring.terminology import EdgeKind
from scoring.terminology.paths import Step

LABELS = ["Pain", "Secondary hyperparathyroidism", "Abnormal circulating concentration of a very long thing " * 3]
EDGES = [("is a", EdgeKind.IS_A), ("associated morphology", EdgeKind.ATTRIBUTE), ("same as", EdgeKind.HISTORICAL)]
CONCEPTS = {
    "a": Concept(code="a", label="Dropsy", active=False),
    "b": Concept(code="b", label="Oedema", active=True),
    "c": Concept(code="c", label="Swelling", active=True),
}
STEPS = [Step("a", "b", "same as", EdgeKind.HISTORICAL, True, 0.917), Step("b", "c", "is a", EdgeKind.IS_A, True, 1)]


def overlap(a, b):
    across = a.left < b.left + b.width and b.left < a.left + a.width
    return across and a.top < b.top + b.height and b.top < a.top + a.height


def distance_to_head(box, arrow):
    x, y = map(float, arrow.head[1:].partition("L")[0].split(","))
    return max(box.left - x, x - box.right, box.top - y, y - box.bottom)


def draw(steps, start=""):
    template = Template("{% load concepts %}{% path_diagram None steps start=start concepts=concepts %}")
    return template.render(Context({"steps": steps, "start": start, "concepts": CONCEPTS}))


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(EDGES), st.booleans()), min_size=2, max_size=16))
def test_any_path_is_legible_and_its_arrows_point_the_right_way(walk):
    concepts = {str(at): Concept(code=str(at), label=label, active=True) for at, (label, _, _) in enumerate(walk)}
    steps = [Step(str(at), str(at + 1), *edge, forward, 1) for at, (_, edge, forward) in enumerate(walk[1:])]
    layouts = path.layouts(steps, concepts)
    for width in (300, 340, 700, 1000, 1400):
        [shown] = [one for one in layouts if one.least <= width < (one.most or 10_000)]
        assert shown.drawing.width * 0.75 <= width
    for drawing in (layout.drawing for layout in layouts):
        shapes = [*drawing.boxes, *(arrow.caption for arrow in drawing.arrows)]
        assert not any(overlap(a, b) for a, b in combinations(shapes, 2))
        pointed_at = [min(drawing.boxes, key=lambda box: distance_to_head(box, arrow)) for arrow in drawing.arrows]
        assert sorted(box.concept.code for box in pointed_at) == sorted(s.end if s.forward else s.start for s in steps)


def test_stored_steps_are_drawn_from_either_end_with_no_weight():
    stored = [asdict(step) for step in STEPS]
    for start, order in [
        ("a", ["Dropsy (a)", "Oedema (b)", "Swelling (c)"]),
        ("c", ["Swelling (c)", "Oedema (b)", "Dropsy (a)"]),
    ]:
        drawn = draw(stored, start)
        assert "917" not in drawn
        svg = html.fromstring(drawn).xpath("//svg")[0]
        assert svg.xpath(".//title/text()") == order
        assert svg.xpath(".//g[contains(@class, 'retired')]/title/text()") == ["Dropsy (a)"]
        assert "Dropsy (retired), same as, Oedema." in svg.get("aria-label")


@pytest.mark.parametrize(("steps", "sentence"), [(None, "No chain of relations"), ([], "the same concept")])
def test_no_steps_get_a_sentence(steps, sentence):
    assert sentence in draw(steps)


@pytest.mark.parametrize(
    ("first", "second", "shared"), [(True, False, True), (False, True, False), (True, True, False)]
)
def test_only_an_ancestor_of_both_is_called_shared(first, second, shared):
    steps = [Step("a", "b", "is a", EdgeKind.IS_A, first, 1), Step("b", "c", "is a", EdgeKind.IS_A, second, 1)]
    assert ("shared ancestor" in draw(steps)) == shared


def test_ancestors_stand_above_their_children_and_apart(release):
    for concept in [concept for concept in release.concepts.all() if len(concept.parents) > 1][:20]:
        drawing = draw_ancestors(browsing.ancestry(release, concept))
        boxes = {box.concept.code: box for box in drawing.boxes}
        edges = [(box, boxes[parent["code"]]) for box in drawing.boxes for parent in box.concept.parents]
        assert len(drawing.arrows) == len(edges)
        assert all(parent.bottom < child.top for child, parent in edges)
        assert not any(overlap(a, b) for a, b in combinations(drawing.boxes, 2))
