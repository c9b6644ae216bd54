"""The path between two concepts, laid out as a row, an arch and a column. The stylesheet shows the one that fits.

More general concepts stand higher, so a path through a shared ancestor looks like a hill.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

from annotations.terminologies.diagrams.shapes import Arrow, Box, Caption, Drawing, Point, arrow, wrap
from annotations.terminologies.models import Concept
from scoring.terminology import EdgeKind
from scoring.terminology.paths import Step

WIDTHS = (320, 480, 640, 800, 960, 1120)  # the stylesheet's container queries
SMALLEST_SCALE = 0.88
RISE, TOTAL_RISE = 38, 96
ARM_GAP, APEX_GAP, ARM_DISTANCE, SLANT, LONGEST_ARM = 26, 46, 36, 20, 6


@dataclass(frozen=True)
class Layout:
    drawing: Drawing
    least: int  # the container widths between which it is shown; 0 for no limit
    most: int


def read_steps(stored: Iterable[Step | Mapping[str, Any]], start: str = "") -> list[Step]:
    """Steps as a study stores them, walked from `start`. Their weights play no part in a diagram."""
    steps = [
        s if isinstance(s, Step) else Step(s["start"], s["end"], s["type"], EdgeKind(s["kind"]), s["forward"], 0)
        for s in stored
    ]
    if steps and start == steps[-1].end:
        return [replace(step, start=step.end, end=step.start, forward=not step.forward) for step in reversed(steps)]
    return steps


def codes_on(steps: Sequence[Step]) -> list[str]:
    return [steps[0].start, *(step.end for step in steps)] if steps else []


def in_words(steps: Sequence[Step], concepts: Mapping[str, Concept]) -> str:
    def name(code: str) -> str:
        return concepts[code].label + ("" if concepts[code].active else " (retired)")

    ends = ((step.start, step.end) if step.forward else (step.end, step.start) for step in steps)
    return " ".join(f"{name(a)}, {step.type}, {name(b)}." for step, (a, b) in zip(steps, ends, strict=True))


def _climbs(steps: Sequence[Step]) -> list[int]:
    return [(1 if step.forward else -1) * (step.kind == EdgeKind.IS_A) for step in steps]


def _levels(steps: Sequence[Step]) -> list[int]:
    return list(accumulate(_climbs(steps), initial=0))


def _boxes(steps: Sequence[Step], concepts: Mapping[str, Concept], characters: int, lines: int) -> list[Box]:
    climbs = _climbs(steps)
    # Only a path that goes straight up and then straight down passes an ancestor of both ends.
    is_hill = set(climbs) == {1, -1} and climbs == sorted(climbs, reverse=True)
    roles = {climbs.count(1): "shared"} if is_hill else {}
    roles |= {0: "end", len(steps): "end"}
    return [
        Box(concepts[code], wrap(concepts[code].label, characters, lines), roles.get(at, ""))
        for at, code in enumerate(codes_on(steps))
    ]


def _make_equally_wide(boxes: Sequence[Box]) -> None:
    width = max(box.width for box in boxes)
    for box in boxes:
        box.least_width = width


def _arrow(step: Step, start: Point, end: Point, vertical: bool, caption: Caption) -> Arrow:
    return arrow([start, end] if step.forward else [end, start], vertical, step.kind, caption)


def _row(steps: Sequence[Step], concepts: Mapping[str, Concept]) -> Drawing:
    boxes, levels = _boxes(steps, concepts, 26 if len(steps) < 3 else 17, 4), _levels(steps)
    rise = min(RISE, TOTAL_RISE / max(1, max(levels) - min(levels)))
    arrows = []
    for step, (before, after), level in zip(steps, pairwise(boxes), levels[1:], strict=True):
        caption = Caption(wrap(step.type, 13, 3))
        gap = caption.width + (64 if len(steps) < 4 else 38)
        after.x, after.y = before.right + gap + after.width / 2, -rise * level
        caption = replace(caption, x=before.right + gap / 2 + (-4 if step.forward else 4), y=(before.y + after.y) / 2)
        arrows.append(_arrow(step, (before.right, before.y), (after.left, after.y), False, caption))
    return Drawing(boxes, arrows)


def _hang(step: Step, upper: Box, lower: Box, x: float, side: int, downward: bool) -> Arrow:
    """Put `lower` just under `upper`, and join them at `x`, with the caption on one `side`."""
    caption = Caption(wrap(step.type, 24, 2))
    gap = ARM_GAP + caption.height - Caption([""]).height
    lower.y = upper.bottom + gap + lower.height / 2
    caption = replace(caption, x=x + side * (caption.width / 2 + 7), y=upper.bottom + gap / 2)
    ends = [(x, upper.bottom), (x, lower.top)]
    start, end = ends if downward else reversed(ends)
    return _arrow(step, start, end, True, caption)


def _column(steps: Sequence[Step], concepts: Mapping[str, Concept]) -> Drawing:
    boxes = _boxes(steps, concepts, 34, 3)
    _make_equally_wide(boxes)
    return Drawing(boxes, [_hang(step, *pair, 0, 1, True) for step, pair in zip(steps, pairwise(boxes), strict=True)])


def _arch(steps: Sequence[Step], concepts: Mapping[str, Concept]) -> Drawing:
    """Two arms that hang from the highest concept, or from the middle one if that would make an arm too long."""
    boxes, levels, count = _boxes(steps, concepts, 40, 2), _levels(steps), len(steps)
    balanced = [at for at in range(1, count) if max(at, count - at) <= LONGEST_ARM] or [count // 2]
    top = max(balanced, key=lambda at: (levels[at], -abs(2 * at - count)))
    apex, arrows = boxes[top], []
    for side, arm in ((-1, range(top - 1, -1, -1)), (1, range(top + 1, count + 1))):
        upper = apex
        _make_equally_wide([boxes[at] for at in arm])
        for depth, at in enumerate(arm):
            box, step = boxes[at], steps[at - (side > 0)]
            box.x = side * (ARM_DISTANCE + SLANT * depth + box.width / 2)
            if upper is apex:
                box.y = apex.bottom + APEX_GAP + box.height / 2
                ends = [(side * apex.width / 5, apex.bottom), (box.x, box.top)]
                caption = Caption(wrap(step.type, 28, 1), (ends[0][0] + box.x) / 2, box.top - APEX_GAP / 2)
                start, end = ends if side > 0 else reversed(ends)
                arrows.append(_arrow(step, start, end, True, caption))
            else:
                arrows.append(_hang(step, upper, box, (upper.x + box.x) / 2, side, side > 0))
            upper = box
    return Drawing(boxes, arrows)


def layouts(steps: Sequence[Step], concepts: Mapping[str, Concept]) -> list[Layout]:
    """The flattest drawing for each width of container. `steps` is not empty."""
    found: list[Layout] = []
    most = 0
    for draw in (_row, _arch) if len(steps) > 3 else (_row,):
        drawing = draw(steps, concepts)
        least = next((width for width in WIDTHS if width >= drawing.width * SMALLEST_SCALE), 0)
        if least and (not most or least < most):
            found.append(Layout(drawing, least, most))
            most = least
    return [*found, Layout(_column(steps, concepts), 0, most)]
